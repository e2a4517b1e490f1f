import json
import re
import shlex
import time

import pytest
from real.complex import PHI, XEON

FABRICS = {
    "fabrics": {"infiniband": {"nids": "40-44,47"}, "myrinet": {"nids": "8-11,20"}},
    "fabric_routing": {"default": True, "interval_seconds": 2},
}


def fill(pbs, arguments):
    """The vnodes that copies of a job get, in order, until one has to wait."""
    order = []
    while vnodes := pbs.run_job(arguments):
        order += vnodes
    pbs.end_jobs()
    return order


@pytest.mark.parametrize("fence", ["priority", "sort_key"])
def test_used_last(pbs, fence):
    pbs("pbs_sched_config", settings={"node_sort_key": "ncpus HIGH"})
    pbs.converge(xeon_phi={"fence": fence})
    order = fill(pbs, "-l select=1:vntype=cray_compute")
    assert (set(order[:5]), set(order[5:])) == (XEON, PHI)
    pbs.converge()
    assert set(fill(pbs, "-l select=1:vntype=cray_compute")[:6]) == PHI


def test_queue_fence(pbs):
    pbs.converge(xeon_phi={"fence": "queue"})
    assert set(fill(pbs, "-l select=1:vntype=cray_compute")) == XEON
    assert set(fill(pbs, "-q xeon_phi -l select=1")) == PHI
    login, compute = pbs.run_job("-q xeon_phi -l select=1:vntype=cray_login+1")
    assert login == "login1" and compute in PHI
    assert "submit with -q xeon_phi" in pbs.qsub("-l select=1:xeon_phi=true")
    held = pbs.qsub("-h")
    assert "submit with -q xeon_phi" in pbs.as_user(f"qalter -l select=1:xeon_phi=true {held}")
    held = pbs.qsub("-h -q xeon_phi -l select=1:aoe=quad_100")
    assert "submit with -q xeon_phi" in pbs.as_user(f"qmove workq {held}")


def test_strict_fence(pbs):
    pbs.converge(xeon_phi={"fence": "strict"}, vnodes=[{"nids": "47", "resources": {"vntype": "cray_compute_knl"}}])
    assert set(fill(pbs, "-l select=1")) == XEON | {"login1"}
    for arguments, vnodes in {
        "-l select=4:aoe=quad_100 -l place=scatter": PHI - {"cray1_43", "cray1_44"},
        "-l aoe=snc4_0": {"cray1_43", "cray1_44"},
        "-l select=1:hbmem=1gb": PHI,
        "-l select=1:vntype=cray_compute_knl": {"cray1_47"},
        "-l select=1:host=cray1_41": {"cray1_41"},
    }.items():
        assert set(fill(pbs, arguments)) == vnodes, arguments
    # nodes= cannot name a node that has a vnode for each segment.
    assert pbs.major < 18 or fill(pbs, "-l nodes=cray1_42") == ["cray1_42"]
    for first, then, vnodes in (
        ("1:aoe=quad_100", "1:ncpus=64", set()),
        ("1", "1:aoe=snc4_0:host=cray1_44", {"cray1_44"}),
    ):
        job = pbs.qsub(f"-h -l select={first}")
        assert not pbs.as_user(f"qalter -l select={then} {job}") + pbs.as_user(f"qrls {job}")
        pbs.qmgr("set server scheduling = true")
        assert set(pbs.nodes(job)) == vnodes
    pbs.end_jobs()
    pbs.converge()
    assert set(fill(pbs, "-l select=1")) == XEON | PHI | {"login1"}


@pytest.mark.usefixtures("from_18")
def test_retire_vntype(pbs):
    queues = {"knl": {"default_chunk.vntype": "cray_compute_knl", "enabled": True, "started": True}}
    pbs.site(vnodes=[{"where": {"xeon_phi": True}, "resources": {"vntype": "cray_compute_knl"}}], queues=queues)
    requests = [
        "-l select=1:vntype=cray_compute",
        "-l select=1:vntype=cray_compute_knl",
        "-l vntype=cray_compute_knl",
        "-q knl",
        "-q knl -l select=1:vntype=cray_compute",
    ]
    before = [set(fill(pbs, request)) for request in requests]
    assert before == [XEON, PHI, PHI, PHI, XEON]
    held = [pbs.qsub(f"-h {request}") for request in requests]
    pbs("pbs_retire_vntype", add_vntype=True)
    assert not pbs.site()["changed"]
    for job, vnodes in zip(held, before, strict=True):
        pbs.as_user(f"qrls {job}")
        pbs.qmgr("set server scheduling = true")
        assert set() < set(pbs.placed(job)) <= vnodes
    pbs.end_jobs()
    assert [set(fill(pbs, request)) for request in requests] == before
    assert set(fill(pbs, "-l vntype=cray_compute_xeon_phi")) == PHI
    assert f"{pbs.user}@" in pbs.sh('grep -h "still uses vntype=cray_compute_knl" "$PBS_HOME"/server_logs/*')


def test_a_job_that_names_a_fabric_runs_there(pbs):
    pbs.converge(**FABRICS)
    for arguments in (
        "-q myrinet -l select=2",
        "-l select=1:fabric=myrinet+1",
        "-l nodes=4:myrinet",
        "-q workq -l select=1:myrinet=true+2",
    ):
        assert set() < set(fill(pbs, arguments if "nodes" in arguments else f"{arguments} -l place=scatter")) <= XEON, (
            arguments
        )
    assert set(fill(pbs, "-l myrinet=true")) == XEON
    login, *compute = pbs.run_job("-l select=1:vntype=cray_login+2 -l place=scatter")
    assert login == "login1" and set(compute) <= PHI
    for queue in ("fabrics", "workq"):
        assert "fits no single fabric" in pbs.qsub(f"-q {queue} -l select=7 -l place=scatter")


@pytest.mark.usefixtures("from_18")
@pytest.mark.parametrize("queue", ["fabrics", "workq"])
def test_a_job_that_names_none_takes_the_first_that_is_free(pbs, queue):
    def started(job):
        return set(re.findall(r"\((\w+):", pbs.until(lambda: pbs.job(job).get("exec_vnode"))))

    pbs.converge(**FABRICS)
    jobs = [pbs.qsub(f"-q {queue} -l select=4 -l place=scatter")]
    assert started(jobs[0]) <= PHI
    jobs.append(pbs.qsub(f"-q {queue} -l select=4 -l place=scatter"))
    assert started(jobs[1]) <= XEON
    # Three nodes are free now, two on one fabric and one on the other.
    waiting = pbs.qsub(f"-q {queue} -l select=3 -l place=scatter")
    time.sleep(6)
    assert pbs.job(waiting)["job_state"] == "Q"
    pbs.sh(f"qdel {jobs[1]}")
    assert started(waiting) <= XEON


@pytest.mark.usefixtures("from_18")
def test_jobs_from_before_the_fabrics_get_one(pbs):
    pbs.site()
    jobs = [pbs.qsub(f"-h {request}") for request in ("-l select=4 -l place=scatter", "-l nodes=4")]
    pbs.converge(**FABRICS)
    pbs.as_user(f"qrls {' '.join(jobs)}")
    pbs.qmgr("set server scheduling = true")
    pbs.until(lambda: all(pbs.job(job).get("exec_vnode") for job in jobs))
    first, second = (set(pbs.placed(job)) for job in jobs)
    assert first <= PHI and second <= XEON


def test_the_pin_suits_the_queue_that_a_job_is_routed_to(pbs):
    opened = {"enabled": True, "started": True}
    queues = {
        "knl": opened | {"default_chunk.hbmem": "1gb", "resources_min.ncpus": 8},
        "route": opened | {"route_destinations": ["knl", "workq"]},
    }
    pbs.converge(fabrics=dict(reversed(FABRICS["fabrics"].items())), queues=queues, xeon_phi={"fence": "strict"})
    for request, nodes in (("select=2", XEON), ("select=2:ncpus=4", PHI), ("nodes=2:ppn=60", PHI)):
        assert set() < set(pbs.run_job(f"-q route -l {request}")) <= nodes, request
        pbs.end_jobs()


@pytest.mark.parametrize(("first", "then"), [("myrinet", "workq"), ("workq", "myrinet")])
def test_what_a_refused_qmove_advises_works(pbs, first, then):
    pbs.converge(fabrics=FABRICS["fabrics"])
    job = pbs.qsub(f"-h -q {first} -l select=2 -l place=scatter")
    assert not pbs.as_user(pbs.as_user(f"qmove {then} {job}").partition("first run: ")[2])
    assert not pbs.as_user(f"qmove {then} {job}") + pbs.as_user(f"qrls {job}")
    pbs.qmgr("set server scheduling = true")
    assert set() < set(pbs.nodes(job)) <= XEON


@pytest.fixture
def switch_log(pbs):
    directory = pbs.sh("mktemp -d")

    def command(word):
        return f'test ! -e {directory}/{word}-fails && echo "{word} $1" >> {directory}/log'

    commands = {"start": command("start"), "stop": command("stop")}
    pbs.converge(
        job_switches={
            "pubnet": commands,
            "vlan": commands | {"type": "string"},
            "secret": commands | {"groups": ["root"]},
        }
    )
    pbs.until(lambda: pbs.sh('ls "$PBS_HOME"/mom_priv/hooks').count("hpcops_job_switches") >= 2)
    time.sleep(3)
    yield directory, lambda: [line.strip() for line in pbs.sh(f"cat {directory}/log 2>/dev/null").splitlines()]
    pbs.sh(f"rm -r {directory}")


def test_switches(pbs, switch_log):
    _, log = switch_log
    long_job = pbs.qsub("-l pubnet=true")
    pbs.until(lambda: log() == ["start"])
    for job in (pbs.qsub("-l pubnet=true", seconds=1), pbs.qsub("", seconds=1)):
        pbs.until(lambda job=job: not pbs.job(job))
    assert log() == ["start", "start"]
    pbs.sh(f"qdel {long_job}")
    pbs.until(lambda: log() == ["start", "start", "stop"])
    pbs.qsub("-l 'vlan=a;$(id)'", seconds=1)
    pbs.until(lambda: log()[3:] == ["start a;$(id)", "stop a;$(id)"])
    job = pbs.qsub("-l pubnet=true")
    pbs.until(lambda: len(log()) == 6 and pbs.job(job)["substate"] == "42")
    pbs.sh(f"qdel -W force {job}")
    pbs.until(lambda: log()[5:] == ["start", "stop"])
    assert "only for members of root" in pbs.qsub("-l secret=true")


def test_a_switch_leaves_the_jobs_variables_alone(pbs, switch_log):
    directory, log = switch_log
    pbs.sh(f"chmod 777 {directory}")
    variables = r"""A='a\b' B='x,y' C='say "hi"' D="it's" E='end\' F='a=b c'"""
    seen = []
    for number, option in enumerate(("", "-l pubnet=true")):
        output = f"{directory}/{number}"
        qsub = f"{pbs.sh('echo $PBS_EXEC')}/bin/qsub -f -V -v G=1 -k oe {option}"
        job = pbs.sh(f"echo 'env > {output}' | su {pbs.user} -c {shlex.quote(f'cd; {variables} {qsub}')}")
        pbs.until(lambda job=job: not pbs.job(job))
        seen.append(pbs.sh(f"grep '^[A-G]=' {output} | sort").splitlines())
    assert "G=1" in seen[0] and seen[1] == seen[0]
    pbs.until(lambda: log() == ["start", "stop"])
    assert "a=b c" not in pbs.sh('cat "$PBS_HOME"/server_logs/*')


def test_only_the_resource_turns_a_switch_on(pbs, switch_log):
    _, log = switch_log
    job = pbs.qsub(f"-v HPCOPS_SWITCHES={json.dumps({'pubnet': 'True'}).encode().hex()}", seconds=1)
    pbs.until(lambda: not pbs.job(job))
    assert log() == []
    for first, then in (("vlan=1", "vlan=2"), ("pubnet=true", "pubnet=false"), ("mem=1mb", "vlan=3")):
        job = pbs.qsub(f"-h -v KEPT=yes -l {first}", seconds=1)
        assert not pbs.as_user(f"qalter -l {then} {job}")
        assert "KEPT=yes" in pbs.sh(f"qstat -f {job} | tr -d '\\n\\t'")
        pbs.as_user(f"qrls {job}")
        pbs.qmgr("set server scheduling = true")
        pbs.until(lambda job=job: not pbs.job(job))
    pbs.until(lambda: log() == ["start 2", "stop 2", "start 3", "stop 3"])
    pbs.qmgr("set queue workq resources_default.vlan = 7")
    pbs.qsub("-J 1-2", seconds=1)
    pbs.until(lambda: not pbs.sh("qselect") and log()[-1:] == ["stop 7"])
    assert log().count("start 7") == 2


def test_a_job_from_before_the_switch_gets_it(pbs):
    log = pbs.sh("mktemp")
    pbs.qmgr("create resource pubnet type = boolean")
    job = pbs.qsub("-h -l pubnet=true", seconds=1)
    pbs.converge(job_switches={"pubnet": {word: f"echo {word} >> {log}" for word in ("start", "stop")}})
    time.sleep(5)
    pbs.as_user(f"qrls {job}")
    pbs.qmgr("set server scheduling = true")
    pbs.until(lambda: pbs.sh(f"cat {log}").split() == ["start", "stop"])
    pbs.sh(f"rm {log}")


def test_failing_switches(pbs, switch_log):
    directory, log = switch_log
    pbs.sh(f"touch {directory}/start-fails")
    job = pbs.qsub("-l pubnet=true")
    pbs.until(lambda: "stop" in log())
    assert f"{job};Started" not in pbs.sh('cat "$PBS_HOME"/mom_logs/*')
    pbs.end_jobs()
    pbs.sh(f"sleep 3; mv {directory}/start-fails {directory}/stop-fails")
    pbs.qsub("-l pubnet=true", seconds=1)
    pbs.until(lambda: "offline" in pbs.having("state")["login1"])
    assert "pubnet did not stop" in pbs.having("comment")["login1"]
    pbs.restart_server(wait=False)
    job = pbs.qsub("-l select=1:host=login1")
    pbs.until(lambda: "pubnet did not stop" in pbs.having("comment").get("login1", ""))
    pbs.hup_mom()
    assert pbs.job(job)["job_state"] == "Q" and "offline" in pbs.having("state")["login1"]
    pbs.until(lambda: not pbs.having("hpcops_failed_stop"))


def test_undo_waits_for_a_job_that_holds_a_switch(pbs):
    log = pbs.sh("mktemp")
    run = pbs.site(job_switches={"pubnet": {word: f"echo {word} >> {log}" for word in ("start", "stop")}})["run"]
    time.sleep(5)
    job = pbs.qsub("-l pubnet=true")
    pbs.until(lambda: pbs.sh(f"cat {log}") == "start")
    assert "pubnet stays while jobs have it" in str(pbs("pbs_undo", run=run)["notes"])
    pbs.sh(f"qdel {job}")
    pbs.until(lambda: pbs.sh(f"cat {log}").split() == ["start", "stop"])
    pbs.end_jobs()
    pbs("pbs_undo", run=run)
    assert "hpcops_job_switches" not in pbs.sh("qmgr -c 'list hook'")


@pytest.mark.parametrize("chunk", ["1:ncpus=1", "1:ncpus=1:mem={}mb", "1:host=cray1_40:mem={}kb"])
def test_a_long_request_is_judged(pbs, chunk):
    pbs.converge(xeon_phi={"fence": "strict"}, **FABRICS)
    select = "+".join(chunk.format(number + 1) for number in range(3000))
    started = time.monotonic()
    answer = pbs.qsub(f"-h -q workq -l select={select}")
    print(f"qsub of 3,000 chunks like {chunk}: {time.monotonic() - started:.2f} s")
    assert "fits no single fabric" in answer
