"""Finds the program `paddock`, which does all the simulating, and names its errors."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

_HOW_TO_GET_IT = """\
The program paddock was not found. This package only drives it; pip does not install it.
Build it by running ./dev build in a checkout of Paddock. Then either set PADDOCK to the path of
build/paddock, or install it so that it is on the PATH, as docs/install.md describes."""


class PaddockError(Exception):
    """Paddock could not do what was asked. The text is its own message."""


class BadInputError(PaddockError, ValueError):
    """Paddock refused a scenario, a study, a folder or an argument."""


def find_program() -> str:
    """Returns the program's absolute path, or raises a PaddockError that says how to get it.

    It is $PADDOCK, or else on the PATH, or else in the checkout or installation that holds this
    package.
    """
    chosen = os.environ.get("PADDOCK")
    if chosen:
        # Falling back from a mistyped path could run another version in silence.
        found = shutil.which(os.path.expanduser(chosen))
        if found is None:
            raise PaddockError(
                f"PADDOCK is set to '{chosen}', which is not a program. "
                "Set it to the path of the program itself, such as build/paddock, or unset it."
            )
        return os.path.abspath(found)

    for candidate in ["paddock", *_places_near_package()]:
        found = shutil.which(candidate)
        if found is not None:
            return os.path.abspath(found)
    raise PaddockError(_HOW_TO_GET_IT)


def environment() -> dict[str, str]:
    """Returns the environment in which to start the program.

    Python policies and learners then run in this interpreter, and see its packages, unless
    PADDOCK_PYTHON names another.
    """
    variables = dict(os.environ)
    if not variables.get("PADDOCK_PYTHON") and sys.executable:
        variables["PADDOCK_PYTHON"] = sys.executable
    return variables


def _places_near_package() -> list[str]:
    python_folder = Path(__file__).resolve().parent.parent
    # A copy that pip made has no launcher beside it, and no program near it.
    if not (python_folder / "launch.py").is_file():
        return []
    above = python_folder.parent
    if (above / "meson.build").is_file():
        return [str(above / "build" / "paddock")]
    # An installation keeps the package in PREFIX/share/paddock/python.
    return [str(above.parent.parent / "bin" / "paddock")]
