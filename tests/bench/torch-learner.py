#!/usr/bin/python3
"""The torch learner's overhead: its CPU seconds over those of a plain loop.

Usage: tests/bench/torch-learner.py build/paddock. Needs dataset-fashion-mnist.

Both train examples/torch/fashion_cnn.py at a global batch of 256, on one thread. The plain loop is
the least that one would write: index, forward, backward, step. It runs in two ways: with the
workers' passes, accumulated, and with the whole batch in one pass.

A machine's speed drifts by more than the overhead, so they must take turns within one run. This
file is therefore the learner's program too, and its `metric` runs the plain loops on a second
model. The learner is charged the time between those calls, in Python and in the simulator.
Start-up and evaluations are left out.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import List

import torch

ROOT = Path(__file__).resolve().parents[2]
sys.path += [f"{ROOT}/python", f"{ROOT}/examples/torch"]

import fashion_cnn  # noqa: E402
from paddock.torch.training import Training  # noqa: E402

BATCH = 256
STEPS_A_TURN = 40
TURNS = 20


def plain_loop_cpu_s(training: Training, passes: int) -> float:
    images, labels = training.data.tensors
    batches = torch.split(torch.randperm(len(labels)), BATCH)[:STEPS_A_TURN]
    start_s = time.process_time()
    for batch in batches:
        training.optimizer.zero_grad(set_to_none=True)
        for part in batch.chunk(passes):
            loss = training.loss(training.model, [images[part], labels[part]])
            torch.autograd.backward(loss / passes)
        training.optimizer.step()
    return time.process_time() - start_s


def status_of(pid: int) -> List[str]:
    """The fields of proc(5)'s `stat`, from the third on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def learner_cpu_s() -> float:
    """Of this process and of the simulator, which is its parent's parent."""
    simulator = status_of(int(status_of(os.getppid())[1]))
    ticks = int(simulator[11]) + int(simulator[12])
    return time.process_time() + ticks / os.sysconf("SC_CLK_TCK")


def build(device: torch.device, workers: int) -> Training:
    training = fashion_cnn.build(device)
    twin = fashion_cnn.build(device)
    turn_starts_s: List[float] = []

    def take_turn(_: torch.nn.Module) -> float:
        end_s = learner_cpu_s()
        with torch.set_grad_enabled(True):
            plain_s = [plain_loop_cpu_s(twin, passes) for passes in (workers, 1)]
        if turn_starts_s:
            print("ratios", *((end_s - turn_starts_s[-1]) / each_s for each_s in plain_s))
        turn_starts_s.append(learner_cpu_s())
        return 0

    training.metric = take_turn
    return training


def summary(ratios: List[float]) -> str:
    low, median, high = statistics.quantiles(ratios, n=4)
    return f"{median:.2f} ({low:.2f} to {high:.2f})"


def measure(paddock: str, workers: int) -> None:
    learner = (
        f"{{kind: torch, program: '{Path(__file__).resolve()}', device: cpu, "
        f"options: {{workers: {workers}}}, evaluate_every: {STEPS_A_TURN * BATCH}}}"
    )
    result = subprocess.run(
        [
            paddock, "run", f"{ROOT}/examples/torch/fashion-cnn.yaml",
            "--set", f"workload.learner={learner}",
            "--set", f"gpus={list(range(workers))}",
            "--set", f"stop={{steps: {(1 + TURNS) * STEPS_A_TURN}}}",
        ],
        env={**os.environ, "PADDOCK_PYTHON": sys.executable}, capture_output=True, text=True,
    )
    turns = [line.split() for line in result.stderr.splitlines() if line.startswith("ratios")]
    if result.returncode != 0 or len(turns) != TURNS:
        sys.exit(result.stdout + result.stderr)
    print(
        f"{workers} workers: {summary([float(turn[1]) for turn in turns])} with the same passes, "
        f"{summary([float(turn[2]) for turn in turns])} with one pass",
        flush=True,
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"CPU time over the plain loop's: median and quartiles of {TURNS} turns")
    for count in (1, 2, 8):
        measure(sys.argv[1], count)
