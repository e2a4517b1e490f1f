"""The variable pbs_nodes."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..errors import PbsError, blame
from ..ranges import expand_names, fold_names, split_patterns
from ..state.inventory import short_name
from ..state.model import State, Values
from ..state.values import spell
from ..want import fields
from ..want.declared import keys_of
from ..want.model import Wanted
from ..want.selection import hosts_of_group, texts_of
from .changes import why_it_stays, with_node_changes

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


@dataclass
class NamedNodes:
    """By their names in PBS. `present` has what `create node` would be told."""

    present: dict[str, Values] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)


def want_nodes(have: State, given: list[Any], is_exclusive: bool) -> Wanted:
    named = read_nodes(have, given)
    if is_exclusive and not named.present:
        raise PbsError("pbs_exclusive: it lists nodes, and pbs_nodes names none to keep, so all would be deleted")
    gone = [name for name in have.nodes if name in named.absent]
    for name in gone:
        if reason := why_it_stays(have, name):
            raise PbsError(f"pbs_nodes: {name} is not deleted, because {reason}. Drain it first.")
    others = {name: why_it_stays(have, name) for name in have.nodes if is_exclusive and name not in named.present}
    gone += [name for name, reason in others.items() if not reason and name not in named.absent]
    new = {name: identity for name, identity in named.present.items() if name not in have.vnodes}
    wanted = with_node_changes(have, new, gone)
    wanted.absent_hosts |= named.absent
    wanted.notes += [f"Node {name} stays, because {reason}" for name, reason in others.items() if reason]
    return wanted


def read_nodes(have: State, given: list[Any]) -> NamedNodes:
    """A later entry wins."""
    named = NamedNodes()
    known: dict[str, list[str]] = {}
    for name in have.nodes if given else ():
        known.setdefault(short_name(name).lower(), []).append(name)
    hosts_of_nodes: dict[str, str] = {}
    for at, value in enumerate(given):
        source = f"pbs_nodes[{at}]"
        spec = fields.mapping(source, value, keys_of("nodes"))
        with blame(source):
            hosts = _hosts(have, spec)
            identity = _identity(have, spec, len(hosts))
        for host in hosts:
            with blame(source):
                name = _known_as(host, known) or (host if spec.get("group") is None else short_name(host))
            if "." in host and hosts_of_nodes.setdefault(name, host).lower() != host.lower():
                raise PbsError(f"{source}: {hosts_of_nodes[name]} and {host} would both be the node {name}")
            if name in have.vnodes and name not in have.nodes:
                raise PbsError(f"{source}: {name} is a vnode that another node's MoM reports, and not a node")
            if fields.is_absent(source, spec):
                named.present.pop(name, None)
                named.absent.add(name)
            else:
                named.absent.discard(name)
                named.present[name] = ({"Mom": host} if host not in (name, short_name(host)) else {}) | identity
    _refuse_other_identity(have, named)
    return named


def _known_as(host: str, known: dict[str, list[str]]) -> str:
    """`known` has the nodes by their short names. Either PBS or the variables may leave the domain out."""
    alike = known.get(short_name(host).lower(), [])
    names = [name for name in alike if name.lower() == host.lower()]
    names = names or [name for name in alike if "." not in name or "." not in host]
    if len(names) > 1:
        raise ValueError(f"{host} can mean {' or '.join(names)}; give the whole name")
    return "".join(names)


def _hosts(have: State, spec: dict[str, Any]) -> list[str]:
    if (spec.get("names") is None) == (spec.get("group") is None):
        raise ValueError("give either names or group")
    if spec.get("group") is not None:
        hosts = hosts_of_group(have.inventory.groups, spec["group"])
    else:
        texts = texts_of(spec["names"], '"node01"')
        if parts := [each for text in texts for each in split_patterns(text) if "[" in each and each in have.vnodes]:
            raise ValueError(
                f"{parts[0]} is a vnode, and not a node. Delete a stale one with: qmgr -c 'delete node {parts[0]}'"
            )
        hosts = expand_names(",".join(texts))
    if odd := [
        host for host in hosts if not _NAME.fullmatch(short_name(host)) or not re.fullmatch(r"[\w.-]+", host, re.A)
    ]:
        raise ValueError(f"{odd[0]!r} is not a valid name for a host")
    return hosts


def _identity(have: State, spec: dict[str, Any], count: int) -> Values:
    identity = {}
    if spec.get("mom") is not None:
        if count != 1 or not re.fullmatch(r"[\w.-]+", str(spec["mom"]), re.A):
            raise ValueError("mom is one host's name, for an entry with one node")
        identity["Mom"] = str(spec["mom"])
    if spec.get("port") is not None:
        identity["Port"] = spell("long", spec["port"])
    return identity


def _refuse_other_identity(have: State, named: NamedNodes) -> None:
    for key in ("Mom", "Port"):
        others = [
            name
            for name, identity in named.present.items()
            if key in identity and key in have.vnodes.get(name, {})
            if short_name(identity[key]).lower() != short_name(have.vnodes[name][key]).lower()
        ]
        if others:
            raise PbsError(
                f"pbs_nodes: {fold_names(others)} have another {key}, and PBS takes it only with `create node`. "
                "Make each node absent for one run, and then present again."
            )
