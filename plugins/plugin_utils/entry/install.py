"""The module pbs_install."""

from typing import Any

from ..context import Context
from ..errors import PbsError
from ..install.installation import Installation
from ..state.inventory import MOM_GROUP, SERVER_GROUP, server_of
from ..upgrade import records


def pbs_install(context: Context) -> dict[str, Any]:
    options, inventory = context.options, context.controller.inventory()
    host = options.get("host") or context.controller.host
    server = server_of(inventory, host)
    groups = {"server": SERVER_GROUP, "mom": MOM_GROUP}
    roles = [role for role, group in groups.items() if host in inventory.groups.get(group, ())]
    installation = Installation(context, roles, server)
    found, release = installation.found, installation.release
    if not _is_upgrade_prepared(context, server):
        servers_release = (options.get("server_releases") or {}).get(server)
        if installation.replaces_a_working_pbs:
            raise PbsError(
                f"This host has a working PBS {found.package_version or found.version}, and pbs_packages would change its "
                "version. Nothing was changed. The playbook hpcops.pbs.upgrade does that safely, with the same pbs_packages."
            )
        if not found.version and release and servers_release not in (None, "", release):
            raise PbsError(
                f"pbs_packages has PBS {release} for this host, and its server {server} has {servers_release}."
            )
    diff, notes = installation.diff(), []
    if diff and not context.check:
        installation.carry_out()
    if found.running and installation.conf != found.conf and not installation.replaces_a_working_pbs:
        notes.append("The daemons that were running read the new pbs.conf only when they are restarted")
    result = {"changed": bool(diff), "release": release, "notes": notes}
    return result | ({"diff": {"prepared": "".join(f"{line}\n" for line in diff)}} if diff else {})


def _is_upgrade_prepared(context: Context, server: str) -> bool:
    record = records.open_record(context.records_dir.with_name(server)) if server else None
    return bool(record and record.progress.phase in (records.PREPARED, records.INSTALLING))
