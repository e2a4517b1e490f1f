"""Which of today's vnodes stand for the vnodes of an earlier state."""

import re
from dataclasses import dataclass

from ..state.model import State, is_stale


@dataclass(frozen=True)
class Succession:
    """One physical node. `new` is empty while the node is down."""

    host: str
    old: list[str]
    new: list[str]
    nid: int | None = None


def cray_name_pattern(state: State) -> re.Pattern[str]:
    """Its groups are the Cray host, the nid and the segment."""
    return re.compile(f"({'|'.join(map(re.escape, state.cray_hosts))})_([0-9]{{1,9}})(_[0-9])?")


def cray_nodes_with_stale(state: State) -> dict[tuple[str, int], list[str]]:
    """After a server restart only its name tells whose a stale vnode is."""
    nodes = {key: state.live(names) or names for key, names in state.cray_nodes.items()}
    pattern = cray_name_pattern(state)
    unnamed: dict[tuple[str, int], list[str]] = {}
    for name, vnode in state.vnodes.items():
        if is_stale(vnode) and (found := pattern.fullmatch(name)):
            unnamed.setdefault((found[1], int(found[2])), []).append(name)
    return unnamed | nodes


def successions(before: State, have: State) -> list[Succession]:
    nodes = cray_nodes_with_stale(before)
    found = [
        Succession(f"{host}_{nid}", old, have.live(have.cray_nodes.get((host, nid), [])), nid)
        for (host, nid), old in nodes.items()
    ]
    compute = {name for old in nodes.values() for name in old}
    others = before.live([name for name in before.vnodes if name not in compute])
    return found + [Succession(name, [name], [name] if name in have.vnodes else []) for name in others]
