"""A machine as the scheduler sees it, with like hosts counted together.

A host is a list of vnodes. A vnode has, for each resource, a number, a boolean or a list of values. An amount that is
counted on another vnode of the host is a list that holds that vnode's position.
"""

import math

from .text import is_true, members_of, number

AMOUNT_KIND, BOOLEAN_KIND, VALUES_KIND = "amount", "boolean", "values"
# No resource's name begins with a dot.
TIED_TO, NO_MULTINODE, HAS_JOBS, IS_EXCLUSIVE = ".queue", ".no_multinode", ".has_jobs", ".exclusive"


def keys_to_describe(kinds, is_now):
    """The attributes of a vnode that `describe_host` reads."""
    keys = ["resources_available." + name for name in kinds] + ["queue", "no_multinode_jobs"]
    if is_now:
        keys += ["resources_assigned." + name for name in kinds if kinds[name] == AMOUNT_KIND] + ["jobs", "sharing"]
    return keys


def describe_host(kinds, names, vnodes, is_now):
    """`vnodes` has PBS's text by vnode and attribute. `is_now` leaves out what jobs have taken."""
    host = []
    for values in [vnodes[name] for name in names]:
        vnode = {}  # type: dict[str, object]
        for resource, kind in kinds.items():
            holder, text = values, values.get("resources_available." + resource)
            if text and text.startswith("@"):
                if kind == AMOUNT_KIND and text[1:] in names:
                    vnode[resource] = [names.index(text[1:])]
                    continue
                holder = vnodes.get(text[1:], {})
                text = holder.get("resources_available." + resource)
            if text and kind == AMOUNT_KIND:
                assigned = number(holder.get("resources_assigned." + resource)) if is_now else 0
                vnode[resource] = (number(text) or 0) - (assigned or 0)
            elif text and kind == BOOLEAN_KIND:
                vnode[resource] = is_true(text)
            elif text:
                vnode[resource] = members_of(text.lower() if resource == "host" else text)
        marks = {TIED_TO: values.get("queue"), NO_MULTINODE: is_true(values.get("no_multinode_jobs"))}
        if is_now:
            marks[HAS_JOBS] = bool(values.get("jobs"))
            marks[IS_EXCLUSIVE] = values.get("sharing", "").startswith(("default_excl", "force_excl"))
        vnode.update((key, value) for key, value in marks.items() if value)
        host.append(vnode)
    return host


def describe_hosts(kinds, hosts, vnodes, is_now=False):
    """`hosts` has each host's vnode names. Hosts that are alike get the same list."""
    keys, known, described = keys_to_describe(kinds, is_now), {}, []
    for names in hosts:
        texts = tuple([tuple(map(vnodes[name].get, keys)) for name in names])
        if texts not in known:
            known[texts] = describe_host(kinds, names, vnodes, is_now)
        described.append(known[texts])
    return described


def runs_of(hosts):
    """A [count, host] for each stretch of like hosts, which keeps their order."""
    runs = []  # type: list[list]
    for host in hosts:
        if runs and runs[-1][1] == host:
            runs[-1][0] += 1
        else:
            runs.append([1, host])
    return runs


def merged(runs, ratio=None, choose=max):
    """Like hosts together, wherever they stand. With a `ratio`, amounts that close count as alike; `choose` picks one."""

    def rank(value):
        if ratio and isinstance(value, float) and value > 0:
            return int(math.floor(math.log(value, ratio)))
        return repr(value)

    found, known = [], {}  # type: list[list], dict[tuple, list]
    for count, host in runs:
        key = tuple([tuple(sorted((name, rank(value)) for name, value in vnode.items())) for vnode in host])
        if key not in known:
            known[key] = [0, [dict(vnode) for vnode in host]]
            found.append(known[key])
        known[key][0] += count
        for ours, vnode in zip(known[key][1], host):
            ours.update((name, choose(ours[name], value)) for name, value in vnode.items() if isinstance(value, float))
    return found


class Hosts(object):
    def __init__(self, runs):
        self.runs = runs
        self._by_value = {}  # type: dict[str, dict[str, list]]

    def by_value(self, name):
        """The runs that have a vnode with each value of a resource, or with "" for none."""
        if name not in self._by_value:
            found = self._by_value[name] = {}
            for run in self.runs:
                for value in set(value for vnode in run[1] for value in values_on(vnode, name)):
                    found.setdefault(value, []).append(run)
        return self._by_value[name]

    def add(self, count, host):
        self.runs.append([count, host])
        self._by_value = {}


def values_on(vnode, name):
    value = vnode.get(name) or ""
    return value if isinstance(value, list) else [value]
