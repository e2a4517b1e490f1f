"""What a module's function is given: its options, and the few services that it needs of Ansible."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from .apply.converge import METHODS, Converger
from .errors import blame
from .read.live import Server
from .read.snapshot import Snapshot
from .read.source import LiveSource, SnapshotSource, Source
from .restart_guard.wanted import GUARD_CHOICES, GUARD_VARIABLE
from .shell import Shell
from .site.description import Site
from .state.inventory import MOM_GROUP, Inventory, server_of
from .state.on_demand import CrayFacts
from .state.values import amount
from .storage import MOMS_FOLDER
from .want import fields
from .want.model import Wanted


class Controller(Protocol):
    @property
    def host(self) -> str: ...
    @property
    def shows_diff(self) -> bool: ...
    def inventory(self) -> Inventory: ...
    def variables_as_here(self, host: str, names: tuple[str, ...]) -> dict[str, Any]: ...
    def send_file(self, path: Path) -> str: ...
    def path(self, given: str) -> Path: ...
    def inventory_arguments(self) -> list[str]: ...
    def read_file(self, given: str) -> bytes: ...
    def say(self, text: str) -> None: ...
    def execute(self, script: str) -> str: ...


@dataclass
class Context:
    options: dict[str, Any]
    check: bool
    controller: Controller

    @cached_property
    def server(self) -> Server:
        with blame("pbs_timeout"):
            timeout = max(1, int(amount("time", str(self.options["timeout"]))))
        return Server(Shell(self.controller.execute, timeout), str(self.options["pbs_conf_file"]))

    @cached_property
    def snapshot(self) -> Snapshot | None:
        return Snapshot(self.controller.path(self.options["snapshot"])) if self.options.get("snapshot") else None

    @cached_property
    def source(self) -> Source:
        cray, inventory = CrayFacts(str(self.options["cray_root"])), self.controller.inventory()
        if self.snapshot:
            return SnapshotSource(cray, self.snapshot, inventory=inventory)
        return LiveSource(cray, self.server, self.options.get("alps"), inventory=inventory)

    @cached_property
    def converger(self) -> Converger:
        method = fields.choice("pbs_write_method", self.options["write_method"], METHODS)
        return Converger(self.source, self.check, self.controller.say, method)

    @cached_property
    def moms(self) -> dict[str, dict[str, Any]]:
        """By host of this complex, what pbs_mom or pbs_mom_info returned there. From a snapshot, what that has."""
        given, inventory = self.options.get("moms") or {}, self.controller.inventory()
        own = {
            host: reply
            for host, reply in given.items()
            if reply and server_of(inventory, host) in (self.controller.host, "")
        }
        return (self.snapshot.moms() if self.snapshot else {}) | own

    @property
    def guard(self) -> str:
        return fields.choice(GUARD_VARIABLE, self.options["restart_guard"], GUARD_CHOICES)

    @property
    def records_dir(self) -> Path:
        """This complex's snapshots and upgrade records."""
        return self.controller.path(str(self.options["upgrade_dir"])) / self.controller.host

    def site(self, base: Callable[[Wanted], None] | None = None) -> Site:
        return Site(self.options, self.controller.read_file, self.guard, base=base)

    def new_record_dir(self, purpose: str) -> Path:
        return self.records_dir / f"{purpose}-{datetime.now():%Y%m%d-%H%M%S.%f}"

    def _command(self, playbook: str, variable: str, path: Path, hosts: str) -> str:
        arguments = [*self.controller.inventory_arguments(), f"hpcops.pbs.{playbook}", "--limit", hosts]
        return shlex.join(["ansible-playbook", *arguments, "-e", f"{variable}={shlex.quote(str(path))}"])

    def restore_command(self, snapshot: Path) -> str:
        return self._command("restore", "pbs_restore_from", snapshot, self.controller.host)

    def undo_command(self, run: Path) -> str:
        """The record stands in the directory of its complex."""
        hosts = run.parent.name + (f",{MOM_GROUP}" if (run / MOMS_FOLDER).is_dir() else "")
        return self._command("undo", "pbs_undo_run", run, hosts)
