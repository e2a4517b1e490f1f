"""The modules pbs_snapshot and pbs_restore."""

from typing import Any

from ..read import snapshot
from ..read.live import CONFIGURATION, WORKLOAD
from ..want.restore import Restore
from .context import Context


def pbs_snapshot(context: Context) -> dict[str, Any]:
    have = context.source.read((*CONFIGURATION, *WORKLOAD, "counters"))
    alps = context.source.alps(have, inventory=True)
    target = (
        context.controller.path(context.options["dest"])
        if context.options.get("dest")
        else context.new_snapshot_dir("snapshot")
    )
    if not context.check:
        snapshot.save(target, have, alps)
    return {"changed": True, "snapshot": str(target)}


def pbs_restore(context: Context) -> dict[str, Any]:
    saved = snapshot.Snapshot(context.controller.path(context.options["src"]))
    with context.undoable() as undo:
        context.converger.converge(Restore(saved.state, saved.about, context.source).describe)
    return context.converger.result() | undo
