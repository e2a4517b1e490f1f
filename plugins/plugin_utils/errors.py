"""The error that reaches the user as a failed task."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

TORQUE = (
    "This is Torque, not PBS Pro or OpenPBS, and this collection does not manage it. "
    "The playbook hpcops.pbs.export can turn its configuration into variables for a PBS."
)


class PbsError(Exception):
    """Its message names the cause. `result` is returned beside it."""

    def __init__(self, message: str, **result: object) -> None:
        super().__init__(message)
        self.result = result


class Interrupted(PbsError):
    """Nothing is wrong with what was asked: a connection, the server or another run cut it short."""


@contextmanager
def blame(source: str) -> Iterator[None]:
    """Turn a ValueError into a failure that names the variable or file at fault."""
    try:
        yield
    except ValueError as error:
        raise PbsError(f"{source}: {error}") from None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return f"; did you mean {close[0]}?" if close else ""
