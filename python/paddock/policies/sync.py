"""Sync policies decide who may start, what a gradient weighs, and who does which task. Workers go
by their place in the view. See sync.h."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple, Optional, Sequence

from .channel import number
from .curve import PassCurve
from .host import Host
from .policy import Policy

UNBOUNDED = 2**31 - 1


class Rules(NamedTuple):
    """What a policy asks of the trainer. The defaults make a plain barrier."""

    staleness: int = 0  # how many iterations a worker may lead by; above 0 it needs servers
    backups: int = 0  # at staleness 0, how many of the last gradients are dropped


class Move(NamedTuple):
    sender: int
    receiver: int
    samples: int


@dataclass(frozen=True)
class SyncView:
    host: Host
    workers: int
    id: list[int]  # each worker's lasting id
    are_batches_fixed: bool  # by an adaptive batch policy; what `assign` returns is then ignored
    reconfigure_s: float  # what a change of the batches costs a policy that has `next_task`
    profile: list[PassCurve]  # each worker's times, without jitter or disturbances

    now_s: float
    iteration: list[int]  # how many iterations each worker has finished
    slowest: int  # the least of those
    batch: list[int]  # the samples that each starts its iterations with; 0 sits out

    # With the hooks `assign`, `move` or `next_task`, an iteration runs as tasks. These count
    # samples.
    task_size: int
    open: list[bool]  # it can take more tasks
    done: list[int]  # in this iteration
    running: list[int]  # in the task under way
    queued: list[int]  # not yet started; only these can move
    incoming: list[int]  # on their way to it
    task_started_s: list[float]

    def is_within(self, worker: int, staleness: int) -> bool:
        """The rule of stale synchronous parallel."""
        return self.iteration[worker] - self.slowest <= staleness

    def transfer_s(self, sender: int, receiver: int, samples: int) -> float:
        """What moving samples takes on an idle network; infinite if they cannot get there."""
        arguments = {"from": sender, "to": receiver, "samples": samples}
        return number(self.host.channel.call("transfer_s", arguments), math.inf)

    def step_s(self, finish_s: Sequence[float], last_pass_s: Sequence[float]) -> float:
        """When the gradients would be summed, if each worker ended its computing at `finish_s`,
        with a pass that took `last_pass_s`."""
        arguments = {"finish_s": finish_s, "last_pass_s": last_pass_s}
        return number(self.host.channel.call("step_s", arguments), math.inf)


class SyncPolicy(Policy):
    """Needs `may_start`."""

    def rules(self) -> Rules:
        """Asked before the run, from the options alone, of an instance that does nothing else."""
        return Rules()

    def start(self, view: SyncView) -> None:
        """Once, before the first iteration."""

    def may_start(self, view: SyncView, worker: int) -> bool:
        """Asked when a worker falls idle, and again each time that `slowest` grows."""
        raise NotImplementedError

    def weigh(self, view: SyncView, worker: int, samples: int, staleness: int) -> float:
        """The factor on a gradient that is applied alone, `staleness` updates after its pull."""
        return 1.0

    def assign(self, view: SyncView) -> Optional[Sequence[int]]:
        """Before each step: new batches with the same sum, or None to keep them."""
        return None

    def next_task(self, view: SyncView, worker: int) -> int:
        """How many of its queued samples a worker starts on now: 1 to `view.task_size`."""
        return min(view.queued[worker], view.task_size)

    def task_done(self, view: SyncView, worker: int, samples: int, compute_s: float) -> None:
        """A task with samples has ended. Its time may be blurred."""

    def move(self, view: SyncView, worker: int) -> Optional[Move]:
        """Asked after each task, and when a worker sits out, until it returns None."""
        return None

    def move_done(self, view: SyncView, move: Move, took_s: float) -> None:
        """The samples of a move have arrived, `took_s` after it was made."""
