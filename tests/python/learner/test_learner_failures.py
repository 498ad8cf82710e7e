"""A torch learner that goes wrong ends the run with its cause, and leaves no process behind."""

import os
import signal
import subprocess
import unittest

from learner_case import LearnerCase

# The toy, but for one statement in its tenth pass. It starts a child that would outlive it.
FAULTY = """
import os, subprocess, time
import toy

def build(device):
    training = toy.build(device)
    sound_loss = training.loss
    calls = []
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("pids", "w") as file:
        print(os.getpid(), child.pid, file=file)

    def loss(model, batch):
        calls.append(batch)
        value = sound_loss(model, batch)
        if len(calls) == {call}:
            {statement}
        return value

    training.loss = loss
    return training
"""


class Failures(LearnerCase):
    def write_faulty(self, statement: str, call: int = 10) -> str:
        (self.folder / "faulty.py").write_text(FAULTY.format(statement=statement, call=call))
        return "workload.learner.program=faulty.py"

    def assert_nothing_is_left(self) -> None:
        for pid in (self.folder / "pids").read_text().split():
            self.assertFalse(os.path.exists(f"/proc/{pid}"))

    def assert_fails(self, cause: str, *changes: str) -> None:
        self.assertRegex(self.simulate(*changes, status=1).stderr, cause)
        self.assertFalse((self.folder / "out").exists())

    def test_an_exception_shows_its_traceback(self) -> None:
        self.assert_fails(
            r'(?s)the learner \S*faulty.py failed.*faulty.py", line 17, in loss.*ZeroDivisionError',
            self.write_faulty("1 / 0"),
        )
        self.assert_nothing_is_left()

    def test_a_death_shows_its_signal_though_a_forked_child_lives_on(self) -> None:
        statement = "time.sleep(600) if os.fork() == 0 else os.kill(os.getpid(), 9)"
        self.assert_fails(
            "ended by signal 9", self.write_faulty(statement), "workload.learner.timeout=60s"
        )
        self.assert_nothing_is_left()

    def test_a_hang_ends_at_the_timeout(self) -> None:
        self.assert_fails(
            "no answer in 500 ms.*'timeout'",
            self.write_faulty("time.sleep(600)", call=1),
            "workload.learner.timeout=500ms",
        )
        self.assert_nothing_is_left()

    def test_ctrl_c_ends_a_learner_that_is_busy(self) -> None:
        change = self.write_faulty("print('busy', flush=True); time.sleep(600)")
        with subprocess.Popen(
            [os.environ["PADDOCK"], "run", "scenario.yaml", "--set", change],
            cwd=self.folder, env=self.environment, stderr=subprocess.PIPE, text=True,
        ) as run:
            assert run.stderr is not None
            self.assertEqual(run.stderr.readline(), "busy\n")
            run.send_signal(signal.SIGINT)
            # This ends only once the learner and its child have let go of the pipe.
            self.assertIn("interrupted", run.stderr.read())
        self.assertEqual(run.returncode, 1)

    def test_nan_after_some_updates_is_divergence(self) -> None:
        self.simulate(self.write_faulty("value = value * float('nan')"))
        self.assertEqual((self.summary()["ended_by"], self.summary()["steps"]), ("diverged", 5))
        self.assertIsNone(self.summary()["metric"])
        self.assert_nothing_is_left()

    def test_nan_from_the_start_is_a_failure(self) -> None:
        self.assert_fails(
            "NaN or infinite before any update",
            self.write_faulty("value = value * float('nan')", call=1),
        )

    def test_a_misspelt_option_shows_what_build_takes(self) -> None:
        self.assert_fails(r"rate: float = 0.05.*'rat'", "workload.learner.options.rat=1")

    def test_a_wrong_interpreter_is_named(self) -> None:
        self.environment["PADDOCK_PYTHON"] = "no-such-python"
        self.assert_fails("cannot be started with no-such-python.*PADDOCK_PYTHON")
        self.environment["PADDOCK_PYTHON"] = "false"
        self.assert_fails("exited with status 1 as it started.*PADDOCK_PYTHON")
        self.environment["PADDOCK_PYTHON"] = "echo"
        self.assert_fails("no valid answer to 'start', but: -B")

    def test_bad_keys_are_refused_before_anything_runs(self) -> None:
        for change, message in [
            ("program=absent.py", "there is no file at"),
            ("program=null", "'program'"),
            ("options=3", "'options'"),
            ("options.widths=[1, 2]", "the option 'widths' must be"),
            ("momentum=0.9", "'momentum'"),
        ]:
            with self.subTest(change):
                result = self.simulate("workload.learner." + change, status=2)
                self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
