"""Contention policies choose each node's remedy for RDMA traffic that competes for its memory.
See contention.h."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from .host import Host
from .policy import Policy


@dataclass
class Remedy:
    """Remedies combine. A change costs the node's workers the platform's `control.reconfigure`."""

    offload: bool = False  # move streams to the offload card
    reserve_core: bool = False  # take a core from the workers, and give it the protocol work
    limit: float = 0.0  # on the node's streams, in bytes a second; 0 for none
    lasting: bool = False  # never ask about this node again


@dataclass(frozen=True)
class CounterSamples:
    """Performance counters, each row with the slowdown that RDMA caused while it was read."""

    name: list[str]
    per_s: list[list[float]]
    slowdown: list[float]


@dataclass(frozen=True)
class ContentionView:
    host: Host
    now_s: float
    node: int
    nodes: int
    cores: int
    busy_cores: int  # those that its workers' threads keep busy
    onload: bool  # its own NIC leaves protocol work to a core
    has_offload_card: bool  # it has another that does not

    # Measured now, under the present remedy, with noise.
    utilisation: float  # the share of the time in which those threads run
    rdma_rate: float  # bytes a second; 0 only if there is no traffic
    counter_name: list[str]
    counter_per_s: list[float]

    def calibration(self) -> CounterSamples:
        """Simulated runs of made-up workloads on such a node, as a site would make beforehand."""
        return CounterSamples(**self.host.channel.call("calibration", {}))


class ContentionPolicy(Policy):
    """Needs `choose`. One instance serves the whole cluster."""

    def choose(self, view: ContentionView, remedy: Remedy) -> Optional[Remedy]:
        """Asked for each node with workers: at the start, each `interval` while it has traffic,
        and once more after that. Change `remedy`, which is the present one, or return another."""
        raise NotImplementedError
