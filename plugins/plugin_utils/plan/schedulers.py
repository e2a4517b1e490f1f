"""Plans the further schedulers. Each starts only once its queues and vnodes are ready."""

from ..errors import PbsError
from ..ranges import fold_names
from ..state.inventory import short_name
from ..state.model import OWN_PARTITION, items
from ..state.site_values import further_sched_values
from ..want.model import Wanted
from ..want.schedulers import queues_of
from .attributes import plan_attributes
from .model import EXISTS, Plan, SchedulerStep


def directories_of(wanted: Wanted, name: str) -> tuple[str, ...]:
    """The daemon needs those with the usual names at its start, whatever others it is then told to use."""
    values, usual = wanted.other_sched(name), (f"sched_priv_{name}", f"sched_logs_{name}")
    if name == "default":
        return (wanted.have.priv_directory(name),)
    return values.get("sched_priv", usual[0]), values.get("sched_log", usual[1]), *usual


def check(wanted: Wanted) -> None:
    served: dict[str, str] = {}
    moved = [name for name in wanted.sched_names()[1:] if "partition" in wanted.other_scheds.get(name, {})]
    for name in sorted(wanted.sched_names()[1:], key=moved.__contains__):
        for partition in items(wanted.other_sched(name).get("partition")):
            other = "default" if partition == OWN_PARTITION else served.setdefault(partition, name)
            if other != name and name in moved:
                raise PbsError(f"pbs_schedulers.{name}: the scheduler {other} has the partition {partition} too")
    for name in wanted.absent_scheds & wanted.have.scheds.keys():
        if queues := queues_of(wanted, name):
            raise PbsError(
                f"pbs_schedulers.{name}: it is not deleted, because it serves the queues {', '.join(queues)}"
            )
    for name, changes in wanted.queues.items():
        moved_to = changes.get("partition")
        if moved_to not in (None, OWN_PARTITION, *served) and name not in wanted.absent_queues:
            wanted.notes.append(f"No scheduler serves the partition {moved_to}, so no job starts in the queue {name}")
    _check_vnodes(wanted)


def _check_vnodes(wanted: Wanted) -> None:
    have, busy = wanted.have, []
    is_any_queue_moved = any("partition" in changes for changes in wanted.queues.values())
    for name in have.vnodes if is_any_queue_moved else wanted.vnodes:
        partition, queue = wanted.vnode_value(name, "partition"), wanted.vnode_value(name, "queue")
        if partition and queue and wanted.queue(queue).get("partition", partition) != partition:
            raise PbsError(f"{name} would be in the partition {partition}, and its queue {queue} in another")
        if (
            partition
            and partition != have.vnodes[name].get("partition")
            and have.vnodes[name].keys() & {"jobs", "resv"}
        ):
            busy.append(name)
    if busy and have.version.keeps_busy_vnodes_in_partition:
        raise PbsError(f"{fold_names(busy)} have jobs or reservations, so PBS does not let them change their partition")


def plan_schedulers(plan: Plan, wanted: Wanted) -> None:
    have = wanted.have
    for name, changes in wanted.other_scheds.items():
        held, values = have.scheds.get(name, {}), wanted.other_sched(name)
        if not held:
            plan.add(f"+ sched {name}", f"create sched {name}")
            plan.record("sched", [name], {}, {EXISTS: "yes"})
        switch = {key: text for key, text in changes.items() if key == "scheduling"}
        plan_attributes(plan, wanted, "sched", name, held, {key: changes[key] for key in changes if key not in switch})
        hosts = {short_name(text) for text in (values.get("sched_host"), have.server.get("server_host")) if text}
        if name in wanted.started_scheds and (not held or name in have.unstarted_scheds):
            if len(hosts) > 1:
                plan.notes.append(f"Scheduler {name} is on another host; start it there with: pbs_sched -I {name}")
            else:
                port = values.get("sched_port", "") if have.version.calls_schedulers else ""
                step = SchedulerStep("start", name, directories_of(wanted, name), port)
                plan.add(f"~ sched {name}: start its daemon, now and whenever PBS starts", step)
        plan_attributes(plan, wanted, "sched", name, held, switch)


def plan_deletions(plan: Plan, wanted: Wanted) -> None:
    """Its directories stay, with its logs and its fairshare usage."""
    for name in sorted(wanted.absent_scheds & wanted.have.scheds.keys()):
        plan.add(f"- sched {name}", SchedulerStep("stop", name, directories_of(wanted, name)), f"delete sched {name}")
        held = further_sched_values(wanted.have, name) | {EXISTS: "yes"}
        plan.record("sched", [name], held, dict.fromkeys(held))
