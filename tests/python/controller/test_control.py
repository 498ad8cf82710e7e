"""`paddock control`, which needs no PyTorch."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from paddock.program import PaddockError
from paddock.torch.policy_process import PolicyProcess

PADDOCK = os.environ["PADDOCK"]
START = {"type": "start", "id": [0, 1], "max_batch": [99, 99], "global": 8, "min_global": 8,
         "max_global": 8, "base_batch": 8}
DECIDE = {"type": "decide", "question": 1, "step": 1, "now_s": 1, "batch": [4, 4]}
SEEN = {"step": 1, "batch": [4, 4], "compute_s": [1, 3], "comm_s": 0}


def control(policy, *messages):
    lines = "".join((m if isinstance(m, str) else json.dumps(m)) + "\n" for m in messages)
    ended = subprocess.run([PADDOCK, "control", policy], input=lines, text=True,
                           capture_output=True)
    return ended.returncode, json.loads(ended.stdout.splitlines()[-1])


class Control(unittest.TestCase):
    def test_a_lent_policy_steers_a_simulation_as_the_module_itself_does(self):
        with tempfile.TemporaryDirectory() as folder:
            lender = Path(folder) / "lender.sh"
            lender.write_text(f"exec {shlex.quote(PADDOCK)} control saddle --set z=3\n")
            blocks = {
                "own": {"policy": "saddle", "z": 3},
                "lent": {"policy": "external", "program": str(lender), "interpreter": "sh"},
            }
            for name, block in blocks.items():
                subprocess.run(
                    [PADDOCK, "run", "demo", "--set", "stop.steps=300", "--set", "batch=null",
                     "--set", f"batch={json.dumps(block)}", "--out", Path(folder) / name],
                    check=True, stdout=subprocess.DEVNULL)
            own, lent = ((Path(folder) / name / "workers.csv").read_text() for name in blocks)
        self.assertEqual(own, lent)

    def test_three_times_as_slow_gets_a_third_as_many(self):
        _, answer = control("dbs", START, {**DECIDE, "epoch": 0, "step": 0},
                            {**DECIDE, "epoch": 1, "question": 2, "observations": [SEEN]})
        self.assertEqual((answer["question"], answer["batch"]), (2, [6, 2]))

    def test_a_bad_message_is_answered_with_its_cause(self):
        cases = {
            "not JSON": [START, "{"],
            '"start"': [DECIDE],
            "'max_batch' must list": [{**START, "max_batch": [1]}],
            "'global' must be a whole number from 8": [{**START, "global": 4}],
            "'batch' must sum": [START, {**DECIDE, "batch": [0, 0]}],
            "'compute_s' must be seconds": [
                START, {**DECIDE, "observations": [{**SEEN, "compute_s": [1, None]}]}],
            "before it is done": [START, {**DECIDE, "observations": [{**SEEN, "step": 9}]}],
        }
        for cause, messages in cases.items():
            with self.subTest(cause):
                status, answer = control("saddle", *messages)
                self.assertEqual(status, 2)
                self.assertIn(cause, answer["error"])

    def test_the_asking_side_gives_up_on_a_policy_that_is_silent(self):
        with tempfile.TemporaryDirectory() as folder:
            sleeper = Path(folder) / "sleeper.sh"
            sleeper.write_text("exec sleep 600\n")
            process = PolicyProcess("external", {"program": sleeper, "interpreter": "sh"}, None,
                                    seed=1, timeout_s=0.5)
            self.addCleanup(process.close)
            process.tell(START)
            with self.assertRaisesRegex(PaddockError, "no answer within 0.5 s"):
                process.ask(DECIDE)


if __name__ == "__main__":
    unittest.main()
