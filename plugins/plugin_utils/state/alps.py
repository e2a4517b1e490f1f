"""A Cray's compute nodes as ALPS reports them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

from ..errors import PbsError
from ..ranges import fold_nids, parse_nids
from .model import State


@dataclass(frozen=True)
class Node:
    """What like nodes have in common. `mode` is the one that a Xeon Phi node is running."""

    role: str
    state: str
    segments: int
    cores: int
    cpus: int
    mem: str
    accelerators: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    mode: str | None = None
    hbmem: str | None = None

    @property
    def xeon_phi(self) -> bool:
        return self.mode is not None

    @property
    def serves_batch(self) -> bool:
        return self.role == "batch" and self.state == "up"

    def as_result(self) -> dict[str, Any]:
        lists = {"accelerators": list(self.accelerators), "labels": list(self.labels)}
        return asdict(self) | lists | {"xeon_phi": self.xeon_phi}


@dataclass
class Alps:
    mpp_host: str
    nodes: dict[int, Node]
    cnames: dict[int, str] = field(default_factory=dict)
    # The replies themselves, gzipped, by their path in a snapshot.
    replies: dict[str, bytes] = field(default_factory=dict, repr=False)

    @cached_property
    def groups(self) -> dict[Node, list[int]]:
        groups: dict[Node, list[int]] = {}
        for nid in sorted(self.nodes):
            groups.setdefault(self.nodes[nid], []).append(nid)
        return groups

    def as_result(self) -> dict[str, Any]:
        groups = [
            {"nids": fold_nids(nids), "count": len(nids)} | node.as_result() for node, nids in self.groups.items()
        ]
        return {"mpp_host": self.mpp_host, "groups": groups}

    @classmethod
    def from_result(cls, result: dict[str, Any]) -> "Alps":
        nodes: dict[int, Node] = {}
        try:
            for group in result["groups"]:
                given: dict[str, Any] = {each.name: group[each.name] for each in fields(Node)}
                given |= {key: tuple(given[key]) for key in ("accelerators", "labels")}
                node = Node(**given)
                nodes |= dict.fromkeys(parse_nids(str(group["nids"])), node)
            return cls(str(result["mpp_host"]), nodes)
        except (KeyError, TypeError) as error:
            raise ValueError(f"it must be the result of cray_info, and lacks {error}") from None

    def check_against(self, state: State) -> None:
        """Make sure that this is a Cray that PBS knows. BASIL 1.0 names none."""
        if not self.mpp_host and len(state.cray_hosts) == 1:
            (self.mpp_host,) = state.cray_hosts
        if self.mpp_host not in state.cray_hosts:
            known = ", ".join(sorted(state.cray_hosts)) or "none; is a login node's MoM running?"
            raise PbsError(
                f"ALPS answers for mpp_host {self.mpp_host!r}, which PBS does not know (PBScrayhost: {known}). Check pbs_alps_host."
            )

    def vnodes(self, state: State, nid: int) -> list[str]:
        return state.cray_nodes.get((self.mpp_host, nid), [])

    def xeon_phi_nodes(self, state: State) -> Iterator[tuple[int, Node, list[str]]]:
        """Those that have vnodes, with the vnodes' names."""
        for nid, node in self.nodes.items():
            if node.xeon_phi and (names := self.vnodes(state, nid)):
                yield nid, node, names
