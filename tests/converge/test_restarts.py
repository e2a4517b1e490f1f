"""What PBS loses at a restart, and what keeps it."""

import os
import signal
import subprocess
import sys
import time

import pytest
from driving import Cut, Local, PbsError
from hook_running import installed, run_hook
from sandboxes import VERSIONS, Sandbox

GUARD = "hpcops_restart_guard"
LIMITS = (
    'set queue workq max_run = "[u:a=2],[g:x=3]", max_run_res.ncpus = "[u:a=5]"',
    'set server max_queued = "[o:PBS_ALL=9]"',
)
OFFLINE = {"state": "offline", "comment": "bad DIMM"}


@pytest.fixture
def box(tmp_path, version):
    return Sandbox(tmp_path, version, hosts="n[1-3]")


def limits(box):
    return [line for line in box.qmgr("print server").splitlines() if "max_run" in line or "max_queued" in line]


def out_of_service(box):
    return {name: values.get("comment") for name, values in box.vnodes().items() if "offline" in values["state"]}


@pytest.mark.parametrize("version", VERSIONS)
def test_deleting_a_resource_loses_nothing(box, pbs):
    pbs.site(resources={"r": {}}, vnodes=[{"names": "n2", "attributes": OFFLINE}])
    box.qmgr(*LIMITS)
    before = limits(box)
    pbs.converge(resources={"r": {"state": "absent"}})
    box.control("restart")
    assert limits(box) == before and out_of_service(box) == {"n2": "bad DIMM"}


def test_the_limits_are_saved_although_the_run_is_killed(box, pbs):
    def kill_at_the_deletion(script):
        if "delete resource" not in script:
            return script
        with subprocess.Popen(["sh", "-c", script], start_new_session=True, stdout=subprocess.DEVNULL) as run:
            while "delete resource r" not in box.log("requests"):
                time.sleep(0.002)
            os.killpg(run.pid, signal.SIGKILL)
        raise Cut

    box.qmgr("create resource r", *LIMITS)
    before, pbs.tamper = limits(box), kill_at_the_deletion
    with pytest.raises(Cut):
        pbs("pbs_resource", name="r", state="absent")
    subprocess.run(["flock", box.home / "hpcops/lock", "true"], timeout=60)
    box.control("restart")
    assert limits(box) == before


@pytest.mark.parametrize("restarts_first", [False, True])
def test_the_next_run_saves_them_if_the_host_failed(box, pbs, restarts_first):
    box.qmgr("create resource r", *LIMITS)
    before = limits(box)
    pbs.tamper = lambda script: script.replace("printed=$(qmgr", "exit 1; printed=$(qmgr")
    with pytest.raises(PbsError, match="save the limits again"):
        pbs("pbs_resource", name="r", state="absent")
    if restarts_first:
        box.control("restart")
        assert not limits(box)
    else:
        box.qmgr("unset server max_queued")
        before.pop()
    assert Local.of(box)("pbs_server")["changed"] and not Local.of(box)("pbs_server")["changed"]
    box.control("restart")
    assert limits(box) == before


@pytest.mark.parametrize("way", ["qmgr", "bulk", "module", "by hand", "before the guard"])
def test_an_offline_node_stays_out(box, pbs, way):
    if way in ("qmgr", "bulk"):
        pbs.site(vnodes=[{"names": "n2", "attributes": OFFLINE}], write_method=way)
    elif way == "module":
        pbs("pbs_vnode", names="n2", attributes=OFFLINE)
    elif way == "by hand":
        pbs.site(queues={"q": {}})
    if way in ("by hand", "before the guard"):
        box.run("pbsnodes", "-o", "-C", "bad DIMM", "n2")
    if way == "before the guard":
        pbs.site()
    job = box.run("qsub").strip()
    box.control("fault", "timers", "stopped")
    for _ in range(2):
        box.control("restart")
    assert not out_of_service(box) and "taken offline again" in box.call("qrun", "-H", "(n2:ncpus=1)", job).stderr
    assert out_of_service(box) == {"n2": None}
    # The scheduler may still be in the cycle that saw n2 free.
    event = {"type": "runjob", "requestor": "Scheduler"}
    given = {"job": {"exec_vnode": "(n2:ncpus=1)"}, "vnodes": box.for_hooks(), "conf": box.conf}
    outcome = run_hook(sys.executable, installed(box, "hpcops_restart_guard"), event=event, **given)
    assert outcome["message"] == "one of its vnodes is offline"
    box.run("qrun", "-H", "(n1:ncpus=1)", job)
    box.control("fault", "timers")
    assert out_of_service(box) == {"n2": "bad DIMM"}
    box.run("pbsnodes", "-r", "n2")
    box.control("restart")
    assert not out_of_service(box)


def test_a_node_that_is_returned_before_it_is_put_back(box, pbs):
    pbs.site(vnodes=[{"names": "n[1-2]", "attributes": OFFLINE}], queues={"workq": {"comment": "it's mine"}})
    box.control("fault", "timers", "stopped")
    box.control("restart")
    box.run("pbsnodes", "-r", "n1")
    box.control("fault", "timers")
    assert out_of_service(box) == {"n2": "bad DIMM"} and pbs("pbs_info")["queues"]["workq"]["comment"] == "it's mine"


def test_an_idle_tick_saves_no_vnode(box, pbs):
    pbs.site(vnodes=[{"names": "n2", "attributes": OFFLINE}])
    box.qmgr(f"set hook {GUARD} freq = 1")
    requests = box.log("requests")
    time.sleep(1.1)
    box.vnodes()
    assert GUARD in str(box.log("hooks")) and not box.log("database") and box.log("requests") == requests


def test_when_the_guard_comes_and_goes(box, pbs):
    assert not pbs.site()["changed"] and not box.hook(GUARD)
    run = pbs.converge(queues={"q": {}})["run"]
    box.run("pbsnodes", "-o", "n1")
    assert f"{GUARD} stays" in str(pbs("pbs_undo", run=run)["notes"]) and box.hook(GUARD)
    assert pbs.converge(restart_guard="never")["commands"] == [f"delete hook {GUARD}"]
    box.control("restart")
    pbs.site()
    box.control("restart")
    assert not out_of_service(box)


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_node_that_failed_provisioning(tmp_path, version, restarts):
    box = Sandbox.recorded_machine(tmp_path / "cray", version)
    pbs = Local.of(box)
    pbs.site(xeon_phi={"modes": "all", "poll_seconds": 0.01})
    box.control("fault", "node_reinit", "exit")
    box.call("sandbox", "provision", "cray1_41", "a2a_0")
    if restarts:
        box.control("restart")
    box.control("tick")
    ((name, comment),) = out_of_service(box).items()
    assert name == "cray1_41" and comment.endswith(
        "failed provisioning: capmc node_reinit: exit status 1: capmc: cannot reach the SMW"
    )
    pbs.converge(xeon_phi={"modes": "all"}, vnodes=[{"nids": "41", "attributes": {"state": "free"}}])
    assert box.having("state")["cray1_41"] == "free"
    box.run("qrun", box.run("qsub").strip())


def test_a_failed_stop_is_found_after_a_restart(box, pbs):
    pbs.site(job_switches={"s": {"start": "true", "stop": "false"}})
    box.qmgr("set node n2 resources_available.hpcops_failed_stop = 's did not stop'")
    box.control("restart")
    assert out_of_service(box) == {"n2": "s did not stop"} and not box.having("hpcops_failed_stop")
