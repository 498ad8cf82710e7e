"""A worker's time against its batch, computed as in batch.h."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class PassCurve:
    """One pass follows straight lines between the knots, and is level before the first."""

    knot: list[list[float]]  # [batch, time_s], rising in batch; the last is at `max_batch`
    max_batch: int
    slowdown: float  # multiplies every time
    bubble: float  # a pipeline takes as long as if it ran this many more passes
    fixed_s: float  # once a step, with or without samples; `slowdown` does not multiply it

    def pass_s(self, batch: float) -> float:
        """The time of one pass."""
        left = 0
        while left + 1 < len(self.knot) and self.knot[left + 1][0] <= batch:
            left += 1
        left_batch, left_s = self.knot[left]
        if batch <= left_batch or left == len(self.knot) - 1:
            return self.slowdown * left_s
        right_batch, right_s = self.knot[left + 1]
        slope = (right_s - left_s) / (right_batch - left_batch)
        return self.slowdown * (left_s + slope * (batch - left_batch))

    def passes(self, batch: int) -> int:
        """The fewest passes that a batch fits in."""
        return (batch - 1) // self.max_batch + 1 if batch > 0 else 0

    def compute_s(self, batch: int) -> float:
        """The time of a whole batch, in passes of even sizes."""
        passes = self.passes(batch)
        if passes == 0:
            return self.fixed_s
        size, larger = divmod(batch, passes)
        time_s = (passes - larger) * self.pass_s(size) + larger * self.pass_s(size + 1)
        if self.bubble > 0:
            time_s = time_s * (passes + self.bubble) / passes
        return self.fixed_s + time_s
