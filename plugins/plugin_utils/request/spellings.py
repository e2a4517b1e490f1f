"""A job's chunks, however it spelled them, and changes to them in that same spelling."""

import re

from .obstacles import Refused
from .text import format_select, number, parse_select, quoted_for_select

SELECT, NODES, LOOSE = "select", "nodes", "loose"
SUBMITTED, ALTERED, MOVED = "submitted", "altered", "moved"
# The words of nodes= that take a number. Its ncpus is another name for cpp.
NODE_NUMBERS = {"ppn": "ppn", "cpp": "cpp", "ncpus": "cpp"}


def node_chunk(table, count, words):
    """One of the parts of nodes=. A word without a value is a vnode's name, or else a boolean resource."""
    numbers = {"ppn": 1, "cpp": 1}
    pairs = []  # type: list[tuple[str, str]]
    for name, value in words:
        if name in NODE_NUMBERS and re.match(r"0*[1-9][0-9]{0,8}\Z", value):
            numbers[NODE_NUMBERS[name]] = int(value)
        elif value or not name:
            raise Refused("Illegal value for nodes: it cannot have %s=%s." % (name, value), "nodes")
        elif table.knows(name) and name.lower() not in table.vnode_names:
            pairs.insert(0, (table.spelled(name), "True"))
        else:
            pairs.insert(0, ("host", name))
    if numbers["ppn"] != 1:
        pairs.append(("mpiprocs", "%d" % numbers["ppn"]))
    return count, numbers["ppn"] * numbers["cpp"], pairs


def chunks_of_nodes(table, resources):
    """What PBS makes of nodes=2:ppn=4:fast+1#excl. Beside it, ncpus and mem are the whole job's."""
    parts = resources["nodes"].split("#")
    common = [(word, "") for word in parts[1:] if word.lower() not in ("excl", "shared")]
    rows = [node_chunk(table, count, words + common) for count, words in parse_select(parts[0])]
    if not rows or not all(count for count, _, _ in rows) or re.search(r"^[+:]|[+:]$|[+:][+:]", parts[0]):
        raise Refused("Illegal value for nodes: %s has a part without nodes." % resources["nodes"], "nodes")
    cpus = sum(count * each for count, each, _ in rows)
    factor, rest = divmod(int(number(resources.get("ncpus", cpus)) or 0), cpus)
    if rest or (factor != 1 and re.search("cpp=|ncpus=", parts[0])):
        raise Refused("-l ncpus=%s does not agree with the %d CPUs of -l nodes." % (resources["ncpus"], cpus), "ncpus")
    memory = []
    if "mem" in resources:
        kilobytes = (int(number(resources["mem"]) or 0) + 1023) // 1024
        memory = [("mem", "%dkb" % (kilobytes // sum(count for count, _, _ in rows)))]
    return [[count, [("ncpus", "%d" % (each * max(factor, 1)))] + memory + pairs] for count, each, pairs in rows]


class Request(object):
    """`resources` is what the job's owner gave, as text. A reservation has no `queue`."""

    event = SUBMITTED
    # An Owner, where it is known.
    owner = None  # type: object
    subjobs = 0
    # In a reservation's queue: its resv_nodes, and its resources.
    reservation = None  # type: tuple[str, dict[str, str]] | None
    # Whether the job may have Xeon Phi nodes in whatever queue it is.
    is_admitted = False
    # At a qalter: the job's Resource_List before, and what is given anew.
    old = {}  # type: dict[str, str]
    new = {}  # type: dict[str, str]
    # At a qmove.
    source_queue = ""

    def __init__(self, table, resources, queue):
        self.table, self.resources, self.queue = table, dict(resources), queue
        # The queues that a routing queue is to pass over.
        self.barred = []  # type: list[str]
        # For the server's log.
        self.warnings = []  # type: list[str]
        self._changes = {}  # type: dict[str, str | None]
        self._has_new_chunks = self._is_default = False
        self._read_chunks()

    def _read_chunks(self):
        self._values = {}  # type: dict[int, dict[str, str]]
        if self.resources.get("select"):
            self.form, self.chunks = SELECT, parse_select(self.resources["select"])
        elif self.resources.get("nodes"):
            self.form, self.chunks = NODES, chunks_of_nodes(self.table, self.resources)
            self._specs = self.resources["nodes"].partition("#")[0].split("+")
        else:
            self.form, self.chunks = LOOSE, [[1, sorted(self.table.host_part(self.resources).items())]]

    def take_default_chunks(self, defaults):
        """A default select overrules all other spellings, and a default nodes those that are loose."""
        for name in (SELECT, NODES):
            if name in defaults and self.form not in (SELECT, name):
                self.resources[name], self._is_default = defaults[name], True
                self._read_chunks()

    @property
    def implied_place(self):
        # type: () -> str
        """What PBS gives a job without a select."""
        if self.form == NODES:
            return "scatter:excl" if "#excl" in self.resources["nodes"] else "scatter"
        return "pack"

    def indexes(self):
        return range(len(self.chunks))

    def values(self, index):
        # type: (int) -> dict[str, str]
        """A chunk's resources, by the names that PBS has for them."""
        if index not in self._values:
            spelled = self.table.spelled
            self._values[index] = dict((spelled(name), text.strip("'\"")) for name, text in self.chunks[index][1])
        return self._values[index]

    def put(self, index, name, value):
        # type: (int, str, str) -> None
        if self.values(index).get(name) == value:
            return
        # nodes= can only say that a boolean is true.
        if self.form == NODES and value != "True":
            self.become_select({})
        pairs = self.chunks[index][1]
        place = ([each.lower() for each, _ in pairs] + [name.lower()]).index(name.lower())
        if self.form == NODES:
            self._specs[index] += ":" + name
        self._replace(index, pairs[:place] + [(name, value)] + pairs[place + 1 :], name, value)

    def drop(self, index, name):
        # type: (int, str) -> None
        if name not in self.values(index):
            return
        if self.form == NODES:
            words = [word for word in self._specs[index].split(":") if word.lower() != name.lower()]
            self._specs[index] = ":".join(words) or "1"
        self._replace(index, [pair for pair in self.chunks[index][1] if pair[0].lower() != name.lower()], name, None)

    def _replace(self, index, pairs, name, value):
        self.chunks[index][1] = pairs
        self._values.pop(index, None)
        if self.form == LOOSE:
            self._changes[name] = value
        else:
            self._has_new_chunks = True

    def replace_select(self, text):
        self.resources[SELECT], self._has_new_chunks = text, True
        self._read_chunks()

    def set_job_wide(self, name, value):
        # type: (str, str) -> None
        self._changes[name] = value

    def become_select(self, defaults):
        """Gives the job the select and the place that PBS would make for it, with these of its queue's defaults."""
        if self.form == SELECT:
            return
        if self.form == LOOSE:
            chunk = dict(self.table.host_part(defaults), **self.values(0))
            self.chunks = [[1, [(name, quoted_for_select(text)) for name, text in sorted(chunk.items())]]]
        if self.form == NODES or (self.queue and self.event == SUBMITTED):
            self.resources["place"] = self._changes["place"] = self.implied_place
        self._unset_all_but_select()
        self.form, self._has_new_chunks, self._values = SELECT, True, {}

    def _unset_all_but_select(self):
        """PBS refuses these beside a select."""
        for name in self.table.host_part(self._changes):
            del self._changes[name]
        for name in self.resources:
            if name == NODES or self.table.is_per_host(name):
                self._changes[name] = None

    @property
    def changes(self):
        """What is to be written to the Resource_List. The chunks are spelled once, however many of them change."""
        if self._has_new_chunks and self.form == SELECT:
            self._changes[SELECT] = format_select(self.chunks)
            if self._is_default:
                self._unset_all_but_select()
        elif self._has_new_chunks:
            self._changes[NODES] = "+".join(self._specs) + "".join(self.resources["nodes"].partition("#")[1:])
        self._has_new_chunks = False
        return self._changes
