"""Seeded random job scripts, with what people get right and wrong in them."""

SITE = {
    "resources": {
        "wd": {"type": "boolean"},
        "tag": {"type": "string"},
        "licence": {"type": "long"},
        "weight": {"type": "float"},
        "secret": {"type": "string", "flag": "i"},
        "fixed": {"type": "long", "flag": "hr"},
        "colour": {"type": "string_array", "flag": "h"},
    },
    "queues": {"short": {"enabled": True, "started": True, "resources_max.walltime": 3600, "max_array_size": 5}},
    "server_attributes": {"scheduling": False},
}
_TIMES = "10 10:00 1:00:00 90:00 0:90:00 1:0:0 3600.4 3600.6 01:00:01 59.9 1: 48:00:00 :10 1:2:3:4 1h 1-00:00:00 -5 0".split()
_SIZES = "4GB 4gb 4G 512 512b 1kw 2Mb 0 1tb 010mb 1.5gb 4gib 4kbb gb -1gb +1gb".split()
_COUNTS = "1 2 02 +2 0 -1 2.0 two 1e1 3".split()
_GOOD_OPTIONS = """-N job|-N 1st.try|-j oe|-m abe|-m n|-M a@b.c|-q workq|-q short|-q short@sdb|-V|-r n|-r y|-p 10|-p -1024|-A acct|-P proj
    |-J 1-4|-J 0-10:2|-J 1-6|-k oe|-S /bin/sh|-o out.txt|-v A=1,B=2|-W umask=022|-h|-z|-c n|-a 2359|-W sandbox=PRIVATE|-Nname|-qshort|-hV"""
_BAD_OPTIONS = """-n name|-N|-N "my job"|-N a/b|-j eoe|-m x|-m j|-q nosuch|-r maybe|-p 2000|-J 4-1|-J 1-1|-J 5|-J 1-10:0|-J 1-20000|-J 1-4%2|-t 1-4
    |-k x|-k doe|-R oe|-c x|-a 99|-W nosuch=1|-W umask|-W depend=soon:1|-d /tmp|-w /tmp|--|extra|-l|-N 'open"""


def _select(chance):
    def chunk():
        parts = {
            "ncpus": chance.choice(_COUNTS[:3] * 5 + _COUNTS),
            "mem": chance.choice(_SIZES[:10] * 2 + _SIZES),
            "mpiprocs": "1",
            "VMEM": "2gb",
            "colour": chance.choice(["red", '"red"', "'\"red,blue\"'", "red,blue"]),
            "fixed": "1",
            "walltime": "10",
        }
        shares = {"ncpus": 0.6, "mem": 0.3, "mpiprocs": 0.1, "colour": 0.1}
        words = [f"{name}={text}" for name, text in parts.items() if chance.random() < shares.get(name, 0.015)]
        return ":".join(
            [chance.choice(["1", "2", "02", "3"] * 5 + ["0", "+2", "2.0"])] * (not words or chance.random() < 0.85)
            + words
        )

    return "select=" + "+".join(chunk() for _ in range(chance.choice([1, 1, 2])))


def _resource(chance, style):
    pick = chance.choice
    anywhere = [
        "walltime=" + pick(_TIMES[:12] * 2 + _TIMES),
        "walltime=" + pick(_TIMES[:3]),
        pick(
            [
                "wd",
                "wd=true",
                "wd=1",
                "wd=yes",
                "WD=F",
                "tag=a",
                "tag='a b'",
                'tag="x,y"',
                "tag=a\\ b",
                "tag=",
                "tag=a#b",
            ]
        ),
        pick(
            ["licence=1", "licence=-1", "weight=1.5", "weight=1e2", "weight=x", "nice=-5", "cput=1:00", "Walltime=20"]
        ),
    ]
    rare = [
        "secret=x",
        "nodect=2",
        "nosuch=1",
        "nosuch",
        "tag=a&b",
        "exec_vnode=x",
        "walltime",
        "=1",
        "place=scatter:pack",
    ]
    own = {
        "select": [
            _select(chance),
            _select(chance),
            "place=" + pick(["scatter", "pack:excl", "FREE", "excl:vscatter", "group=colour"]),
        ],
        "loose": ["ncpus=" + pick(_COUNTS[:3] * 3 + _COUNTS), "mem=" + pick(_SIZES), "colour=red"],
        "nodes": [
            "nodes="
            + pick(
                [
                    "2",
                    "2:ppn=4",
                    "1:ppn=2+2",
                    "2#excl",
                    "2#shared",
                    "0",
                    "2:ppn=0",
                    "2:gpus=1",
                    "2:nosuch",
                    "login1",
                    "2:cpp=2",
                ]
            ),
            pick(["mem=3gb", "ncpus=8", "wd"]),
        ],
        "mpp": [
            "mppwidth=" + pick(["1", "48", "25", "1000000"]),
            pick(["mppnppn=12", "mppdepth=2", "mppmem=1gb", "mppnodes=8-9", "mppnodes=99", "host=login1"]),
        ],
    }
    return pick(rare) if chance.random() < 0.03 else pick(own[style] * 2 + anywhere)


def _directive(chance, style):
    if chance.random() < 0.35:
        options = _BAD_OPTIONS if chance.random() < 0.15 else _GOOD_OPTIONS
        return chance.choice(options.split("|")).strip()
    items = [_resource(chance, style) for _ in range(chance.choice([1, 1, 1, 2, 3]))]
    form = chance.choice(
        ["-l {}"] * 8 + ["-l{}", '-l "{}"', "-l  {} -V", "-l \\\n {}", "-l \\ \n {}", "-l {},", "-l {}   # why"]
    )
    return form.format(chance.choice([","] * 8 + [", ", ",\\\n", " -l "]).join(items))


def script(chance):
    style = chance.choice(["select"] * 4 + ["loose", "nodes", "nodes", "mpp"])
    lines = [chance.choice(["#!/bin/sh"] * 8 + [": old", "", "\ufeff#!/bin/sh"])]
    for _ in range(chance.choice([1, 2, 2, 3, 4])):
        lines += chance.choice(
            [[]] * 10
            + [[""], ["# a comment"], ["  # more \\"], ["set -e"], ["##PBS -q nosuch"], ["# PBS -q nosuch"], ["#PBS"]]
        )
        lines.append(chance.choice(["#PBS "] * 12 + ["  #PBS\t", "#PBS", "#pbs "]) + _directive(chance, style))
    text = "\n".join([*lines, "sleep 1", "#PBS -q nosuch", ""])
    arguments = chance.choice([[]] * 8 + [["-q", "workq"], ["-l", "walltime=5"], ["-l", "walltime=2:00:00,walltime=7"]])
    return (text.replace("\n", "\r\n") if chance.random() < 0.05 else text), arguments


def _amount(text):
    """Sizes, times and counts, however they are spelled."""
    text = text.lower().strip("'\"+")
    if text.replace(":", "").replace(".", "", 1).isdecimal():
        return int(0.5 + sum(float(part or 0) * 60**power for power, part in enumerate(reversed(text.split(":")))))
    digits = text.rstrip("kmgtpbw")
    if digits.isdecimal():
        unit = text[len(digits) :]
        return int(digits) * 1024 ** ("kmgtp".find(unit[0]) + 1) * (8 if "w" in unit else 1)
    return text


def meaning(queue, chunks, resources):
    """What a job is once it is queued. `chunks` are (count, {resource: value})."""
    return [
        queue,
        [[count, {name.lower(): _amount(text) for name, text in sorted(values.items())}] for count, values in chunks],
        {name: _amount(resources[name]) for name in ("walltime", "tag", "licence", "place") if resources.get(name)},
    ]


def as_we_read_it(product, have, text, arguments):
    """None if it is refused, with the reason."""
    qsub, matcher = product("explain.qsub"), product("explain.matcher").Matcher(have)
    try:
        submission = qsub.from_script(text.encode(), "#PBS", have.version).beneath(qsub.from_arguments(arguments))
        job = matcher.admission.admit(submission).job
    except product("request.obstacles").Refused as refusal:
        return None, str(refusal)
    return meaning(job.queue, [(chunk.count, chunk.resources) for chunk in job.chunks], job.resources), ""
