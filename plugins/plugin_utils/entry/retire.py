"""The module pbs_retire_vntype."""

import json
from typing import Any

from ..context import Context
from ..errors import PbsError
from ..policies.fence.hook_code.rules import LEGACY_VNTYPE
from ..state.model import VNTYPE, State
from ..undo.recording import recorded
from ..upgrade import retire
from ..upgrade.records import open_record
from ..want.model import Wanted


def pbs_retire_vntype(context: Context) -> dict[str, Any]:
    options, converger = context.options, context.converger
    have = converger.state()
    alps = context.source.alps(have)
    if not alps or not have.version.knows_xeon_phi:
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

    def with_jobs(have: State) -> Wanted:
        wanted = context.site(everything).describe(have)
        have.require_workload()
        retire.want_jobs_converted(wanted)
        return wanted

    def but_for_vntypes(have: State) -> Wanted:
        wanted = with_jobs(have)
        for values in wanted.vnodes.values():
            values.pop(VNTYPE, None)
        return wanted

    # The vntypes change last: until then a job that asks for plain cray_compute cannot reach Xeon Phi nodes.
    with recorded(context, saves_snapshot=True) as undo:
        if not context.check:
            converger.converge(but_for_vntypes)
        converger.converge(with_jobs if context.check else context.site(everything).describe)
    return converger.result() | undo
