"""A request as the server understands it, and the ways in which one can fail."""

from dataclasses import dataclass, field

from ..request.chunks import format_select, parse_select

ARRANGEMENTS = ("free", "pack", "scatter", "vscatter")


@dataclass(frozen=True)
class Chunk:
    count: int
    resources: dict[str, str]

    def __str__(self) -> str:
        return select_text([self])


def select_text(chunks: list[Chunk]) -> str:
    return str(format_select([[chunk.count, list(chunk.resources.items())] for chunk in chunks]))


def chunks_of(select: str) -> list[Chunk]:
    return [Chunk(count, dict(pairs)) for count, pairs in parse_select(select)]


@dataclass
class Job:
    """`chunks` have their defaults; `asked` are the same chunks without them. `totals` is the job-wide Resource_List."""

    queue: str
    chunks: list[Chunk]
    asked: list[Chunk]
    place: str
    totals: dict[str, str]
    warnings: list[str] = field(default_factory=list)

    @property
    def arrangement(self) -> str:
        return next((word for word in self.place.lower().split(":") if word in ARRANGEMENTS), "free")

    @property
    def group(self) -> str:
        return next((word[6:] for word in self.place.split(":") if word.lower().startswith("group=")), "")


class Obstacle(Exception):
    """`resource` is the one at fault, in chunk number `chunk` or job-wide; `instead` are values that might do."""

    def __init__(
        self, reason: str, resource: str = "", chunk: int | None = None, instead: list[str] | None = None
    ) -> None:
        super().__init__(reason)
        self.resource, self.chunk, self.instead = resource, chunk, instead or []


class Refused(Obstacle):
    """qsub refuses the job."""


class Never(Obstacle):
    """The job is queued, and does not start even on an idle machine."""
