"""Deletes old vnodes whose successors hold their values."""

import time
from typing import Any

from ..apply import bulk
from ..apply.writer import duration
from ..context import Context
from ..ranges import expand_names, fold_names
from ..state.model import State, is_stale
from ..want.model import Wanted
from . import records
from .records import Record

_FIRST_BATCH = 200


def cleanup(context: Context) -> dict[str, Any]:
    finished = [record for record in records.records(context.records_dir) if record.progress.phase == records.DONE]
    summary = [line for record in finished for line in delete_superseded(context, record, all_or_nothing=False)]
    return context.converger.result() | {"summary": summary or ["No stale vnode is left to delete."], "pending": False}


def _stale_among(have: State, names: list[str]) -> list[str]:
    return [name for name in names if name in have.vnodes and is_stale(have.vnodes[name])]


def _delete(context: Context, names: list[str]) -> None:
    context.converger.converge(lambda have: Wanted(have, absent_vnodes=_stale_among(have, names)))


def delete_superseded(context: Context, record: Record, all_or_nothing: bool) -> list[str]:
    left = _stale_among(context.converger.state(), expand_names(record.progress.superseded))
    each, budget = bulk.request_seconds(context.converger.state()), context.options["cleanup_seconds"]
    started, deleted = time.monotonic(), 0
    if all_or_nothing and not context.converger.state().version.saves_all_vnodes_each_time:
        _delete(context, left)
        deleted, left = len(left), []
    is_begun = not all_or_nothing or len(left) * each <= budget
    while is_begun and left and (count := int((budget - (time.monotonic() - started)) / each)) > 0:
        # The first batch is small, and shows what a deletion really costs here.
        batch = left[: count if deleted or context.check else min(count, _FIRST_BATCH)]
        _delete(context, batch)
        deleted, left = deleted + len(batch), left[len(batch) :]
        if context.check:
            break
        each = (time.monotonic() - started) / deleted
    if not context.check:
        record.save(superseded=fold_names(left))
    lines = [f"Deleted {deleted} stale vnodes in {time.monotonic() - started:.1f} s."] if deleted else []
    if left:
        lines.append(
            f"{len(left)} stale vnodes are left, and harmless. The playbook upgrade_cleanup needs about {duration(len(left) * each)} for them."
        )
    return lines
