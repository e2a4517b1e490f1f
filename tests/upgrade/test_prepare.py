import json
import threading

import pytest
from driving import Local, PbsError
from sandboxes import RECORDINGS


def retype_hbmem(box, kind, value):
    box.qmgr(
        "delete resource hbmem",
        f"create resource hbmem type = {kind}, flag = h",
        f"set node cray1_40_0 resources_available.hbmem = {value}",
    )


def reserve(box):
    server = json.loads((box.root / "state/server.json").read_text())
    (box.root / "state/server.json").write_text(
        json.dumps(
            server | {"reservations": "Resv ID: R1.sdb\nReserve_Name = NULL\nresv_nodes = (cray1_8_0:ncpus=1)\n"}
        )
    )


BLOCKERS = {
    "hbmem is a long": lambda box: retype_hbmem(box, "long", 16384),
    "hbmem is a string": lambda box: retype_hbmem(box, "string", "big"),
    "pstate is a long": lambda box: box.qmgr(
        "create resource pstate type = long", "set queue workq resources_default.pstate = 1"
    ),
    "hook old does not compile under Python 3": lambda box: box.add_hook("old", "queuejob", "print 'x'\n"),
    r"disagree on Priority \[cray1_11_\[0-1\]\]": lambda box: box.qmgr("set node cray1_11_1 priority = 3"),
    r"jobs 1.sdb name vnodes that will vanish \[cray1_9_0\]": lambda box: box.run(
        "qsub", "-l", "select=1:vnode=cray1_9_0"
    ),
    "reservation R1.sdb": reserve,
}


@pytest.mark.parametrize("message", BLOCKERS)
def test_nothing_changes_until_the_checks_pass(box, prepare, message):
    BLOCKERS[message](box)
    requests = box.log("requests")
    with pytest.raises(PbsError, match=message):
        prepare()
    assert box.log("requests") == requests and not box.files()


def test_variables_that_name_old_vnodes(prepare, scheduling):
    vnodes = [{"names": "cray1_[8-9]_0", "resources": {"intel_node": "yes"}}]
    with pytest.raises(PbsError, match=r"pbs_vnodes names vnodes that will vanish \[cray1_\[8-9\]_0\]"):
        prepare(vnodes=vnodes)
    assert prepare(vnodes=vnodes, ignore=["variables"])["pending"]
    assert not scheduling()


def test_check_is_a_readiness_report(box, prepare):
    box.add_hook("site", "queuejob", "a = 'cray_compute_knl', 'cray1_8_0'\nprint a\n")
    requests = box.log("requests")
    summary = "\n".join(prepare(check=True, to="18.1.4")["summary"])
    assert "mentions cray_compute_knl" in summary and "names vnodes that will vanish [cray1_8_0]" in summary
    assert "Python 3" not in summary and "sched_config" not in summary
    assert box.log("requests") == requests and not box.files()


def test_readiness_of_a_snapshot(tmp_path):
    summary = Local(tmp_path)("pbs_upgrade", check=True, step="prepare", snapshot=str(RECORDINGS / "14.1.2/snapshot"))[
        "summary"
    ]
    assert "does not read help_starving_jobs, max_starve, sort_queues, load_balancing" in str(summary)


def test_what_is_safe_is_mended(box, pbs, prepare):
    box.qmgr(
        "delete resource hbmem",
        "create resource hbmem type = long, flag = nh",
        "set node cray1_40_0 resources_available.aoe = a2a_0",
    )
    prepare()
    assert pbs("pbs_info")["resources"]["hbmem"]["type"] == "size"
    assert box.having("aoe")["cray1_40_0"] == "a2a_0,quad_100"


def test_it_waits_for_running_jobs(box, pbs, prepare):
    box.run("qrun", "0.sdb")
    threading.Timer(3, box.run, ["qdel", "0.sdb"]).start()
    assert prepare()["pending"]
    assert pbs.said[0].startswith("Waiting for 1 running jobs")


def test_when_time_runs_out_scheduling_comes_back(box, prepare, scheduling):
    box.run("qrun", "0.sdb")
    with pytest.raises(PbsError, match="1 jobs still run"):
        prepare(drain_seconds=1)
    assert scheduling() and box.run("qselect", "-s", "R") == "0.sdb\n"


def test_a_second_prepare_keeps_the_first_snapshot_and_the_next_upgrade_gets_its_own(box, prepare, finish, scheduling):
    prepare()
    first = box.root / ".pbs_records/sdb/upgrade-001/before/node/pbsnodes_va.out"
    saved = first.read_bytes()
    box.qmgr("set node cray1_9_0 state = offline")
    prepare()
    box.control("upgrade", "18.1.4")
    prepare()
    finish()
    assert scheduling() and first.read_bytes() == saved
    assert not prepare(to="18.1.4")["pending"]
    prepare()
    assert ".pbs_records/sdb/upgrade-002/record.json" in box.files() and first.read_bytes() == saved


def test_an_upgrade_that_never_happened_can_be_called_off(prepare, finish, scheduling):
    with pytest.raises(PbsError, match="no record of upgrade_prepare"):
        finish()
    prepare()
    with pytest.raises(PbsError, match=r"still 14\.1\.2"):
        finish()
    assert not scheduling()
    finish(accept=True)
    assert scheduling()
