"""Rank 0's part of a controller: it asks the policy, and keeps the log."""

from __future__ import annotations

import csv
import time
from dataclasses import dataclass
from typing import IO, Any, Mapping, Sequence

from paddock.torch.policy_process import PolicyProcess, known

LOG_COLUMNS = ("step", "rank", "batch", "compute_s", "comm_s", "step_s", "loss")


@dataclass(frozen=True)
class Settings:
    """What every rank must agree on."""

    policy: str
    options: Mapping[str, Any]
    platform: str | None
    samples: int
    global_batch: int
    max_global_batch: int
    seed: int
    shuffle: bool
    rate_scaling: str


@dataclass(frozen=True)
class Step:
    """The measurements of one finished step, over all ranks."""

    number: int  # from 1
    batches: Sequence[int]
    compute_s: Sequence[float]
    comm_s: float
    loss: float
    grad_sqr: float
    grad_var: float  # at the base batch


class Steering:
    def __init__(self, settings: Settings, max_batches: Sequence[int], timeout_s: float) -> None:
        self._policy = PolicyProcess(
            settings.policy, settings.options, settings.platform, settings.seed, timeout_s
        )
        self._policy.tell(
            {
                "type": "start",
                "id": list(range(len(max_batches))),
                "max_batch": list(max_batches),
                "global": settings.global_batch,
                "min_global": settings.global_batch,
                "max_global": settings.max_global_batch,
                "base_batch": settings.global_batch,
            }
        )
        self._began_s = time.perf_counter()
        self._step_began_s = self._began_s
        self._log: IO[str] | None = None
        self.events: list[dict[str, Any]] = []

    def open_log(self, path: str, overwrite: bool) -> None:
        try:
            self._log = open(path, "w" if overwrite else "x", newline="", encoding="utf-8")
        except FileExistsError:
            raise FileExistsError(f"{path} exists; pass overwrite=True to replace it") from None
        csv.writer(self._log).writerow(LOG_COLUMNS)

    def restart_clock(self) -> None:
        self._step_began_s = time.perf_counter()

    def decide(self, batches: Sequence[int], epoch: float, step: Step | None) -> list[int]:
        observations = []
        if step is not None:
            self._write(step)
            observations.append(
                {
                    "step": step.number,
                    "batch": step.batches,
                    "compute_s": step.compute_s,
                    "comm_s": step.comm_s,
                    "grad_sqr": known(step.grad_sqr),
                    "grad_var": known(step.grad_var),
                }
            )
        answer = self._policy.ask(
            {
                "type": "decide",
                "step": 0 if step is None else step.number,
                "now_s": time.perf_counter() - self._began_s,
                "epoch": epoch,
                "batch": batches,
                "observations": observations,
            }
        )
        self.events = answer["events"]
        return list(answer["batch"])

    def _write(self, step: Step) -> None:
        ended_s = time.perf_counter()
        # The ranks' clocks start a little apart, and no step is shorter than its parts.
        step_s = max(ended_s - self._step_began_s, max(step.compute_s) + step.comm_s)
        self._step_began_s = ended_s
        if self._log is None:
            return
        csv.writer(self._log).writerows(
            # A time beside a batch of 0 would mean that the rank was dropped, not that it sat out.
            (step.number, rank, batch, f"{compute_s if batch else 0:.6g}", f"{step.comm_s:.6g}",
             f"{step_s:.6g}", f"{step.loss:.6g}")
            for rank, (batch, compute_s) in enumerate(zip(step.batches, step.compute_s))
        )
        self._log.flush()

    def close(self) -> None:
        self._policy.close()
        if self._log is not None:
            self._log.close()
