"""Allreduce policies plan how a bucket of gradients is summed, and may plan other collectives.
See allreduce.h and synthesis.h."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Optional, Sequence

from .graph import Graph
from .plan import Plan
from .plan_host import AllreduceHost
from .policy import Policy

OTHER_COLLECTIVES = ("reduce-scatter", "all-gather", "all-to-all", "send-recv")


@dataclass(frozen=True)
class AllreduceView:
    host: AllreduceHost
    graph: Graph  # its links have the bandwidths last measured
    ranks: int  # two or more
    gpu: list[int]  # each rank's vertex
    bytes: float
    collective: str  # "allreduce", or one of the policy's `other_collectives`
    steps_done: int  # by the job; 0 outside one

    # Only `replan` is given these.
    steps_left: float  # at the pace so far; infinite if the job ends only at a metric
    exposed_s: float  # of the last step: communication that no computing hid
    reconfigure_s: float  # that the platform charges for any change of plans


@dataclass(frozen=True)
class SynthesisRequest:
    """What `paddock synth` asks for."""

    form: str  # general, tree or two-stage
    chunks: int  # 0 leaves the choice to the search
    most_sends: int  # in one candidate
    exact: bool  # find the fewest rounds, rather than a short time
    conflicts: int  # that a solver may spend on one number of rounds
    wants_model: bool  # the exact model, in LP format
    model_rounds: int  # of that model; 0 for the plan's


@dataclass(frozen=True)
class Synthesis:
    """What a search has found."""

    plan: Plan
    method: str = ""  # how the plan was made
    candidates: int = 0  # plans weighed, or calls of the solver
    least_rounds: int = 0  # exact: it is proved that no plan of the form has fewer
    model: Optional[str] = None


class AllreducePolicy(Policy):
    """Needs `plan`."""

    other_collectives: ClassVar[Sequence[str]] = ()  # any of OTHER_COLLECTIVES that it plans too
    hears_of_recoveries: ClassVar[bool] = False  # of slow links that its plans left unused

    def plan(self, view: AllreduceView) -> Plan:
        """Called once for each bucket size."""
        raise NotImplementedError

    def replan(self, view: AllreduceView, measured: list[float]) -> bool:
        """Asked between steps, when a link that its plans use was measured at another bandwidth;
        `measured` has every link's. True drops the plans, so that `plan` is called again."""
        return False

    def synthesise(self, view: AllreduceView, request: SynthesisRequest) -> Synthesis:
        """The search behind `paddock synth`. It returns its best once `host.progress` is False."""
        raise NotImplementedError
