"""Runs one command of the program, and turns what it prints into Python's terms."""

from __future__ import annotations

import errno
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .program import BadInputError, PaddockError, environment, find_program

_BAD_INPUT_STATUS = 2
_BETWEEN_SIGNALS_S = 0.5
_MOST_SIGNALS = 20
_WARNING = "paddock: warning: "
_ERROR = "paddock: "
_SWEEP_TALLY = re.compile(r"\d+ new runs; \d+ rows in ")


class PaddockWarning(UserWarning):
    """Paddock did the work, but has a doubt about it."""


@dataclass
class Answer:
    """A command's JSON. With a `failure`, it is the result of the runs that did not fail."""

    document: dict[str, Any]
    failure: str | None


@dataclass
class _Remarks:
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    last_line: str = ""


def call(words: list[str], temporary_folder: str | None = None) -> Answer:
    """Runs `paddock WORDS --json`. Raises its error, unless it also printed a result."""
    variables = environment()
    if temporary_folder is not None:
        variables["TMPDIR"] = temporary_folder
    # A file cannot fill up and block the program, as a pipe would while we read the other one.
    with tempfile.TemporaryFile() as output:
        with _start([find_program(), *words, "--json"], output.fileno(), variables) as process:
            try:
                assert process.stderr is not None
                remarks = _listen(process.stderr)
                status = process.wait()
            except BaseException:
                _stop(process)
                raise
        output.seek(0)
        document = _parse(output.read())

    for text in remarks.warnings:
        warn(text)
    if status == 0 and document is not None:
        sys.stderr.write(remarks.error)  # a policy's line that only looked like an error
        return Answer(document, None)
    # If a policy died in mid-line, the error is the rest of that line.
    _, _, message = (remarks.error or remarks.last_line).partition(_ERROR)
    message = message.strip() or _describe_silence(status)
    if status == _BAD_INPUT_STATUS:
        raise BadInputError(message + _name_arguments(message))
    if document is None:
        raise PaddockError(message)
    return Answer(document, message)


def warn(text: str) -> None:
    """Gives a PaddockWarning that points at the user's line."""
    package = os.path.dirname(__file__)
    level = 1
    frame = sys._getframe()
    while frame.f_back is not None and os.path.dirname(frame.f_code.co_filename) == package:
        frame = frame.f_back
        level += 1
    warnings.warn(text, PaddockWarning, stacklevel=level)


def _start(command: list[str], output: int, variables: dict[str, str]) -> subprocess.Popen[str]:
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env=variables,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise BadInputError(
                "the arguments are too large for a command line; "
                "put the large values in the scenario's dict, or in files"
            ) from None
        raise PaddockError(f"cannot start {command[0]}: {error.strerror}") from None


def _listen(lines: Iterable[str]) -> _Remarks:
    """Keeps warnings and the error, and passes on the rest, such as what policies print."""
    remarks = _Remarks()
    for line in lines:
        if line.startswith(_WARNING):
            remarks.warnings.append(line.removeprefix(_WARNING).strip())
        elif remarks.error or line.startswith(_ERROR):
            remarks.error += line
        elif not _SWEEP_TALLY.match(line):
            sys.stderr.write(line)
            remarks.last_line = line
    return remarks


def _stop(process: subprocess.Popen[str]) -> None:
    """Lets the program end its children and remove its drafts, and kills it if it does not."""
    try:
        # We wait first, as a terminal's Ctrl-C has reached it too. One signal ends a run after the
        # step under way, and a second at once.
        for _ in range(_MOST_SIGNALS):
            try:
                process.communicate(timeout=_BETWEEN_SIGNALS_S)
                return
            except subprocess.TimeoutExpired:
                process.terminate()
    finally:
        process.kill()
        process.wait()


def _parse(output: bytes) -> dict[str, Any] | None:
    try:
        document = json.loads(output)
    except ValueError:
        return None
    return document if isinstance(document, dict) else None


def _name_arguments(message: str) -> str:
    """Says what the flags that a message asks for are called here."""
    named = [flag for flag in ["--allow-code", "--force", "--reuse"] if flag in message]
    if not named:
        return ""
    spelt = [f"{flag} is {flag[2:].replace('-', '_')}=True" for flag in named]
    return f" (in Python, {' and '.join(spelt)})"


def _describe_silence(status: int) -> str:
    if status < 0:
        return f"{find_program()} was ended by signal {-status}"
    return f"{find_program()} ended with status {status}, and gave no result"
