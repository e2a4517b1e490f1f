"""What a policy's folder gives the rest of the collection. What it does to job requests is in hook_code/rules.py."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..cray.xeon_phi import XeonPhi
from ..request.spellings import Request
from ..state.model import Values
from ..want.model import WantedHook
from .ledger import Ledger

# Site variables by their names without pbs_.
Variables = dict[str, Any]


@dataclass(frozen=True)
class Surroundings:
    ledger: Ledger
    xeon_phi: XeonPhi
    has_restart_guard: bool


class Policy(ABC):
    """Creating one defines its resources. It is created also while it is off, so that its hooks go."""

    # The hooks of its own.
    hook_names: tuple[str, ...] = ()

    def __init__(self, variables: Variables, surroundings: Surroundings) -> None:
        self.ledger = surroundings.ledger
        self.wanted = self.ledger.wanted

    @staticmethod
    @abstractmethod
    def read_variables(given: Variables, ledger: Ledger) -> Variables:
        """Its own variables, checked, or none while it is off. They are recorded in PBS, and `export` writes them."""

    @staticmethod
    @abstractmethod
    def parts(variables: Variables) -> dict[str, Any]:
        """Each part of its variables that `undo` can take back by itself, under the name that users know."""

    @staticmethod
    @abstractmethod
    def from_parts(parts: dict[str, Any]) -> Variables:
        """All its variables, with the missing parts switched off."""

    @staticmethod
    def changes_requests(variables: Variables) -> bool:
        """If so, the jobs that wait when it comes are altered to match."""
        return False

    @abstractmethod
    def want(self) -> dict[str, Any]:
        """Puts its values through the ledger. Returns its settings for the submission hook."""

    @abstractmethod
    def needs_submission_hook(self) -> bool: ...

    def marks(self) -> list[str]:
        """The resources that it puts into chunks."""
        return []

    def resources_to_repeat(self) -> list[str]:
        """Waiting jobs that have one of these are given it again, which takes them through the submission hook."""
        return []

    def take_back(self, request: Request, dropped: Sequence[str]) -> None:
        """Takes off a waiting job's request what the hook added of these resources, which no policy needs any more."""
        return

    def former_marks(self) -> list[str]:
        """The resources by which a job names one of the queues that this policy has had."""
        return []

    def has_lost_its_queue(self, job: Values) -> bool:
        """Whether the job was sent, and not by its owner's wish, to a queue of the policy that is going."""
        return False

    def hooks(self, settings: dict[str, Any]) -> dict[str, WantedHook]:
        """Those of `hook_names` that it needs now. `settings` are the submission hook's."""
        return {}
