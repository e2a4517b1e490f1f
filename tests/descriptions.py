"""Valid descriptions of the recorded machine, for property tests."""

from hypothesis import strategies as st

TEXT = st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1, max_size=25).filter(
    lambda text: text == text.strip() and not {"'", '"'} <= set(text) and text[0] != "@"
)
WORDS = st.lists(st.from_regex(r"[a-z][a-z0-9_.-]{0,6}( x)?", fullmatch=True), min_size=1, max_size=3, unique=True)
SIZES = st.builds("{}{}".format, st.integers(0, 5000), st.sampled_from(["", "b", "KB", "mb", "Gb", "kw"]))
VALUES = {
    "string": TEXT,
    "string_array": WORDS,
    "long": st.integers(0, 10**12),
    "size": SIZES,
    "float": st.floats(0, 1e6),
    "boolean": st.booleans(),
}
RESOURCES = {f"r_{kind}": {"type": kind, "flag": "nh" if kind in ("long", "size") else "h"} for kind in VALUES}
LIMITS = st.dictionaries(
    st.sampled_from(["u:PBS_GENERIC", "u:alice", "g:physics", "o:PBS_ALL"]), st.integers(1, 99), min_size=1
).map(lambda limits: [f"[{who}={count}]" for who, count in limits.items()])


def some(**strategies):
    """Any of these keys, each with a value or with null."""
    return st.fixed_dictionaries({}, optional={key: strategy | st.none() for key, strategy in strategies.items()})


def descriptions():
    values = some(**{f"r_{kind}": strategy for kind, strategy in VALUES.items()})
    rule = st.builds(
        lambda selector, actions: selector | actions,
        st.sampled_from(
            [
                {"nids": "8-11"},
                {"nids": "9,40-41"},
                {"names": "login1"},
                {"names": "cray1_[10-11,20]"},
                {"where": {"xeon_phi": True}},
            ]
        ),
        st.fixed_dictionaries(
            {"resources": values},
            optional={
                "attributes": some(
                    priority=st.integers(-1024, 1023),
                    comment=TEXT,
                    state=st.sampled_from(["offline", "free"]),
                    resv_enable=st.just(False),
                ).map(
                    lambda given: {
                        key: value for key, value in given.items() if value is not None or key != "resv_enable"
                    }
                ),
                "add": st.fixed_dictionaries({"vntype": st.sampled_from(["blue", "cray_serial"])}),
            },
        ),
    )
    queue = some(
        priority=st.integers(-100, 100),
        acl_users=st.lists(st.sampled_from(["carol", "alice", "bob@login1"]), min_size=1, unique=True),
        resources_max=some(walltime=st.integers(1, 10**6), mem=SIZES),
        default_chunk=values,
        max_run=LIMITS,
        max_run_res=some(ncpus=LIMITS, r_long=LIMITS),
        enabled=st.booleans(),
    )
    hook = st.fixed_dictionaries(
        {
            "event": st.lists(st.sampled_from(["runjob", "resvsub", "movejob"]), min_size=1),
            "content": TEXT.map("# {}\n".format),
        },
        optional={"order": st.integers(1, 1000), "enabled": st.booleans(), "config": st.text(min_size=1, max_size=20)},
    )
    return st.fixed_dictionaries(
        {"resources": st.just(RESOURCES)},
        optional={
            "vnodes": st.lists(rule, max_size=3),
            "queues": st.dictionaries(st.sampled_from(["one", "Two", "q-3"]), queue, max_size=2),
            "server_attributes": some(
                comment=TEXT,
                max_array_size=st.integers(1, 999),
                job_history_duration=st.integers(1, 10**6),
                resources_default=values,
            ),
            "sched_attributes": some(do_not_span_psets=st.booleans(), sched_cycle_length=st.integers(60, 5000)),
            "sched_config": st.fixed_dictionaries(
                {},
                optional={
                    "round_robin": st.booleans(),
                    "node_sort_key": st.lists(
                        st.sampled_from(["ncpus HIGH", "mem LOW prime"]), min_size=1, unique=True
                    ),
                },
            ),
            "hooks": st.dictionaries(st.sampled_from(["audit", "a.b"]), hook, max_size=2),
        },
    )
