"""The twin of mover.c."""

import math
from typing import Optional

from paddock.policies import Move, SyncPolicy, SyncView


class Mover(SyncPolicy):
    """Idle workers take half of the longest queue"""

    def start(self, view: SyncView) -> None:
        view.host.event("begun", value=view.reconfigure_s + view.are_batches_fixed)
        view.host.charge(0.001 * view.host.uniform())

    def may_start(self, view: SyncView, worker: int) -> bool:
        return view.is_within(worker, 0)

    def assign(self, view: SyncView) -> list[int]:
        batch = list(view.batch)
        finish_s = [curve.compute_s(size) for curve, size in zip(view.profile, batch)]
        last_pass_s = [curve.pass_s(4) for curve in view.profile]
        view.host.event("forecast", value=view.step_s(finish_s, last_pass_s))
        giver = int(view.host.uniform() * view.workers)
        if batch[giver] > 1:
            batch[giver] -= 1
            batch[0] += 1
        return batch

    def next_task(self, view: SyncView, worker: int) -> int:
        return min((view.queued[worker] + 1) // 2, view.task_size)

    def task_done(self, view: SyncView, worker: int, samples: int, compute_s: float) -> None:
        view.host.event("task", worker, samples / compute_s + view.done[worker])

    def move(self, view: SyncView, worker: int) -> Optional[Move]:
        busiest = view.queued.index(max(view.queued))
        samples = view.queued[busiest] // 2
        if not view.open[worker] or view.queued[worker] + view.incoming[worker] > 0 or not samples:
            return None
        transfer_s = view.transfer_s(busiest, worker, samples)
        view.host.event("victim", busiest, view.running[busiest] + view.task_started_s[busiest])
        view.host.event("transfer", worker, transfer_s)
        return Move(busiest, worker, samples) if math.isfinite(transfer_s) else None

    def move_done(self, view: SyncView, move: Move, took_s: float) -> None:
        view.host.event("arrived", move.receiver, 100 * move.sender + move.samples + took_s)
