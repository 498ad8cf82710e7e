"""The twin of ../policy/proportional.c:

    paddock run demo --set 'batch={policy: shares.py, global: 2048, alpha: 0.3}'
"""

from typing import Optional

from paddock.policies import BatchPolicy, BatchView, Observation, option


class Shares(BatchPolicy):
    """Shares in proportion to smoothed throughput"""

    source = "An example"
    alpha = option.fraction("The newest step's weight in a worker's throughput", 0.2, min=0.001)

    def start(self, view: BatchView) -> None:
        self.throughput = [0.0] * view.workers  # samples a second; 0 until measured

    def observe(self, view: BatchView, seen: Observation) -> None:
        for i, old in enumerate(self.throughput):
            rate = self.alpha if old > 0 else 1
            self.throughput[i] += rate * (seen.batch[i] / seen.compute_s[i] - old)

    def decide(self, view: BatchView) -> Optional[list[int]]:
        total = sum(self.throughput)
        if total == 0:
            return None
        # Each worker gets one sample, and its share of those that are left.
        left = view.global_batch - view.workers
        batch = []
        for throughput in self.throughput[:-1]:
            share = int(left * throughput / total + 0.5)
            batch.append(1 + share)
            left -= share
            total -= throughput
        return [*batch, 1 + left]
