"""The parts of a complex that are costly to read, and so are read only if a run needs them.

Code that says what is wanted does no I/O. It raises one of these; `Source.supply` then reads the part and calls it again.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .alps import Alps
    from .xeon_phi_modes import Capabilities


class CrayTools(NamedTuple):
    capmc: str
    cnselect: str


class NeedsWorkload(Exception):
    """The jobs and the reservations."""


@dataclass
class NeedsAddresses(Exception):
    hosts: list[str]


@dataclass
class NeedsAlps(Exception):
    inventory: bool


@dataclass
class NeedsCapabilities(Exception):
    tools: CrayTools
    running_modes: dict[int, str]


@dataclass
class CrayFacts:
    """What ALPS and capmc have said. It is kept for a whole task, over all readings of PBS."""

    root: str = ""
    alps: Alps | None = None
    is_inventory_asked: bool = False
    capabilities: dict[CrayTools, Capabilities] = field(default_factory=dict)

    def require_capabilities(self, tools: CrayTools, running_modes: dict[int, str]) -> Capabilities:
        known = self.capabilities.get(tools)
        if not known or (not known.problem and running_modes.keys() - known.modes.keys()):
            raise NeedsCapabilities(tools, running_modes)
        return known
