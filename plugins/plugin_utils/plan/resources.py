"""Plans custom resources. PBS wipes a deleted resource's values without a word, so its uses are looked for first."""

from ..errors import PbsError
from ..state import catalog
from ..state.model import AVAILABLE, Resource, State
from ..want.model import Wanted, WantedResource
from ..want.uses import jobs_using, mentions, uses
from .attributes import plan_attributes
from .model import EXISTS, Plan, ResourceDeletion

# Built-in resources that mean nothing on a vnode.
_SPARE_KEYS = tuple(AVAILABLE + name for name in ("nice", "pcput", "pvmem", "site"))


def redefined(wanted: Wanted) -> list[WantedResource]:
    found = ((each, wanted.have.resources.get(name)) for name, each in wanted.resources.items())
    return [
        each
        for each, have in found
        if have and (each.absent or have.type != each.resource.type or set(have.flag) != set(each.resource.flag))
    ]


def _definition(resource: Resource) -> str:
    return f"type = {resource.type}" + (resource.flag and f", flag = {resource.flag}")


def plan_definitions(plan: Plan, wanted: Wanted) -> set[str]:
    """Returns the resources that are made anew, and so lose their values."""
    wiped = set()
    for name, each in wanted.resources.items():
        if name not in wanted.have.resources and not each.absent:
            plan.add(
                f"+ resource {name}: {_definition(each.resource)}",
                f"create resource {name} {_definition(each.resource)}",
            )
            plan.record("resource", [name], {}, {EXISTS: each.resource.definition})
    for each in redefined(wanted):
        new = each.resource
        have = wanted.have.resources[new.name]
        if jobs := jobs_using(wanted.have, new.name):
            raise PbsError(
                f"{each.source}: PBS cannot change or delete a resource that jobs ask for, even by force: {', '.join(jobs[:10])}"
            )
        users = uses(wanted, new.name, each.absent) if each.absent or have.type != new.type else []
        if users and not each.force:
            verb = "deleted" if each.absent else "retyped"
            raise PbsError(
                f"{each.source}: it is not {verb}, because it is in use by {'; '.join(users)}. Set force: true to lose those values."
            )
        plan.record(
            "resource", [new.name], {EXISTS: have.definition}, {EXISTS: None if each.absent else new.definition}
        )
        if each.absent or have.type != new.type:
            _record_wiped_values(plan, wanted.have, new.name)
        if each.absent:
            continue
        text = f"~ resource {new.name}: {_definition(new)} (was {_definition(have)})"
        if have.type != new.type:
            wiped.add(new.name)
            plan.add(
                text + _losing(users),
                _deletion(wanted.have, new.name),
                f"create resource {new.name} {_definition(new)}",
            )
        else:
            plan.add(
                text, f"set resource {new.name} flag = {new.flag}" if new.flag else f"unset resource {new.name} flag"
            )
    return wiped


def _losing(users: list[str]) -> str:
    return f", losing its values on {'; '.join(users)}" if users else ""


def plan_deletions(plan: Plan, wanted: Wanted) -> None:
    for each in redefined(wanted):
        if each.absent:
            name = each.resource.name
            plan.add(f"- resource {name}{_losing(uses(wanted, name, True))}", _deletion(wanted.have, name))


def _deletion(have: State, name: str) -> ResourceDeletion:
    if not have.version.unsaves_offline:
        return ResourceDeletion(name, "")
    used = {key for vnode in have.vnodes.values() for key in _SPARE_KEYS if key in vnode}
    return ResourceDeletion(name, next((key for key in _SPARE_KEYS if key not in used and have.vnodes), ""))


def _record_wiped_values(plan: Plan, have: State, name: str) -> None:
    for queue in ("", *have.queues):
        values = have.attributes_of(queue)
        keys = [key for key in mentions(values, name) if "." in key]
        plan.record("queue" if queue else "server", [queue], values, dict.fromkeys(keys))
    key = AVAILABLE + name
    holders: dict[str, list[str]] = {}
    for vnode, values in have.vnodes.items():
        if key in values:
            holders.setdefault(values[key], []).append(vnode)
    for text, vnodes in holders.items():
        plan.record("vnode", vnodes, {key: text}, {key: None})


def plan_after_cut_deletion(plan: Plan, wanted: Wanted) -> None:
    """Limits that a restart has lost come back. Without a restart, one that is gone was unset by an admin."""
    have, cut = wanted.have, wanted.have.cut_deletion
    if not cut:
        return
    repair = Plan()
    for queue, before in ({"": cut.server} | cut.queues).items():
        if not cut.is_restarted or (queue and queue not in have.queues):
            continue
        now, named = have.attributes_of(queue), wanted.queues.get(queue, {}) if queue else wanted.server
        lost = {
            key: text
            for key, text in before.items()
            if key not in now and key not in named and _is_limit_of_another_resource(have, key, cut.resource)
        }
        plan_attributes(repair, wanted, "queue" if queue else "server", queue, now, dict(lost))
    # This is no change of the run's own, so it is not recorded, and `undo` leaves it.
    plan.diff += repair.diff
    plan.notes += repair.notes
    plan.add("~ server: save the limits again, which an interrupted run did not", *repair.steps, _deletion(have, ""))


def _is_limit_of_another_resource(have: State, key: str, deleted: str) -> bool:
    attribute, _, resource = key.partition(".")
    return attribute in catalog.ENTITY_LIMITS and resource != deleted and (not resource or resource in have.resources)
