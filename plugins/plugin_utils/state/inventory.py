"""What Ansible's inventory, and the name service on the server's host, say of the nodes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import PbsError
from .on_demand import NeedsAddresses

SERVER_GROUP, MOM_GROUP = "pbs_server", "pbs_mom"


def short_name(host: str) -> str:
    """Without its domain. An address stays whole."""
    return host if host.replace(".", "").isdecimal() else host.partition(".")[0]


def _no_variables(host: str, names: tuple[str, ...]) -> dict[str, Any]:
    return {}


@dataclass
class Inventory:
    """It is kept for a whole task. `variables_of` gives those of the named variables that a host has."""

    groups: Mapping[str, list[str]] = field(default_factory=dict)
    variables_of: Callable[[str, tuple[str, ...]], dict[str, Any]] = _no_variables
    resolves: dict[str, bool] = field(default_factory=dict)

    def unknown_to_the_server(self, hosts: list[str]) -> list[str]:
        if unasked := [host for host in hosts if host not in self.resolves]:
            raise NeedsAddresses(unasked)
        return [host for host in hosts if not self.resolves[host]]


def server_of(inventory: Inventory, host: str) -> str:
    """The host of pbs_server whose complex this one belongs to. Empty if the inventory has none."""
    servers = list(inventory.groups.get(SERVER_GROUP, ()))
    if host in servers or len(servers) < 2:
        return host if host in servers else "".join(servers)
    for server in servers:
        if host in inventory.variables_of(server, ("pbs_mom_hosts",)).get("pbs_mom_hosts", ()):
            return server
    raise PbsError(f"The inventory has several complexes, and none has {host} in its pbs_mom_hosts.")
