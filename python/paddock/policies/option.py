"""Declares a policy's options, as attributes of its class:

    alpha = option.fraction("The newest step's weight", default=0.2, min=0.001)

Paddock parses and checks them, so a hook reads plain values in seconds and bytes. A default is a
number in those units, or text as a user would write it. An option without one must be given.
"""

from __future__ import annotations

import math
from typing import Any, Generic, Optional, Sequence, TypeVar, Union, cast, overload

Value = TypeVar("Value")
Quantity = Union[float, str, None]


class Option(Generic[Value]):
    """One row of the policy's table of options."""

    def __init__(self, type: str, help: str, default: Optional[str], min: float = -math.inf,
                 max: float = math.inf, choices: Sequence[str] = ()) -> None:
        self.choices = list(choices)
        self.row: dict[str, Any] = {"type": type, "help": help}
        if default is not None:
            self.row["default"] = default
        if min != -math.inf:
            self.row["min"] = min
        if max != math.inf:
            self.row["max"] = max
        if choices:
            self.row["choices"] = "|".join(choices)

    def optional(self) -> Option[Optional[Value]]:
        """Lets an option without a default be left out. It is then None."""
        self.row.setdefault("default", "")
        return cast("Option[Optional[Value]]", self)

    def read(self, given: Any) -> Any:
        """The value that a hook sees, from the one that Paddock sent."""
        if given is not None and self.choices:
            return self.choices[given]
        return given

    @overload
    def __get__(self, instance: None, owner: type) -> Option[Value]: ...

    @overload
    def __get__(self, instance: object, owner: type) -> Value: ...

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        raise AttributeError("Paddock sets the options; in an instance of your own, assign them")


def _written(default: Quantity, unit: str = "") -> Optional[str]:
    if default is None or isinstance(default, str):
        return default
    return f"{default}{unit}"


def flag(help: str, default: bool = False) -> Option[bool]:
    """true or false."""
    return Option("flag", help, "true" if default else "false")


def count(help: str, default: Optional[int] = None, min: int = 0,
          max: float = math.inf) -> Option[int]:
    """A whole number."""
    return Option("count", help, _written(default), min, max)


def number(help: str, default: Quantity = None, min: float = -math.inf,
           max: float = math.inf) -> Option[float]:
    """A number without a unit."""
    return Option("number", help, _written(default), min, max)


def fraction(help: str, default: Quantity = None, min: float = 0, max: float = 1) -> Option[float]:
    """2% or 0.02."""
    return Option("fraction", help, _written(default), min, max)


def time(help: str, default: Quantity = None, min: float = 0,
         max: float = math.inf) -> Option[float]:
    """5ms, read in seconds."""
    return Option("time", help, _written(default, "s"), min, max)


def size(help: str, default: Quantity = None, min: float = 0,
         max: float = math.inf) -> Option[float]:
    """25MiB, read in bytes."""
    return Option("bytes", help, _written(default, "B"), min, max)


def bandwidth(help: str, default: Quantity = None, min: float = 0,
              max: float = math.inf) -> Option[float]:
    """100Gb/s, read in bytes a second."""
    return Option("bandwidth", help, _written(default, "B/s"), min, max)


def choice(help: str, choices: Sequence[str], default: Optional[str] = None) -> Option[str]:
    """One of `choices`."""
    if isinstance(choices, str) or any("|" in word for word in choices):
        raise ValueError("choices are a list of words without '|'")
    return Option("choice", help, default, choices=choices)


def text(help: str, default: Optional[str] = None) -> Option[str]:
    """Any text."""
    return Option("text", help, default)


def path(help: str, default: Optional[str] = None) -> Option[str]:
    """A path, made absolute against the file that names it."""
    return Option("path", help, default)
