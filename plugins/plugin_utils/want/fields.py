"""Checks that every kind of variable shares. Each failure names the variable."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from ..errors import PbsError, blame, did_you_mean
from ..state import catalog
from ..state.model import AVAILABLE, Values
from ..state.values import spell
from .model import Changes, Wanted

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def mapping(source: str, value: object, allowed: Collection[str] | None = None) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise PbsError(
            f"{source}: a dictionary is expected here, not a {type(value).__name__.removeprefix('_AnsibleTagged').lower()}"
        )
    for key in value:
        if not isinstance(key, str):
            raise PbsError(f"{source}: YAML did not read the key {key!r} as text; quote it")
        if allowed is not None and key not in allowed:
            raise PbsError(
                f"{source}: unknown key {key!r}{did_you_mean(key, allowed) or '; the keys are ' + ', '.join(allowed)}"
            )
    return dict(value)


def check_name(source: str, name: str, longest: int, pattern: re.Pattern[str] = _NAME) -> str:
    if not pattern.fullmatch(name) or len(name) > longest:
        raise PbsError(
            f"{source}: {name!r} is not a valid name; begin with a letter and use up to {longest} letters, digits, _ and -"
        )
    return str(name)


def choice(source: str, value: object, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    if value is not None and value not in choices:
        raise PbsError(f"{source}: {value!r} is not one of {', '.join(choices)}")
    return choices[0] if value is None else str(value)


def flag(source: str, value: object, default: bool = False) -> bool:
    with blame(source):
        return default if value is None else spell("boolean", value) == "True"


def is_absent(source: str, given: Mapping[str, object]) -> bool:
    return choice(f"{source}.state", given.get("state"), ("present", "absent")) == "absent"


def attribute_changes(wanted: Wanted, kind: str, source: str, given: object, have: Values) -> Changes:
    """Attributes by name, with tables such as resources_max nested or dotted."""
    changes: Changes = {}
    for name, value in mapping(source, given).items():
        with blame(f"{source}.{name}"):
            key = wanted.schema.key(kind, name)
        if not wanted.schema.is_table(kind, key):
            changes[key] = checked_value(wanted, kind, f"{source}.{name}", key, value)
        elif value is None:
            changes |= {each: None for each in have if each.startswith(f"{key}.")}
        else:
            changes |= table_changes(wanted, kind, f"{source}.{name}", key, value)
    return changes


def table_changes(wanted: Wanted, kind: str, source: str, table: str, given: object) -> Changes:
    changes: Changes = {}
    for name, value in mapping(source, given).items():
        if value is None and not wanted.schema.find(name) and name in wanted.resources:
            continue
        with blame(f"{source}.{name}"):
            key = wanted.schema.key(kind, f"{table}.{name}")
        changes[key] = checked_value(wanted, kind, f"{source}.{name}", key, value)
    return changes


def checked_value(wanted: Wanted, kind: str, source: str, key: str, value: object) -> str | None:
    if value is None:
        return None
    attribute, _, resource = key.partition(".")
    with blame(source):
        text = spell(wanted.schema.kind_of(kind, key), value)
        if resource in wanted.resources and wanted.resources[resource].absent:
            raise ValueError(f"{wanted.resources[resource].source} deletes this resource")
        if attribute == "default_chunk" and not wanted.schema.resource(resource).per_host:
            raise ValueError(f"{resource} is not a host resource (flag h), so a chunk cannot ask for it")
        if key.startswith(AVAILABLE) and text.startswith("@"):
            raise ValueError("PBS would take a value that begins with @ for a reference to another vnode")
        catalog.check_value(kind, key, text, wanted.have.version)
    return text
