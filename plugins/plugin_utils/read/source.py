"""One complex to read from: a live server or a snapshot. What ALPS and capmc said is kept for the whole task."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ..errors import PbsError, blame
from ..state.alps import Alps
from ..state.model import State
from . import capmc, layout
from .live import CONFIGURATION, WORKLOAD, Server
from .parse import TORQUE, add_workload, is_torque, parse_state
from .snapshot import Snapshot


@dataclass
class Source(ABC):
    cray_root: str
    _alps: Alps | None = field(default=None, init=False)

    @abstractmethod
    def read(self, parts: Collection[str] = CONFIGURATION) -> State: ...

    @abstractmethod
    def add_workload(self, state: State) -> None:
        """Add the jobs and reservations, which can be many, to a state that lacks them."""

    @abstractmethod
    def _read_alps(self, inventory: bool) -> Alps | None: ...

    @abstractmethod
    def capabilities(self, capmc_path: str, cnselect: str, running: dict[int, str]) -> capmc.Capabilities: ...

    def known_alps(self, state: State, inventory: bool = False) -> Alps | None:
        """None on a cluster that is no Cray, and for a snapshot without ALPS's replies."""
        if state.is_cray and (not self._alps or (inventory and not self._alps.cnames)):
            self._alps = self._read_alps(inventory)
        if self._alps:
            self._alps.check_against(state)
        return self._alps

    def alps(self, state: State, inventory: bool = False) -> Alps | None:
        """None only on a cluster that is no Cray."""
        alps = self.known_alps(state, inventory)
        if state.is_cray and not alps:
            raise PbsError(
                f"This is a Cray's snapshot without {layout.SYSTEM}. Take one with the playbook hpcops.pbs.snapshot."
            )
        return alps

    @property
    def alps_read(self) -> Alps | None:
        return self._alps


@dataclass
class LiveSource(Source):
    server: Server
    delegated: dict[str, Any] | None = None
    _probed: dict[tuple[str, str], capmc.Capabilities] = field(default_factory=dict, init=False)

    def read(self, parts: Collection[str] = CONFIGURATION) -> State:
        return parse_state(self.server.read(parts))

    def add_workload(self, state: State) -> None:
        if layout.JOBS not in state.files:
            # Finished jobs, too, keep PBS from deleting a resource.
            files = self.server.read(
                ("history", "reservations") if state.server.get("job_history_enable") == "True" else WORKLOAD
            )
            add_workload(state, {path: files[path] for path in (layout.JOBS, layout.RESERVATIONS)})

    def _read_alps(self, inventory: bool) -> Alps:
        from .apbasil import Apbasil, unpacked
        from .basil import parse_inventory

        if not self.delegated:
            return Apbasil(self.server.shell, self.server.conf_file, self.cray_root).read(inventory)
        with blame("alps"):
            alps = Alps.from_result(self.delegated)
            replies = {path: base64.b64decode(reply) for path, reply in self.delegated.get("replies", {}).items()}
            if inventory and layout.INVENTORY in replies:
                alps = parse_inventory(unpacked(replies[layout.INVENTORY]), alps)
        alps.replies = {
            path: replies[path] for path in (layout.ENGINE, layout.SYSTEM, layout.INVENTORY) if path in replies
        }
        return alps

    def capabilities(self, capmc_path: str, cnselect: str, running: dict[int, str]) -> capmc.Capabilities:
        known = self._probed.get((capmc_path, cnselect))
        if not known or (not known.problem and running.keys() - known.modes.keys()):
            known = self._probed[capmc_path, cnselect] = capmc.probe(self.server.shell, capmc_path, cnselect, running)
        return known


@dataclass
class SnapshotSource(Source):
    snapshot: Snapshot

    def read(self, parts: Collection[str] = CONFIGURATION) -> State:
        if is_torque(self.snapshot.state):
            raise PbsError(TORQUE)
        return self.snapshot.state

    def add_workload(self, state: State) -> None:
        pass

    def _read_alps(self, inventory: bool) -> Alps | None:
        return self.snapshot.alps(inventory)

    def capabilities(self, capmc_path: str, cnselect: str, running: dict[int, str]) -> capmc.Capabilities:
        """A snapshot cannot be asked, so the plan supposes hardware that has every mode."""
        return capmc.Capabilities(dict.fromkeys(running, capmc.MODES))
