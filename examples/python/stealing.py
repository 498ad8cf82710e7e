"""A sync policy that moves tasks:

    paddock run demo --set 'batch={policy: static, global: 2048}' --set sync=stealing.py
"""

from typing import Optional

from paddock.policies import Move, SyncPolicy, SyncView, option


class Stealing(SyncPolicy):
    """A worker that has run out of samples takes some from the longest queue"""

    source = "An example"
    share = option.fraction("How much of that queue it takes", 0.5)

    def may_start(self, view: SyncView, worker: int) -> bool:
        return view.is_within(worker, 0)

    def move(self, view: SyncView, worker: int) -> Optional[Move]:
        if not view.open[worker] or view.queued[worker] + view.incoming[worker] > 0:
            return None
        busiest = view.queued.index(max(view.queued))
        samples = int(self.share * view.queued[busiest])
        if samples == 0 or view.transfer_s(busiest, worker, samples) == float("inf"):
            return None
        view.host.event("stole", worker, samples)
        return Move(busiest, worker, samples)
