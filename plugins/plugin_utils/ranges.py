"""Ranges of nids (8-11) and of names (node[01-04]).

ClusterShell's RangeSet does the numbers. Its NodeSet is not used: it takes minutes over 20,000 names
that hold two numbers, as cray1_40 does.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import product
from math import prod

from ClusterShell.RangeSet import RangeSet, RangeSetException

MOST_VNODES = 250_000
_SPAN = re.compile(r"(\d{1,9})(?:-(\d{1,9})(?:/\d{1,9})?)?", re.ASCII)
_PATTERN = re.compile(r"(?:\[[^\]]*\]|[^\s,])+")
_NUMBER = re.compile(r"([0-9]+)")


def _size(text: str) -> int:
    spans = [_SPAN.fullmatch(span.strip()) for span in text.split(",")]
    if not all(spans):
        raise ValueError(f"{text[:80]!r} is not a range like 8-11,20")
    return sum(abs(int(span[2] or span[1]) - int(span[1])) + 1 for span in spans if span)


def _numbers(text: str) -> RangeSet:
    try:
        return RangeSet(text)
    except RangeSetException:
        raise ValueError(f"{text[:80]!r} is not a range like 8-11,20") from None


def _refuse_beyond_limit(size: int, text: str) -> None:
    if size > MOST_VNODES:
        raise ValueError(f"{text[:80]!r} is more than the limit of {MOST_VNODES:,} nodes")


def parse_nids(text: str) -> list[int]:
    # Nids are numbers: 00040 is nid 40, whatever stands beside it.
    text = re.sub(r"\b0+(?=\d)", "", re.sub(r"\s*-\s*", "-", text))
    text = ",".join(text.replace(",", " ").split())
    _refuse_beyond_limit(_size(text), text)
    return sorted(_numbers(text).intiter())


def fold_nids(nids: Iterable[int]) -> str:
    return _fold_numbers(frozenset(map(str, nids)))


@lru_cache(maxsize=64)
def _fold_numbers(numbers: frozenset[str]) -> str:
    ranges = RangeSet()
    ranges.update(numbers)
    return str(ranges)


def split_patterns(text: str) -> list[str]:
    return _PATTERN.findall(text)


def expand_names(text: str) -> list[str]:
    patterns = [re.split(r"\[([^\]]*)\]", pattern) for pattern in split_patterns(text)]
    if any("[" in part or "]" in part for parts in patterns for part in parts):
        raise ValueError(f"{text[:80]!r} has a bracket without its pair")
    _refuse_beyond_limit(sum(prod(map(_size, parts[1::2])) for parts in patterns), text)
    names: list[str] = []
    for parts in patterns:
        choices = [list(_numbers(part).striter()) if position % 2 else [part] for position, part in enumerate(parts)]
        names += map("".join, product(*choices))
    return names


def fold_names(names: Iterable[str]) -> str:
    """The shortest way that we know to say these names, such as cray1_[8-11]_[0-1],login1."""
    rows = {tuple(_NUMBER.split(name)) for name in names}
    for from_end in range(2, max(map(len, rows), default=0), 2):
        alike: dict[tuple[tuple[str, ...], str], list[str]] = {}
        short = {row for row in rows if len(row) < from_end}
        for row in rows - short:
            alike.setdefault((row[:-from_end], "\0".join(row[1 - from_end :])), []).append(row[-from_end])
        rows = short | {
            (*head, numbers[0] if len(numbers) == 1 else f"[{_fold_numbers(frozenset(numbers))}]", *tail.split("\0"))
            for (head, tail), numbers in alike.items()
        }
    return ",".join(sorted(map("".join, rows), key=_natural))


def _natural(name: str) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in _NUMBER.split(name.replace("[", ""))]


def fold_list(names: Collection[str]) -> list[str]:
    """Folded so that it can be read back: a name with brackets of its own, like node1[0], stands alone."""
    literal = sorted(name for name in names if "[" in name)
    return list(filter(None, [fold_names(name for name in names if "[" not in name)])) + literal
