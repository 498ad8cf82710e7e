"""The controller, in two gloo ranks that talk over loopback."""

import csv
import json
import os
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import ranks
import torch

HERE = Path(__file__).resolve().parent
LOOPBACK = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}


def paddock(*words):
    command = [os.environ["PADDOCK"], *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def flat_gradient(net, dataset, indices):
    inputs = torch.stack([dataset[index][0] for index in indices])
    labels = torch.stack([dataset[index][1] for index in indices])
    net.zero_grad()
    torch.nn.functional.cross_entropy(net(inputs), labels).backward()
    return torch.cat([parameter.grad.flatten() for parameter in net.parameters()])


class TwoRanks(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        started = [
            subprocess.Popen([sys.executable, HERE / "ranks.py", cls.folder, rank], env=LOOPBACK)
            for rank in "01"
        ]
        for process in started:
            cls.addClassCleanup(process.kill)
        for process in started:
            assert process.wait(400) == 0
        cls.results = [json.loads((cls.folder / f"{rank}.json").read_text()) for rank in "01"]

    def steps(self, case):
        """Each step as rank 0 saw it, and the samples that counted on each rank."""
        for result in self.results:
            self.assertNotIn("error", result[case])
        for both in zip(*(result[case]["steps"] for result in self.results)):
            sizes = both[0]["batches"]
            yield both[0], [sum(own["passes"], [])[:size] for own, size in zip(both, sizes)]

    def assert_like_one_process(self, case):
        net, optimizer, dataset = ranks.make_problem()
        for step, parts in self.steps(case):
            flat_gradient(net, dataset, parts[0] + parts[1])
            optimizer.param_groups[0]["lr"] = 0.1 * step["gain"]
            optimizer.step()
        expected = torch.cat([parameter.flatten() for parameter in net.parameters()])
        for result in self.results:
            actual = torch.tensor(result[case]["parameters"], dtype=torch.float64)
            self.assertLess(float((actual - expected.detach()).abs().max()), 1e-12)

    def test_uneven_batches_give_the_parameters_of_one_large_batch(self):
        for case in ("uneven", "accumulated", "saddle", "python", "grown"):
            with self.subTest(case):
                self.assert_like_one_process(case)

    def test_the_policy_sets_the_batches_and_the_last_steps_share_what_is_left(self):
        batches = [step["batches"] for step, _ in self.steps("uneven")]
        self.assertEqual(batches[:4], ranks.SCRIPT[:4])
        self.assertEqual(batches[4:6], [[12, 0], [3, 8]])  # 20 to 0 and 6 to 14, of the last 23
        self.assertEqual(batches[6], ranks.SCRIPT[6])

    def test_each_epoch_uses_each_sample_once_in_an_order_of_its_own(self):
        used = {0: [], 1: []}
        for step, parts in self.steps("accumulated"):
            used[step["epoch"]] += parts[0] + parts[1]
        self.assertEqual(sorted(used[0]), list(range(ranks.SAMPLES)))
        self.assertEqual(sorted(used[1]), list(range(ranks.SAMPLES)))
        self.assertNotEqual(used[0], used[1])

    def test_a_batch_above_the_limit_takes_the_fewest_even_passes(self):
        second = self.results[0]["accumulated"]["steps"][1]
        self.assertEqual(sorted(len(part) for part in second["passes"]), [3, 3, 3, 4, 4])

    def test_ranks_with_buffers_may_run_unlike_counts_of_passes(self):
        self.assertEqual(len(list(self.steps("normalised"))), 3)
        first, second = (result["normalised"]["parameters"] for result in self.results)
        self.assertEqual(first, second)

    def test_statistics_come_from_the_rank_that_worked(self):
        net, _, dataset = ranks.make_problem(normalises=True)
        ((_, parts),) = self.steps("benched")
        net(torch.stack([dataset[index][0] for index in parts[1]]))
        for result in self.results:
            for actual, expected in zip(result["benched"]["means"], net[1].running_mean.tolist()):
                self.assertAlmostEqual(actual, expected)

    def test_no_rank_waits_for_another_in_a_forward_pass(self):
        for result in self.results:
            self.assertEqual(result["normalised"]["broadcasts_in_passes"], 0)

    def test_the_noise_estimate_solves_for_two_batch_sizes(self):
        net, _, dataset = ranks.make_problem()
        step, parts = next(self.steps("uneven"))
        small = sum(float(flat_gradient(net, dataset, part).square().sum()) for part in parts) / 2
        large = float(flat_gradient(net, dataset, parts[0] + parts[1]).square().sum())
        # |G|^2 + variance / 10 = small, and |G|^2 + variance / 20 = large.
        self.assertAlmostEqual(step["grad_sqr"], 2 * large - small)
        self.assertAlmostEqual(step["grad_var"], small - large)

    def test_a_larger_batch_raises_the_learning_rate_by_its_gain(self):
        first, second = (step for step, _ in list(self.steps("grown"))[:2])
        sqr = max(first["grad_sqr"] + second["grad_sqr"], 0)
        var = first["grad_var"] + second["grad_var"]
        self.assertEqual(first["gain"], 1)
        self.assertAlmostEqual(second["gain"], (var + sqr) / (var / 2 + sqr))
        self.assertGreater(second["gain"], 1)

    def test_import_run_reads_the_log(self):
        log = self.folder / "uneven.csv"
        paddock("import", "run", log, "--out", self.folder / "real")
        summary = json.loads((self.folder / "real" / "summary.json").read_text())
        self.assertEqual((summary["steps"], summary["samples"]), (12, 2 * ranks.SAMPLES))
        with open(log, newline="") as file:
            logged_s = sum(float(row["step_s"]) for row in csv.DictReader(file)) / 2
        self.assertAlmostEqual(summary["time_s"], logged_s, delta=1e-4 * logged_s)

    def test_a_failure_reaches_every_rank_with_its_cause(self):
        causes = {
            "dies": "exited with status 1",
            "hangs": "no answer within 2 s",
            "nan": "JSON",
            "illegal": "the global batch is 21",
            "clairvoyant": "the simulator's truth",
            "bad option": "unknown key 'zz'",
            "log exists": "overwrite=True",
            "bad on one rank": "max_batch must be at least 1",
            "left": "between two passes",
            "disagree": "the same seed",
        }
        for case, cause in causes.items():
            for result in self.results:
                with self.subTest(case):
                    self.assertIn(cause, result[case].get("error", ""))


class Example(unittest.TestCase):
    def test_it_learns_under_torchrun(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        example = HERE.parents[2] / "examples" / "torch" / "ddp.py"
        # Debian 12's torchrun fails on these flags' defaults. There is no rank 9.
        command = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2",
                   "--redirects=9:1", "--tee=9:1",
                   "--master_addr=127.0.0.1", f"--master_port={port}", example]
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(command, cwd=folder, env=LOOPBACK, check=True, timeout=300)
            with open(Path(folder) / "steps.csv", newline="") as file:
                rows = list(csv.DictReader(file))
        self.assertEqual(sum(int(row["batch"]) for row in rows), 3 * 8192)
        # Guessing among ten classes costs ln 10, which is 2.3.
        self.assertLess(float(rows[-1]["loss"]), 0.6)


if __name__ == "__main__":
    unittest.main()
