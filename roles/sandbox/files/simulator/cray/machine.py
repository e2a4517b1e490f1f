"""The simulated Cray's nodes."""

from __future__ import annotations

from ..store import TYPE_CHECKING, Store

if TYPE_CHECKING:
    from typing import Any

    Node = dict[str, Any]

XEON = {
    "role": "batch",
    "state": "up",
    "cores": 24,
    "threads": 2,
    "sockets": 2,
    "mem_kb": 64 << 20,
    "mode": "",
    "hbm_mb": 0,
    "gpu": "",
}
XEON_PHI = XEON | {"cores": 64, "threads": 4, "sockets": 1, "mem_kb": 96 << 20, "mode": "quad_100", "hbm_mb": 16384}


def parse_nids(text: str) -> list[int]:
    spans = [part.strip().partition("-") for part in text.split(",") if part.strip()]
    return [nid for first, _, last in spans for nid in range(int(first), int(last or first) + 1)]


def format_nids(nids: list[int]) -> str:
    spans: list[list[int]] = []
    for nid in sorted(nids):
        if spans and spans[-1][1] == nid - 1:
            spans[-1][1] = nid
        else:
            spans.append([nid, nid])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)


def groups(store: Store) -> list[tuple[Node, list[int]]]:
    """Like nodes together, in the order of their lowest nids."""
    return [(node, parse_nids(nids)) for nids, node in store.cray["groups"].items()]


def nodes(store: Store) -> dict[int, Node]:
    return dict(sorted((nid, node) for node, nids in groups(store) for nid in nids))


def keep(store: Store, all_nodes: dict[int, Node]) -> None:
    alike: dict[tuple[tuple[str, object], ...], list[int]] = {}
    for nid in sorted(all_nodes):
        alike.setdefault(tuple(all_nodes[nid].items()), []).append(nid)
    store.cray["groups"] = {format_nids(nids): dict(node) for node, nids in alike.items()}


def change(store: Store, nids: list[int], **values: object) -> None:
    """A new nid is up for batch, with the hardware of the nearest one."""
    all_nodes = nodes(store)

    def node_of(nid: int) -> Node:
        if nid in all_nodes:
            return all_nodes[nid]
        return all_nodes[min(all_nodes, key=lambda other: abs(other - nid))] | {"role": "batch", "state": "up"}

    keep(store, all_nodes | {nid: node_of(nid) | values for nid in nids})


def segments(node: Node) -> int:
    return {"snc2": 2, "snc4": 4}.get(node["mode"].partition("_")[0], int(node["sockets"]))


def cname(nid: int) -> str:
    cabinet, within = divmod(nid, 192)
    return f"c{cabinet % 12}-{cabinet // 12}c{within // 64}s{within // 4 % 16}n{nid % 4}"


def build(store: Store, mpp_host: str, all_nodes: dict[int, Node], reboot_seconds: float) -> None:
    store.cray.update(mpp_host=mpp_host, staged={}, boots={}, reboot_seconds=reboot_seconds)
    keep(store, all_nodes)
