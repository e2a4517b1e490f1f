"""The ways in which a request can fail."""


class Obstacle(Exception):
    """`resource` is the one at fault, in chunk number `chunk` or job-wide; `instead` are values that might do."""

    def __init__(self, reason, resource="", chunk=None, instead=None):
        # type: (str, str, int | None, list[str] | None) -> None
        Exception.__init__(self, reason)
        self.resource, self.chunk, self.instead = resource, chunk, instead or []


class Refused(Obstacle):
    """The server does not take the job."""


class RefusedForNow(Refused):
    """A queue is closed or full. A routing queue keeps the job, and tries again."""

    waits_in = ""


class Never(Obstacle):
    """The job is queued, and does not start even on an idle machine."""
