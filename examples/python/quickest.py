"""An allreduce policy that times its candidates:

    paddock allreduce mixed-16 --policy quickest.py
"""

from paddock.policies import AllreducePolicy, AllreduceView, Pattern, Plan, Send


def ring(ranks: int) -> Plan:
    """Each link carries little, but there are many rounds."""
    scatter = Pattern("ring-scatter", range(ranks), chunk=0, count=ranks)
    gather = Pattern("ring-gather", range(ranks), chunk=0, count=ranks)
    return Plan(chunks=ranks, phases=[[scatter], [gather]], method="ring")


def star(ranks: int) -> Plan:
    """There are two rounds, but rank 0 carries everything."""
    inward = [Send(0, rank, 0, chunk=0, op="reduce") for rank in range(1, ranks)]
    outward = [Send(1, 0, rank, chunk=0, op="copy") for rank in range(1, ranks)]
    return Plan(chunks=1, sends=inward + outward, method="star")


class Quickest(AllreducePolicy):
    """A ring or a star, whichever is quicker for the bucket"""

    source = "An example"

    def plan(self, view: AllreduceView) -> Plan:
        return min(ring(view.ranks), star(view.ranks), key=view.host.plan_time_s)
