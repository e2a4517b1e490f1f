"""Deletes old vnodes whose successors hold their values."""

import time
from typing import Any

from ..apply import bulk
from ..apply.writer import duration
from ..context import Context
from ..plan.model import Command
from ..ranges import expand_names, fold_names
from ..state.model import is_stale
from . import records
from .records import Record

_SLOW_FROM = 22
_SECONDS_A_BATCH = 10
_FIRST_BATCH = 200


def cleanup(context: Context) -> dict[str, Any]:
    finished = [record for record in records.records(context.records_dir) if record.progress.phase == records.DONE]
    summary = [line for record in finished for line in delete_superseded(context, record, all_or_nothing=False)]
    return context.converger.result() | {"summary": summary or ["No stale vnode is left to delete."], "pending": False}


def delete_superseded(context: Context, record: Record, all_or_nothing: bool) -> list[str]:
    converger = context.converger
    have = converger.state()
    left = [
        name for name in expand_names(record.progress.superseded) if name in have.vnodes and is_stale(have.vnodes[name])
    ]
    each = bulk.request_seconds(have)
    budget = context.options["cleanup_seconds"] if have.major >= _SLOW_FROM or not all_or_nothing else float("inf")
    deleted: list[str] = []
    started, writer = time.monotonic(), converger.writer()
    if context.check:
        deleted, left = left[: int(budget / each)], left[int(budget / each) :]
    elif not all_or_nothing or len(left) * each <= budget:
        while left and (count := int(min(budget - (time.monotonic() - started), _SECONDS_A_BATCH) / each)) > 0:
            # The first batch is small, and shows what a deletion really costs here.
            count = count if deleted else min(count, _FIRST_BATCH)
            writer.write([Command(f"delete node {name}") for name in left[:count]])
            deleted, left = deleted + left[:count], left[count:]
            each = (time.monotonic() - started) / len(deleted)
        record.save(superseded=fold_names(left))
    lines = []
    if deleted:
        converger.done.add(f"- vnode {fold_names(deleted)}, which are stale", f"delete node {fold_names(deleted)}")
        converger.have = None
        lines.append(f"Deleted {len(deleted)} stale vnodes in {time.monotonic() - started:.1f} s.")
    if left:
        lines.append(
            f"{len(left)} stale vnodes are left, and harmless. The playbook upgrade_cleanup needs about {duration(len(left) * each)} for them."
        )
    return lines
