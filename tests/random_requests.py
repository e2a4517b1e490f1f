"""Seeded random sites and requests for the recorded machine."""

XEON, PHI = [8, 9, 10, 11, 20], [40, 41, 42, 43, 44, 47]
COLOURS = ["red", "green", "blue"]


def site(chance):
    """Variables that name every value that they use, so that one site can follow another."""

    def maybe(share, *choices):
        return chance.choice(choices) if chance.random() < share else None

    tied = maybe(0.3, "small")
    rules = [
        {
            "nids": str(nid),
            "resources": {
                "colour": maybe(0.7, ["red"], ["green"], ["red", "blue"]),
                "rack": maybe(0.8, "r1", "r2", "r3"),
                "fast": maybe(0.5, True, False),
                "scratch": maybe(0.6, "10gb", "50gb"),
                "speed": maybe(0.6, 1, 2, 5),
                "unseen": maybe(0.5, "x"),
                "vntype": chance.choice(["cray_compute"] * 3 + [["cray_compute", "blue"], "cray_compute_knl"]),
            },
            "attributes": {
                "priority": maybe(0.3, -5, 5),
                "state": maybe(0.08, "offline") or "free",
                "queue": tied and maybe(0.3, tied),
            },
        }
        for nid in XEON + PHI
    ]

    def queue():
        return {
            "enabled": True,
            "started": True,
            "default_chunk": {
                "colour": maybe(0.15, *COLOURS),
                "ncpus": maybe(0.2, 4, 30),
                "fast": maybe(0.15, True, False),
            },
            "resources_default": {
                "place": maybe(0.15, "scatter", "pack"),
                "mem": maybe(0.15, "1gb", "80gb"),
                "walltime": maybe(0.2, 600),
            },
            "resources_max": {"ncpus": maybe(0.2, 16, 64), "nodect": maybe(0.2, 2, 4), "walltime": maybe(0.2, 3600)},
            "resources_min": {"nodect": maybe(0.1, 2)},
            "resources_available": {"ncpus": maybe(0.1, 40)},
        }

    grouped = chance.random() < 0.25
    return {
        "resources": {
            "colour": {"type": "string_array", "flag": "h"},
            "rack": {"type": "string", "flag": "h"},
            "fast": {"type": "boolean", "flag": "h"},
            "scratch": {"type": "size", "flag": "nh"},
            "speed": {"type": "long", "flag": "h"},
            "unseen": {"type": "string", "flag": "h", "schedule": False},
        },
        "vnodes": rules,
        "queues": {
            "small": queue(),
            "large": queue(),
            "route": {"route_destinations": ["small", "large"], "enabled": True, "started": True},
        },
        "server_attributes": {
            "node_group_enable": grouped,
            "node_group_key": "rack" if grouped else None,
            "resources_max": {"mem": maybe(0.1, "200gb")},
        },
        "sched_attributes": {"do_not_span_psets": chance.random() < 0.3},
        "inventory_check": "builtin",
    }


def _wishes(chance):
    options = {
        "ncpus": (0.5, [1, 2, 8, 12, 13, 24, 25, 64, 65]),
        "mem": (0.2, ["1gb", "30gb", "40gb", "64gb", "90gb"]),
        "vntype": (0.3, ["cray_compute", "cray_compute", "blue", "cray_compute_knl", "cray_login"]),
        "colour": (0.15, COLOURS),
        "rack": (0.1, ["r1", "r2", "R1"]),
        "fast": (0.1, ["true", "false"]),
        "scratch": (0.1, ["5gb", "30gb"]),
        "speed": (0.1, [1, 2]),
        "unseen": (0.05, ["y"]),
        "hbmem": (0.08, ["0", "8gb"]),
        "aoe": (0.08, ["quad_100", "snc4_0"]),
        "host": (0.1, [f"cray1_{nid}" for nid in XEON + PHI]),
        "vnode": (0.03, ["cray1_9", "cray1_9_1", "cray1_40"]),
        "walltime": (0.01, [10]),
    }
    return [f"{name}={chance.choice(values)}" for name, (share, values) in options.items() if chance.random() < share]


def request(chance):
    form, words = chance.random(), []
    if form < 0.75:
        chunks = [
            ":".join([str(chance.choice([1, 1, 2, 2, 3, 5, 8])), *_wishes(chance)])
            for _ in range(chance.choice([1, 1, 2, 3]))
        ]
        words += ["-l", "select=" + "+".join(chunks)]
        if chance.random() < 0.5:
            words += [
                "-l",
                "place="
                + chance.choice(
                    ["free", "pack", "scatter", "vscatter", "scatter:excl", "group=rack", "scatter:group=colour"]
                ),
            ]
    elif form < 0.87:
        words += [
            "-l",
            "nodes=" + chance.choice(["2", "3:ppn=8", "2:fast", "cray1_9+cray1_40:ppn=30", "12", "2:ppn=13:cpp=2"]),
        ]
    if form >= 0.8 or chance.random() < 0.03:
        words += [word for wish in _wishes(chance) for word in ("-l", wish)]
    if chance.random() < 0.15:
        words += ["-l", "walltime=" + chance.choice(["10:00", "2:00:00"])]
    return words + (["-q", chance.choice(["small", "large", "route"])] if chance.random() < 0.6 else [])
