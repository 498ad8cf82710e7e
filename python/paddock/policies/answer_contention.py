"""Answers for a contention policy."""

from __future__ import annotations

import math

from .answers import returned
from .channel import Channel, Message, number
from .contention import ContentionPolicy, ContentionView, Remedy
from .host import Host


class ContentionAnswerer:
    def __init__(self, policy: ContentionPolicy, start: Message, channel: Channel) -> None:
        self.host = Host(channel)
        self._policy = policy
        self._start = start

    def answer(self, question: Message) -> Message:
        view = ContentionView(
            host=self.host,
            now_s=question["now_s"],
            node=question["node"],
            nodes=self._start["nodes"],
            cores=question["cores"],
            busy_cores=question["busy_cores"],
            onload=question["onload"],
            has_offload_card=question["has_offload_card"],
            utilisation=number(question["utilisation"], math.nan),
            rdma_rate=number(question["rdma_rate"], math.nan),
            counter_name=self._start["counter_name"],
            counter_per_s=[number(rate, math.nan) for rate in question["counter_per_s"]],
        )
        remedy = Remedy(**question["remedy"])
        chosen = self._policy.choose(view, remedy)
        if chosen is not None:
            remedy = returned("choose", chosen, Remedy)
        return dict(vars(remedy))
