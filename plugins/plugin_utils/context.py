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
from .errors import PbsError, blame
from .features import restart_guard
from .features.site import Site
from .plan.model import Change, Plan
from .read.live import Server
from .read.snapshot import Snapshot, save
from .read.source import LiveSource, SnapshotSource, Source
from .shell import Shell
from .state.values import amount
from .undo import record
from .want import fields
from .want.model import Wanted


class Controller(Protocol):
    @property
    def host(self) -> str: ...
    @property
    def shows_diff(self) -> bool: ...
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
    def guard(self) -> str:
        return fields.choice(restart_guard.SOURCE, self.options["restart_guard"], restart_guard.CHOICES)

    @property
    def records_dir(self) -> Path:
        """This complex's snapshots and upgrade records."""
        return self.controller.path(str(self.options["upgrade_dir"])) / self.controller.host

    def site(self, base: Callable[[Wanted], None] | None = None) -> Site:
        return Site(self.options, self.source, self.controller.read_file, self.guard, base=base)

    def new_record_dir(self, purpose: str) -> Path:
        return self.records_dir / f"{purpose}-{datetime.now():%Y%m%d-%H%M%S.%f}"

    def _command(self, playbook: str, variable: str, path: Path) -> str:
        arguments = [*self.controller.inventory_arguments(), f"hpcops.pbs.{playbook}", "--limit", self.controller.host]
        return shlex.join(["ansible-playbook", *arguments, "-e", f"{variable}={shlex.quote(str(path))}"])

    def restore_command(self, snapshot: Path) -> str:
        return self._command("restore", "pbs_restore_from", snapshot)

    def undo_command(self, run: Path) -> str:
        return self._command("undo", "pbs_undo_run", run)

    @contextmanager
    def undoable(self, saves_snapshot: bool) -> Iterator[dict[str, Any]]:
        """Records what the converger is about to write, and fills the dictionary with the way back."""
        result: dict[str, Any] = {}
        changes: list[Change] = []
        run = self.new_record_dir(record.DIRECTORY)

        def record_first(wanted: Wanted, plan: Plan) -> None:
            if self.check or not plan.changes:
                return
            changes.extend(plan.changes)
            try:
                record.save(run, self.controller.host, changes)
            except OSError as error:
                raise PbsError(f"The run stops, since it cannot be recorded: {error}. Set pbs_upgrade_dir.") from None
            if not result:
                result.update(run=str(run), undo=self.undo_command(run))
                result.update({"snapshot": self._save_snapshot(wanted)} if saves_snapshot else {})
                self.controller.say(f"To undo this run: {result['undo']}")

        self.converger.before_write.append(record_first)
        try:
            yield result
        except PbsError as error:
            error.result |= result
            raise

    def _save_snapshot(self, wanted: Wanted) -> str:
        target, changes = self.new_record_dir("before-run"), wanted.vnodes
        offlined = [name for name in changes if changes[name].get("state") == "offline"]
        keys = sorted({key for values in changes.values() for key in values})
        save(target, wanted.have, self.source.alps_read, inventory=False, vnode_keys=keys, offlined=offlined)
        return str(target)
