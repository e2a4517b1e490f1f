"""After the packages are installed: wait for the new vnodes, carry over, verify, resume, and clean up."""

import time
from typing import Any

from ..context import Context
from ..cray.successors import successions
from ..errors import PbsError
from ..findings import SERIOUS, worst_first
from ..hooks.names import POLICIES_HOOK
from ..moms.reporting import is_ready
from ..ranges import fold_names
from ..read.live import ServerDown
from ..state.model import State
from ..want.model import Wanted
from . import lost_settings, records, report, scheduling
from .carry import Carry
from .cleanup import delete_superseded
from .records import Record
from .verify import differences

_PAUSE = 3


def finish(context: Context) -> dict[str, Any]:
    converger, record = context.converger, records.open_record(context.records_dir)
    if not record:
        if not records.records(context.records_dir):
            raise PbsError(
                f"There is no record of upgrade_prepare in {context.records_dir}. Is pbs_upgrade_dir the one that it used?"
            )
        return {"summary": ["No upgrade is under way."], "pending": False}
    summary: list[str] = []
    if record.progress.phase != records.RESUMED:
        converger.have = _wait_for_new_pbs(context, record)
        if converger.state().version.text == record.progress.old_version:
            return _abandon(context, record)
        summary = _carry_and_resume(context, record)
    if not context.check:
        summary += report.append(record, delete_superseded(context, record, all_or_nothing=True))
        record.save(phase=records.DONE)
        if POLICIES_HOOK in converger.state().hooks:
            converger.converge(context.site().describe)  # so that their record forgets the deleted vnodes
    return converger.result() | {"summary": summary, "pending": context.check, "report": str(report.path(record))}


def _abandon(context: Context, record: Record) -> dict[str, Any]:
    problem = f"PBS is still {record.progress.old_version}."
    if not context.options["accept"]:
        if not context.check:
            record.save(installed=[])
        raise PbsError(
            f"{problem} Install and start the new one, and run again. Or call the upgrade off with upgrade_finish and pbs_upgrade_accept, which resumes scheduling."
        )
    scheduling.put(context.converger, record.progress.scheduling)
    if not context.check:
        record.save(phase=records.ABANDONED)
    summary = [f"{problem} The upgrade is called off, and scheduling is back as it was."]
    return context.converger.result() | {"summary": summary, "pending": False}


def _wait_for_new_pbs(context: Context, record: Record) -> State:
    deadline, said = time.monotonic() + context.options["inventory_seconds"], ""
    while True:
        try:
            have = context.source.read()
            missing = (
                "" if have.version.text == record.progress.old_version else _still_missing(context, record.before, have)
            )
        except ServerDown as error:
            missing = f"the server ({error})"
        if not missing:
            return have
        if time.monotonic() >= deadline or context.check:
            raise PbsError(
                f"Gave up waiting for {missing}. Scheduling stays off. Start the new MoM on the login nodes, list them in pbs_mom_hosts, and run again."
            )
        if missing != said:
            context.controller.say(f"Waiting for {missing}")
        said = missing
        time.sleep(_PAUSE)


def _still_missing(context: Context, before: State, have: State) -> str:
    if before.cray_hosts and not have.cray_hosts:
        return "a login node's MoM"
    alps = context.source.alps(have)
    if not alps:
        return ""
    late = []
    for node in successions(before, have):
        if node.nid in alps.nodes and alps.nodes[node.nid].serves_batch and node.host == f"{alps.mpp_host}_{node.nid}":
            vnodes = [have.vnodes[name] for name in node.new]
            if not vnodes or not all(is_ready(have, vnode) for vnode in vnodes):
                late.append(node.host)
    return f"the new MoM's vnodes of {fold_names(late)}" if late else ""


def _carry_and_resume(context: Context, record: Record) -> list[str]:
    converger, carry = context.converger, Carry(record.before)
    # Once carried, a value that an admin then changes must not be carried again.
    is_carried = record.progress.phase == records.CARRIED
    wishes: dict[str, str] = {}

    def base(wanted: Wanted) -> None:
        if not is_carried:
            carry.want(wanted)
            lost_settings.want_hooks_back(wanted, record.before)
            lost_settings.want_sched_settings_back(wanted, record.before)

    def describe(have: State) -> Wanted:
        wanted = context.site(base).describe(have)
        carry.refuse_conflicts(wanted)
        wishes.update(wanted.withhold_scheduling())
        return wanted

    scheduling.stop(converger)
    converger.converge(describe)
    have = converger.state()
    if context.check:
        return ["The verification needs the values in place, so it is left out of a check."]
    if is_carried:
        carry.nodes = successions(record.before, have)
    else:
        waiting, superseded = carry.outcome(have)
        report.begin(context, record, carry, waiting)
        record.save(phase=records.CARRIED, waiting=fold_names(waiting), superseded=fold_names(superseded))
    context.source.add_workload(have)
    findings = worst_first(
        differences(carry, have, modes_named=bool((context.options.get("xeon_phi") or {}).get("modes")))
    )
    lines = ["", "Verification:", *(map(str, findings) if findings else ["no difference"])]
    if any(finding.severity == SERIOUS for finding in findings) and not context.options["accept"]:
        report.append(record, [*lines, "Scheduling stays off."])
        head = f"The values are carried over, but scheduling stays off until these are put right or accepted with pbs_upgrade_accept. See {report.path(record)}"
        raise PbsError(
            "\n".join([head, *(str(finding) for finding in findings if finding.severity == SERIOUS)]),
            changed=bool(converger.done.steps),
        )
    scheduling.put(converger, record.progress.scheduling | wishes)
    report.append(record, [*lines, "Scheduling is back as it was."])
    record.save(phase=records.RESUMED)
    return report.path(record).read_text().splitlines()
