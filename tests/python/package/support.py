"""What the package's tests share: a scenario with a known answer, and a clean place to run in."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[3]
FIRST_RELEASE = ROOT / "tests/compatibility/v1"
PROGRAM = os.environ["PADDOCK"]

# With 100 samples each, `slow` computes for 10 + 300 ms and `fast` for 10 + 100 ms. The ring then
# takes 2 x (1 ms + 50 MB / 1 GB/s).
STEP_S = 0.310 + 0.102


def two_gpus(**changes):
    return {
        "platform": {
            "gpus": [{"name": "g0", "type": "fast"}, {"name": "g1", "type": "slow"}],
            "switches": ["s0"],
            "links": [{"between": ["g[0-1]", "s0"], "bandwidth": "1GB/s", "latency": "0.5ms"}],
        },
        "workload": {
            "gradient": "100MB",
            "compute": {
                "fast": {"fixed": "10ms", "per_sample": "1ms"},
                "slow": {"fixed": "10ms", "per_sample": "3ms"},
            },
        },
        "batch": {"policy": "static", "global": 200},
        "allreduce": "ring",
        "stop": {"steps": 3},
        **changes,
    }


def external(name, on_question):
    """Writes a batch policy that runs a statement and then deals 150 and 50. Gives its block."""
    Path(name).write_text(
        "import json, os, sys, time\n"
        "sys.stdin.readline()\n"
        "for line in sys.stdin:\n"
        f"    {on_question}\n"
        "    answer = {'question': json.loads(line)['question'], 'batch': [150, 50]}\n"
        "    print(json.dumps(answer), flush=True)\n"
    )
    return {"policy": "external", "program": name, "interpreter": sys.executable, "global": 200}


def printed_by_program(*words):
    """The JSON of a command, read without the package."""
    return json.loads(subprocess.check_output([PROGRAM, *words, "--json"]))


def needs(*modules):
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    return unittest.skipIf(missing, f"{sys.executable} lacks {', '.join(missing)}")


class Case(unittest.TestCase):
    """Runs in an empty folder, `here`, with an empty folder for temporary files, `temporary`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.here = Path(scratch.name).resolve() / "here"
        self.temporary = self.here.with_name("temporary")
        self.here.mkdir()
        self.temporary.mkdir()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.here)
        for patch in [
            mock.patch.dict(os.environ, TMPDIR=str(self.temporary)),
            mock.patch.object(tempfile, "tempdir", str(self.temporary)),
        ]:
            patch.start()
            self.addCleanup(patch.stop)
        os.environ.pop("PADDOCK_ALLOW_CODE", None)

    def assert_nothing_is_left(self):
        self.assertEqual(os.listdir(self.temporary), [])


def main():
    """Runs the file's tests. Meson takes the status 77 for a skip."""
    result = unittest.main(verbosity=2, exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
