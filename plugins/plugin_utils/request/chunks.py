"""A job's chunks, however it spelled them, and additions to them in that same spelling."""

import bisect
import re

UNITS = " kmgtp"


class Refused(Exception):
    def __init__(self, reason, better_queue=None):
        Exception.__init__(self, reason)
        self.better_queue = better_queue


def split_outside_quotes(text, separator):
    # type: (str, str) -> list[str]
    return re.findall(r"""(?:"[^"]*"|'[^']*'|[^%s])+""" % separator, text)


def parse_select(text):
    """A [count, [(name, value), ...]] for each chunk."""
    chunks = []
    for chunk in split_outside_quotes(text, "+"):
        parts = split_outside_quotes(chunk, ":")
        count = int(parts.pop(0)) if parts and re.match(r" *[0-9]{1,9} *\Z", parts[0]) else 1
        chunks.append(
            [count, [(name.strip(), value.strip()) for name, _, value in (part.partition("=") for part in parts)]]
        )
    return chunks


def format_select(chunks):
    return "+".join(":".join(["%d" % count] + ["%s=%s" % pair for pair in pairs]) for count, pairs in chunks)


def is_true(value):
    # type: (object) -> bool
    return str(value).lower() in ("true", "t", "y", "1")


def number(value):
    """Bytes for a size and seconds for a time; None for what is no amount."""
    if re.match(r"\d+(:\d+){1,2}$", str(value)):
        return sum(int(part) * 60**power for power, part in enumerate(reversed(str(value).split(":"))))
    found = re.match(r"(\d+(?:\.\d*)?)([kmgtp]?)([bw]?)$", str(value).lower())
    return found and float(found.group(1)) * 1024 ** UNITS.index(found.group(2) or " ") * (
        8 if found.group(3) == "w" else 1
    )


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


class Request(object):
    """`resources` is the job's Resource_List as text."""

    # Whether the job may have Xeon Phi nodes in whatever queue it is, and whether its reservation has no others.
    is_admitted = is_reserved_xeon_phi = False
    # The fabric to try first.
    preferred = None  # type: str | None

    def __init__(self, resources, queue, host_resources):
        # type: (dict[str, str], str, list[str]) -> None
        self.queue, self.resources = queue, resources
        # For the server's log.
        self.warnings = []  # type: list[str]
        self._has_new_chunks = False
        self._changes = {}  # type: dict[str, str]
        self._values = {}  # type: dict[int, dict[str, str]]
        self.form = "nodes" if resources.get("nodes") else "select" if resources.get("select") else "loose"
        if self.form == "select":
            self.chunks = parse_select(resources["select"])
        elif self.form == "nodes":
            self.specs = resources["nodes"].partition("#")[0].split("+")
            common = [word for word in resources["nodes"].split("#")[1:] if word not in ("excl", "shared")]
            known = set(name.lower() for name in host_resources)
            self.chunks = [self.node_chunk(":".join([spec] + common), known) for spec in self.specs]
        else:
            self.chunks = [[1, [(name, resources[name]) for name in host_resources if name in resources]]]

    @property
    def changes(self):
        """What the policies add to the Resource_List; None unsets. The chunks are spelled once, however many change."""
        if self._has_new_chunks and self.form == "select":
            self._changes["select"] = format_select(self.chunks)
        elif self._has_new_chunks:
            self._changes["nodes"] = "+".join(self.specs) + "".join(self.resources["nodes"].partition("#")[1:])
        self._has_new_chunks = False
        return self._changes

    def node_chunk(self, spec, known):
        parts = spec.split(":")
        count = int(parts.pop(0)) if re.match(r"[0-9]{1,9}\Z", parts[0]) else 1
        cpus, pairs = 1, []
        for name, equals, value in (part.partition("=") for part in parts):
            if equals:
                cpus *= int(value) if re.match(r"[0-9]{1,9}\Z", value) else 1
            else:
                pairs.append((name, "True") if name.lower() in known else ("host", name))
        return [count, [("ncpus", "%d" % cpus)] + pairs]

    def values(self, index):
        # type: (int) -> dict[str, str]
        """A chunk's resources by their names in lower case."""
        if index not in self._values:
            self._values[index] = dict((name.lower(), value.strip("'\"")) for name, value in self.chunks[index][1])
        return self._values[index]

    def replace(self, index, pairs):
        self.chunks[index][1] = pairs
        self._values.pop(index, None)

    def indexes(self):
        return range(len(self.chunks))

    def put(self, index, name, value):
        # type: (int, str, str) -> bool
        """Whether the chunk now has the value. The nodes= spelling can only say that a boolean is true."""
        if self.values(index).get(name.lower()) == value:
            return True
        if self.form == "nodes" and value != "True":
            return False
        pairs = self.chunks[index][1]
        place = ([each.lower() for each, _ in pairs] + [name.lower()]).index(name.lower())
        self.replace(index, pairs[:place] + [(name, value)] + pairs[place + 1 :])
        if self.form == "nodes":
            self.specs[index] += ":" + name
        if self.form == "loose":
            self._changes[name] = value
        else:
            self._has_new_chunks = True
        return True


def select_of(resources):
    # type: (dict[str, str]) -> Request
    """PBS keeps a select for every request, however it was spelled."""
    return Request({"select": resources.get("select") or "1"}, "", [])
