"""What a module's function is given: its options, and the few services that it needs of Ansible."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from .apply.converge import METHODS, Converger
from .errors import blame
from .features.site import Site
from .read.live import Server
from .read.snapshot import Snapshot, save
from .read.source import LiveSource, SnapshotSource, Source
from .shell import Shell
from .state.values import amount
from .want import fields
from .want.model import Wanted


class Controller(Protocol):
    @property
    def host(self) -> str: ...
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
        cray_root = str(self.options["cray_root"])
        if self.snapshot:
            return SnapshotSource(cray_root, self.snapshot)
        return LiveSource(cray_root, self.server, self.options.get("alps"))

    @cached_property
    def converger(self) -> Converger:
        method = fields.choice("pbs_write_method", self.options["write_method"], METHODS)
        return Converger(self.source, self.check, self.controller.say, method)

    @property
    def records_dir(self) -> Path:
        """This complex's snapshots and upgrade records."""
        return self.controller.path(str(self.options["upgrade_dir"])) / self.controller.host

    def site(self, base: Callable[[Wanted], None] | None = None) -> Site:
        return Site(self.options, self.source, self.controller.read_file, base=base)

    def new_snapshot_dir(self, purpose: str) -> Path:
        return self.records_dir / f"{purpose}-{datetime.now():%Y%m%d-%H%M%S.%f}"

    def restore_command(self, snapshot: Path) -> str:
        arguments = [*self.controller.inventory_arguments(), "hpcops.pbs.restore", "--limit", self.controller.host]
        return shlex.join(["ansible-playbook", *arguments, "-e", f"pbs_restore_from={shlex.quote(str(snapshot))}"])

    @contextmanager
    def undoable(self, saves: bool = True) -> Iterator[dict[str, Any]]:
        """Saves a snapshot if the converger comes to write, and fills the dictionary with the way back."""
        undo: dict[str, Any] = {}

        def save_first(wanted: Wanted) -> None:
            target, changes = self.new_snapshot_dir("before-run"), wanted.vnodes
            offlined = [name for name in changes if changes[name].get("state") == "offline"]
            keys = sorted({key for values in changes.values() for key in values})
            save(target, wanted.have, self.source.alps_read, inventory=False, vnode_keys=keys, offlined=offlined)
            undo.update(snapshot=str(target), undo=self.restore_command(target))
            self.controller.say(f"To undo this run: {undo['undo']}")

        self.converger.before_first_write = save_first if saves else None
        yield undo
