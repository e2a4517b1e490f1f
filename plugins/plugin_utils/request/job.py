"""A request as it stands in one queue, with that queue's and the server's defaults."""

from .spellings import LOOSE, NODES, SELECT, Request
from .text import format_select, number, table_in

ARRANGEMENTS = ("free", "pack", "scatter", "vscatter")


class Chunk(object):
    def __init__(self, count, resources):
        # type: (int, dict[str, str]) -> None
        self.count, self.resources = count, resources

    def __str__(self):
        # type: () -> str
        return str(format_select([[self.count, list(self.resources.items())]]))


def with_defaults(values, defaults):
    """The defaults come last, as PBS prints them."""
    merged = dict(values)
    for name, text in defaults.items():
        merged.setdefault(name, text)
    return merged


def spell_total(kind, total):
    # type: (str, float) -> str
    if kind == "size":
        for power, unit in ((2, "mb"), (1, "kb"), (0, "b")):
            if total % 1024**power == 0:
                return "%d%s" % (total // 1024**power, unit)
    return "%d" % total if total == int(total) else "%s" % total


class Job(object):
    """`asked` are its chunks without their defaults. `resources` are the job-wide ones, with their defaults."""

    def __init__(self, table, queue, asked, chunk_defaults, resources):
        self.table, self.queue, self.asked = table, queue, asked
        self.chunk_defaults, self.resources = chunk_defaults, resources
        self.place = resources.get("place") or "free"
        self.arrangement, self.group = "free", ""
        for word in self.place.split(":"):
            if word.lower() in ARRANGEMENTS:
                self.arrangement = word.lower()
            elif word.lower().startswith("group="):
                self.group = table.spelled(word[len("group=") :])
        self._chunks = None  # type: list[Chunk] | None

    @property
    def chunks(self):
        # type: () -> list[Chunk]
        if self._chunks is None:
            self._chunks = [
                Chunk(each.count, with_defaults(each.resources, self.chunk_defaults)) for each in self.asked
            ]
        return self._chunks

    def total(self, name):
        # type: (str) -> str | None
        """What limits are compared with: the sum over its chunks, or else the job-wide value."""
        if name == "nodect":
            return "%d" % sum(chunk.count for chunk in self.asked)
        if self.table.is_summed(name):
            default = self.chunk_defaults.get(name)
            amounts = [(chunk.count, chunk.resources.get(name, default)) for chunk in self.asked]
            parts = [count * (number(text) or 0) for count, text in amounts if text is not None]
            if parts:
                return spell_total(self.table.type_of(name), sum(parts))
        return self.resources.get(name)


def defaults_in(queue, server):
    # type: (dict[str, str], dict[str, str]) -> dict[str, str]
    """A limit is also the default of last resort."""
    defaults = dict(table_in(server, "resources_max"), **table_in(queue, "resources_max"))
    for name in (SELECT, "place"):
        defaults.pop(name, None)
    for values in (server, queue):
        defaults.update(table_in(values, "resources_default"))
    return defaults


def job_in_queue(request, name, queue, server):
    # type: (Request, str, dict[str, str], dict[str, str]) -> Job
    table, defaults = request.table, defaults_in(queue, server)
    resources = dict(defaults, **request.resources)
    if request.form != SELECT and (SELECT in defaults or NODES in defaults):
        request = Request(table, request.resources, name)
        request.take_default_chunks(defaults)
    asked = [Chunk(request.chunks[index][0], request.values(index)) for index in request.indexes()]
    if request.form == LOOSE:
        asked = [Chunk(1, with_defaults(request.values(0), table.host_part(defaults)))]
    resources.setdefault("place", "free")
    if request.form != SELECT:
        resources["place"] = request.implied_place
    chunk_defaults = dict(table_in(server, "default_chunk"), **table_in(queue, "default_chunk"))
    return Job(table, name, asked, chunk_defaults, resources)
