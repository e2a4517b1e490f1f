"""Records what a run is about to write, and tells its user the way back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..context import Context
from ..errors import PbsError
from ..plan.model import Change, Plan
from ..ranges import fold_names
from ..read.snapshot import save
from ..state.inventory import short_name
from ..want.model import Wanted
from . import record


@contextmanager
def recorded(context: Context, saves_snapshot: bool) -> Iterator[dict[str, Any]]:
    """The dictionary is filled with the way back, for the module to return."""
    result: dict[str, Any] = {}
    changes: list[Change] = []
    # The MoMs have had their turn, and may have begun the record.
    begun = [Path(reply["run"]) for reply in context.moms.values() if reply.get("run")]
    run = begun[0] if begun else context.new_record_dir(record.DIRECTORY)
    _note_moms(context)

    def record_first(wanted: Wanted, plan: Plan) -> None:
        if context.check or not plan.changes:
            return
        changes.extend(plan.changes)
        try:
            record.save(run, context.controller.host, changes)
        except OSError as error:
            raise PbsError(f"The run stops, since it cannot be recorded: {error}. Set pbs_upgrade_dir.") from None
        if not result:
            result.update(run=str(run), undo=context.undo_command(run))
            if saves_snapshot:
                result["snapshot"] = _save_snapshot(context, wanted)
            if not begun:
                context.controller.say(f"To undo this run: {result['undo']}")

    context.converger.before_write.append(record_first)
    try:
        yield result
    except PbsError as error:
        error.result |= result
        raise


def _note_moms(context: Context) -> None:
    converger, moms = context.converger, context.moms
    converger.running_moms = {short_name(host) for host, reply in moms.items() if reply.get("running")}
    if down := [host for host, reply in moms.items() if reply.get("unreachable")]:
        converger.done.notes.append(f"{fold_names(down)} could not be reached, so their MoMs are left for the next run")


def _save_snapshot(context: Context, wanted: Wanted) -> str:
    target, changes = context.new_record_dir("before-run"), wanted.vnodes
    offlined = [name for name in changes if changes[name].get("state") == "offline"]
    keys = sorted({key for values in changes.values() for key in values})
    save(target, wanted.have, wanted.have.cray.alps, inventory=False, vnode_keys=keys, offlined=offlined)
    return str(target)
