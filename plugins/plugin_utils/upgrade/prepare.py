"""Before the packages are installed: check, save, mend, stop scheduling, and wait for running jobs."""

import re
import time
from typing import Any

from ..apply.writer import duration
from ..context import Context
from ..errors import PbsError, blame
from ..findings import SERIOUS, worst_first
from ..moms.replies import saved_moms
from ..read import snapshot
from ..read.live import CONFIGURATION, WORKLOAD
from ..state.model import State, is_suspended
from ..state.versions import NEWEST, Version
from ..storage import write_private
from ..want import fields
from . import forecast, records, scheduling
from .readiness import CHECKS, Readiness, suspended_jobs
from .records import Progress, Record

_LONGEST_PAUSE = 30


def prepare(context: Context) -> dict[str, Any]:
    converger, record = context.converger, records.open_record(context.records_dir)
    with blame("pbs_upgrade_to"):
        target = Version.of(str(context.options.get("to") or NEWEST))
    try:
        have = converger.have = context.source.read((*CONFIGURATION, *WORKLOAD))
    except PbsError:
        if not record or record.progress.phase != records.INSTALLING:
            raise
        return _result(context, record, ["The install step was interrupted, and the server does not answer."])
    if record and (have.version.text != record.progress.old_version or record.progress.installed):
        return _result(
            context,
            record,
            [f"The upgrade from {record.progress.old_version} is under way; upgrade_finish completes it."],
        )
    if not record and not have.version.is_older_than(target):
        return _result(context, None, [f"PBS is {have.version} already, so there is nothing to upgrade to {target}."])
    readiness = Readiness(
        have, context.source.alps(have, inventory=not (record or context.check)), target, context.options
    )
    summary = _checked(context, readiness, target)
    if not record and not context.check:
        record = records.new_record(
            context.records_dir, Progress(records.DRAINING, have.version.text, scheduling.current(have))
        )
        snapshot.save(record.first_snapshot, have, readiness.alps, moms=saved_moms(context.moms))
        record.save()
    converger.converge(readiness.mends)
    scheduling.stop(converger)
    if context.check or not record:
        return _result(context, None, [*summary, f"Ready for {target}, once {_running(have)} running jobs have ended."])
    _drain(context, record)
    drained = context.source.read((*CONFIGURATION, *WORKLOAD))
    snapshot.save(record.last_snapshot, drained, readiness.alps, inventory=False)
    record.save(phase=records.PREPARED)
    write_private(record.directory / "readiness.txt", "".join(f"{line}\n" for line in summary).encode())
    return _result(
        context,
        record,
        [*summary, f"Ready for {target}: scheduling is off, no job runs, and the records are in {record.directory}."],
    )


def _result(context: Context, record: Record | None, summary: list[str]) -> dict[str, Any]:
    return context.converger.result() | {
        "summary": summary,
        "pending": bool(record),
        "installed": record.progress.installed if record else [],
    }


def _checked(context: Context, readiness: Readiness, target: Version) -> list[str]:
    ignored = [fields.choice("pbs_upgrade_ignore", check, CHECKS) for check in context.options["ignore"]]
    # A mistake in the variables must show now, not when the complex is down and upgrade_finish needs them.
    context.converger.plan(context.site().describe)
    findings = worst_first(
        [
            *readiness.findings(),
            *forecast.findings(context, readiness.have, target),
            *forecast.mom_findings(context, target),
        ]
    )
    summary = [str(finding) for finding in findings]
    if blocking := sorted({finding.check for finding in findings if finding.severity == SERIOUS} - set(ignored)):
        head = f"The complex is not ready for {target}, and nothing was changed. To go on regardless, list {', '.join(blocking)} in pbs_upgrade_ignore."
        raise PbsError("\n".join([head, *summary]), summary=summary)
    return summary


def _running(have: State) -> int:
    return sum(
        int(count) for count in re.findall(r"(?:Running|Exiting): ?([0-9]+)", have.server.get("state_count", ""))
    )


def _give_up(context: Context, record: Record, reason: str) -> PbsError:
    context.converger.reread_settings()
    scheduling.put(context.converger, record.progress.scheduling)
    record.save(phase=records.ABANDONED)
    return PbsError(f"{reason} No job was touched, and scheduling is back as it was.")


def _drain(context: Context, record: Record) -> None:
    limit, started, pause = context.options["drain_seconds"], time.monotonic(), 1.0
    suspended, next_look = 0, 0.0
    while (running := _running(context.source.read(()))) > suspended:
        waited = time.monotonic() - started
        # A scheduling cycle that was under way may still preempt a job. Reading all jobs is too costly for every turn.
        if waited >= next_look:
            next_look = 2 * waited + 5
            jobs = context.source.read(("jobs",))
            if (findings := list(suspended_jobs(jobs))) and "suspended_job" not in context.options["ignore"]:
                raise _give_up(context, record, str(findings[0]))
            suspended = sum(map(is_suspended, jobs.jobs.values()))
            if running <= suspended:
                return
        if waited >= limit:
            reason = f"{running} jobs still run after {duration(limit)}; raise pbs_upgrade_drain_seconds."
            raise _give_up(context, record, reason)
        context.controller.say(f"Waiting for {running} running jobs, for at most {duration(limit - waited)} more")
        time.sleep(min(pause, limit - waited))
        pause = min(2 * pause, _LONGEST_PAUSE)
