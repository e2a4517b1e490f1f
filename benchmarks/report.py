"""The rows of the table, and what most of them are compared with."""

import statistics
from collections.abc import Callable
from pathlib import Path

from .target import Run, Target

HERE = Path(__file__).parent


def row(work: str, ours: float, beside: str, theirs: float, target: str, unit: str = "s") -> None:
    ratio = f"{theirs / ours:,.0f} times faster" if theirs > 20 * ours else f"{ours / theirs:.2f} times"
    if 2 * ours < theirs <= 20 * ours:
        ratio = f"{theirs / ours:.1f} times faster"
    print(f"| {work} | {ours:,.2f} {unit} | {beside} | {theirs:,.2f} {unit} | {ratio} | {target} |", flush=True)


def median(run: Callable[[], Run], times: int = 5) -> float:
    return statistics.median(run().seconds for _ in range(times))


def empty(target: Target) -> float:
    return median(lambda: target.play(HERE / "empty.yml"))
