#!/usr/bin/python3
"""Runs the steps of the example workflow that choose Paddock's commit, on a scratch repository."""

import importlib
import os
import pathlib
import subprocess
import tempfile
import unittest

yaml = importlib.import_module("yaml")

WORKFLOW = pathlib.Path(__file__).parents[2] / "examples/ci/workflow.yml"
STEPS = {
    step.get("name"): step
    for step in yaml.safe_load(WORKFLOW.read_text())["jobs"]["check"]["steps"]
}


class Workflow(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = scratch.name
        self.environment = {"PATH": os.environ["PATH"], "HOME": self.folder}

    def git(self, *words: str) -> str:
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *words]
        return subprocess.check_output(command, cwd=self.folder, env=self.environment, text=True)

    def run_step(self, name: str, **variables: str) -> "subprocess.CompletedProcess[str]":
        """In a container, GitHub runs a step with `sh -e`."""
        return subprocess.run(
            ["sh", "-ec", STEPS[name]["run"]],
            cwd=self.folder,
            env=self.environment | variables,
            capture_output=True,
            text=True,
        )

    def test_a_commit_may_be_short_or_whole_or_a_tag(self) -> None:
        self.git("init", "-q", "paddock")
        self.git("-C", "paddock", "commit", "-q", "--allow-empty", "-m", "Pinned")
        self.git("-C", "paddock", "tag", "v1")
        pinned = self.git("-C", "paddock", "rev-parse", "HEAD").strip()
        for spelling in (pinned[:7], pinned, "v1"):
            self.git("-C", "paddock", "commit", "-q", "--allow-empty", "-m", "Later")
            outcome = self.run_step("Pin Paddock", PADDOCK_COMMIT=spelling)
            self.assertEqual(outcome.returncode, 0, outcome.stderr)
            self.assertEqual(self.git("-C", "paddock", "rev-parse", "HEAD").strip(), pinned)
        outcome = self.run_step("Pin Paddock", PADDOCK_COMMIT="v2")
        self.assertNotEqual(outcome.returncode, 0)
        self.assertIn("PADDOCK_COMMIT", outcome.stdout)

    def test_an_unset_variable_is_named(self) -> None:
        both = {"PADDOCK_REPOSITORY": "owner/paddock", "PADDOCK_COMMIT": "abc1234"}
        self.assertEqual(self.run_step("Check the settings", **both).returncode, 0)
        for name in both:
            outcome = self.run_step("Check the settings", **(both | {name: ""}))
            self.assertNotEqual(outcome.returncode, 0)
            self.assertIn(name, outcome.stderr)

    def test_all_history_is_fetched_with_the_users_token(self) -> None:
        inputs = STEPS["Fetch Paddock"]["with"]
        self.assertNotIn("ref", inputs)
        self.assertEqual(inputs["fetch-depth"], 0)
        self.assertIn("secrets.PADDOCK_TOKEN", inputs["token"])


if __name__ == "__main__":
    unittest.main()
