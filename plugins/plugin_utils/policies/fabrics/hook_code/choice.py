"""Which fabrics a request names, and which of them it fits."""

from ....request.demand import Demand
from ....request.fit import Fit, Scheduler, check_pools
from ....request.hosts import AMOUNT_KIND, TIED_TO
from ....request.job import Chunk, with_defaults
from ....request.names import in_set, vnodes_in
from ....request.obstacles import Never, Refused
from ....request.text import is_true, number, parse_select

# Values of the resource `fabric` beside the fabrics' names. No vnode has the second, so such a chunk cannot start.
LOGIN, MOVING = "login", "moving"
# Stands for the nodes that are on no fabric.
OUTSIDE = "no fabric"
# The server waits for the hook, so a request with more unlike chunks than this is judged more coarsely.
MOST_SHAPES = 32


def fabric_names(settings):
    return [fabric["name"] for fabric in settings["fabrics"]]


def fabric_of(settings, name):
    """Of a host or vnode."""
    if in_set(name, settings["logins"]):
        return LOGIN
    return next((fabric["name"] for fabric in settings["fabrics"] if in_set(name, fabric["names"])), OUTSIDE)


def reserved_fabrics(settings, reservation):
    """The one with most of the reservation's vnodes is first."""
    assignment, resources = reservation
    pairs = [pair for _, chunk in parse_select(resources.get("select", "")) for pair in chunk]
    pins = set(name for name, text in pairs if name in fabric_names(settings) and is_true(text))
    if len(pins) == 1:
        return list(pins)
    found = [fabric_of(settings, name) for name in set(vnodes_in(assignment))]
    return sorted(sorted(set(found) - set([LOGIN])), key=found.count, reverse=True)


def fewer_shapes(chunks, kinds):
    """Lists of chunks that all fit if `chunks` do, each short enough to be judged quickly."""
    if len(chunks) <= MOST_SHAPES:
        return [chunks]
    shapes, known = [], {}  # type: list[Chunk], dict[tuple, Chunk]
    for chunk in chunks:
        key = tuple(sorted(pair for pair in chunk.resources.items() if pair[0] in kinds))
        if key not in known:
            known[key] = Chunk(0, dict(key))
            shapes.append(known[key])
        known[key].count += chunk.count
    if len(shapes) <= MOST_SHAPES:
        return [shapes]
    least, largest = {}, []  # type: dict, list[list[Chunk]]
    for name in set(name for shape in shapes for name in shape.resources):
        texts = set(shape.resources.get(name) for shape in shapes)
        if kinds[name] == AMOUNT_KIND:
            amounts = [number(shape.resources.get(name)) or 0 for shape in shapes]
            least[name] = "%f" % min(amounts)
            largest.append([Chunk(1, shapes[amounts.index(max(amounts))].resources)])
        elif len(texts) == 1:
            least[name] = texts.pop()
    return [[Chunk(sum(shape.count for shape in shapes), least)]] + largest


class Choice(object):
    """`hosts` is the whole machine, idle. `named` has the fabric that the request names, and `allowed` those it may use."""

    def __init__(self, settings, hosts, request, router):
        self.settings, self.hosts, self.request, self.router = settings, hosts, request, router
        self.order = fabric_names(settings)
        self.scheduler = Scheduler(settings["spellings"], settings.get("scheduler", {}), hosts.by_value(TIED_TO))
        self.logins, self.named, declined = set(), set(), set()  # type: set[int], set[str], set[str]
        for index in request.indexes():
            chunk = request.values(index)
            named = set(fabric_of(settings, chunk[key]) for key in ("host", "vnode") if key in chunk)
            if LOGIN in named or chunk.get("vntype") == "cray_login":
                self.logins.add(index)
                continue
            self.named.update(named)
            for name in self.order:
                if chunk.get("fabric") == name or is_true(chunk.get(name)):
                    self.named.add(name)
                elif name in chunk:
                    declined.add(name)
        self.compute = [index for index in request.indexes() if index not in self.logins]
        self.allowed = [
            name for name in self.order + [OUTSIDE] if name not in declined and (name in self.named or not self.named)
        ]
        self._shapes = {}  # type: dict[str, tuple]

    def pin_of(self, name):
        """What keeps a chunk on that fabric."""
        return [(each, "False") for each in self.order] if name == OUTSIDE else [(name, "True")]

    def _fits_for(self, name, queue):
        """The first Fit is for the whole job."""
        if queue not in self._shapes:
            job, chunks = self.router.job_in(self.request, queue), []
            for index, chunk in enumerate(job.asked):
                chunks.append(
                    Chunk(chunk.count, dict(chunk.resources, fabric=LOGIN)) if index in self.logins else chunk
                )
            self._shapes[queue] = job, fewer_shapes(chunks, self.scheduler.kinds)
        (job, lists), fits = self._shapes[queue], []
        attributes = self.router.attributes(queue) if queue else {}, self.router.attributes("")
        check_pools(job, self.scheduler.kinds, *attributes)
        for chunks in lists:
            pinned = [Chunk(chunk.count, with_defaults(chunk.resources, job.chunk_defaults)) for chunk in chunks]
            for chunk in pinned:
                if chunk.resources.get("fabric") != LOGIN:
                    chunk.resources.update(self.pin_of(name))
            fits.append(Fit(self.scheduler, job, pinned, *attributes))
        return fits

    def fits(self, name, queue):
        """Whether the job, in that queue, runs on that fabric when it is idle."""
        return name in self.allowed and self.room_on(self.hosts, name, queue) is not None

    def room_on(self, hosts, name, queue):
        """A function that takes the job's share of `hosts`, or None if there is no room."""
        try:
            fits = self._fits_for(name, queue)
            uses = [fit.place(hosts, fit.areas(self.hosts, self.hosts)) for fit in fits]
        except Never:
            return None
        return lambda: fits[0].occupy(hosts, uses[0])

    def refusal(self, queue):
        names = [name for name in self.allowed if name != OUTSIDE]
        reason = "the job fits no single fabric that it may use"
        on_fabrics = [
            (count, host, name)
            for count, host in self.hosts.runs
            for name in names
            if any(vnode.get(name) for vnode in host)
        ]
        job = self.router.job_in(self.request, queue)
        for index in [index for index in self.compute if index < len(job.asked)][:MOST_SHAPES]:
            resources = with_defaults(job.asked[index].resources, job.chunk_defaults)
            resources.pop("fabric", None)
            demand = Demand(Chunk(1, resources), self.scheduler.kinds, self.scheduler.endless)
            if names and not any(demand.servers(host, range(len(host)), True) for _, host, _ in on_fabrics):
                text = ":".join("%s=%s" % pair for pair in sorted(resources.items()))
                return Refused("%s: no node of %s can serve a chunk of %s" % (reason, " or ".join(names), text))
        sizes = ["%s has %d nodes" % (name, sum(row[0] for row in on_fabrics if row[2] == name)) for name in names]
        return Refused("%s (%s), and no job gets nodes of two" % (reason, ", ".join(sizes) or "there is none"))
