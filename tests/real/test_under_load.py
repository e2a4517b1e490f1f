"""Our hooks in a busy server."""

import os
import re
import subprocess
import time
from contextlib import contextmanager

import pytest
from driving import Cut

pytestmark = pytest.mark.usefixtures("from_18")
FABRICS = {
    "fabrics": {"ib": {"nids": "40-44,47"}, "opa": {"nids": "8-11,20"}},
    "fabric_routing": {"interval_seconds": 1},
}
SOAK_SECONDS = int(os.environ.get("PBS_TEST_SOAK_SECONDS", 600))


@contextmanager
def traced(pbs):
    """Gives what the server and its forks wrote to the database, and how many forks ended."""
    server, trace = pbs.sh('head -n 1 "$PBS_HOME/server_priv/server.lock"'), pbs.sh("mktemp")
    calls = "write,sendto,sendmsg,writev,exit_group"
    tracer = pbs.sh(f"strace -f -yy -s 60 -e trace={calls} -o {trace} -p {server} >/dev/null 2>&1 & echo $!")
    pbs.until(lambda: f"TracerPid:\t{tracer}" in pbs.sh(f"cat /proc/{server}/status"))
    seen = {}
    try:
        yield seen
    finally:
        pbs.sh(f"kill {tracer}; sleep 1")
    writes = pbs.sh(f"grep -a ':15007]>' {trace}").splitlines()
    seen["server"] = [line for line in writes if line.split()[0] == server]
    seen["forks"] = [line for line in writes if line.split()[0] != server]
    seen["exits"] = int(pbs.sh(f"grep -ac exit_group {trace}; rm {trace}"))


def cut_bulk_write(pbs, nids, priority):
    def die(script):
        if "end=$((" not in script:
            return script
        pbs.run_script(script.replace("end=$((", "exit; end=$(("))
        raise Cut

    pbs.tamper = die
    with pytest.raises(Cut):
        pbs("pbs_vnode", nids=nids, attributes={"priority": priority}, write_method="bulk")
    pbs.tamper = lambda script: script


def test_no_fork_writes_to_the_database_and_an_idle_tick_saves_no_vnode(pbs):
    pbs.converge(restart_guard="always", **FABRICS)
    with traced(pbs) as seen:
        pbs("pbs_vnode", nids="8-9", attributes={"priority": 1}, write_method="bulk")
        jobs = [pbs.qsub("-q fabrics -l select=4 -l place=scatter") for _ in range(2)]
        pbs.until(lambda: all(pbs.job(job)["job_state"] == "R" for job in jobs))
    assert not seen["forks"] and any("node" in line for line in seen["server"])
    pbs.end_jobs()
    cut_bulk_write(pbs, "8-9", 2)
    time.sleep(3)
    with traced(pbs) as seen:
        time.sleep(12)
    assert seen["exits"] > 10 and not seen["forks"] and not [line for line in seen["server"] if "_node" in line]
    pbs("pbs_server")


@pytest.mark.parametrize("fault", ["1 / 0", "time.sleep(30)"])
def test_nor_after_an_exception_or_the_alarm(pbs, fault):
    pbs.converge(**FABRICS)
    body = pbs.sh("mktemp")
    pbs.sh(
        f"qmgr -c 'export hook hpcops_fabric_mover application/x-python default' | sed 's|^    waiting = \\[|    {fault}\\n&|' > {body}"
    )
    assert "overwritten" in pbs.sh(f"qmgr -c 'import hook hpcops_fabric_mover application/x-python default {body}'")
    pbs.qmgr("set hook hpcops_fabric_mover alarm = 1")
    with traced(pbs) as seen:
        time.sleep(15)
    assert seen["exits"] > 1 and not seen["forks"] and not [line for line in seen["server"] if "_node" in line]


@pytest.fixture
def large(pbs):
    with pbs.more_nodes(xeon="1000-2999"):
        yield


@contextmanager
def qsub_loop(pbs):
    """Submits jobs, of which most are held and deleted, until the block ends. Gives a function that counts the refusals."""
    log = pbs.sh("mktemp")
    qsub = f"{pbs.sh('echo $PBS_EXEC')}/bin/qsub -f -k oe"
    loop = f"cd; for n in $(seq 1 9); do {qsub} -h -l select=2 -- /bin/true; done; {qsub} -l select=2 -- /bin/sleep 1"
    stop = f"[ $(date +%s) -lt {int(time.time()) + 2 * SOAK_SECONDS + 600} ] && [ ! -e {log}.stop ]"
    script = f"while {stop}; do su {pbs.user} -c '{loop}' >> {log} 2>&1; qdel $(qselect -s H) >/dev/null 2>&1; sleep 0.5; done"
    conf = pbs.defaults["pbs_conf_file"]
    with subprocess.Popen(["sh", "-c", f"export PBS_CONF_FILE={conf}; . {conf}; PATH=$PBS_EXEC/bin:$PATH; {script}"]):
        try:
            yield lambda: pbs.sh(f"cat {log}").splitlines()
        finally:
            pbs.sh(f"touch {log}.stop")


@pytest.mark.usefixtures("large")
def test_ten_minutes_beside_a_qsub_loop(pbs):
    site = {
        "resources": {"rack": {"flag": "h"}},
        "vnodes": [
            {"nids": "1000-2999", "resources": {"rack": "r1"}},
            {"nids": "1500", "attributes": {"state": "offline", "comment": "bad DIMM"}},
        ],
        "queues": {"workq": {"max_run": ["[u:PBS_GENERIC=50]"]}},
    }
    policies = {
        "fabrics": {"ib": {"nids": "1000-1999"}, "opa": {"nids": "2000-2999"}},
        "fabric_routing": {"interval_seconds": 2},
        "xeon_phi": {"fence": "strict"},
    }
    with qsub_loop(pbs) as said:
        pbs.converge(**site, **policies)
        rounds, deadline = 0, time.monotonic() + SOAK_SECONDS
        while time.monotonic() < deadline:
            before = pbs.configuration()
            more = {"resources": site["resources"] | {"lic": {"type": "long"}}, "queues": {"extra": {"enabled": True}}}
            switch = {"job_switches": {"pubnet": {"start": "true", "stop": "true"}}}
            rule = {"vnodes": [{"nids": "1000-2999", "resources": {"rack": "r2"}}]}
            run = pbs.site(**policies, **more, **switch, **rule)["run"]
            cut_bulk_write(pbs, "1000-2999", 5)
            time.sleep(5)
            pbs("pbs_undo", run=run)
            assert pbs.configuration() == before
            rounds += 1
        answers = said()
    print(f"{rounds} rounds beside {len(answers)} submissions")
    assert rounds and not [line for line in answers if not re.fullmatch(r"\d+\.\S+", line)]
    pbs.end_jobs()
    pbs.assert_outlasts_a_restart(120)
    assert not pbs.site(**site, **policies)["changed"]
