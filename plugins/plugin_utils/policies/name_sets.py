"""Sets of vnodes in the compact form that the hooks' `in_set` reads, so that a hook's size does not grow with the machine."""

import re
from collections.abc import Iterable

from ..request.names import without_vnode_number
from ..state.model import HOST, State


def name_set(have: State, vnodes: Iterable[str], more_hosts: Iterable[str] = ()) -> dict[str, list[list[int]]]:
    names = set(more_hosts)
    for name in have.live(list(vnodes)):
        host = have.vnodes[name].get(HOST, name)
        names |= {host} if without_vnode_number(name) == host else {host, name}
    numbers: dict[str, list[int]] = {}
    for name in names:
        found = re.fullmatch(r"(.*?)([0-9]+)([^0-9]*)", name.lower())
        numbers.setdefault(f"{found[1]}#{found[3]}" if found else name.lower(), []).extend(
            [int(found[2])] if found else []
        )
    return {pattern: _spans(sorted(set(numbers[pattern]))) for pattern in sorted(numbers)}


def _spans(numbers: list[int]) -> list[list[int]]:
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    return spans
