"""Answers for a sync policy."""

from __future__ import annotations

from .answers import returned, returned_batches, returned_flag
from .channel import Channel, Message
from .curve import PassCurve
from .host import Host
from .sync import Move, SyncPolicy, SyncView

_IN_EACH_QUESTION = ("now_s", "iteration", "slowest", "batch", "task_size", "open", "done",
                     "running", "queued", "incoming", "task_started_s")


class SyncAnswerer:
    def __init__(self, policy: SyncPolicy, start: Message, channel: Channel) -> None:
        self.host = Host(channel)
        self._policy = policy
        self._start = start
        self._profile = [PassCurve(**curve) for curve in start["profile"]]

    def _view(self, question: Message) -> SyncView:
        return SyncView(
            host=self.host,
            workers=len(self._start["id"]),
            id=self._start["id"],
            are_batches_fixed=self._start["are_batches_fixed"],
            reconfigure_s=self._start["reconfigure_s"],
            profile=self._profile,
            **{key: question[key] for key in _IN_EACH_QUESTION},
        )

    def _move(self, view: SyncView, worker: int) -> Message:
        move = self._policy.move(view, worker)
        if move is None:
            return {}
        sender, receiver, samples = returned("move", move, Move)
        return {"move": {"from": sender, "to": receiver, "samples": samples}}

    def answer(self, question: Message) -> Message:
        policy = self._policy
        view = self._view(question)
        hook = question["type"]
        worker = question.get("worker", -1)
        if hook == "may_start":
            return {"start": returned_flag(hook, policy.may_start(view, worker))}
        if hook == "weigh":
            weight = policy.weigh(view, worker, question["samples"], question["staleness"])
            return {"weight": weight}
        if hook == "assign":
            return returned_batches(hook, policy.assign(view), view.workers)
        if hook == "next_task":
            return {"samples": policy.next_task(view, worker)}
        if hook == "move":
            return self._move(view, worker)

        # The other hooks only listen.
        if hook == "begin":
            policy.start(view)
        elif hook == "task_done":
            policy.task_done(view, worker, question["samples"], question["compute_s"])
        elif hook == "move_done":
            made = question["move"]
            move = Move(made["from"], made["to"], made["samples"])
            policy.move_done(view, move, question["took_s"])
        return {}
