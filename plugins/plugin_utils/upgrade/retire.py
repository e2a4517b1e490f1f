"""The move from vntype=cray_compute_knl to cray_compute behind the strict fence."""

from collections.abc import Iterator

from ..hooks.names import SUBMISSION_HOOK
from ..hooks.render import installed_settings, settings_in
from ..policies.fence.hook_code.rules import LEGACY_VNTYPE
from ..policies.fence.policy import MARK, mark_table
from ..policies.waiting_jobs import WaitingJobs
from ..ranges import fold_names
from ..state.alps import Alps
from ..state.model import VNTYPE, State, items
from ..want.model import Changes, Wanted

NEW_VNTYPE = "cray_compute_xeon_phi"


def changed_selections(have: State, alps: Alps) -> Iterator[str]:
    """Afterwards the legacy vntype means every Xeon Phi node, and a vntype that others have too means none."""
    xeon_phi = {name for _, _, names in alps.xeon_phi_nodes(have) for name in names}
    holders: dict[str, set[str]] = {}
    for name in have.live(list(have.vnodes)):
        for vntype in items(have.vnodes[name].get(VNTYPE)):
            holders.setdefault(vntype, set()).add(name)
    is_fenced = have.server.get("default_chunk.xeon_phi") == "False"
    if (installed_settings(have, SUBMISSION_HOOK).get("fence") or {}).get("legacy"):
        return  # an earlier run has been through this
    legacy = holders.pop(LEGACY_VNTYPE, set())
    if gained := set(have.live(list(xeon_phi))) - legacy:
        yield f"vntype={LEGACY_VNTYPE} would also reach {fold_names(gained)}"
    if lost := legacy - xeon_phi:
        yield f"vntype={LEGACY_VNTYPE} would no longer reach {fold_names(lost)}, which are not Xeon Phi nodes"
    for vntype, names in holders.items():
        if not is_fenced and names & xeon_phi and (names - xeon_phi or vntype == "cray_compute"):
            yield f"vntype={vntype} would no longer reach {fold_names(names & xeon_phi)}"


def want_defaults_converted(wanted: Wanted) -> None:
    def converted(values: dict[str, str]) -> Changes:
        changes: Changes = {}
        for table in ("default_chunk", "resources_default"):
            if values.get(f"{table}.vntype") == LEGACY_VNTYPE:
                changes |= {f"{mark_table(wanted, table)}.{MARK}": "True", f"{table}.vntype": "cray_compute"}
        if f"vntype={LEGACY_VNTYPE}" in values.get("resources_default.select", ""):
            changes["resources_default.select"] = values["resources_default.select"].replace(
                LEGACY_VNTYPE, "cray_compute:xeon_phi=True"
            )
        return changes

    wanted.server |= converted(wanted.have.server)
    for name, values in wanted.have.queues.items():
        if changes := converted(values):
            wanted.queues[name] = changes


def want_vnodes_converted(wanted: Wanted, alps: Alps, add_vntype: bool) -> None:
    for _, _, names in alps.xeon_phi_nodes(wanted.have):
        for name in names:
            vntypes = [
                "cray_compute" if each == LEGACY_VNTYPE else each for each in items(wanted.vnode_value(name, VNTYPE))
            ]
            wanted.set_vnodes([name], {VNTYPE: ",".join(dict.fromkeys(vntypes + [NEW_VNTYPE] * add_vntype))})


def want_jobs_converted(wanted: Wanted) -> None:
    """A job without the fence's default would reach Xeon Phi nodes once they are cray_compute."""
    settings = settings_in(wanted.hooks[SUBMISSION_HOOK].body or b"")
    WaitingJobs(settings, wanted, lambda job: f"{MARK}=" not in job.get("schedselect", "")).want()
