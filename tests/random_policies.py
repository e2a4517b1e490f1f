"""Seeded random policies, and requests that know what they mean. This shares no code with the product."""

from dataclasses import dataclass, field, replace

import random_requests
from random_requests import PHI, XEON

LAYOUTS = [
    {"ib": XEON, "opa": PHI},
    {"ib": PHI, "opa": XEON},
    {"ib": [8, 9, 10, 40, 41], "opa": [11, 20, 42, 43, 44, 47]},
    {"ib": [8, 9], "opa": [10, 11, 20, 40, 41]},
]


@dataclass
class Site:
    plain: dict
    with_policy: dict
    fence: str
    fabrics: dict
    # Those that would refuse the user whatever the job is.
    closed: set

    @property
    def queues(self):
        names = ["workq", "workq", "small", "large", "route", "route", ""]
        names += ["", "fabrics", "fabrics", "fabrics", "ib", "opa"] if self.fabrics else []
        return names + ["xeon_phi"] * 2 * (self.fence == "queue")

    def vntypes_of(self, nids):
        values = [rule["resources"]["vntype"] for rule in self.plain["vnodes"] if int(rule["nids"]) in nids]
        return {each for value in values for each in (value if isinstance(value, list) else [value])}


def site(chance, user):
    plain, closed = random_requests.site(chance), set()
    plain["server_attributes"]["default_chunk"] = {"ncpus": chance.choice([1, 1, 1, 1, 16])}
    plain["queues"]["large"]["default_chunk"]["hbmem"] = chance.choice([None, None, None, "1gb"])
    plain["queues"]["large"]["resources_default"]["select"] = chance.choice([None] * 7 + ["2:ncpus=2"])

    def rules(name):
        values = dict.fromkeys(["acl_user_enable", "acl_users", "acl_group_enable", "acl_groups", "max_array_size"])
        values |= {"enabled": True, "started": True, "from_route_only": None, "max_queued": None}
        rule = chance.choice(
            ["none"] * 9 + ["users", "users", "groups", "closed", "stopped", "routed", "array", "full"]
        )
        who = chance.choice([user, "root"])
        values |= {
            "none": {},
            "users": {"acl_user_enable": True, "acl_users": [who]},
            "groups": {"acl_group_enable": True, "acl_groups": [who]},
            "closed": {"enabled": False},
            "stopped": {"started": False},
            "routed": {"from_route_only": name not in ("route", "fabrics")},
            "array": {"max_array_size": 2},
            "full": {"max_queued": "[u:PBS_GENERIC=2]"},
        }[rule]
        closed.update([name] if rule == "closed" or (rule in ("users", "groups") and who != user) else [])
        return values

    for name in ("small", "large"):
        plain["queues"][name] |= rules(name)
    fence = chance.choice(["none", "strict", "strict", "queue"])
    fabrics = chance.choice(LAYOUTS * 2 + [{}] * 2 * (fence != "none"))
    policy = {"xeon_phi": {"fence": fence}, "queues": dict(plain["queues"])}
    if fabrics:
        policy["fabrics"] = {name: {"nids": ",".join(map(str, nids))} for name, nids in fabrics.items()}
        policy["fabric_routing"] = {"default": chance.random() < 0.7, "interval_seconds": 2}
        for name in fabrics:
            limits = {"resources_max.walltime": chance.choice([None, None, None, 3600])}
            policy["queues"][name] = rules(name) | limits
        policy["queues"]["fabrics"] = rules("fabrics") if chance.random() < 0.3 else {}
        destinations = chance.choice([["small", "large"]] * 2 + [["small", "fabrics"], ["opa", "large"]])
        policy["queues"]["route"] = plain["queues"]["route"] | {"route_destinations": destinations}
    return Site(plain, plain | policy, fence, fabrics, closed)


@dataclass
class Request:
    """`chunks` are (count, {resource: value}). `spelled` says the same in an older way, where that is possible."""

    chunks: list
    place: str = ""
    queue: str = ""
    others: list = field(default_factory=list)
    spelled: list | None = None

    def as_select(self):
        select = "+".join(":".join([str(count), *map("=".join, values.items())]) for count, values in self.chunks)
        return ["-l", f"select={select}", *(["-l", f"place={self.place}"] if self.place else [])]

    def words(self, resources=None):
        return [
            *(resources or self.spelled or self.as_select()),
            *self.others,
            *(["-q", self.queue] * bool(self.queue)),
        ]

    def with_each_chunk(self, more):
        return replace(self, chunks=[(count, more(values) | values) for count, values in self.chunks], spelled=None)


def asks_for_xeon_phi(values):
    is_named = values.get("host") in [f"cray1_{nid}" for nid in PHI]
    return is_named or "hbmem" in values or "aoe" in values or values.get("xeon_phi") == "true"


def _wishes(chance, site):
    options = {
        "ncpus": (0.5, [1, 2, 8, 12, 24, 25, 64]),
        "mem": (0.15, ["1gb", "30gb", "70gb"]),
        "vntype": (0.1, ["cray_compute", "cray_compute", "blue"]),
        "colour": (0.06, ["red", "green"]),
        "fast": (0.05, ["true", "false"]),
        "scratch": (0.04, ["5gb", "30gb"]),
        "hbmem": (0.14, ["1gb"]),
        "aoe": (0.04, ["quad_100"]),
        "host": (0.07, [f"cray1_{nid}" for nid in XEON + PHI]),
        "xeon_phi": (0.04 * (site.fence != "none"), ["true"]),
        "ib": (0.06 * bool(site.fabrics), ["true", "false"]),
        "opa": (0.04 * bool(site.fabrics), ["true", "false"]),
        "fabric": (0.03 * bool(site.fabrics), ["ib", "opa"]),
    }
    return {name: str(chance.choice(values)) for name, (share, values) in options.items() if chance.random() < share}


def _in_nodes(chance, site):
    count, ppn, total_gb = (
        chance.choice([1, 2, 2, 3, 4, 6]),
        chance.choice([1, 1, 8, 24, 30]),
        chance.choice([0, 0, 0, 12, 180]),
    )
    flags = ["", "", "", "fast"] + ["ib", "opa"] * bool(site.fabrics) + ["xeon_phi"] * (site.fence != "none")
    flag, host = chance.choice(flags), chance.choice([""] * 5 + ["cray1_9", "cray1_41", "login1"])
    memory = {"mem": f"{total_gb * 1024**2 // (count + bool(host))}kb"} if total_gb else {}
    values = (
        {"ncpus": str(ppn)} | memory | ({flag: "true"} if flag else {}) | ({"mpiprocs": str(ppn)} if ppn > 1 else {})
    )
    text = f"{host}+" * bool(host) + ":".join(filter(None, [str(count), f"ppn={ppn}" * (ppn > 1), flag]))
    chunks = [(1, {"ncpus": "1"} | memory | {"host": host})] * bool(host) + [(count, values)]
    return Request(chunks, "scatter", spelled=["-l", f"nodes={text}", *["-l", f"mem={total_gb}gb"] * bool(total_gb)])


def request(chance, site):
    form = chance.random()
    if form < 0.2:
        made = _in_nodes(chance, site)
    elif form < 0.32:
        values = {"ncpus": "2", "mem": "1gb"} | _wishes(chance, site)
        values.pop("fast", None)  # before OpenPBS 22 it never runs in this spelling, with or without a policy
        made = Request([(1, values)], "pack", spelled=["-l", ",".join(map("=".join, values.items()))])
    else:
        chunks = [
            (chance.choice([1, 1, 2, 2, 3, 5]), _wishes(chance, site)) for _ in range(chance.choice([1, 1, 1, 2]))
        ]
        chunks = [(1, {"vntype": "cray_login", "ncpus": "1"})] * (chance.random() < 0.08) + chunks
        made = Request(
            chunks, chance.choice(["", "", "free", "pack", "scatter", "scatter", "vscatter", "scatter:excl"])
        )
    made.queue = chance.choice(site.queues)
    made.others = chance.choice([[]] * 6 + [["-l", "walltime=10:00"], ["-l", "walltime=2:00:00"], ["-J", "1-3"]])
    return made
