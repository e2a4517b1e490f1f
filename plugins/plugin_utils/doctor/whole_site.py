"""The schedulers, the dynamic resources, the MoMs, and what the variables do not name."""

from collections.abc import Iterator

from ..findings import ADVICE, SERIOUS, WARNING, Finding, some
from ..hooks.names import NEW_NODES_HOOK
from ..hooks.render import installed_settings
from ..moms import keys
from ..moms.replies import Replies, moms_in, unread
from ..read import layout
from ..request.names import is_reservation
from ..site.unnamed import Unnamed
from ..state import fairshare
from ..state.calendar_files import HolidaysFile, coming_periods
from ..state.model import DEDICATED_TIME, HOLIDAYS, RESOURCE_GROUP, SCRIPTS, State, items
from ..want.model import Wanted
from .traps import RUN_SITE


def findings(have: State, moms: Replies) -> Iterator[Finding]:
    yield from _schedulers(have)
    for name in have.sched_configs:
        yield from _files_of(have, name)
    yield from _moms(moms)
    if nodes := installed_settings(have, NEW_NODES_HOOK).get("nodes"):
        consequence = "Their vnodes may be held back from jobs"
        yield Finding(
            "new_nodes",
            WARNING,
            "no run has seen these new nodes' MoMs report",
            consequence,
            f"start their MoMs, and {RUN_SITE}",
            list(nodes),
        )


def _schedulers(have: State) -> Iterator[Finding]:
    if layout.SCHEDULER_STOPPED in have.files:
        yield Finding(
            "scheduler",
            SERIOUS,
            "the default scheduler is not running",
            "No job starts",
            "run $PBS_EXEC/sbin/pbs_sched on the server's host",
        )
    others = {name: values for name, values in have.scheds.items() if name != "default"}
    for name, values in others.items():
        if values.get("state") == "down" and values.get("scheduling") == "True" and name in have.unstarted_scheds:
            fix = f"name it in pbs_schedulers, and {RUN_SITE}"
            yield Finding(
                "scheduler", SERIOUS, f"the scheduler {name} is not running", "No job starts in its partition", fix
            )
    for name, values in have.queues.items():
        if have.scheds and not have.scheduler_of(name):
            problem = f"queue {name} is in the partition {values['partition']}, which no scheduler serves"
            yield Finding(
                "partition",
                SERIOUS,
                problem,
                "Its jobs never start",
                "add a scheduler to pbs_schedulers, or unset the queue's partition",
            )


def _files_of(have: State, sched: str) -> Iterator[Finding]:
    config, whose = have.sched_configs[sched], "" if sched == "default" else f" of scheduler {sched}"
    for setting in config.settings.get("server_dyn_res", []):
        name, _, command = setting.value.partition(" ")
        fix = f"describe it in pbs_dynamic_resources, and {RUN_SITE}"
        if name not in config.placed(have.version):
            problem = f"the dynamic resource {name} is not on the resources line{whose}"
            yield Finding("dynamic_resource", SERIOUS, problem, "Jobs start although none is free", fix)
        elif f"/{SCRIPTS}{name}" in command and ("default", SCRIPTS + name) not in have.priv_files:
            yield Finding(
                "dynamic_resource", SERIOUS, f"the script of {name} is missing", "Jobs that ask for it never start", fix
            )
    is_on = any(each.value.lower() == "true" for each in config.settings.get("fair_share", []))
    if (
        is_on
        and have.priv_files.get((sched, RESOURCE_GROUP)) is not None
        and not fairshare.tree_in(have.priv_files[sched, RESOURCE_GROUP])
    ):
        yield Finding(
            "fairshare",
            ADVICE,
            f"fair_share{whose} is on, and its tree is empty",
            "All users have the same share",
            "set pbs_fairshare",
        )
    if coming_periods(have.priv_files.get((sched, DEDICATED_TIME), b""), have.now):
        yield from _endless_jobs(have, sched)
    file = HolidaysFile(have.priv_files.get((sched, HOLIDAYS), b""))
    tells_periods_apart = any(name.startswith(("p_", "np_")) for name in have.queues)
    if file.holidays and file.year.isdecimal() and int(file.year) < have.now.year and tells_periods_apart:
        consequence = "The scheduler keeps them on the same days of this year"
        yield Finding(
            "holidays", WARNING, f"the holidays{whose} are those of {file.year}", consequence, "set pbs_holidays"
        )


def _endless_jobs(have: State, sched: str) -> Iterator[Finding]:
    """The scheduler takes a job without a walltime to last five years."""
    queues = [
        name
        for name, values in have.queues.items()
        if values.get("queue_type") == "Execution" and not name.startswith("ded") and not is_reservation(name)
        if (have.scheduler_of(name) or "default") == sched
        if not {"resources_default.walltime", "resources_max.walltime"} & (values.keys() | have.server.keys())
    ]
    if queues:
        problem = f"dedicated time is coming, and these queues give jobs no walltime: {some(queues)}"
        consequence = "A job without a walltime does not start there until it is over"
        yield Finding("dedicated_time", WARNING, problem, consequence, "set resources_default.walltime")


def _moms(replies: Replies) -> Iterator[Finding]:
    hosts: dict[tuple[str, str, str, str, str], list[str]] = {}
    for host, mom in moms_in(replies).items():
        found = [
            (
                "mom_files",
                SERIOUS,
                f"the {name} has a mode or owner that PBS refuses",
                "Jobs fail there",
                f"name it in pbs_mom_files, and {RUN_SITE}",
            )
            for name in mom.refused
        ]
        found += [
            (
                "mom_config",
                SERIOUS,
                f"the config has {key}, which this MoM does not take",
                "It exits at its next HUP or start",
                "set it to null in pbs_mom_config",
            )
            for key in keys.keys_it_lacks(mom.config, mom.version)
        ]
        if not mom.is_running:
            found.append(
                (
                    "mom",
                    WARNING,
                    "the MoM is not running",
                    "No job runs there",
                    "run the playbook install, which starts it",
                )
            )
        if mistake := replies[host].get("mistake"):
            found.append(
                (
                    "variables",
                    SERIOUS,
                    mistake.rstrip("."),
                    "The playbook site would fail there",
                    "correct what the problem names",
                )
            )
        if drift := replies[host].get("drift"):
            found.append(
                (
                    "drift",
                    WARNING,
                    f"the MoM differs from its variables: {'; '.join(drift[:5])}",
                    "The next run of site changes it",
                    "see site --check --diff",
                )
            )
        for texts in found:
            hosts.setdefault(texts, []).append(host)
    yield from (Finding(*texts, names) for texts, names in hosts.items())
    for reason, names in unread(replies).items():
        yield Finding(
            "mom",
            WARNING,
            f"these MoMs were not checked: {reason}",
            "site cannot configure them either",
            "bring the hosts back, or take them out of pbs_mom",
            names,
        )


def unnamed(wanted: Wanted) -> Iterator[Finding]:
    found = Unnamed(wanted)
    # A fresh PBS has it, and export leaves it out.
    is_stock = wanted.server_values().get("default_queue") == "workq"
    lists = [
        f"{key} of {f'queue {name}' if name else 'the server'}"
        for name, keys in found.access_lists.items()
        for key in keys
        if not key.endswith("_enable")
    ]
    kinds = {
        "queues": [name for name in found.queues if not (name == "workq" and is_stock)],
        "hooks": found.hooks,
        "resources": found.resources,
        "schedulers": found.schedulers,
        "managers": [f"{entry} ({key})" for key in found.managers for entry in items(wanted.have.server[key])],
        "access_lists": lists,
    }
    for kind, names in kinds.items():
        if names:
            problem = f"the variables do not name these {kind.replace('_', ' ')}: {some(names)}"
            yield Finding(
                "unnamed",
                ADVICE,
                problem,
                "A complex that is built from the variables lacks them",
                f"name them, or list {kind} in pbs_exclusive to remove them",
            )
