import json
import sys

import pytest
from driving import product
from hook_running import run_hook

MODES = product("read.capmc").MODES
WRITES = ("set_numa_cfg", "set_mcdram_cfg", "node_reinit")
# The fault, and the step and cause that the message must name.
FAULTS = {
    "set_numa_cfg exit": "capmc set_numa_cfg: exit status 1: capmc: cannot reach the SMW",
    "set_mcdram_cfg e": 'capmc set_mcdram_cfg: e=22 "Invalid argument"',
    "node_reinit nid_e": 'capmc node_reinit: e=5 "Node is locked"',
    "node_reinit garbage": "capmc node_reinit: its output is not the JSON expected",
    "node_reinit hang": "capmc node_reinit: no answer after",
    "node_reinit internal": "capmc node_reinit: e=500",
    "node_status exit": "capmc node_status: exit status 1",
    "cnselect exit": "reading the running mode with cnselect: exit status 1",
    "boot never_down": "waiting for the reboot to begin: the node never went down",
    "boot never_up": "waiting for the node to return: the node never returned",
    "boot halt": "waiting for the node to return: the node ended in state halt",
    "boot wrong_numa": "the node came back in another mode",
    "boot wrong_mcdram": "the node came back in another mode",
}
# Stands between the hook and its clock, so that waiting for a deadline takes a number of calls, not seconds.
FAST_CLOCK = """
import time
real_sleep, skipped = time.sleep, [0]
def sleep(seconds):
    if seconds >= 0.2:
        skipped[0] += seconds
    else:
        real_sleep(0.003)
        skipped[0] += HUNG and skipped[0] < 40 and open(LOG).read().split("\\n")[-2].startswith("node_reinit") and 10
time.sleep, time.time = sleep, lambda start=time.time(): start + skipped[0]
"""


@pytest.fixture
def provision(box, tmp_path):
    """Runs the hook for one vnode, as on a PBS that has no guard."""

    def run(aoe, python=sys.executable, vnode="cray1_40", values=None, hung=False, **settings):
        if hung:
            (box.root / "capmc.log").write_text("node_status --nids 40\n")
        defaults = product("cray.xeon_phi").default_settings(f"{box.root}/opt/cray")
        body = product("hooks.render").render(
            defaults | {"timeout_seconds": 35, "mpp_host": "cray1"} | settings, "cray/hook_code/provision.py"
        )
        (tmp_path / "hook.py").write_bytes(f"HUNG, LOG = {hung}, '{box.root}/capmc.log'{FAST_CLOCK}".encode() + body)
        values = {"resources_available.PBScraynid": "40"} if values is None else values
        return run_hook(
            python, tmp_path / "hook.py", event={"vnode": vnode, "aoe": aoe}, vnodes={vnode: values}, conf=box.conf
        )

    return run


def running_mode(box):
    groups = json.loads((box.root / "state/cray.json").read_text())["groups"]
    return next(node["mode"] for nids, node in groups.items() if nids.startswith("40"))


def touched(box):
    return [line for line in box.log("capmc") if line.startswith(WRITES)]


def assert_rejected(outcome, text):
    assert (outcome["accepted"], outcome["code"]) == (False, 211)
    assert text in outcome["message"]


@pytest.mark.parametrize("mode", MODES)
def test_no_fault_is_accepted_in_any_mode(box, provision, mode):
    for fault, text in FAULTS.items():
        box.control("fault", *fault.split())
        assert_rejected(provision(mode, hung=fault.endswith("hang")), text)
        box.control("fault", fault.split()[0])
    outcome = provision(mode)
    assert (outcome["accepted"], outcome["code"], running_mode(box)) == (True, 1, mode)
    assert all("--nids 40" in line for line in box.log("capmc"))


def test_each_python(box, provision, python):
    for fault, text in FAULTS.items():
        box.control("fault", *fault.split())
        outcome = provision("snc4_0", python, hung=fault.endswith("hang"))
        assert_rejected(outcome, text)
        assert outcome["message"].startswith("cray1_40 (nid 40): ")
        box.control("fault", fault.split()[0])
    assert provision("snc4_0", python)["accepted"]
    assert touched(box)[-3:] == [
        "set_numa_cfg --nids 40 --mode snc4",
        "set_mcdram_cfg --nids 40 --mode flat",
        "node_reinit --nids 40",
    ]


@pytest.mark.parametrize(
    "fault", ["set_numa_cfg lookup", "node_reinit internal", "node_status garbage", "cnselect exit"]
)
def test_passing_errors_are_retried(box, provision, fault):
    box.control("fault", *fault.split(), "--times=2")
    assert provision("hemi_25")["accepted"]
    assert running_mode(box) == "hemi_25"


@pytest.mark.parametrize(
    ("vnode", "host", "nid"),
    [
        ("my_cray_40", None, 40),
        ("cray1_40_0", None, 40),
        ("my_cray_41_0", None, 41),
        ("xc_30_42", "xc_30", 42),
        ("xc_30_42_0", "xc_30", 42),
    ],
)
def test_nid_from_the_name(box, provision, vnode, host, nid):
    assert provision("a2a_0", vnode=vnode, values={"resources_available.PBScrayhost": host} if host else {})["accepted"]
    assert touched(box)[-1] == f"node_reinit --nids {nid}"


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ({"aoe": "rhel7"}, "not a Xeon Phi mode"),
        ({"aoe": "quad_100; reboot"}, "not a Xeon Phi mode"),
        ({"values": {"resources_available.PBScraynid": "8"}}, "not a Xeon Phi"),
        ({"vnode": "login1", "values": {}}, "no certain nid"),
        ({"vnode": "xc_40_41", "values": {}}, "no certain nid"),
        ({"cnselect": "/missing"}, "cannot run /missing"),
        ({"timeout_seconds": None}, "TypeError"),
    ],
)
def test_rejected_before_anything_is_touched(box, provision, given, text):
    assert_rejected(provision(**{"aoe": "a2a_0"} | given), text)
    assert not touched(box)


def test_it_gives_up_before_its_alarm(box, pbs):
    pbs.site(xeon_phi={"modes": "all", "timeout_seconds": 2, "poll_seconds": 0.1})
    assert box.hook("hpcops_xeon_phi_provision")["alarm"] == "62"
    box.control("fault", "boot", "never_up")
    assert "requeued: cray1_40 (nid 40): waiting for" in box.call("sandbox", "provision", "cray1_40", "a2a_0").stdout


def test_the_manuals_replies_are_understood(tmp_path, provision, samples):
    (tmp_path / "capmc").write_text(f"#!/bin/sh\ncat {samples}/capmc/manual_$1.json\n")
    (tmp_path / "capmc").chmod(0o755)
    assert_rejected(provision("quad_0", capmc=f"{tmp_path}/capmc"), "never returned; after 35 s its state is on")
