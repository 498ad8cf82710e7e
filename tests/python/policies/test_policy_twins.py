"""A Python policy of each kind gives the same traces as its C twin, byte for byte."""

import csv
import unittest
from pathlib import Path

from policy_case import CONTENDED, EXAMPLES, HERE, PADDOCK, PolicyCase, sets

BUILT = PADDOCK.parent / "tests/python/policies"
SHRINKING = ("recovery={mode: shrink, restart: 5ms}",
             "disturbances=[{kind: fail-gpu, gpu: 1, at: 150ms, for: 150ms}]")


def twins(name: str) -> tuple[Path, Path]:
    return BUILT / f"{name}.so", HERE / "twins" / f"{name}.py"


class Twins(PolicyCase):
    def assert_same_runs(self, kind: str, pair: tuple[Path, Path], *settings: str,
                         scenario: str = "cluster.yaml") -> None:
        for folder, policy in zip(("c", "python"), pair):
            self.paddock("run", scenario, *sets(f"{kind}={{policy: '{policy}'}}", *settings),
                         "--out", folder)
        traces = sorted(path.name for path in (self.folder / "c").glob("*.csv"))
        self.assertIn("steps.csv", traces)
        for trace in traces:
            self.assertEqual(self.read(f"python/{trace}"), self.read(f"c/{trace}"), trace)

    def events(self, kind: str) -> list[dict[str, str]]:
        rows = csv.DictReader(self.read("python/events.csv").splitlines())
        return [row for row in rows if row["kind"] == kind]

    def test_a_batch_policy_draws_charges_and_remembers_across_a_change_of_membership(self) -> None:
        self.assert_same_runs("batch", twins("gambler"), "batch.global=128", "batch.stake=3",
                              "batch.mood=bold", "batch.think=2ms", "batch.odds=80%",
                              "batch.loud=true", "observe={noise: 10%, delay: 2}", *SHRINKING)
        # It starts with four workers, with three, and with four again.
        self.assertEqual([row["value"] for row in self.events("starts")], ["1", "2", "3"])
        self.assertEqual({row["worker"] for row in self.events("bold")}, {"0", "1", "2", "3"})

    def test_a_clairvoyant_policy_sees_the_truth_and_decides_for_free(self) -> None:
        self.assert_same_runs("batch", twins("seer"), "batch.global=128",
                              "disturbances=[{kind: slow-gpu, gpu: 0, factor: 9, at: 200ms}]")
        self.assertEqual(len(self.events("step")), 30)

    def test_a_policy_without_observe_pays_nothing_for_deciding(self) -> None:
        self.write_policy("""
            class Idle(BatchPolicy):
                def decide(self, view):
                    return None
            """)
        own = self.json("run", "cluster.yaml", *sets("batch.policy=mine.py"))
        static = self.json("run", "cluster.yaml", *sets("batch.policy=static"))
        self.assertEqual(own["time_s"], static["time_s"])

    def test_the_example_is_the_twin_of_the_example_in_c(self) -> None:
        pair = PADDOCK.parent / "tests/unit/proportional.so", EXAMPLES / "shares.py"
        self.assert_same_runs("batch", pair, "batch.global=128", "batch.alpha=0.3")

    def test_a_sync_policy_weighs_real_gradients(self) -> None:
        self.write("rows.csv", "x,label\n" + "".join(f"{i % 7},{i % 3}\n" for i in range(500)))
        settings = ("servers.shards=1", "sync.lead=2", "workload.gradient=null",
                    "workload.samples=null", "workload.shape={kind: mlp, layers: [1, 8, 3]}",
                    "workload.learner={kind: mlp, data: rows.csv, learning_rate: 0.05}")
        self.assert_same_runs("sync", twins("weigher"), *settings)
        # Other weights must show in these traces, or their agreement would prove nothing.
        self.paddock("run", "cluster.yaml", "--out", "heavier",
                     *sets(f"sync.policy={twins('weigher')[1]}", *settings, "sync.decay=0"))
        self.assertNotEqual(self.read("heavier/steps.csv"), self.read("python/steps.csv"))

    def test_a_sync_policy_deals_sizes_and_moves_tasks(self) -> None:
        self.assert_same_runs("sync", twins("mover"), "tasks={size: 8, sample: 100kB}", *SHRINKING)
        self.assertGreater(len(self.events("arrived")), 20)

    def test_an_allreduce_policy_builds_times_and_drops_plans(self) -> None:
        self.assert_same_runs(
            "allreduce", twins("chooser"),
            "disturbances=[{kind: slow-link, node: 1, factor: 20, at: 100ms, for: 300ms}]")
        # Each of its three ways was taken.
        self.assertEqual(len({row["value"] for row in self.events("rounds")}), 3)

    def test_an_allreduce_policy_plans_only_the_collectives_that_it_lists(self) -> None:
        command = ("allreduce", "mixed-16", "--collective")
        for collective in ("allreduce", "all-gather"):
            built, python = (self.json(*command, collective, "--policy", str(policy))
                             for policy in twins("chooser"))
            self.assertEqual(python, built)
        self.fails(2, "does not plan all-to-all", *command, "all-to-all", "--policy",
                   str(twins("chooser")[1]))

    def test_an_allreduce_policy_searches_for_synth(self) -> None:
        reports = []
        for name, policy in zip(("c.json", "python.json"), twins("chooser")):
            report = self.json("synth", "mixed-16", "--policy", str(policy), "--form", "tree",
                               "--chunks", "3", "--size", "1MB", "--out", name)
            reports.append((report["method"], report["candidates"]))
        self.assertEqual(reports, [("a star", 13)] * 2)
        self.assertEqual(self.read("python.json"), self.read("c.json"))

    def test_a_contention_policy_sees_counters_and_its_calibration(self) -> None:
        self.assert_same_runs("contention", twins("fickle"), "contention.limit=4Gb/s",
                              scenario=CONTENDED)
        self.assertGreater(len(self.events("load")), 4)

    def test_twins_are_listed_alike_but_for_the_timeout(self) -> None:
        for name in ("chooser", "fickle", "gambler", "mover", "seer", "weigher"):
            built, python = (self.json("policies", str(policy)) for policy in twins(name))
            self.assertEqual(python["policies"][0]["options"].pop()["name"], "timeout")
            self.assertEqual(python, built)


if __name__ == "__main__":
    unittest.main()
