"""Plans custom resources. PBS wipes a deleted resource's values without a word, so its uses are looked for first."""

import re

from ..errors import PbsError
from ..ranges import fold_names
from ..state.model import AVAILABLE, Resource, State, Values
from ..want.model import Wanted, WantedResource
from .model import Plan


def redefined(wanted: Wanted) -> list[WantedResource]:
    found = ((each, wanted.have.resources.get(name)) for name, each in wanted.resources.items())
    return [
        each
        for each, have in found
        if have and (each.absent or have.type != each.resource.type or set(have.flag) != set(each.resource.flag))
    ]


def mentions(values: Values, name: str) -> list[str]:
    word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    holding = [key for key in values if key.endswith(f".{name}") and not key.startswith("resources_assigned.")]
    return holding + [
        key for key in ("node_group_key", "job_sort_formula", "schedselect") if word.search(values.get(key, ""))
    ]


def jobs_using(have: State, name: str) -> list[str]:
    return [job for job, values in (have.jobs | have.reservations).items() if mentions(values, name)]


def uses(wanted: Wanted, name: str, deleting: bool) -> list[str]:
    """What would lose a value. A deletion may come with the variables that unset them."""
    have, key = wanted.have, AVAILABLE + name
    holders = [
        each for each, vnode in have.vnodes.items() if key in vnode and (not deleting or wanted.vnode_value(each, key))
    ]
    found = [f"vnodes {fold_names(holders)}"] if holders else []
    objects = {f"queue {each}": wanted.queue(each) for each in wanted.queue_names()} | {
        "server": wanted.server_values()
    }
    if not deleting:
        objects = {f"queue {each}": values for each, values in have.queues.items()} | {"server": have.server}
    found += [f"{title} ({', '.join(keys)})" for title, values in objects.items() if (keys := mentions(values, name))]
    for key, settings in (have.sched_config.settings | wanted.sched_config).items():
        if key != "resources" and any(name in re.split(r"[\s,]+", setting.value) for setting in settings):
            found.append(f"sched_config ({key})")
    return found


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
        if each.absent:
            continue
        text = f"~ resource {new.name}: {_definition(new)} (was {_definition(have)})"
        if have.type != new.type:
            wiped.add(new.name)
            plan.add(
                text + _losing(users), f"delete resource {new.name}", f"create resource {new.name} {_definition(new)}"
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
            plan.add(f"- resource {name}{_losing(uses(wanted, name, True))}", f"delete resource {name}")
