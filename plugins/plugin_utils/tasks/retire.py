"""The module pbs_retire_vntype."""

import json
import shlex
from typing import Any

from ..context import Context
from ..errors import PbsError
from ..features import retire
from ..findings import some
from ..hooks.bodies.fence import LEGACY_VNTYPE
from ..state.site_values import MOM_KNOWS_XEON_PHI
from ..upgrade.records import open_record
from ..want.model import Wanted


def pbs_retire_vntype(context: Context) -> dict[str, Any]:
    options, converger = context.options, context.converger
    have = converger.state()
    alps = context.source.alps(have)
    if not alps or have.major < MOM_KNOWS_XEON_PHI:
        raise PbsError(f"{LEGACY_VNTYPE} can be retired only on a Cray that runs PBS 18.1 or later.")
    if open_record(context.records_dir):
        raise PbsError("An upgrade is under way. Run upgrade_finish first.")
    for option in ("vnodes", "queues", "server_attributes", "fabrics"):
        if LEGACY_VNTYPE in json.dumps(options.get(option), default=str):
            raise PbsError(f"pbs_{option} mentions {LEGACY_VNTYPE}, so `site` would bring it back. Take it out first.")
    if (changed := list(retire.changed_selections(have, alps))) and not options["accept"]:
        raise PbsError(
            f"Nothing was changed, because {'; '.join(changed)}. Put their vntypes right, or set pbs_retire_accept."
        )
    converger.done.notes += changed
    options["xeon_phi"] = (options.get("xeon_phi") or {}) | {"legacy_vntype": True}

    def everything(wanted: Wanted) -> None:
        retire.want_defaults_converted(wanted)
        retire.want_vnodes_converted(wanted, alps, options["add_vntype"])

    # The vnodes change last: until then a job that asks for plain cray_compute cannot reach them.
    with context.undoable() as undo:
        if not context.check:
            converger.converge(context.site(retire.want_defaults_converted).describe)
        _convert_jobs(context)
        converger.converge(context.site(everything).describe)
    return converger.result() | undo


def _convert_jobs(context: Context) -> None:
    converger = context.converger
    have = converger.state()
    context.source.add_workload(have)
    selects = retire.job_conversions(have)
    if running := [
        name
        for name, job in have.jobs.items()
        if job.get("job_state") in ("R", "B") and LEGACY_VNTYPE in job.get("schedselect", "")
    ]:
        converger.done.notes.append(
            f"Jobs {some(running)} have begun, and cannot be converted; if one is requeued, run this again"
        )
    if not selects:
        return
    converger.done.add(
        f"~ jobs {some(list(selects))}: select",
        *(f"qalter -l select={select} {name}" for name, select in selects.items()),
    )
    if not context.check:
        calls = (
            f'emit {shlex.quote(name)} limited "$PBS_EXEC"/bin/qalter -l {shlex.quote("select=" + select)} {shlex.quote(name)}\n'
            for name, select in selects.items()
        )
        failed = [f"{name}: {reply.problem}" for name, reply in context.server.run(*calls).items() if reply.status]
        if failed:
            raise PbsError(
                f"The vnodes keep {LEGACY_VNTYPE} for now, because some jobs could not be converted: {some(failed)}. Run again.",
                changed=True,
            )
