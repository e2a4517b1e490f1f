"""Places a job's chunks as PBS does: first fit, and without going back."""

from .demand import Demand
from .hosts import AMOUNT_KIND, HAS_JOBS, IS_EXCLUSIVE, NO_MULTINODE, TIED_TO, values_on
from .obstacles import Never
from .text import is_true, members_of, number, table_in

WHERE = {"pack": "on one host", "scatter": "on hosts of their own", "vscatter": "on vnodes of their own"}


class Scheduler(object):
    """`described` has the kind of each resource that the hosts show. `options` may have the keys that are read here."""

    def __init__(self, described, options, tied_queues):
        self.described, self.tied_queues = described, tied_queues
        ignored = set(options.get("only_for_sets", ()))
        # Those that it matches with a chunk.
        self.kinds = dict(pair for pair in described.items() if pair[0] not in ignored)
        self.endless = options.get("resource_unset_infinite", ())
        self.spans_sets = not options.get("do_not_span_psets")
        self.has_set_of_rest = not options.get("only_explicit_psets")
        self.has_buckets = options.get("has_node_buckets")
        self.groups_own_vnodes = not options.get("groups_other_queues_vnodes")


def check_pools(job, kinds, queue, server):
    """What a queue or the server has to share among all jobs. Raises Never."""
    for holder, values in (("Queue " + job.queue, queue), ("The server", server)):
        for name, has in sorted(table_in(values, "resources_available").items()):
            asked = job.total(name)
            if asked is None or name not in kinds:
                continue
            if kinds[name] == AMOUNT_KIND:
                is_short = (number(asked) or 0) > (number(has) or 0)
            elif job.table.type_of(name) == "boolean":
                is_short = is_true(asked) != is_true(has)
            else:
                is_short = asked not in members_of(has)
            if is_short:
                reason = "%s has %s=%s, and the job asks for %s." % (holder, name, has, asked)
                raise Never(reason, name, instead=members_of(has))


class Fit(object):
    """One job against machines. An area is (the queue that its vnodes are tied to, a resource, its value)."""

    def __init__(self, scheduler, job, chunks, queue, server):
        self.scheduler, self.job, self.chunks = scheduler, job, chunks
        self.demands = [Demand(chunk, scheduler.kinds, scheduler.endless) for chunk in chunks]
        self.tie = self.tie_of_sets = job.queue if job.queue in scheduler.tied_queues else ""
        self.is_multinode = job.arrangement != "pack" and sum(chunk.count for chunk in chunks) > 1
        self.is_exclusive = "excl" in job.place.lower()
        self.needs_whole_host = "exclhost" in job.place.lower()
        self.keys = []  # type: list[str]
        if job.group:
            self.keys = [job.group]
        elif is_true(server.get("node_group_enable")):
            self.keys = members_of(queue.get("node_group_key") or server.get("node_group_key"))
            if not queue.get("node_group_key") and not scheduler.groups_own_vnodes:
                self.tie_of_sets = ""

    def areas(self, idle, in_service):
        """The placement sets that are large enough, or else all vnodes of the job's queue. Raises Never.

        Both are the machine without jobs. `idle` has the nodes that are down or offline too, which count in a set's sums.
        """
        sets = [
            (self.tie_of_sets, key, value)
            for key in self.keys
            if key in self.scheduler.described
            for value, runs in sorted(idle.by_value(key).items())
            if value or self.scheduler.has_set_of_rest
            if any(self._members(host, (self.tie_of_sets, key, value)) for _, host in runs)
        ]
        # It looks at the sums of the queue's own vnodes first.
        if sets and self.tie_of_sets != self.tie and not self._might_fit(idle, (self.tie, "", "")):
            sets = []
        large_enough = [area for area in sets if self._might_fit(idle, area)]
        if sets and not large_enough and not self.scheduler.spans_sets:
            raise Never("The job does not fit in the largest placement set, and do_not_span_psets is set.", "count")
        everything = [(self.tie, "", "")]
        if large_enough and self.scheduler.spans_sets and self._is_placed_by_buckets(idle):
            return [area for area in large_enough if not any(self._place_in(in_service, area)[0])] or everything
        return large_enough or everything

    def _is_placed_by_buckets(self, idle):
        """The scheduler then knows exactly, and not by sums, whether a set is large enough."""
        if not self.scheduler.has_buckets or "excl" not in self.job.place.lower().split(":"):
            return False
        names_a_node = any("host" in chunk.resources or "vnode" in chunk.resources for chunk in self.chunks)
        return self.job.arrangement != "pack" and not names_a_node and all(len(host) == 1 for _, host in idle.runs)

    def place(self, hosts, areas):
        """Returns what the job takes, for `occupy`. Raises Never, with the first chunk that finds no room."""
        for area in areas:
            missing, uses = self._place_in(hosts, area)
            if not any(missing):
                return uses
        at = [bool(count) for count in missing].index(True)
        count, where = self.chunks[at].count, WHERE.get(self.job.arrangement, "at once")
        reason = "Only %d of the %d chunks %s fit %s" % (count - missing[at], count, self.chunks[at], where)
        reason += " within one placement set" if area[1] else ""
        reason += ", once PBS has placed the others in their order." if len(self.chunks) > 1 else "."
        raise Never(reason, "count", at, ["%d" % (count - missing[at])])

    def occupy(self, hosts, uses):
        for run, times, taken in uses:
            run[0] -= times
            host = [dict(vnode) for vnode in run[1]]
            if self.is_exclusive or any(IS_EXCLUSIVE in vnode for vnode in host):
                continue
            for (at, name), amount in taken.items():
                if name in host[at]:
                    host[at][name] -= amount
                host[at][HAS_JOBS] = True
            hosts.add(times, host)

    def _runs(self, hosts, area):
        return hosts.by_value(area[1]).get(area[2], ()) if area[1] else hosts.runs

    def _members(self, host, area):
        tie, key, value = area
        return [
            at
            for at, vnode in enumerate(host)
            if vnode.get(TIED_TO, "") == tie and (not key or value in values_on(vnode, key))
        ]

    def _usable(self, host, area):
        if self.needs_whole_host and any(HAS_JOBS in vnode for vnode in host):
            return []
        return [
            at
            for at in self._members(host, area)
            if not (self.is_multinode and NO_MULTINODE in host[at])
            if not (self.is_exclusive and HAS_JOBS in host[at])
        ]

    def _might_fit(self, hosts, area):
        """The scheduler's rough test of a placement set, by its sums."""
        rows = [(count, host, self._members(host, area)) for count, host in self._runs(hosts, area)]
        size = sum(count * len(members) for count, _, members in rows)
        if self.job.arrangement in ("scatter", "vscatter") and size < sum(each.count for each in self.demands):
            return False
        vnodes = [host[at] for _, host, members in rows for at in members]
        needs = {}  # type: dict[str, float]
        for demand in self.demands:
            if not demand.is_offered_by(vnodes):
                return False
            for name, need in demand.amounts:
                is_summed = self.job.table.is_summed(name)
                needs[name] = needs.get(name, 0) + need * demand.count if is_summed else max(needs.get(name, 0), need)
        left = self.demands[0].left
        return all(
            need <= sum(count * sum(dict(left(host, at, name, {}) for at in ats).values()) for count, host, ats in rows)
            for name, need in needs.items()
        )

    def _place_in(self, hosts, area):
        """How many of each chunk find no room, and a (run, number of its hosts, what is taken of each) for each use."""
        wanted = [demand.count for demand in self.demands]
        pending, uses, fewest_missing = list(range(len(wanted))), [], wanted
        for run in self._runs(hosts, area):
            unused, host = run
            usable = self._usable(host, area)
            while unused and usable:
                placed, taken = self._fill(host, usable, wanted, pending)
                if self.job.arrangement == "pack":
                    missing = [count - placed.get(at, 0) for at, count in enumerate(wanted)]
                    if not any(missing):
                        return missing, [(run, 1, taken)]
                    fewest_missing = min(fewest_missing, missing, key=sum)
                    break
                if not placed:
                    break
                # The next hosts of the run are filled in the same way, until a chunk has too few left.
                times = min([unused] + [wanted[at] // count for at, count in placed.items()])
                for at, count in placed.items():
                    wanted[at] -= count * times
                unused -= times
                uses.append((run, times, taken))
                pending = [at for at in pending if wanted[at]]
                if not pending:
                    return wanted, uses
        return fewest_missing, uses

    def _fill(self, host, usable, wanted, pending):
        """How many of each pending chunk go on one host, and what they take."""
        arrangement = self.job.arrangement
        is_apart = arrangement in ("scatter", "vscatter")
        placed, taken, used = {}, {}, set()  # type: dict[int, int], dict[tuple[int, str], float], set[int]
        for index in pending:
            demand, count = self.demands[index], 0
            most = 1 if arrangement == "scatter" else wanted[index]
            eligible = [at for at in usable if at not in used and demand.accepts(host[at])]
            for at in eligible:
                times = int(min(most - count, demand.room(host, at, taken), 1 if is_apart else most))
                if times > 0:
                    demand.take(host, at, times, taken)
                    count += times
                    used.update([at] if is_apart else [])
            while count < most and arrangement != "vscatter" and demand.take_across(host, eligible, taken):
                count += 1
            if count:
                placed[index] = count
                if arrangement == "scatter":
                    break
        return placed, taken
