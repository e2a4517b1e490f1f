"""Which vnodes `names`, `nids` and `where` mean."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..errors import PbsError, blame, did_you_mean
from ..ranges import expand_names, fold_names, fold_nids, parse_nids, split_patterns
from ..state.alps import Alps, Node
from ..state.inventory import short_name
from ..state.model import AVAILABLE, State, items
from ..state.values import is_list, same, spell
from . import fields
from .model import Changes, Wanted

SELECTORS = ("names", "vnodes", "group", "nids", "where")
_VNODE_NUMBERS = re.compile(r"(.+?)(?:\[\[([0-9,-]{1,20})\]\]|\[([0-9,-]{1,20})\])")
# For a key, the values that later rules will give it, by vnode.
SetLater = Callable[[str], Changes]
_ALPS_FACTS = {
    "xeon_phi": "boolean",
    "mode": "string",
    "role": "string",
    "segments": "long",
    "cores": "long",
    "labels": "string_array",
}


def select(wanted: Wanted, source: str, spec: dict[str, Any], set_later: SetLater = lambda key: {}) -> list[str]:
    """The vnodes that meet every selector given."""
    if all(spec.get(key) in (None, {}) for key in SELECTORS):
        raise PbsError(f"{source}: say which vnodes it is for, with names, group, nids or where")
    selections = []
    for key in ("names", "vnodes"):
        if spec.get(key) is not None:
            with blame(f"{source}.{key}"):
                selections.append(_by_names(wanted, spec[key], hosts_too=key == "names"))
    if spec.get("group") is not None:
        with blame(f"{source}.group"):
            selections.append(_by_group(wanted, source, spec["group"]))
    if spec.get("nids") is not None:
        with blame(f"{source}.nids"):
            selections.append(_by_nids(wanted, source, read_nids(spec["nids"]), wanted.have.require_alps()))
    names = selections[0] if selections else list(wanted.have.vnodes)
    for other in map(set, selections[1:]):
        names = [name for name in names if name in other]
    for key, value in fields.mapping(f"{source}.where", spec.get("where")).items():
        with blame(f"{source}.where.{key}"):
            values = value if isinstance(value, list) else [value]
            names = (
                _by_alps(wanted, names, key, values)
                if key in _ALPS_FACTS
                else _by_pbs(wanted, names, key, values, set_later)
            )
    return names


def texts_of(value: object, example: str) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    for text in texts:
        if not isinstance(text, str):
            raise ValueError(
                f"YAML read {text!r} as no text, and may have changed it (00040 becomes 32); quote it, like {example}"
            )
    return list(map(str, texts))


def read_nids(value: object) -> list[int]:
    return parse_nids(",".join(texts_of(value, '"40"')))


def read_names(have: State, value: object, unlisted: Collection[str] = ()) -> list[str]:
    """A vnode's own name, like node1[0], is not read as a range. The `unlisted` hosts may have such vnodes too."""
    names = []
    for text in texts_of(value, '"node01"'):
        plain = []
        for pattern in [text] if text in have.vnodes else split_patterns(text):
            if pattern in have.vnodes:
                names.append(pattern)
            elif numbered := _numbered_vnodes(have, pattern, unlisted):
                names += numbered
            else:
                plain.append(pattern)
        names += expand_names(",".join(plain))
    return names


def _numbered_vnodes(have: State, pattern: str, unlisted: Collection[str]) -> list[str]:
    """Those like node1[0] that the pattern's last brackets mean. Diffs write such a range as node1[[0-1]]."""
    found = _VNODE_NUMBERS.fullmatch(pattern)
    if not found or not (have.natural_vnodes or unlisted):
        return []
    hosts, numbers = found[1], found[2] or found[3]
    known = [host for host in expand_names(hosts) if found[2] or host in have.hosts or host in unlisted]
    # Expanded together, so that the limit on a range's size holds.
    names = [name.replace("/", "[") + "]" for name in expand_names(",".join(f"{host}/[{numbers}]" for host in known))]
    if found[2]:
        return names
    if have.vnodes.keys().isdisjoint(names):
        is_awaited = any(host in unlisted for host in known) and have.vnodes.keys().isdisjoint(expand_names(pattern))
        return names if is_awaited else []
    if others := [name for name in expand_names(pattern) if name in have.vnodes]:
        raise ValueError(f"{pattern} can mean two things; write {hosts}[[{numbers}]] or {fold_names(others)}")
    return names


def _by_names(wanted: Wanted, value: object, hosts_too: bool) -> list[str]:
    have = wanted.have
    given = read_names(have, value, wanted.unreported_nodes | wanted.absent_hosts)
    if not given:
        raise ValueError("it names no vnode")
    # A host's name stands for its vnodes, so that one rule serves per-node and per-NUMA machines.
    found = {name: have.vnodes_named(name) if hosts_too else list(have.vnodes.keys() & [name]) for name in given}
    excused = wanted.unreported_nodes | wanted.absent_hosts
    if missing := [name for name, vnodes in found.items() if not vnodes and name.partition("[")[0] not in excused]:
        raise ValueError(f"no vnode is named {fold_names(missing)[:300]}")
    return list(dict.fromkeys(name for vnodes in found.values() for name in vnodes))


def hosts_of_group(groups: Mapping[str, list[str]], value: object) -> list[str]:
    hosts: list[str] = []
    for name in texts_of(value, '"compute"'):
        if name not in groups:
            raise ValueError(f"the inventory has no group {name}{did_you_mean(name, groups)}")
        hosts += map(str, groups[name])
    return list(dict.fromkeys(hosts))


def vnodes_of_host(have: State, host: str) -> list[str]:
    """The inventory may give a host's domain, which PBS leaves out."""
    return have.vnodes_named(host) or have.vnodes_named(short_name(host))


def _by_group(wanted: Wanted, source: str, value: object) -> list[str]:
    found = {host: vnodes_of_host(wanted.have, host) for host in hosts_of_group(wanted.have.inventory.groups, value)}
    if others := [host for host, names in found.items() if not names and short_name(host) not in wanted.absent_hosts]:
        wanted.notes.append(f"{source}: {fold_names(others)[:300]} are skipped (not nodes of this complex)")
    return list(dict.fromkeys(name for names in found.values() for name in names))


def _by_nids(wanted: Wanted, source: str, nids: list[int], alps: Alps | None) -> list[str]:
    if not alps and wanted.unreported_nodes:
        return []
    if not alps:
        raise ValueError("this complex is not a Cray, so it has no nids")
    if unknown := [nid for nid in nids if nid not in alps.nodes]:
        raise ValueError(f"ALPS does not know nids {fold_nids(unknown)[:300]}")
    names: list[str] = []
    skipped: dict[str, list[int]] = {}
    for nid in nids:
        node, live = alps.nodes[nid], wanted.have.live(alps.vnodes(wanted.have, nid))
        if live and node.serves_batch:
            names += live
        else:
            skipped.setdefault(_why_skipped(node), []).append(nid)
    wanted.notes += [f"{source}: nids {fold_nids(each)} are skipped ({reason})" for reason, each in skipped.items()]
    return names


def _why_skipped(node: Node) -> str:
    if node.serves_batch:
        return "no vnode until the MoM's next inventory"
    return node.state if node.role == "batch" else node.role


def _by_alps(wanted: Wanted, names: list[str], key: str, values: list[object]) -> list[str]:
    texts = {text for value in values for text in items(spell(_ALPS_FACTS[key], value))}

    def matches(node: Node) -> bool:
        return not texts.isdisjoint(node.labels) if key == "labels" else str(getattr(node, key)) in texts

    alps = wanted.have.require_alps(inventory=key == "labels")
    if key == "labels" and alps and not alps.cnames:
        raise ValueError(
            "labels are in ALPS's INVENTORY alone; call cray_info with inventory and replies, or take a snapshot that has it"
        )
    verdicts: dict[str, bool] = {}
    if alps:
        for node, nids in alps.groups.items():
            verdicts |= dict.fromkeys((name for nid in nids for name in alps.vnodes(wanted.have, nid)), matches(node))
    # A login node or a plain host is not a Xeon Phi either; of a stale vnode without its nid nothing is known.
    others = set(wanted.have.live(names)) if key == "xeon_phi" and "False" in texts else set()
    return [name for name in names if verdicts.get(name, name in others)]


def _by_pbs(wanted: Wanted, names: list[str], given: str, values: list[object], set_later: SetLater) -> list[str]:
    key = AVAILABLE + resource.name if (resource := wanted.schema.find(given)) else given
    if not resource and not any(key in vnode for vnode in wanted.have.vnodes.values()):
        try:
            key = wanted.schema.key("vnode", given)
        except ValueError:
            raise ValueError(f"it is no resource, no vnode attribute, and none of {', '.join(_ALPS_FACTS)}") from None
    kind = "string_array" if key == "state" else wanted.schema.kind_of("vnode", key)
    texts = [None if value is None else spell(kind, value) for value in values]

    def matches(have: str | None) -> bool:
        if is_list(kind) and have:
            return any(item in items(have) for text in texts for item in items(text))
        return any(same(kind, text, have) for text in texts) or (
            have is None and kind == "boolean" and "False" in texts
        )

    held = {name: wanted.vnode_value(name, key) for name in names} | set_later(key)
    verdicts = {have: matches(have) for have in set(held.values())}
    return [name for name in names if verdicts[held[name]]]
