"""The twin of chooser.c."""

from paddock.policies import (AllreducePolicy, AllreduceView, Edge, Pattern, Plan, Send, Synthesis,
                              SynthesisRequest)


def chain(ranks: int) -> Plan:
    costs = {"launch_s": 1e-4, "overhead": 0.25, "overlaps": True}
    edges = [Edge(channel=i % 2) for i in range(ranks)]
    phases = [[Pattern(kind, range(ranks), 0, 2, parent=range(-1, ranks - 1), pieces=2,
                       streams=True, costs=costs, edges=edges)]
              for kind in ("tree-reduce", "tree-broadcast")]
    return Plan(2, phases=phases, method="chain")


def star(view: AllreduceView) -> Plan:
    plan = Plan(1)
    for rank in range(1, view.ranks):
        plan.sends.append(Send(0, rank, 0, 0, "reduce", channel=1))
        plan.sends.append(Send(1, 0, rank, 0, "copy", via=[view.gpu[1]] if rank > 1 else []))
    return plan


def ask_about(view: AllreduceView, plan: Plan) -> None:
    host = view.host
    links = host.route(0, view.ranks - 1)
    assert links is not None
    last = view.graph.links[links[-1]]
    host.event("route", value=last.latency_s + last.start)
    host.event("receivers", value=sum(send.receiver * send.count for send in host.plan_sends(plan)))
    host.event("rounds", value=host.plan_rounds(plan) + 1000 * plan.chunks)
    host.event("time", value=host.plan_time_s(plan))
    host.event("limited", value=host.plan_time_s(plan, bytes=1e6, limit_s=9))
    host.event("bound", value=host.bound_s())
    host.event("played", value=min(host.stream_played_s(plan), 9))


class Chooser(AllreducePolicy):
    """A chain, a star and a ring in turn"""

    other_collectives = ["all-gather"]
    hears_of_recoveries = True

    def __init__(self) -> None:
        self.made = 0

    def plan(self, view: AllreduceView) -> Plan:
        turn = self.made % 3
        self.made += 1
        if view.collective != "allreduce" or turn == 2:
            made = view.host.plan_of_policy("ring")
            assert made is not None
        elif turn == 0:
            made = chain(view.ranks)
        else:
            made = star(view)
        ask_about(view, made)
        return made

    def replan(self, view: AllreduceView, measured: list[float]) -> bool:
        view.host.event("new-bound", value=view.host.bound_s(bandwidth=measured))
        view.host.event("outlook", value=view.steps_left + view.exposed_s + view.reconfigure_s)
        if self.made < 4:
            view.host.replan_later()
        return view.steps_done % 2 == 0

    def synthesise(self, view: AllreduceView, request: SynthesisRequest) -> Synthesis:
        view.host.progress(0.5, "half way")
        return Synthesis(star(view), "a star", request.chunks + 10 * (request.form == "tree"))
