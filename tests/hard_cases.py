"""One case of each kind in which the policies or `explain` have disagreed with a real PBS."""

OPEN = {"enabled": True, "started": True}
# ib has 5 nodes of 24 CPUs, and opa 6 of 64.
FABRICS = {
    "fabrics": {"ib": {"nids": "8-11,20"}, "opa": {"nids": "40-44,47"}},
    "fabric_routing": {"interval_seconds": 2},
}


def racks(first, second, **more):
    return {
        "resources": {"rack": {"type": "string", "flag": "h"}},
        "vnodes": [{"nids": first, "resources": {"rack": "r1"}}, {"nids": second, "resources": {"rack": "r2"}}],
        "server_attributes": {"node_group_enable": True, "node_group_key": "rack"},
    } | more


def offline(site, nids):
    return site | {"vnodes": [*site["vnodes"], {"nids": nids, "attributes": {"state": "offline"}}]}


# The site, qsub's arguments, and those of a qalter while the job is held.
CASES = {
    "a default select behind a routing queue": (
        FABRICS
        | {
            "queues": {
                "wide": OPEN | {"resources_default": {"select": "6:ncpus=2", "place": "scatter"}},
                "route": OPEN | {"route_destinations": ["wide"]},
            }
        },
        "-q route -l ncpus=2",
        None,
    ),
    "a set that is large enough by its sums only": (racks("8-9", "40-42"), "-l select=4 -l place=scatter:excl", None),
    "a set with a node out of service": (offline(racks("8-9", "10-11"), "9"), "-l select=2:ncpus=24", None),
    "an exclusive job, and a set with a node out of service": (
        offline(racks("8-10", "11"), "9"),
        "-l select=3:ncpus=8:accelerator=false -l place=scatter:excl",
        None,
    ),
    "a default select that would be routed elsewhere": (
        FABRICS
        | {
            "queues": {
                "wide": OPEN | {"resources_default": {"select": "6:ncpus=2", "place": "scatter"}},
                "route": OPEN | {"route_destinations": ["opa", "wide"]},
            }
        },
        "-q route -l nodes=7",
        None,
    ),
    "an array under max_queued": (
        FABRICS | {"queues": {"ib": {"max_queued": "[u:PBS_GENERIC=2]"}}},
        "-q fabrics -J 1-3",
        None,
    ),
    "a routing queue behind another, with all closed": (
        FABRICS
        | {
            "queues": {
                "ib": {"enabled": False},
                "opa": {"enabled": False},
                "route": OPEN | {"route_destinations": ["fabrics"]},
            }
        },
        "-q route -l select=2",
        None,
    ),
    "the first fabric is stopped": (FABRICS | {"queues": {"ib": {"started": False}}}, "-q fabrics -l select=2", None),
    "a number that a hook must unset": (FABRICS, "-q ib -l nodes=login1+2 -l ncpus=3", None),
    "qalter names the other fabric": (FABRICS, "-q fabrics -l select=2", "-l select=2:opa=true"),
    "qalter makes a barred fabric fit": (FABRICS, "-q fabrics -l select=2:ncpus=30", "-l select=2:ib=true"),
    "qalter outgrows the pin": (FABRICS, "-q workq -l select=2", "-l select=2:ncpus=30"),
}
