"""A job of many Xeon Phi nodes, and all that can go wrong in the middle of their reboot."""

import fcntl
import json
import os
import signal
import subprocess
import time

import pytest
from driving import Local, product
from hook_running import installed, run_hook
from sandboxes import Sandbox

NAMES = [f"cray1_{nid}" for nid in range(40, 48)]
GUARD = "hpcops_xeon_phi_guard"
FAILED = "Vnode offlined since it failed provisioning"


@pytest.fixture
def box(tmp_path, version):
    box = Sandbox(tmp_path / "box", version, xeon="8-9", xeon_phi="40-49")
    box.control("fault", "timers", "any")
    Local.of(box).site(xeon_phi={"modes": "all", "poll_seconds": 0.02, "timeout_seconds": 30})
    (box.root / "capmc.log").unlink()
    return box


def provision(box, names=NAMES, mode="a2a_0"):
    return box.call("sandbox", "provision", ",".join(names), mode).stdout


def orders(box):
    return [line for line in box.log("capmc") if line.startswith(("set_", "node_reinit"))]


def shown(box, key):
    return [box.vnodes()[name].get(key) for name in NAMES]


def settle(box):
    """Until the guard has nothing left to do."""
    for _ in range(40):
        box.control("tick")
        if not [path for path in (box.home / "hpcops/boots").rglob("*") if path.is_file() and path.name != "lock"]:
            return
    raise AssertionError(box.log("hooks")[-5:])


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_one_reboot_serves_all(box):
    assert "the job starts" in provision(box)
    assert orders(box) == [
        "set_numa_cfg --nids 40-47 --mode a2a",
        "set_mcdram_cfg --nids 40-47 --mode flat",
        "node_reinit --nids 40-47",
    ]
    assert len(box.log("capmc")) == 10 and shown(box, "current_aoe") == ["a2a_0"] * 8
    settle(box)
    assert "the job starts" in provision(box, mode="quad_100") and len(box.log("boots")) == 16


@pytest.mark.parametrize("version", ["14.1.2"])
def test_without_periodic_hooks_each_node_has_its_own_reboot(box):
    assert "the job starts" in provision(box, ["cray1_40_0", "cray1_41_0"])
    assert orders(box)[2::3] == ["node_reinit --nids 40", "node_reinit --nids 41"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("boot wrong_numa", "reading the running mode with cnselect: the node came back in another mode than a2a_0"),
        ("boot halt", "waiting for the node to return: the node ended in state halt"),
        ("node_reinit nid_e", "capmc node_reinit: e=5 Node is locked"),
    ],
)
def test_only_the_node_that_fails_goes_offline(box, fault, cause):
    box.control("fault", *fault.split(), "--nids=42")
    assert "requeued: cray1_42 (nid 42)" in provision(box)
    settle(box)
    assert ["offline" in state for state in shown(box, "state")] == [name == "cray1_42" for name in NAMES]
    assert shown(box, "current_aoe") == ["a2a_0"] * 2 + [None] + ["a2a_0"] * 5
    assert box.having("comment") == {"cray1_42": f"{FAILED}: {cause}"}
    assert len(orders(box)) == 3


def test_when_capmc_cannot_be_reached_the_others_are_left_as_they_were(box):
    box.control("fault", "node_reinit", "exit")
    assert "requeued: cray1_40" in provision(box)
    settle(box)
    assert shown(box, "state")[1:] == ["free"] * 7 and shown(box, "current_aoe")[1:] == ["quad_100"] * 7


def test_a_vnode_that_pbs_has_let_go_of_is_not_rebooted(box):
    wrapper = box.root / "capmc"
    let_go = f"[ $1 = set_mcdram_cfg ] && {box.root}/bin/sandbox state cray1_47"
    wrapper.write_text(f'#!/bin/sh\n{let_go}\nexec {box.root}/bin/capmc "$@"\n')
    wrapper.chmod(0o755)
    Local.of(box).site(xeon_phi={"modes": "all", "poll_seconds": 0.02, "capmc": str(wrapper)})
    provision(box)
    assert "node_reinit --nids 40-46" in orders(box)


def kill_the_hook_once(box, logged):
    """Starts a job, and kills its first hook once capmc has been given that command."""
    box.control("reboots", "3")
    job = subprocess.Popen(
        [box.root / "bin/sandbox", "provision", ",".join(NAMES), "a2a_0"], stdout=subprocess.PIPE, text=True
    )
    while not any(line.startswith(logged) for line in box.log("capmc")):
        time.sleep(0.005)
    with open(f"/proc/{job.pid}/task/{job.pid}/children") as children:
        os.kill(int(children.read()), signal.SIGKILL)
    assert "requeued: killed" in job.communicate()[0]


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
@pytest.mark.parametrize("restarts", [False, True])
def test_the_guard_finishes_what_a_dead_hook_began(box, restarts):
    kill_the_hook_once(box, "node_status")
    if restarts:
        box.control("restart")
    job = box.run("qsub").strip()
    # After a restart the restart guard may refuse the first try.
    assert "still being rebooted" in "".join(box.call("qrun", "-H", "(cray1_45:ncpus=1)", job).stderr for _ in range(2))
    assert all("offline" in state for state in shown(box, "state"))
    box.run("qrun", "-H", "(cray1_48:ncpus=1)", job)
    box.qmgr('set node cray1_46 comment = "bad DIMM"')
    time.sleep(3)
    settle(box)
    assert shown(box, "current_aoe") == ["a2a_0"] * 8 and len(orders(box)) == 3
    assert shown(box, "state") == ["free"] * 6 + ["offline", "free"] and box.having("comment") == {
        "cray1_46": "bad DIMM"
    }
    box.control("restart")
    box.control("tick")
    assert shown(box, "state").count("free") == 7


def test_a_hook_that_dies_before_the_reboot_leaves_the_others_alone(box):
    box.control("fault", "set_numa_cfg", "hang", "--times=1")
    kill_the_hook_once(box, "set_numa_cfg")
    settle(box)
    assert not box.log("boots") and shown(box, "state")[1:] == ["free"] * 7
    assert shown(box, "current_aoe")[1:] == ["quad_100"] * 7


def test_a_second_job_joins_the_work_of_the_first(box, python):
    """Both jobs' vnodes wait, and only the first one's hook has had its turn."""
    for name, mode in (("cray1_40", "a2a_0"), ("cray1_41", "a2a_0"), ("cray1_48", "snc2_50")):
        given = {
            "job": {"exec_vnode": f"({name}:aoe={mode}:ncpus=1)+(cray1_49:ncpus=1)"},
            "job_id": name,
            "conf": box.conf,
        }
        assert run_hook(python, installed(box, GUARD), event={"type": "runjob"}, **given)["accepted"]
        box.control("state", name, "wait-provisioning")
    box.control("state", "cray1_41")  # as when another hook has rejected its job
    given = {"event": {"vnode": "cray1_40", "aoe": "a2a_0"}, "vnodes": box.for_hooks(), "conf": box.conf}
    assert run_hook(python, installed(box, "hpcops_xeon_phi_provision"), **given)["code"] == 1
    assert orders(box)[-1] == "node_reinit --nids 40,48"
    assert json.loads((box.home / "hpcops/boots/ended/cray1_48").read_text())["mode"] == "snc2_50"
    with (box.home / "hpcops/boots/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        given["event"] = {"vnode": "cray1_48", "aoe": "snc2_50"}
        assert run_hook(python, installed(box, "hpcops_xeon_phi_provision"), **given)["code"] == 1


def test_command_lines_stay_short_for_scattered_nids():
    calls = []

    def run(arguments, seconds):
        calls.append(arguments)
        return '{"e": 0}'

    commands, nids = (
        product("cray.hook_code.cray_commands").CrayCommands({"capmc": "capmc", "timeout_seconds": 9}, run),
        range(10000, 14000, 2),
    )
    commands.states(nids)
    assert not commands.order("node_reinit", nids) and not commands.order("node_reinit", [])
    assert calls[0] == ["capmc", "node_status"] and max(len(call[-1]) for call in calls) <= 4000
    assert [int(nid) for call in calls[1:] for nid in call[-1].split(",")] == list(nids)
