#!/usr/bin/python3
"""The torch learner's overhead: its CPU seconds over those of a plain loop.

Usage: tests/bench/torch-learner.py build/paddock [STEPS [ROUNDS]]. Needs dataset-fashion-mnist.

Both train examples/torch/fashion_cnn.py at a global batch of 256, on one thread. Each is a whole
process with its children, timed with STEPS steps and with 1, and the difference counts. That leaves
out the start and the one evaluation, which are the same for both.

The plain loop is the least that one would write: shuffle, index, forward, backward, step. It runs
in two ways: with the workers' passes, accumulated, and with the whole batch in one pass.
"""

import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from typing import List

ROOT = Path(__file__).resolve().parents[2]

PLAIN_LOOP = """
import sys, torch, fashion_cnn
steps, passes = int(sys.argv[1]), int(sys.argv[2])
training = fashion_cnn.build(torch.device("cpu"))
images, labels = training.data.tensors
per_epoch = len(labels) // 256
for step in range(steps):
    if step % per_epoch == 0:
        batches = torch.randperm(len(labels)).split(256)
    training.optimizer.zero_grad(set_to_none=True)
    for part in batches[step % per_epoch].chunk(passes):
        (training.loss(training.model, [images[part], labels[part]]) / passes).backward()
    training.optimizer.step()
with torch.no_grad():
    training.metric(training.model)
"""

ENVIRONMENT = {
    **os.environ,
    "PADDOCK_PYTHON": sys.executable,
    "PYTHONPATH": f"{ROOT}/python:{ROOT}/examples/torch",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def training_cpu_s(command: List[str], steps: int) -> float:
    """What the steps after the first add to a command that has the word STEPS in it."""
    times_s = []
    for count in (1, steps):
        before_s = children_cpu_s()
        words = [word.replace("STEPS", str(count)) for word in command]
        result = subprocess.run(words, env=ENVIRONMENT, capture_output=True, text=True)
        if result.returncode != 0:
            sys.exit(result.stderr)
        times_s.append(children_cpu_s() - before_s)
    return times_s[1] - times_s[0]


def plain_loop(passes: int) -> List[str]:
    return [sys.executable, "-B", "-c", PLAIN_LOOP, "STEPS", str(passes)]


def simulation(paddock: str, workers: int) -> List[str]:
    changes = [
        f"gpus={list(range(workers))}",
        "stop={steps: STEPS}",
        "workload.learner.device=cpu",
        "workload.learner.schedule=constant",
        "workload.learner.evaluate_every=1000000000",
    ]
    sets = [word for change in changes for word in ("--set", change)]
    return [paddock, "run", f"{ROOT}/examples/torch/fashion-cnn.yaml", "--allow-code", *sets]


def summary(ratios: List[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    paddock = sys.argv[1]
    steps = int(sys.argv[2]) if len(sys.argv) > 2 else 500
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 5
    print(f"CPU time over the plain loop's: median and range of {rounds} rounds of {steps} steps")
    for workers in (2, 8):
        over_same_passes = []
        over_one_pass = []
        for _ in range(rounds):
            ours_s = training_cpu_s(simulation(paddock, workers), steps)
            over_same_passes.append(ours_s / training_cpu_s(plain_loop(workers), steps))
            over_one_pass.append(ours_s / training_cpu_s(plain_loop(1), steps))
        print(
            f"{workers} workers: {summary(over_same_passes)} with the same passes, "
            f"{summary(over_one_pass)} with one pass",
            flush=True,
        )


if __name__ == "__main__":
    main()
