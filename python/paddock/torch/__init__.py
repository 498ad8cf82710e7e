"""PyTorch models in Paddock, and its batch policies in real jobs."""

from paddock.torch.controller import Controller

__all__ = ["Controller"]
