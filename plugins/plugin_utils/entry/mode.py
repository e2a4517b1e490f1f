"""The module pbs_xeon_phi_mode."""

from typing import Any

from ..context import Context
from ..cray.hook_code.cray_commands import CrayCommands
from ..cray.xeon_phi import hook_settings
from ..errors import PbsError, did_you_mean
from ..hooks.hook_code.failure import Failure, NoAnswer
from ..maintenance.mode_change import ModeChange, Outcome
from ..ranges import fold_names, fold_nids
from ..shell import Shell, emit
from ..state.model import State
from ..state.xeon_phi_modes import MODES
from ..want import fields
from ..want.model import Wanted
from ..want.selection import SELECTORS, read_nids, select


def pbs_xeon_phi_mode(context: Context) -> dict[str, Any]:
    options, converger = context.options, context.converger
    mode = str(options.get("mode") or "").strip()
    if mode not in MODES:
        raise PbsError(f"pbs_mode: {mode!r} is not a Xeon Phi mode like quad_100 or snc4_0{did_you_mean(mode, MODES)}")
    spec = fields.mapping("pbs_select", options.get("select"), SELECTORS)
    nodes = context.source.supply(converger.state(), lambda have: _selected(context, have, spec))
    settings = hook_settings(converger.state(), options.get("xeon_phi") or None)

    def run(arguments: list[str], seconds: float) -> str:
        reply = Shell(context.controller.execute, int(seconds)).run(emit("cray", *arguments))["cray"]
        if reply.status:
            raise (NoAnswer if reply.was_interrupted else Failure)(reply.problem)
        return reply.output.decode(errors="replace")

    change = ModeChange(context, nodes, mode, settings, CrayCommands(settings, run))
    try:
        change.sort_out()
    except Failure as failure:
        raise PbsError(f"Nothing was changed, because this failed on the server's host: {failure}") from None
    if context.check:
        change.preview()
    else:
        change.run(options["wait_seconds"])
    return _result(context, change.outcome, mode)


def _selected(context: Context, have: State, spec: dict[str, Any]) -> dict[int, list[str]]:
    """The vnodes of each Xeon Phi nid."""
    alps, wanted = have.require_alps(), Wanted(have)
    if not alps:
        raise PbsError("This complex is not a Cray, so it has no Xeon Phi modes.")
    names = set(select(wanted, "pbs_select", spec))
    # A node whose boot failed may be down in ALPS, which a rule would skip. It is the one that needs this most.
    nids = set(read_nids(spec["nids"])) if spec.keys() == {"nids"} else set()
    nodes = {
        nid: have.live(vnodes) or vnodes
        for nid, node, vnodes in alps.xeon_phi_nodes(have)
        if not names.isdisjoint(vnodes) or (nid in nids and node.role == "batch")
    }
    if not nodes:
        raise PbsError("pbs_select: it selects no Xeon Phi node that has a vnode")
    notes = context.converger.done.notes
    if without := nids - nodes.keys() - {nid for (_, nid), vnodes in have.cray_nodes.items() if names & set(vnodes)}:
        notes.append(f"nids {fold_nids(without)} have no vnode for batch jobs, so they are left as they are")
    if others := names.difference(*nodes.values()):
        notes.append(f"{fold_names(others)} are not Xeon Phi nodes in use, so they are left as they are")
    return nodes


def _result(context: Context, outcome: Outcome, mode: str) -> dict[str, Any]:
    converger = context.converger
    if outcome.booted:
        converger.done.diff.insert(0, f"~ nids {fold_nids(outcome.booted)}: reboot into {mode}")
    result = converger.result()
    result |= {key: fold_nids(getattr(outcome, key)) for key in ("booted", "returned", "unchanged")}
    result["changed"] = result["changed"] or bool(outcome.booted)
    alike: dict[str, list[int]] = {}
    for nid, cause in outcome.failed.items():
        alike.setdefault(cause, []).append(nid)
    if alike:
        lines = [f"nids {fold_nids(nids)}: {cause}" for cause, nids in alike.items()]
        result.pop("diff", None)
        verb = "would not be" if context.check else "are not"
        advice = "Run it again once the cause is gone; a node whose reboot failed stays offline until then."
        raise PbsError("\n  ".join([f"These nodes {verb} in {mode}:", *lines]) + f"\n{advice}", **result)
    return result
