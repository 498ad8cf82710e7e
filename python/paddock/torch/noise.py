"""Estimates a real job's gradient noise, as the simulator's real learners do."""

from __future__ import annotations

import math
from typing import Sequence

# The newest step's weight in the means that give the gain. It is the real learners' figure.
SMOOTHING = 0.02


def estimate_noise(
    batches: Sequence[int], own_sqr: Sequence[float], summed_sqr: float
) -> tuple[float, float]:
    """The true gradient's squared norm, and one sample's variance; NaN if one rank had all samples.

    The mean gradient of b samples has an expected squared norm of |G|^2 + variance / b. Each rank
    and the whole batch give two such equations (McCandlish et al., 2018). `own_sqr` is of a rank's
    mean gradient times its share of the samples.
    """
    whole = sum(batches)
    squares = []
    variances = []
    for part, weighted_sqr in zip(batches, own_sqr):
        if 0 < part < whole:
            part_sqr = weighted_sqr * (whole / part) ** 2
            squares.append((whole * summed_sqr - part * part_sqr) / (whole - part))
            variances.append(part * whole * (part_sqr - summed_sqr) / (whole - part))
    if not squares:
        return math.nan, math.nan
    return sum(squares) / len(squares), sum(variances) / len(variances)


class Gain:
    """What a step is worth in steps at the base batch, by AdaScale's rule."""

    def __init__(self, base_batch: int) -> None:
        self._base_batch = base_batch
        self._estimates = 0
        self._sqr = 0.0
        self._var = 0.0

    def add(self, grad_sqr: float, grad_var: float) -> None:
        """`grad_var` is at the base batch."""
        if math.isfinite(grad_sqr) and math.isfinite(grad_var):
            self._estimates += 1
            rate = max(SMOOTHING, 1 / self._estimates)
            self._sqr += rate * (grad_sqr - self._sqr)
            self._var += rate * (grad_var - self._var)

    def at(self, global_batch: int) -> float:
        scale = global_batch / self._base_batch
        if scale <= 1 or self._var <= 0:
            return 1.0
        sqr = max(self._sqr, 0.0)
        return (self._var + sqr) / (self._var / scale + sqr)
