"""The modules pbs_mom and pbs_mom_info."""

from pathlib import Path
from typing import Any

from ..context import Context
from ..errors import PbsError
from ..moms import going_back
from ..moms.config_file import MomConfig
from ..moms.mom import Files, Mom, read_mom
from ..moms.reporting import hup_until_reported
from ..moms.update import Update
from ..moms.variables import MomVariables
from ..read.snapshot import Snapshot
from ..read.source import LiveSource
from ..state.inventory import server_of
from ..undo import record

_VARIABLES = {"config": "pbs_mom_config", "files": "pbs_mom_files", "overrides": "pbs_mom_overrides"}


def pbs_mom(context: Context) -> dict[str, Any]:
    options = context.options
    if options["report_vnodes"]:
        assert isinstance(context.source, LiveSource)
        count, notes = hup_until_reported(context.source, context.controller.say, context.check)
        return {"changed": bool(count), "notes": notes}
    found = _going_back(context) if options.get("undo") or options.get("restore") else _described(context)
    if not found:
        return {"notes": [], "needs_restart": []}
    mom, files, notes = found
    update = Update(mom, files)
    result: dict[str, Any] = {"running": mom.is_running, "needs_restart": update.needing_restart(), "notes": notes}
    if not update.changes and not update.needs_hup:
        return result
    if not context.snapshot:
        update.check_on_host(context.server)
    if not context.check:
        result |= _record(context, update)
        update.write(context.server)
    if result["needs_restart"]:
        notes.append(
            f"A HUP is not enough for the change of {', '.join(result['needs_restart'])}. Restart the MoM when no job runs here."
        )
    if update.needs_hup and not mom.is_running:
        notes.append("The MoM is not running; it reads its new files when it starts")
    return result | {"changed": True, "diff": {"prepared": "".join(f"{line}\n" for line in update.diff())}}


def _variables(context: Context) -> MomVariables:
    """What a task leaves out is the host's own variable, or else that of its server."""
    controller, inventory = context.controller, context.controller.inventory()
    names = tuple(_VARIABLES.values())
    server = server_of(inventory, controller.host)
    found = (controller.variables_as_here(server, names) if server else {}) | controller.variables_as_here(
        controller.host, names
    )
    given = [
        found.get(name) if context.options.get(option) is None else context.options[option]
        for option, name in _VARIABLES.items()
    ]
    return MomVariables(controller.host, given[0], given[1], given[2], controller.read_file, inventory.groups)


def _read(context: Context) -> Mom | None:
    if not context.snapshot:
        return read_mom(context.server)
    saved = context.snapshot.moms(context.controller.host)
    return Mom.from_result(saved[context.controller.host]) if saved else None


def _described(context: Context) -> tuple[Mom, Files, list[str]] | None:
    if context.snapshot and not context.check:
        raise PbsError("A snapshot cannot be changed: run with --check, or without pbs_snapshot.")
    variables = _variables(context)
    mom = _read(context) if variables else None
    return (mom, variables.wanted_files(mom), []) if mom else None


def _going_back(context: Context) -> tuple[Mom, Files, list[str]] | None:
    """None, without a word to the host, if the run or the snapshot has nothing for it."""
    controller = context.controller
    if context.options.get("undo"):
        path = going_back.record_path(controller.path(context.options["undo"]), controller.host)
        if not path.is_file():
            return None
        mom = read_mom(context.server)
        return mom, *going_back.undone(path, mom)
    saved = Snapshot(controller.path(context.options["restore"])).moms(controller.host)
    if not saved:
        return None
    mom, old = read_mom(context.server), Mom.from_result(saved[controller.host])
    files, notes = going_back.restored(old, mom)
    return mom, files, notes


def _record(context: Context, update: Update) -> dict[str, Any]:
    """All hosts of one run share its record, and the first of them tells the way back."""
    if not update.changes:
        return {}
    controller = context.controller
    server = server_of(controller.inventory(), controller.host) or controller.host
    name = context.options.get("run_name") or context.new_record_dir(record.DIRECTORY).name
    run = context.records_dir.with_name(server) / Path(name).name
    try:
        is_first = record.begin(run, server)
        going_back.save(going_back.record_path(run, controller.host), update)
    except OSError as error:
        raise PbsError(f"The run stops, since it cannot be recorded: {error}. Set pbs_upgrade_dir.") from None
    if is_first:
        controller.say(f"To undo this run: {context.undo_command(run)}")
    return {"run": str(run), "undo": context.undo_command(run)}


def pbs_mom_info(context: Context) -> dict[str, Any]:
    mom = _read(context)
    if not mom:
        return {}
    result = mom.as_result() | {"config": MomConfig(mom.config.data.decode(errors="replace").encode()).settings}
    try:
        return result | {"drift": Update(mom, _variables(context).wanted_files(mom)).diff(), "mistake": ""}
    except PbsError as error:
        return result | {"drift": [], "mistake": str(error)}
