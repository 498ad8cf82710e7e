"""The twin of weigher.c."""

from paddock.policies import Rules, SyncPolicy, SyncView, option


class Weigher(SyncPolicy):
    """Stale gradients count less"""

    lead = option.count("In iterations", 1, max=10)
    decay = option.number("Of weights", 0.5, min=0, max=10)

    def rules(self) -> Rules:
        return Rules(staleness=self.lead)

    def may_start(self, view: SyncView, worker: int) -> bool:
        return view.is_within(worker, self.lead)

    def weigh(self, view: SyncView, worker: int, samples: int, staleness: int) -> float:
        view.host.event("weighed", worker, samples)
        return view.host.uniform() / (1 + self.decay * staleness)
