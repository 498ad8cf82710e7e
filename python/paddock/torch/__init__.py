"""PyTorch models in Paddock, and its batch policies in real jobs."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddock.torch.controller import Controller

__all__ = ["Controller"]


def __getattr__(name: str) -> Any:
    # Not at the top, so that the learner can say what to do if PyTorch is missing.
    if name == "Controller":
        from paddock.torch.controller import Controller

        return Controller
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
