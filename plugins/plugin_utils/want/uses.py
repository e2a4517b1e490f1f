"""What uses a resource or a queue, and so stands in the way of deleting it."""

import re

from ..ranges import fold_names
from ..state.model import AVAILABLE, State, Values, items
from .model import Wanted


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
    objects |= {f"sched {each}": wanted.other_sched(each) for each in wanted.sched_names()[1:]}
    objects["sched"] = wanted.sched_values()
    if not deleting:
        objects = {f"queue {each}": values for each, values in have.queues.items()} | {"server": have.server}
        objects |= {f"sched {each}": values for each, values in have.scheds.items()}
    found += [f"{title} ({', '.join(keys)})" for title, values in objects.items() if (keys := mentions(values, name))]
    for sched in wanted.sched_names():
        for key, settings in wanted.final_sched_config(sched).settings.items():
            is_planned = key == "resources" or (key == "server_dyn_res" and name in wanted.dynamic_resources)
            if not is_planned and any(name in re.split(r"[\s,]+", setting.value) for setting in settings):
                found.append(f"sched_config{'' if sched == 'default' else f' of {sched}'} ({key})")
    return found


def queue_uses(wanted: Wanted, name: str) -> list[str]:
    have = wanted.have
    jobs = [
        job
        for job, values in have.jobs.items()
        if values.get("queue") == name and values.get("job_state") not in ("F", "M")
    ]
    tied = [each for each in have.vnodes if wanted.vnode_value(each, "queue") == name]
    uses = [f"jobs {', '.join(jobs[:10])}"] if jobs else []
    uses += [f"vnodes {fold_names(tied)}"] if tied else []
    uses += ["the server's default_queue"] if wanted.server_values().get("default_queue") == name else []
    return uses + [
        f"routing queue {each}"
        for each in wanted.queue_names()
        if name in items(wanted.queue(each).get("route_destinations"))
    ]


def drop_unless_used(wanted: Wanted, names: list[str]) -> list[str]:
    """Want these queues gone, and return those that must stay for now."""
    wanted.absent_queues.update(names)
    kept: list[str] = []
    # A routing queue that stays keeps its destinations in use.
    while used := {name: users for name in names if name not in kept and (users := queue_uses(wanted, name))}:
        kept += used
        wanted.absent_queues -= used.keys()
        wanted.notes += [
            f"Queue {name} stays while it is in use by {'; '.join(users)}; a later run removes it"
            for name, users in used.items()
        ]
    return kept
