"""Writes Python values as the YAML that the program reads."""

from __future__ import annotations

import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any

from .program import BadInputError

_LONGEST_LINE = 1000


def plain(value: Any) -> Any:
    """Returns a copy made only of dicts, lists, text, numbers, booleans and None."""
    if hasattr(value, "tolist"):  # a scalar or an array of numpy, pandas or PyTorch
        value = value.tolist()
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        return [plain(item) for item in value]
    raise BadInputError(
        f"Paddock cannot take a value of the type {type(value).__name__}: {value!r:.60}; "
        "give text, numbers, booleans, paths, lists, dicts or None"
    )


def one_line(value: Any) -> str:
    """Writes a plain value on one line."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return '"' + "".join(_escape(character) for character in value) + '"'
    if isinstance(value, list):
        return "[" + ", ".join(one_line(item) for item in value) + "]"
    if isinstance(value, dict):
        pairs = [f"{one_line(key)}: {one_line(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    return repr(value)


def lines(value: Any) -> list[str]:
    """Writes a plain value on many lines, as the program limits how much one line may hold."""
    whole = one_line(value)
    if len(whole) <= _LONGEST_LINE or not isinstance(value, (dict, list)):
        return [whole]
    if isinstance(value, dict):
        entries = [(one_line(key) + ":", item) for key, item in value.items()]
    else:
        entries = [("-", item) for item in value]
    written = []
    for opening, item in entries:
        written.append(opening)
        written.extend("  " + line for line in lines(item))
    return written


def _escape(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if character.isprintable():
        return character
    if character == "\0":
        raise BadInputError("text for Paddock cannot hold a null character")
    return f"\\U{ord(character):08x}"
