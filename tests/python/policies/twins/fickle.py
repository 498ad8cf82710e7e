"""The twin of fickle.c."""

from paddock.policies import ContentionPolicy, ContentionView, Remedy, option


class Fickle(ContentionPolicy):
    """Remedies at random"""

    limit = option.bandwidth("When on", "1GB/s", min=1, max=1e12)

    def choose(self, view: ContentionView, remedy: Remedy) -> None:
        host = view.host
        if view.now_s == 0:
            samples = view.calibration()
            host.event(samples.name[1], value=samples.per_s[1][1] * samples.slowdown[-1])
        host.event(view.counter_name[0], value=view.counter_per_s[0] * view.utilisation)
        host.event("load", value=view.rdma_rate / view.cores + view.busy_cores + view.nodes)
        if host.uniform() < 0.5:
            remedy.reserve_core = not remedy.reserve_core
        else:
            remedy.limit = 0 if remedy.limit > 0 else self.limit
        remedy.lasting = view.node == 1 and view.now_s > 2
