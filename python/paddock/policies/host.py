"""The services that the simulator offers every policy."""

from __future__ import annotations

import math
import operator
from typing import Optional

from .channel import Channel, Message
from .policy import Failure


class Host:
    """Each view has it as `view.host`. It serves only while a hook runs."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._events: list[Message] = []
        self._charged_s = 0.0

    def uniform(self) -> float:
        """The next draw in (0, 1) from the policy's own stream, which the run's seed keys."""
        return float(self.channel.call("uniform", {}))

    def event(self, kind: str, worker: Optional[int] = None, value: float = math.nan) -> None:
        """Records a controller event. `worker` is its place in the view, or None for all."""
        event: Message = {"kind": kind}
        if worker is not None:
            event["worker"] = operator.index(worker)
        if math.isfinite(value):
            event["value"] = float(value)
        self._events.append(event)

    def charge(self, time_s: float) -> None:
        """Charges simulated time for a decision, beyond the platform's control costs."""
        if not 0 <= time_s <= 1e9:
            raise Failure(f"it charged {time_s} s; a charge is 0 to 1e9 s")
        self._charged_s += float(time_s)

    def progress(self, fraction: float, stage: str = "") -> bool:
        """Shows how far a long search is, and starts `timeout` anew. False once the user has asked
        for the search to stop."""
        return bool(self.channel.call("progress", {"fraction": fraction, "stage": stage}))

    def take_record(self) -> Message:
        """The events and charges since the last answer, which go with the next."""
        record: Message = {}
        if self._events:
            record["events"] = self._events
        if self._charged_s:
            record["charge_s"] = self._charged_s
        self._events = []
        self._charged_s = 0.0
        return record
