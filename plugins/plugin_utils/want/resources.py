"""The variable pbs_resources."""

from typing import Any

from ..errors import PbsError
from ..state.catalog import CUSTOM_TYPES
from ..state.model import Resource
from ..state.versions import Version
from . import fields
from .model import Wanted, WantedResource

FLAGS = "hqnfirm"


def add_resources(wanted: Wanted, given: object) -> None:
    for name, value in fields.mapping("pbs_resources", given).items():
        source = f"pbs_resources.{name}"
        spec = fields.mapping(source, value, ("type", "flag", "state", "force", "schedule"))
        add_resource(wanted, source, name, spec)


def add_resource(wanted: Wanted, source: str, name: str, spec: dict[str, Any]) -> Resource:
    have = wanted.schema.find(fields.check_name(source, name, 254))
    if have and have.name in wanted.resources:
        raise PbsError(f"{source}: this repeats {wanted.resources[have.name].source}; resource names ignore case")
    absent = fields.is_absent(source, spec)
    if have and have.builtin:
        if absent or spec.get("type") not in (None, have.type):
            raise PbsError(
                f"{source}: {have.name} is built into this PBS as a {have.type}; it cannot be deleted or retyped"
            )
        resource = have
    else:
        kind = fields.choice(f"{source}.type", spec.get("type") or (have and have.type), CUSTOM_TYPES)
        flag = spec.get("flag", have.flag if have else "") or ""
        resource = Resource(
            have.name if have else str(name), kind, _checked_flag(f"{source}.flag", kind, flag, wanted.have.version)
        )
        wanted.define(WantedResource(resource, source, absent, fields.flag(f"{source}.force", spec.get("force"))))
    if absent:
        wanted.placed[resource.name] = False
    elif spec.get("schedule") is not None or resource.per_host:
        wanted.placed[resource.name] = fields.flag(f"{source}.schedule", spec.get("schedule"), default=True)
    return resource


def _checked_flag(source: str, kind: str, flag: object, version: Version) -> str:
    if not isinstance(flag, str) or set(flag) - set(FLAGS):
        raise PbsError(f"{source}: {flag!r} is not made of the letters {FLAGS}")
    problems = {
        f"a {kind} cannot be consumed, so it takes none of n, f and q": set(flag) & set("nfq")
        and kind in ("string", "string_array", "boolean"),
        "n and f need h beside them": set(flag) & set("nf") and "h" not in flag,
        "n and f exclude each other": set(flag) >= set("nf"),
        "i and r exclude each other": set(flag) >= set("ir"),
        "PBS has the flag m from version 20": "m" in flag and not version.has_mom_flag,
    }
    for problem, applies in problems.items():
        if applies:
            raise PbsError(f"{source}: {problem}")
    return "".join(sorted(set(flag), key=FLAGS.index))
