"""The scheduler's file resource_group, which holds the fairshare tree."""

from typing import NamedTuple

ROOT, UNKNOWN = "root", "unknown"
# The scheduler gives 0 and 1 to its own two groups.
_FIRST_ID = 2


class Entity(NamedTuple):
    parent: str
    shares: int


# By name. A parent comes before its members.
Tree = dict[str, Entity]


def _rows(data: bytes) -> dict[str, tuple[int, Entity]]:
    """The lines that the scheduler takes."""
    rows: dict[str, tuple[int, Entity]] = {}
    for words in map(str.split, data.decode(errors="replace").splitlines()):
        if len(words) < 4 or words[0][0] in "#*" or not (words[1].isdecimal() and words[3].isdecimal()):
            continue
        if words[0] not in rows and words[2] in (ROOT, UNKNOWN, *rows.keys() & {words[2]}):
            rows[words[0]] = int(words[1]), Entity(words[2], int(words[3]))
    return rows


def tree_in(data: bytes) -> Tree:
    return {name: entity for name, (_, entity) in _rows(data).items()}


def with_tree(data: bytes, tree: Tree) -> bytes:
    """The comments stay, and each name keeps its id. The scheduler keeps usage by name."""
    rows = _rows(data)
    if tree == tree_in(data):
        return data
    next_id = max((number + 1 for number, _ in rows.values()), default=_FIRST_ID)
    lines = [line.rstrip(b"\r") for line in data.split(b"\n") if line.lstrip().startswith((b"#", b"*"))]
    for name, entity in tree.items():
        number = rows[name][0] if name in rows else next_id
        next_id += name not in rows
        lines.append(f"{name}\t{number}\t{entity.parent}\t{entity.shares}".encode())
    return b"".join(line + b"\n" for line in lines)
