"""A temporary folder that lasts as long as the result that it holds."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from pathlib import Path


class Scratch:
    """A new folder, removed by `remove`, when this object is dropped, or when Python exits."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="paddock-"))
        self.remove = weakref.finalize(self, _remove, self.folder, os.getpid())


def _remove(folder: Path, owner: int) -> None:
    # A forked child has a copy of the object, but its parent still needs the folder.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
