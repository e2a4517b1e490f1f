"""The module pbs_export."""

from pathlib import Path
from typing import Any

from ..context import Context
from ..errors import PbsError, blame
from ..export.description import Description, Export
from ..export.torque import Translation
from ..export.variables_file import as_yaml
from ..moms.replies import moms_in, notes_on_unread
from ..read import layout
from ..read.parse import is_torque, parse_state
from ..storage import keep_out_of_git, write_private


def pbs_export(context: Context) -> dict[str, Any]:
    dest = context.controller.path(context.options["dest"])
    target = dest if dest.suffix in (".yml", ".yaml") else dest / "pbs.yml"
    description = _describe(context, target.parent)
    files = {target.parent / path: data for path, data in description.files.items()} | {target: as_yaml(description)}
    changed = {path: data for path, data in files.items() if not path.exists() or path.read_bytes() != data}
    if (edited := [str(path) for path in changed if path.exists()]) and not context.options["force"]:
        raise PbsError(
            f"{', '.join(edited)} would be overwritten. Name another pbs_export_dest, or set pbs_export_force."
        )
    if not context.check:
        for path, data in changed.items():
            write_private(path, data)
            if path.suffix == ".config":
                keep_out_of_git(path.parent, "*.config")
    return {"changed": bool(changed), "path": str(target), "notes": description.notes}


def _describe(context: Context, directory: Path) -> Description:
    given = {layout.PRINTED: "torque_server", layout.VNODES: "torque_nodes"}
    if any(map(context.options.get, given.values())):
        with blame("pbs_export_torque_server or pbs_export_torque_nodes"):
            files = {
                path: context.controller.read_file(context.options[option])
                for path, option in given.items()
                if context.options.get(option)
            }
        return Translation(parse_state(files)).describe()
    if context.snapshot and is_torque(context.snapshot.state):
        return Translation(context.snapshot.state).describe()
    have, base = context.source.read(), context.controller.path(".")
    files_at = f"{directory.relative_to(base) if directory.is_relative_to(base) else directory}/".removeprefix("./")
    description = Export(have, context.source.known_alps(have), files_at, moms_in(context.moms)).describe()
    description.notes += notes_on_unread(context.moms)
    return description
