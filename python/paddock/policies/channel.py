"""The conversation with Paddock: one JSON object a line, each way."""

from __future__ import annotations

import json
import os
import reprlib
import sys
from typing import Any, Optional

from .policy import Failure

Message = dict[str, Any]


def _plain(value: Any) -> Any:
    """Lets a policy return NumPy's or PyTorch's arrays and numbers, and any sequence."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__iter__"):
        return list(value)
    raise Failure(f"it gave Paddock {reprlib.repr(value)}, which is no number, text or list")


def number(value: Optional[float], otherwise: float) -> float:
    """JSON has only null for a number that is not finite. Each field says which one it means."""
    return otherwise if value is None else value


class Channel:
    """Takes standard input and output for itself. What the policy prints, even from C or from a
    child process, goes to standard error, and its input is empty."""

    def __init__(self) -> None:
        self._reader = os.fdopen(os.dup(0), "rb")
        self._writer = os.fdopen(os.dup(1), "wb")
        self._nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nothing, 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._encoder = json.JSONEncoder(allow_nan=False, default=_plain, separators=(",", ":"))
        os.register_at_fork(after_in_child=self._let_go)

    def _let_go(self) -> None:
        """A forked child that held the line open would hide the policy's death from Paddock."""
        for stream in (self._reader, self._writer):
            os.dup2(self._nothing, stream.fileno(), inheritable=False)

    def receive(self) -> Optional[Message]:
        """None at the end of the run."""
        line = self._reader.readline()
        return json.loads(line) if line else None

    def send(self, message: Message) -> None:
        try:
            line = self._encoder.encode(message)
        except ValueError:
            raise Failure(f"it gave Paddock NaN or an infinity: {_not_finite(message)}") from None
        self._writer.write(line.encode() + b"\n")
        self._writer.flush()

    def call(self, name: str, arguments: Message) -> Any:
        """Uses one of the host's services, in the middle of a question."""
        self.send({"call": name, **arguments})
        reply = self.receive()
        if reply is None:
            raise Failure("the run is over, and the host with it")
        return reply["result"]


def _not_finite(message: Message) -> str:
    """Shows the fields of a message that JSON cannot hold."""
    fields = []
    for key, value in message.items():
        try:
            json.dumps(value, allow_nan=False, default=_plain)
        except ValueError:
            fields.append(f"{key} = {reprlib.repr(value)}")
    return ", ".join(fields)
