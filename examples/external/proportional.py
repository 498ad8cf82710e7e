#!/usr/bin/env python3
"""A batch policy: shares in proportion to smoothed speeds. proportional.c is its twin."""

import json
import sys

ALPHA = 0.2  # the weight of the newest step
EVERY = 10  # steps from one rebalance to the next


def split(total: int, speeds: list[float]) -> list[int]:
    """One sample each, and the rest by speed. Rounding running sums keeps the total."""
    sums = [0.0]
    for speed in speeds:
        sums.append(sums[-1] + speed)
    edges = [int((total - len(speeds)) * (part / sums[-1])) for part in sums]
    return [1 + edges[i + 1] - edges[i] for i in range(len(speeds))]


def main() -> None:
    start = json.loads(sys.stdin.readline())
    speeds = [0.0] * len(start["id"])
    for line in sys.stdin:
        asked = json.loads(line)
        for seen in asked["observations"]:
            for i, old in enumerate(speeds):
                new = seen["batch"][i] / seen["compute_s"][i]
                speeds[i] = old + ALPHA * (new - old) if old > 0 else new
        is_due = speeds[0] > 0 and asked["step"] % EVERY == 0
        batch = split(start["global"], speeds) if is_due else asked["batch"]
        print(json.dumps({"question": asked["question"], "batch": batch}), flush=True)


if __name__ == "__main__":
    main()
