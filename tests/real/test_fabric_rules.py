"""A fabric's queue keeps its own rules, whoever brings it a job, and no valid job is stranded."""

import re
import time

import pytest
from real.complex import PHI, XEON

# ib has 5 nodes of 24 CPUs, and opa 6 of 64. Up to PBS 14 these are 48 and 256.
FABRICS = {
    "fabrics": {"ib": {"nids": "8-11,20"}, "opa": {"nids": "40-44,47"}},
    "fabric_routing": {"default": True, "interval_seconds": 1},
}
SHUT = {
    "acl_users": {"acl_user_enable": "true", "acl_users": "root"},
    "acl_groups": {"acl_group_enable": "true", "acl_groups": "root"},
    "walltime": {"resources_max.walltime": "60"},
    "max_queued": {"max_queued": '"[o:PBS_ALL=0]"'},
    "enabled": {"enabled": "false"},
    "started": {"started": "false"},
}
JOB = "-l select=2 -l place=scatter -l walltime=600"


def set_on(pbs, queue, values):
    pbs.qmgr(*(f"set queue {queue} {key} = {text}" for key, text in values.items()))


def take_off(pbs, queue, values):
    pbs.qmgr(
        *(
            f"set queue {queue} {key} = true" if key in ("enabled", "started") else f"unset queue {queue} {key}"
            for key in values
        )
    )


def ran_on(pbs, job):
    assert re.fullmatch(r"\d+\.\S+", job), job
    pbs.qmgr("set server scheduling = true")
    pbs.until(lambda: pbs.job(job).get("exec_vnode"))
    nodes = set(pbs.nodes(job))
    pbs.sh(f"qdel -W force {job}")
    return nodes


@pytest.mark.usefixtures("from_18")
@pytest.mark.parametrize("mover_is", ["the owner", "root, for a manager", "root, past from_route_only"])
def test_the_mover_takes_no_job_past_a_rule(pbs, mover_is):
    pbs.converge(**FABRICS)
    pbs.qmgr(*[f"set server managers = {pbs.user}@*"] * ("manager" in mover_is))
    pbs.qmgr(*["set queue opa from_route_only = true"] * ("route" in mover_is))
    pbs.placed(pbs.qsub("-l select=5:ib=true -l place=scatter"))
    for rule, values in SHUT.items():
        set_on(pbs, "opa", values)
        job = pbs.qsub(JOB)
        time.sleep(3)
        assert (pbs.job(job)["queue"], pbs.job(job)["job_state"]) == ("ib", "Q"), rule
        take_off(pbs, "opa", values)
        assert ran_on(pbs, job) <= PHI
    who = pbs.user if mover_is == "the owner" else "root"
    assert f"{job};Job moved to opa at request of {who}@" in pbs.sh(
        f'grep -h "{job};Job moved" "$PBS_HOME"/server_logs/*'
    )


def test_pbs_routes_past_a_fabric_that_declines(pbs):
    pbs.converge(**FABRICS)
    for rule, values in SHUT.items():
        set_on(pbs, "ib", values)
        assert ran_on(pbs, pbs.qsub(JOB)) <= PHI, rule
        take_off(pbs, "ib", values)
    assert ran_on(pbs, pbs.qsub("-l select=6")) <= PHI  # more than ib's nodect
    set_on(pbs, "ib", {"from_route_only": "true"})
    assert ran_on(pbs, pbs.qsub(JOB)) <= XEON


def test_the_routing_queue_has_rules_too(pbs):
    pbs.converge(**FABRICS, queues={"fabrics": {"resources_max.walltime": 60}})
    assert "violates queue" in pbs.qsub(JOB)
    set_on(pbs, "fabrics", SHUT["acl_users"])
    assert "Unauthorized" in pbs.qsub("")


def test_a_job_goes_where_it_fits_however_it_is_spelled(pbs):
    pbs.converge(**FABRICS)
    for queue in ("fabrics", "workq"):
        for request in ("nodes=2 -l mem=150gb", "select=2:ncpus=26 -l place=pack", "select=2:ib=false"):
            assert ran_on(pbs, pbs.qsub(f"-q {queue} -l {request}")) <= PHI, request
    assert ran_on(pbs, pbs.qsub("-l nodes=login1+2")) - XEON == {"login1"}


@pytest.mark.usefixtures("from_18")
@pytest.mark.parametrize("queue", ["fabrics", "workq"])
def test_qalter_to_a_size_that_only_the_other_fabric_has(pbs, queue):
    pbs.converge(**FABRICS)
    for first, then in (
        ("select=2", "select=2:ncpus=30"),
        ("select=2 -l place=scatter", "select=6"),
        ("nodes=2", "nodes=6"),
        ("nodes=2", "nodes=2:ppn=30"),
        ("ncpus=2", "ncpus=30"),
        ("select=2", "select=2:opa=true"),
    ):
        job = pbs.qsub(f"-h -q {queue} -l {first}")
        assert not pbs.as_user(f"qalter -l {then} {job}") + pbs.as_user(f"qrls {job}")
        nodes = ran_on(pbs, job)
        assert nodes <= PHI and (len(nodes) == 6) == then.endswith("=6"), then


def reserve(pbs, arguments, as_root=False):
    start = time.strftime("%Y%m%d%H%M.%S", time.localtime(time.time() + 5))
    said = (pbs.sh if as_root else pbs.as_user)(f"pbs_rsub -R {start} -D 600 {arguments}")
    assert said.endswith(" CONFIRMED"), said
    name = said.partition(".")[0]
    pbs.until(lambda: "RESV_RUNNING" in pbs.sh(f"pbs_rstat -f {name}"))
    return name


@pytest.fixture
def no_reservation_left(pbs):
    yield
    pbs.end_jobs()
    pbs.until(lambda: not pbs.sh("for each in $(pbs_rstat -B | sed 's/.* //'); do pbs_rdel $each; echo more; done"))


@pytest.mark.usefixtures("no_reservation_left")
def test_a_job_that_is_moved_into_a_reservation_runs_there(pbs):
    pbs.converge(**FABRICS)
    reservation = reserve(pbs, "-I 5 -l select=2:opa=true -l place=scatter")
    for queue in ("fabrics", "workq"):
        job = pbs.qsub(f"-h -q {queue} -l select=2 -l place=scatter")
        if advice := pbs.as_user(f"qmove {reservation} {job}").partition("first run: ")[2]:
            assert pbs.major < 18 and not pbs.as_user(advice) + pbs.as_user(f"qmove {reservation} {job}")
        time.sleep(3)
        assert pbs.job(job)["queue"] == reservation and not pbs.as_user(f"qrls {job}")
        assert ran_on(pbs, job) <= PHI


@pytest.mark.usefixtures("no_reservation_left")
def test_maintenance_across_fabrics(pbs):
    if pbs.major < 20:
        pytest.skip("pbs_rsub has no --hosts")
    pbs.converge(**FABRICS, xeon_phi={"fence": "queue"}, server_attributes={"acl_roots": ["root"]})
    reservation = reserve(pbs, f"-U {pbs.user} --hosts cray1_8 cray1_9 cray1_40", as_root=True)
    assert ran_on(pbs, pbs.qsub(f"-q {reservation} -l select=2 -l place=scatter")) == {"cray1_8", "cray1_9"}
    same_shape = "-l select=host=cray1_10:ncpus=1+host=cray1_42:ncpus=1 -l place=exclhost"
    assert "cannot be reserved" in pbs.as_user(f"pbs_rsub -R 2359 -D 9 {same_shape}")


@pytest.mark.usefixtures("no_reservation_left")
def test_a_reservation_can_be_made_smaller(pbs):
    if pbs.major < 22:
        pytest.skip("pbs_ralter has no -l")
    pbs.converge(**FABRICS, xeon_phi={"fence": "strict"})
    reservation = reserve(pbs, "-I 5 -l select=3:hbmem=1gb -l place=scatter")
    for count in (2, 1):
        assert pbs.as_user(f"pbs_ralter -I 5 -l select={count}:hbmem=1gb {reservation}").endswith("CONFIRMED")
        assert f"Resource_List.nodect = {count}" in pbs.sh(f"pbs_rstat -f {reservation}")


def test_the_servers_chunk_default_counts_in_routing(pbs):
    opened = {"enabled": True, "started": True}
    queues = {
        "small": opened | {"resources_max.ncpus": 8},
        "big": opened | {"default_chunk.hbmem": "1gb"},
        "route": opened | {"route_destinations": ["small", "big"]},
    }
    pbs.converge(**FABRICS, queues=queues, server_attributes={"default_chunk.ncpus": 16}, xeon_phi={"fence": "strict"})
    assert ran_on(pbs, pbs.qsub("-q route -l select=2")) <= PHI


def test_mpp_resources_meet_the_policies(pbs):
    if pbs.major >= 20:
        pytest.skip("it has no mpp resources")
    pbs.qmgr("set pbshook PBS_translate_mpp enabled = true")
    pbs.converge(**FABRICS)
    assert ran_on(pbs, pbs.qsub("-q workq -l mppwidth=6 -l mppnppn=1")) == PHI


def test_jobs_that_wait_when_the_policies_go(pbs):
    pbs.converge(**FABRICS, xeon_phi={"fence": "strict"})
    requests = ["-l select=4 -l place=scatter", "-q workq -l nodes=4", "-q workq -l hbmem=1gb", "-q workq -l ncpus=64"]
    jobs = [pbs.qsub(f"-h {request}") for request in requests]
    pbs.converge()
    assert [pbs.job(job)["queue"] for job in jobs] == ["workq"] * 4
    assert not re.search("fabric|=False|ib=", str([pbs.job(job)["schedselect"] for job in jobs]))
    for job in jobs:
        pbs.as_user(f"qrls {job}")
        assert ran_on(pbs, job)
    pbs.end_jobs()
    pbs.converge()
    assert not re.search("fabric|xeon_phi", pbs.sh("qmgr -c 'print server'"))
