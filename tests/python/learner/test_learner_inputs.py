"""The torch learner's program is code and an input: it needs consent, and changes to it show."""

import json
import os
import unittest
from pathlib import Path

from learner_case import LearnerCase

STUDY = "{scenario: scenario.yaml, seeds: 1}"

# Runs an array's first task here and now.
SBATCH = """#!/bin/sh
for script; do :; done
echo 1
cd "${script%/*}" && SLURM_ARRAY_TASK_ID=0 sh "$script"
"""


class Inputs(LearnerCase):
    def use_program_that_imports_toy(self) -> None:
        (self.folder / "mine.py").write_text("from toy import build\n")
        scenario = self.folder / "scenario.yaml"
        scenario.write_text(scenario.read_text().replace("toy.py", "mine.py"))

    def change_toy(self) -> None:
        toy = self.folder / "toy.py"
        toy.write_text(toy.read_text().replace("= 0.05", "= 0.01"))

    def test_a_file_names_a_program_only_with_consent(self) -> None:
        (self.folder / "study.yaml").write_text(STUDY)
        for command in (["run", "scenario.yaml"], ["sweep", "study.yaml", "--out", "sweep"]):
            refusal = self.paddock(*command, status=2).stderr
            self.assertRegex(refusal, "names the program 'toy.py'.*--allow-code")

    def test_a_saved_run_repeats_to_the_byte_until_its_code_changes(self) -> None:
        self.use_program_that_imports_toy()
        self.simulate("workload.learner.options.stateful=true", "jitter=5%")
        inputs = json.loads((self.folder / "out/inputs.json").read_text())
        self.assertEqual([each["relative"] for each in inputs["named"]], ["../mine.py"])
        loaded = [Path(each["path"]).name for each in inputs["loaded"]]
        self.assertIn("toy.py", loaded)
        self.assertNotIn("trainer.py", loaded)  # Paddock's own

        self.paddock("run", "out", status=2)
        self.paddock("run", "out", "--allow-code", "--out", "again")
        for name in ("steps.csv", "summary.json", "progress.json"):
            first, second = (self.folder / run / name for run in ("out", "again"))
            self.assertEqual(first.read_bytes(), second.read_bytes())

        self.change_toy()
        refusal = self.paddock("run", "out", "--allow-code", status=2).stderr
        self.assertIn("toy.py has changed", refusal)

    def test_a_sweep_does_not_keep_the_results_of_changed_code(self) -> None:
        self.use_program_that_imports_toy()
        sweep = ["sweep", STUDY, "--allow-code", "--out", "sweep"]
        self.paddock(*sweep)
        before = self.rows("sweep/results.csv")[0]["metric"]
        self.change_toy()
        self.paddock(*sweep, "--force", "--reuse")
        self.assertNotEqual(self.rows("sweep/results.csv")[0]["metric"], before)

    def test_a_slurm_task_runs_the_program_with_the_consent_that_was_given(self) -> None:
        sbatch = self.folder / "sbatch"
        sbatch.write_text(SBATCH)
        sbatch.chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        self.paddock("sweep", STUDY, "--allow-code", "--out", "sweep", "--slurm", "1")
        self.simulate()
        metric = float(self.rows("sweep/results.csv")[0]["metric"])
        self.assertAlmostEqual(metric, self.summary()["metric"], places=7)


if __name__ == "__main__":
    unittest.main()
