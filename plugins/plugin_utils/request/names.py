"""What the name of a vnode or a queue tells."""

import bisect
import re


def in_set(name, members):
    # type: (str, dict[str, list[list[int]]]) -> bool
    """Whether a vnode or host is one of `members`: {pattern with # for its last number: [[first, last], ...]}."""
    # A vnode's name may be its host's with a number after it.
    name = name.lower()
    return is_member_of(name, members) or is_member_of(without_vnode_number(name), members)


def without_vnode_number(name):
    # type: (str) -> str
    """cray1_8 for cray1_8_0, and node1 for node1[0]."""
    return re.sub(r"(_\d|\[\d{1,4}\])$", "", name)


def is_member_of(name, members):
    if "#" not in name and members.get(name) is not None:
        return True
    # Read backwards, the last number is found without backtracking.
    found = re.match(r"(\D*)(\d{1,18})(?!\d)(.*)", name[::-1])
    if not found:
        return False
    tail, digits, head = [part[::-1] for part in found.groups()]
    spans = members.get(head + "#" + tail) or []
    position = bisect.bisect_left(spans, [int(digits) + 1])
    return position > 0 and int(digits) <= spans[position - 1][1]


def is_reservation(queue):
    # type: (str) -> bool
    return bool(re.match(r"[RSM]\d+$", queue))


def vnodes_in(assignment):
    # type: (str) -> list[str]
    """Of an exec_vnode or resv_nodes."""
    return [part.strip("()").partition(":")[0] for part in assignment.split("+") if part]
