"""Whether each of many jobs fits, without placing each.

Of two jobs of one chunk that differ only in their amounts, the smaller fits wherever the larger does. That is not so for
several chunks or with placement sets, so those jobs are left out.
"""

from collections.abc import Callable, Iterable
from functools import cache
from operator import itemgetter

from ..request.hosts import AMOUNT_KIND
from ..request.job import Chunk, Job
from ..request.text import number
from .machine import Machine
from .placement import Placement

# Placing so few is as quick as dividing them.
_FEW = 4
# The count, and each amount.
Size = tuple[float, ...]


class ManyJobs:
    def __init__(self, jobs: Iterable[Job], kinds: dict[str, str]) -> None:
        self._amounts = {name for name, kind in kinds.items() if kind == AMOUNT_KIND}
        self._alike: dict[object, list[tuple[Size, Job]]] = {}
        amount_of = cache(number)
        for job in jobs:
            if len(job.chunks) == 1:
                chunk, shape = job.chunks[0], [job.queue, job.place]
                size: list[float] = [chunk.count]
                for name, text in chunk.resources.items():
                    if name in self._amounts:
                        size.append(amount_of(text) or 0)
                    shape.append(name if name in self._amounts else f"{name}={text}")
                self._alike.setdefault(tuple(shape), []).append((tuple(size), job))

    def verdicts(self, machine: Machine) -> dict[Job, bool]:
        """For those jobs that can be settled together with others."""
        found: dict[Job, bool] = {}
        pending = [rows for rows in self._alike.values() if len(rows) > _FEW]
        pending = [rows for rows in pending if not Placement(machine, rows[0][1]).fit.keys]
        while pending:
            rows = pending.pop()
            columns = list(zip(*(size for size, _ in rows), strict=True))
            if Placement(machine, self._bound(rows[0][1], columns, max)).fits():
                found |= {job: True for _, job in rows}
            elif not Placement(machine, self._bound(rows[0][1], columns, min)).fits():
                found |= {job: False for _, job in rows}
            elif len(rows) > 2 * _FEW:
                pending += _halves(rows, columns)
        return found

    def _bound(self, job: Job, columns: list[Size], choose: Callable[[Size], float]) -> Job:
        count, *amounts = map(choose, columns)
        resources = job.chunks[0].resources
        names = [name for name in resources if name in self._amounts]
        texts = {name: f"{amount:f}" for name, amount in zip(names, amounts, strict=True)}
        return Job(job.table, job.queue, [Chunk(int(count), resources | texts)], {}, job.resources)


def _halves(rows: list[tuple[Size, Job]], columns: list[Size]) -> list[list[tuple[Size, Job]]]:
    """By the amount in which they differ most."""
    widest = max(columns, key=lambda column: (max(column) - min(column)) / (max(column) or 1))
    ordered = [row for _, row in sorted(zip(widest, rows, strict=True), key=itemgetter(0))]
    return [ordered[: len(rows) // 2], ordered[len(rows) // 2 :]]
