"""One reason why a job is not running now."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    """Jobs with the same `kind` and `subject` wait for the same thing.

    `describe` gives the reason and what would change it. That can take long, so it is called for few jobs.
    """

    kind: str
    subject: object
    describe: Callable[[], tuple[str, str]]

    @classmethod
    def plain(cls, kind: str, subject: object, reason: str, remedy: str) -> "Cause":
        return cls(kind, subject, lambda: (reason, remedy))
