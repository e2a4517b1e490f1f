"""One complex to read from: a live server or a snapshot. What ALPS and capmc said is kept for the whole task."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..errors import TORQUE, PbsError, blame
from ..shell import emit, unresolved
from ..state.alps import Alps
from ..state.inventory import Inventory
from ..state.model import State
from ..state.on_demand import CrayFacts, CrayTools, NeedsAddresses, NeedsAlps, NeedsCapabilities, NeedsWorkload
from ..state.xeon_phi_modes import MODES, Capabilities
from . import capmc, extra_attributes, layout
from .live import CONFIGURATION, WORKLOAD, Server
from .parse import add_workload, is_torque, parse_state
from .snapshot import Snapshot

Result = TypeVar("Result")


@dataclass
class Source(ABC):
    cray: CrayFacts
    inventory: Inventory = field(default_factory=Inventory, kw_only=True)

    @abstractmethod
    def read(self, parts: Collection[str] = CONFIGURATION) -> State: ...

    @abstractmethod
    def add_workload(self, state: State) -> None:
        """Add the jobs and reservations, which can be many, to a state that lacks them."""

    @abstractmethod
    def _read_alps(self, inventory: bool) -> Alps | None: ...

    @abstractmethod
    def _read_capabilities(self, tools: CrayTools, running_modes: dict[int, str]) -> Capabilities: ...

    def groups_of(self, user: str) -> list[str] | None:
        """On the server's host, with the primary one first. None if they cannot be known."""
        return None

    def _unresolved(self, hosts: list[str]) -> list[str]:
        """A snapshot cannot say."""
        return []

    def supply(self, state: State, compute: Callable[[State], Result]) -> Result:
        """Call a function that does no I/O, reading for it whatever it turns out to need."""
        while True:
            try:
                return compute(state)
            except NeedsWorkload:
                self.add_workload(state)
            except NeedsAddresses as need:
                self.inventory.resolves |= dict.fromkeys(need.hosts, True)
                self.inventory.resolves |= dict.fromkeys(self._unresolved(need.hosts), False)
            except NeedsAlps as need:
                self.alps(state, need.inventory)
            except NeedsCapabilities as need:
                self.cray.capabilities[need.tools] = self._read_capabilities(need.tools, need.running_modes)

    def known_alps(self, state: State, inventory: bool = False) -> Alps | None:
        """None on a cluster that is not a Cray, and for a snapshot without ALPS's replies."""
        cray = self.cray
        if state.is_cray and (not cray.alps or (inventory and not cray.is_inventory_asked)):
            cray.alps, cray.is_inventory_asked = self._read_alps(inventory), inventory
        if cray.alps:
            cray.alps.check_against(state)
        return cray.alps

    def alps(self, state: State, inventory: bool = False) -> Alps | None:
        """None only on a cluster that is not a Cray."""
        alps = self.known_alps(state, inventory)
        if state.is_cray and not alps:
            raise PbsError(
                f"This is a Cray's snapshot without {layout.SYSTEM}. Take one with the playbook hpcops.pbs.snapshot."
            )
        return alps


@dataclass
class LiveSource(Source):
    server: Server
    delegated: dict[str, Any] | None = None

    def read(self, parts: Collection[str] = CONFIGURATION) -> State:
        state = parse_state(self.server.read(parts))
        if samples := extra_attributes.to_ask_about(state):
            state.files |= self.server.read_printed(samples)
            state.extra_attributes = extra_attributes.found_in(state)
        state.cray, state.inventory = self.cray, self.inventory
        return state

    def add_workload(self, state: State) -> None:
        if not state.has_workload:
            # Finished jobs, too, keep PBS from deleting a resource.
            files = self.server.read(
                ("history", "reservations") if state.server.get("job_history_enable") == "True" else WORKLOAD
            )
            add_workload(state, {path: files[path] for path in (layout.JOBS, layout.RESERVATIONS)})

    def groups_of(self, user: str) -> list[str] | None:
        reply = self.server.shell.run(emit("groups", "id", "-Gn", "--", user))["groups"]
        return reply.output.decode(errors="replace").split() or None

    def _unresolved(self, hosts: list[str]) -> list[str]:
        reply = self.server.run(f"unknown() {{ {unresolved(hosts)}; }}", "emit hosts unknown")["hosts"]
        return reply.output.decode(errors="replace").split()

    def _read_alps(self, inventory: bool) -> Alps:
        from .apbasil import Apbasil, unpacked
        from .basil import parse_inventory

        if not self.delegated:
            return Apbasil(self.server.shell, self.server.conf_file, self.cray.root).read(inventory)
        with blame("alps"):
            alps = Alps.from_result(self.delegated)
            replies = {path: base64.b64decode(reply) for path, reply in self.delegated.get("replies", {}).items()}
            if inventory and layout.INVENTORY in replies:
                alps = parse_inventory(unpacked(replies[layout.INVENTORY]), alps)
        alps.replies = {
            path: replies[path] for path in (layout.ENGINE, layout.SYSTEM, layout.INVENTORY) if path in replies
        }
        return alps

    def _read_capabilities(self, tools: CrayTools, running_modes: dict[int, str]) -> Capabilities:
        return capmc.probe(self.server.shell, tools.capmc, tools.cnselect, running_modes)


@dataclass
class SnapshotSource(Source):
    snapshot: Snapshot

    def read(self, parts: Collection[str] = CONFIGURATION) -> State:
        if is_torque(self.snapshot.state):
            raise PbsError(TORQUE)
        self.snapshot.state.cray, self.snapshot.state.inventory = self.cray, self.inventory
        return self.snapshot.state

    def add_workload(self, state: State) -> None:
        state.has_workload = True

    def _read_alps(self, inventory: bool) -> Alps | None:
        return self.snapshot.alps(inventory)

    def _read_capabilities(self, tools: CrayTools, running_modes: dict[int, str]) -> Capabilities:
        """A snapshot cannot be asked, so the plan supposes hardware that has every mode."""
        return Capabilities(dict.fromkeys(running_modes, MODES))
