"""Finds the attributes that a commercial PBS has and no OpenPBS has. `qmgr print` shows those that can be set."""

import re
from collections.abc import Iterable

from ..errors import blame
from ..state import catalog
from ..state.model import State, Values
from . import layout
from .listings import parse_printed

_KINDS_BY_FORM = {
    "boolean": r"True|False",
    "long": r"0|-?[1-9][0-9]{0,17}",
    "time": r"[0-9]+:[0-9]{2}:[0-9]{2}",
    "size": r"[0-9]+[kmgtp]?b",
    "limit": r"\[[ugpo]:.*\]",
}
_TABLE_KINDS = {"limit": "limits"}


def _unknown(state: State, kind: str, objects: Iterable[Values]) -> set[str]:
    known = {*catalog.attributes(kind, state.version), *catalog.READ_ONLY[kind]}
    keys = {key for keys in set(map(tuple, objects)) for key in keys}
    return {key for key in keys if key.partition(".")[0] not in known}


def _kind_of(key: str, text: str) -> str:
    kind = next((kind for kind, form in _KINDS_BY_FORM.items() if re.fullmatch(form, text)), "string")
    return _TABLE_KINDS.get(kind, "resources") if "." in key else kind


def to_ask_about(state: State) -> dict[str, str]:
    """The qmgr commands that would tell whether what the schedulers and vnodes show can be set, by their files."""
    commands = {}
    if _unknown(state, "sched", state.scheds.values()) and layout.PRINTED_SCHEDS not in state.files:
        commands[layout.PRINTED_SCHEDS] = "print sched"
    if keys := _unknown(state, "vnode", state.vnodes.values()):
        samples = {next(name for name, vnode in state.vnodes.items() if key in vnode) for key in keys}
        commands[layout.PRINTED_SAMPLE_VNODES] = f"print node {','.join(sorted(samples))}"
    return commands


def found_in(state: State) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for path, kinds in (
        (layout.PRINTED, {"server": "server", "queue": "queue"}),
        (layout.PRINTED_SCHEDS, {"sched": "sched"}),
        (layout.PRINTED_SAMPLE_VNODES, {"node": "vnode"}),
    ):
        with blame(path):
            printed, _ = parse_printed(state.files.get(path, b""))
        for word, kind in kinds.items():
            for values in printed[word].values():
                for key in sorted(_unknown(state, kind, [values])):
                    found.setdefault(kind, {})[key.partition(".")[0]] = _kind_of(key, values[key])
    return {} if state.version.is_torque else found
