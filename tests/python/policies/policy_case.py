"""What the tests of Python policies share: a scratch folder, and ways to run the program there."""

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

PADDOCK = Path(os.environ["PADDOCK"])
HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
EXAMPLES = ROOT / "examples/python"
CONTENDED = str(ROOT / "tests/studies/guarded/contention.yaml")


class PolicyCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(HERE / "cluster.yaml", self.folder)
        # A policy must find the package without any help.
        left_out = ("PYTHONPATH", "PADDOCK_ALLOW_CODE", "PYTHONDONTWRITEBYTECODE")
        self.environment = {key: value for key, value in os.environ.items() if key not in left_out}

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(textwrap.dedent(text))

    def write_policy(self, text: str) -> None:
        self.write("mine.py", "from paddock.policies import *\n" + textwrap.dedent(text))

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def paddock(self, *words: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run([str(PADDOCK), *words], cwd=self.folder, env=self.environment,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def json(self, *words: str) -> Any:
        return json.loads(self.paddock(*words, "--json").stdout)

    def fails(self, status: int, pattern: str, *words: str) -> None:
        self.assertRegex(self.paddock(*words, status=status).stderr, pattern)


def sets(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]
