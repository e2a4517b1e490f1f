"""The module pbs_upgrade."""

from typing import Any

from ..context import Context
from ..errors import PbsError
from ..upgrade import records
from ..upgrade.cleanup import cleanup
from ..upgrade.finish import finish
from ..upgrade.prepare import prepare


def pbs_upgrade(context: Context) -> dict[str, Any]:
    if context.snapshot and not context.check:
        raise PbsError("A snapshot cannot be upgraded: run with --check, or make a sandbox of it with sandbox_from.")
    return {"prepare": prepare, "finish": finish, "cleanup": cleanup}.get(context.options["step"], _record_install)(
        context
    )


def _record_install(context: Context) -> dict[str, Any]:
    record = records.open_record(context.records_dir)
    if not record or record.progress.phase == records.DRAINING:
        raise PbsError("The complex has not been prepared for an upgrade.")
    if record.progress.phase in (records.PREPARED, records.INSTALLING) and not context.check:
        ended = [str(context.options["host"])] if context.options["step"] == "installed" else []
        record.save(phase=records.INSTALLING, installed=list(dict.fromkeys(record.progress.installed + ended)))
    return {"pending": True, "installed": record.progress.installed}
