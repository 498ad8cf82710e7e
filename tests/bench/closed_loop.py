"""Holds Paddock to a real job that SADDLE steers, and measures the controller's overhead.

Usage: PYTHONPATH=python python3 tests/bench/closed_loop.py OUT [RUNS]

Two gloo ranks train a small convolutional net, on a core each. Rank 1 does three times the work a
sample, for good or in bursts. Each run is calibrated on its own `static` trials alone, and then
predicts the speed-up of `saddle`. It needs two idle cores, and about a minute a run.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from paddock.program import find_program

GLOBAL = 256
TURNS = 24
STEPS_A_TURN = 5
STEPS = TURNS * STEPS_A_TURN
CURVE_BATCHES = [16, 48, 96, 160, 224]  # of one rank
# Each is the start and the length of a slow spell, in seconds.
SLOWDOWNS = {
    "for good": [(0, 1e6)],
    "in bursts": [(1 + 3.5 * burst, 2) for burst in range(40)],
}


def trial(name, policy, steps_a_turn=STEPS_A_TURN, global_batch=GLOBAL, slow=()):
    return {"name": name, "policy": policy, "steps_a_turn": steps_a_turn, "global": global_batch,
            "slow": slow}


def run_real(folder):
    trials = [trial(f"batch-{batch}", "static", 1, 2 * batch) for batch in CURVE_BATCHES]
    trials += [trial("plain", None), trial("equal", "saddle")]
    for name, slow in SLOWDOWNS.items():
        trials += [trial(f"{policy} {name}", policy, slow=slow) for policy in ("static", "saddle")]
    folder.mkdir(parents=True)
    (folder / "trials.json").write_text(json.dumps({"turns": TURNS, "trials": trials}))
    job = Path(__file__).with_name("closed_loop_job.py")
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    ranks = [subprocess.Popen([sys.executable, job, folder, r], env=environment) for r in "01"]
    if any([rank.wait() for rank in ranks]):
        sys.exit("the real job failed")
    return json.loads((folder / "times.json").read_text())


def read_steps(path):
    """Each step's two rows."""
    with open(path, newline="") as file:
        rows = [{key: float(cell) for key, cell in row.items()} for row in csv.DictReader(file)]
    return list(zip(rows[::2], rows[1::2]))


def calibrate(folder):
    """A scenario from the `static` logs, and how many times slower they show rank 1 to be."""
    curve = []
    for batch in CURVE_BATCHES:
        rows = sum(read_steps(folder / f"batch-{batch}.csv"), ())
        curve.append([batch, f"{statistics.mean(row['compute_s'] for row in rows)}s"])
    steps = read_steps(folder / "static for good.csv")
    fast_s, slow_s = ([step[rank]["compute_s"] for step in steps] for rank in (0, 1))
    beyond_s = statistics.mean(slow["step_s"] - slow["compute_s"] for _, slow in steps)
    scenario = {
        # A ring of two takes two hops, which stand for all that a step takes beyond its passes.
        "platform": {
            "gpus": [{"name": name, "type": "core"} for name in "ab"],
            "links": [{"between": ["a", "b"], "bandwidth": "1000GB/s",
                       "latency": f"{beyond_s / 2}s"}],
        },
        "workload": {"gradient": "1kB", "compute": {"core": {"measured": curve, "max_batch": 256}}},
        "allreduce": "ring",
        "jitter": statistics.stdev(fast_s) / statistics.mean(fast_s),
        "stop": {"steps": STEPS},
    }
    return scenario, statistics.mean(slow_s) / statistics.mean(fast_s)


def simulate_s(folder, scenario, factor, policy, slow):
    disturbances = [{"kind": "slow-gpu", "gpu": 1, "factor": factor, "at": f"{start_s}s",
                     "for": f"{length_s}s"} for start_s, length_s in slow]
    path = folder / "scenario.json"
    path.write_text(json.dumps({**scenario, "disturbances": disturbances,
                                "batch": {"policy": policy, "global": GLOBAL}}))
    times_s = []
    for seed in range(1, 6):
        command = [find_program(), "run", path, "--seed", str(seed), "--json"]
        summary = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        times_s.append(json.loads(summary)["time_s"])
    return statistics.mean(times_s)


def spread(values, form):
    return (f"{statistics.median(values):{form}} "
            f"({min(values):{form}} to {max(values):{form}})")


def main():
    out = Path(sys.argv[1])
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    real = {name: [] for name in SLOWDOWNS}
    predicted = {name: [] for name in SLOWDOWNS}
    plain_ms, overheads, deciding_ms = [], [], []
    for run in range(runs):
        folder = out / f"run-{run + 1}"
        times_s = run_real(folder)
        scenario, factor = calibrate(folder)
        for name, slow in SLOWDOWNS.items():
            static_s, saddle_s = (simulate_s(folder, scenario, factor, policy, slow)
                                  for policy in ("static", "saddle"))
            real[name].append(times_s[f"static {name}"] / times_s[f"saddle {name}"])
            predicted[name].append(static_s / saddle_s)
        plain_ms.append(1000 * times_s["plain"] / STEPS)
        overheads.append(times_s["equal"] / times_s["plain"] - 1)
        deciding_ms.append(1000 * statistics.mean(
            one["step_s"] - one["comm_s"] - max(one["compute_s"], other["compute_s"])
            for one, other in read_steps(folder / "equal.csv")))

    print(f"The median of {runs} runs, and their range.\n")
    print("| Rank 1 is slow | Real speed-up | Predicted | Error |\n|---|---|---|---|")
    for name in SLOWDOWNS:
        errors = [guess / truth - 1 for guess, truth in zip(predicted[name], real[name])]
        print(f"| {name} | {spread(real[name], '.2f')} | {spread(predicted[name], '.2f')} "
              f"| {spread(errors, '+.1%')} |")
    print(f"\nOn equal ranks, a plain step takes {spread(plain_ms, '.1f')} ms, and the controller "
          f"with saddle adds {spread(overheads, '+.1%')}. In its log, exchanging the "
          f"measurements and deciding take {spread(deciding_ms, '.1f')} ms a step.")


if __name__ == "__main__":
    main()
