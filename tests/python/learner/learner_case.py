"""What the torch learner's tests share: a scratch folder with a program and a scenario."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Dict, List

SEED = 7

# A sample takes 1 ms on one GPU and 2.3 ms on the other. The network takes next to nothing.
SCENARIO = f"""
seed: {SEED}
platform:
  nodes:
    - {{gpus: 1, gpu: fast, nic: edr}}
    - {{gpus: 1, gpu: slow, nic: edr}}
    - {{gpus: 0, nic: edr}}
workload:
  gradient: 1kB
  compute: {{fast: {{per_sample: 1ms}}, slow: {{per_sample: 2.3ms}}}}
  learner: {{kind: torch, program: toy.py, device: cpu, metric: error, better: lower}}
batch: {{global: 30}}
stop: {{steps: 20}}
"""


class LearnerCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(Path(__file__).with_name("toy.py"), self.folder)
        (self.folder / "scenario.yaml").write_text(SCENARIO)
        # The program must find its package by itself.
        self.environment = dict(os.environ)
        for name in ("PYTHONPATH", "PADDOCK_ALLOW_CODE"):
            self.environment.pop(name, None)

    def paddock(self, *words: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
        result = subprocess.run(
            [os.environ["PADDOCK"], *words],
            cwd=self.folder, env=self.environment, capture_output=True, text=True,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def simulate(
        self, *changes: str, out: str = "out", status: int = 0
    ) -> "subprocess.CompletedProcess[str]":
        sets = [word for change in changes for word in ("--set", change)]
        return self.paddock(
            "run", "scenario.yaml", "--allow-code", "--out", out, "--force", *sets, status=status
        )

    def summary(self) -> Any:
        """The summary of the last run."""
        return json.loads((self.folder / "out/summary.json").read_text())

    def rows(self, path: str) -> List[Dict[str, str]]:
        with open(self.folder / path) as file:
            return list(csv.DictReader(file))
