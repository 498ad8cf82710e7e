"""A contention policy. Name it in a scenario that has streams, as `contention: cautious.py`."""

from paddock.policies import ContentionPolicy, ContentionView, Remedy, option


class Cautious(ContentionPolicy):
    """Offloads a node's traffic if it can, and otherwise limits it"""

    source = "An example"
    limit = option.bandwidth("On the streams of a node without an offload card", "500MB/s", min=1)

    def choose(self, view: ContentionView, remedy: Remedy) -> Remedy:
        if view.onload and view.has_offload_card:
            return Remedy(offload=True, lasting=True)
        return Remedy(limit=self.limit, lasting=True)
