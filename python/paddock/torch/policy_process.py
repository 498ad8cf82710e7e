"""Runs a batch policy in a process of its own, with `paddock control`."""

from __future__ import annotations

import json
import math
import os
import select
import signal
import subprocess
import time
from typing import Any, Mapping

from paddock.program import PaddockError, environment, find_program

# Assumed: long enough for a Python policy to end the program that it runs in.
GRACE_S = 2.0


def known(number: float) -> float | None:
    """JSON has no NaN, so the protocol writes null."""
    return number if math.isfinite(number) else None


class PolicyProcess:
    """Speaks the protocol of external policies, as the side that asks."""

    def __init__(
        self,
        policy: str,
        options: Mapping[str, Any],
        platform: str | None,
        seed: int,
        timeout_s: float,
    ) -> None:
        command = [find_program(), "control", f"--seed={seed}"]
        if platform is not None:
            command.append(f"--platform={platform}")
        for name, value in options.items():
            command += ["--set", f"{name}={json.dumps(value, default=str, ensure_ascii=False)}"]
        self._policy = policy
        self._timeout_s = timeout_s
        self._asked = 0
        self._process = subprocess.Popen(
            [*command, "--", policy],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
        )

    def tell(self, message: Mapping[str, Any]) -> None:
        assert self._process.stdin is not None
        try:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        except BrokenPipeError:
            pass  # Its last words, which the next answer reads, say why it ended.

    def ask(self, question: Mapping[str, Any]) -> dict[str, Any]:
        self._asked += 1
        self.tell({**question, "question": self._asked})
        answer: dict[str, Any] = json.loads(self._read_line())
        if "error" in answer:
            raise PaddockError(answer["error"])
        return answer

    def _read_line(self) -> bytes:
        assert self._process.stdout is not None
        pipe = self._process.stdout.fileno()
        waiting = select.poll()
        waiting.register(pipe, select.POLLIN)
        deadline = time.monotonic() + self._timeout_s
        line = b""
        while not line.endswith(b"\n"):
            if not waiting.poll(1000 * max(0.0, deadline - time.monotonic())):
                self._process.kill()
                raise PaddockError(
                    f"policy '{self._policy}' gave no answer within {self._timeout_s:g} s"
                )
            piece = os.read(pipe, 1 << 16)
            if not piece:
                raise PaddockError(f"policy '{self._policy}' {self._cause_of_end()}")
            line += piece
        return line

    def _cause_of_end(self) -> str:
        self.close()
        status = self._process.returncode
        if status < 0:
            return f"died: {signal.strsignal(-status)}"
        return f"exited with status {status} without an answer"

    def close(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            assert pipe is not None
            try:
                pipe.close()
            except BrokenPipeError:
                pass
        try:
            self._process.wait(GRACE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
