"""Moves each waiting job that named no fabric to the first fabric with enough free nodes."""

import pbs

from ....hooks.hook_code.command import Failure
from ....hooks.hook_code.pbs_commands import run_pbs
from ....hooks.hook_code.periodic import run_tick
from ....hooks.hook_code.resource_values import value_of
from ....request.chunks import Request, format_select, is_true, number
from ....request.pbs_objects import queue_name, texts_of
from .fitting import as_seen_from, counted_shapes, fabric_names, named_fabrics, take
from .rules import ANY_FABRIC, pin, unpin

MOST_MOVES = 100


def free_kinds(settings, vnodes):
    """For each fabric, its free hosts by what they have left."""
    hosts = {}  # type: dict[tuple[str, str], dict]
    for name, vnode in vnodes.items():
        available = vnode.resources_available
        if vnode.state != pbs.ND_FREE or available["fabric"] is None or vnode.queue:
            continue
        host = hosts.setdefault((str(available["fabric"]), str(available["host"] or name)), {})
        for spelled, kind in settings["spellings"].items():
            value, key = value_of(available, spelled), spelled.lower()
            if value is not None and kind == "amount":
                host[key] = host.get(key, 0) + (number(value) or 0) - (number(vnode.resources_assigned[spelled]) or 0)
            elif value is not None:
                host[key] = (
                    is_true(value)
                    if kind == "boolean"
                    else tuple(sorted(set(host.get(key, ())) | set(str(value).split(","))))
                )
    counts = {}  # type: dict[tuple[str, tuple], int]
    for (fabric, _), host in hosts.items():
        kind = (fabric, tuple(sorted(host.items())))
        counts[kind] = counts.get(kind, 0) + 1
    kinds = {}  # type: dict[str, list]
    for (fabric, amounts), count in counts.items():
        kinds.setdefault(fabric, []).append([count, dict(amounts)])
    return kinds


def moving_command(settings, job, request, name):
    """None if the job is there already."""
    if request.queue in fabric_names(settings):
        return None if request.queue == name else ["qmove", name, job.id]
    if unpin(settings, request) == name:
        return None
    pin(settings, request, name)
    # Without any_fabric, the submission hook would take the pin for the user's choice.
    return ["qalter", "-l", "select=" + format_select(request.chunks), "-l", ANY_FABRIC + "=True", job.id]


def start_a_cycle():
    """A move starts none by itself. Saying again that scheduling is on does."""
    if "True" in run_pbs("qmgr", "-c", "list server scheduling"):
        run_pbs("qmgr", "-c", "set server scheduling = True")


def move_jobs(all_settings, event):
    settings = all_settings["fabrics"]
    waiting = [
        job
        for job in pbs.server().jobs()
        if job.job_state == pbs.JOB_STATE_QUEUED and is_true(job.Resource_List[ANY_FABRIC])
    ]
    free, moves = free_kinds(settings, event.vnode_list) if waiting else {}, 0
    for job in waiting:
        resources = texts_of(job.Resource_List, ["select", "place"])
        request = Request(
            {"select": resources.get("select", "1"), "place": resources.get("place", "")}, queue_name(job.queue), []
        )
        if request.queue in fabric_names(settings) and any(
            named_fabrics(settings, request.values(at)) for at in request.indexes()
        ):
            continue
        if "fabrics" in settings["views"].get(request.queue, {}):
            continue  # its queue has vnodes of its own
        shapes = counted_shapes(as_seen_from(settings, request.queue), request)
        for fabric in settings["fabrics"]:
            left = take(request, shapes, free.get(fabric["name"], []))
            if left is None:
                continue
            command = moving_command(settings, job, request, fabric["name"])
            try:
                if command and moves < MOST_MOVES:
                    run_pbs(*command)
                    moves += 1
            except Failure as failure:
                pbs.logmsg(pbs.LOG_DEBUG, "%s: %s" % (" ".join(command), failure))
                continue
            free[fabric["name"]] = left
            break
    if moves:
        start_a_cycle()


def main(settings):
    run_tick(move_jobs, settings)
