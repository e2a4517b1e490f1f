"""Behind a closed fence, every way of asking for Xeon Phi still works, and nothing else of the request changes."""

import re
import time

import pytest
from real.complex import PHI, XEON

STRICT = {"xeon_phi": {"fence": "strict"}}
OPEN = {"enabled": True, "started": True}


def hosts(pbs, job):
    """Where a job runs, held or not. It is ended."""
    assert re.fullmatch(r"\d+\.\S+", job), job
    if pbs.job(job)["job_state"] == "H":
        pbs.as_user(f"qrls {job}")
        pbs.qmgr("set server scheduling = true")
    found = set(pbs.nodes(job))
    assert found, pbs.job(job)
    pbs.sh(f"qdel -W force {job}")
    return found


def request_of(pbs, name):
    """All that the scheduler is told, but for the fence's mark."""
    assert re.fullmatch(r"\d+\.\S+", name), name
    job = pbs.until(lambda: (job := pbs.job(name))["queue"] != "route" and job)
    chunk = {part for part in job["schedselect"].split(":") if not part.startswith("xeon_phi=")}
    keys = ("place", "ncpus", "mem", "hbmem", "nodect", "walltime")
    return job["queue"], chunk, {key: job.get(f"Resource_List.{key}") for key in keys}


def test_a_request_without_a_select_keeps_its_defaults(pbs):
    queues = {
        "small": OPEN | {"resources_default": {"ncpus": 8}, "resources_max": {"walltime": 600, "mem": "4gb"}},
        "large": OPEN | {"resources_default": {"ncpus": 32, "place": "scatter", "mpiprocs": 4}},
        "route": OPEN | {"route_destinations": ["small", "large"]},
    }
    site = {"queues": queues, "resources": {"colours": {"type": "string_array", "flag": "h"}}}
    requests = [
        f"-q {queue} -l hbmem=1gb{more}"
        for queue in ("workq", "small", "large", "route")
        for more in ("", ",ncpus=2,mem=1gb", ",aoe=snc4_0,walltime=5:00", ",colours='\"a,b\"'")
    ] + ["-q route -l hbmem=1gb,walltime=1:00:00", "-q route -l hbmem=1gb,mem=8gb"]
    seen = []
    for fence in ({}, STRICT):
        pbs.site(**site, **fence, server_attributes={"scheduling": False})
        jobs = [pbs.qsub(request) for request in requests]
        first = [request_of(pbs, job) for job in jobs]
        if pbs.major >= 18:
            assert not [said for job in jobs if (said := pbs.as_user(f"qalter -l ncpus=3 {job}"))]
        seen.append(list(zip(requests, first, [request_of(pbs, job) for job in jobs], strict=True)))
        pbs.end_jobs()
    assert seen[1] == seen[0]


def test_behind_an_access_list_it_gets_no_other_queues_defaults(pbs):
    staff = {"acl_user_enable": True, "acl_users": ["root"], "resources_default": {"ncpus": 8, "mem": "1gb"}}
    queues = {"staff": OPEN | staff, "all": OPEN | {"resources_default.mem": "1gb"}}
    pbs.converge(**STRICT, queues=queues | {"route": OPEN | {"route_destinations": ["staff", "all"]}})
    queue, chunk, _ = request_of(pbs, pbs.qsub("-q route -l hbmem=1gb"))
    assert (queue, chunk) == ("all", {"1", "hbmem=1gb", "mem=1gb", "ncpus=1"})


def test_a_job_from_before_the_fence_that_fits_no_fabric_is_let_in(pbs):
    pbs.site()
    job = pbs.qsub("-h -l select=6:hbmem=1gb -l place=scatter")
    pbs.converge(**STRICT, fabrics={"one": {"nids": "40-42"}, "two": {"nids": "43-44,47"}})
    assert hosts(pbs, job) == PHI


def test_every_spelling_runs(pbs):
    queues = {
        "by_default": OPEN | {"resources_default.hbmem": "1gb"},
        "by_select": OPEN | {"resources_default.select": "2:hbmem=1gb"},
        "to_default": OPEN | {"route_destinations": ["by_default"]},
        "to_select": OPEN | {"route_destinations": ["by_select"]},
    }
    pbs.converge(**STRICT, queues=queues)
    # Only a queue and a server that have run a job are compared with.
    assert hosts(pbs, pbs.qsub("-l vntype=cray_compute")) <= XEON
    spellings = ["-l hbmem=1gb", "-l host=cray1_41", "-l xeon_phi=true", "-l nodes=2:xeon_phi"]
    for request in spellings + [f"-q {name}" for name in queues] * 2:
        assert pbs("pbs_request_info", request=request)["verdict"] == "runs", request
        assert hosts(pbs, pbs.qsub(request)) <= PHI, request
    assert hosts(pbs, pbs.qsub("-q by_default -l select=1:vntype=cray_login")) == {"login1"}


def test_the_queue_fence_without_a_select(pbs):
    pbs.converge(xeon_phi={"fence": "queue"})
    for request in ("", "-l hbmem=1gb", "-l xeon_phi=true"):
        assert hosts(pbs, pbs.qsub(f"-q xeon_phi {request}")) <= PHI
    assert hosts(pbs, pbs.qsub("-q xeon_phi -l vntype=cray_login")) == {"login1"}


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("vntype=cray_compute", "hbmem=1gb", PHI),
        ("host=cray1_9", "host=cray1_41", {"cray1_41"}),
        ("host=cray1_41", "host=cray1_9", {"cray1_9"}),
        ("xeon_phi=true", "mem=1gb", PHI),
        ("xeon_phi=true", "xeon_phi=false,vntype=cray_compute", XEON),
        ("hbmem=1gb", "select=2:vntype=cray_compute", XEON),
    ],
)
def test_qalter_without_a_select(pbs, first, then, expected):
    pbs.converge(**STRICT, queues={"knl": OPEN | {"default_chunk.hbmem": "1gb"}})
    job = pbs.qsub(f"-h -l {first}")
    if pbs.major < 18 and "select" not in then and "xeon_phi=True" in pbs.job(job)["schedselect"]:
        assert 'cannot be used with "select"' in pbs.as_user(f"qalter -l {then} {job}")
        expected = PHI
    else:
        assert not pbs.as_user(f"qalter -l {then} {job}")
    assert hosts(pbs, job) <= expected


def test_qalter_cannot_shrink_a_select_to_one_chunk(pbs):
    pbs.converge(**STRICT)
    job = pbs.qsub("-h -l select=3")
    assert "select" in pbs.as_user(f"qalter -l hbmem=1gb {job}")
    assert pbs.job(job)["Resource_List.select"] == "3"


@pytest.mark.parametrize("fence", ["strict", "queue"])
def test_jobs_from_before_the_fence_outlast_a_restart(pbs, fence):
    pbs.site()
    vnode = min(name for name in pbs.vnodes() if name.startswith("cray1_41"))
    requests = ["-l hbmem=1gb", "-l select=2:hbmem=1gb -l place=scatter", "-l select=1:host=cray1_41"]
    jobs = [pbs.qsub(f"-h {request}") for request in requests + [f"-l nodes={vnode}"] * (vnode == "cray1_41")]
    before = [request_of(pbs, job) for job in jobs]
    pbs.converge(xeon_phi={"fence": fence})
    pbs.restart_server()
    assert [request_of(pbs, job) for job in jobs] == before
    for job in jobs:
        assert hosts(pbs, job) <= PHI


@pytest.mark.parametrize(
    ("request_", "fence_first", "inside"),
    [
        ("hbmem=1gb", True, "-l select=1"),
        ("select=1:vntype=cray_login+1:hbmem=1gb", True, "-l select=1"),
        ("select=1:vntype=cray_compute+1:hbmem=1gb", True, ""),
        ("select=1:ncpus=64", False, "-l select=1"),
        ("hbmem=1gb", False, ""),
    ],
)
def test_a_plain_job_runs_in_a_reservation_of_xeon_phi(pbs, request_, fence_first, inside):
    pbs.converge(**STRICT if fence_first else {})
    start = time.strftime("%Y%m%d%H%M.%S", time.localtime(time.time() + 8))
    said = pbs.as_user(f"pbs_rsub -R {start} -D 600 -I 5 -l {request_}")
    queue = said.partition(".")[0]
    try:
        assert said.endswith(" CONFIRMED")
        job = pbs.qsub(f"-h -q {queue} {inside}")
        pbs.converge(**STRICT)
        assert not pbs.as_user(f"qalter -l walltime=60 {job}")
        pbs.until(lambda: "RESV_RUNNING" in pbs.sh(f"pbs_rstat -f {queue}"))
        assert hosts(pbs, job) <= PHI
    finally:
        pbs.sh(f"pbs_rdel {queue}")
        pbs.until(lambda: not pbs.sh("pbs_rstat"))
