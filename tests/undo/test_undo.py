import json
import stat
from pathlib import Path

import pytest
from descriptions import descriptions
from driving import Cut, Local, PbsError
from hypothesis import Phase, given, settings
from sandboxes import VERSIONS, Sandbox

CHANGES = {
    "resources": {"r": {"flag": "h"}},
    "vnodes": [
        {
            "nids": "8-9",
            "resources": {"r": "x", "mem": "1gb"},
            "add": {"vntype": "blue"},
            "attributes": {"state": "offline", "comment": "x"},
        }
    ],
    "xeon_phi": {"modes": "all", "fence": "queue"},
    "fabrics": {"ib": {"nids": "8-11"}, "opa": {"nids": "40-44"}},
    "job_switches": {"pubnet": {"start": "up", "stop": "down"}},
    "queues": {"q": {"enabled": True}, "workq": {"resources_max": {"ncpus": 4}}, "ib": {"resources_max": {"r": "x"}}},
    "server_attributes": {"default_queue": "q", "max_array_size": 5},
    "sched_attributes": {"do_not_span_psets": True},
    "sched_config": {"round_robin": True, "node_sort_key": "r HIGH"},
    "hooks": {"h": {"event": "queuejob", "content": "import pbs\n", "config": "hunter2"}},
}


@pytest.fixture
def settled(box, pbs):
    pbs.site(restart_guard="always")
    return box.configuration()


def undo(pbs, result):
    undone = pbs("pbs_undo", run=result["run"])
    assert not pbs("pbs_undo", run=result["run"])["changed"]
    return undone


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_a_first_run_is_taken_back_whole_and_can_be_done_again(box, pbs):
    before = box.configuration()
    result = pbs.converge(**CHANGES)
    assert pbs.said == [f"To undo this run: {result['undo']}"] and "hpcops.pbs.undo" in result["undo"]
    changed = box.configuration()
    assert "- queue q" in pbs("pbs_undo", check=True, run=result["run"])["diff"] and box.configuration() == changed
    undone = undo(pbs, result)
    assert box.configuration() == before and undone["diff"].strip() in "".join(pbs.said)
    assert not [note for note in undone["notes"] if "left" in note or "stays" in note]
    undo(pbs, undone)
    assert not pbs.site(**CHANGES)["changed"]


@settings(max_examples=8, phases=[Phase.generate])
@given(first=descriptions(), second=descriptions())
def test_any_run_is_taken_back(tmp_path_factory, first, second):
    box = Sandbox.recorded_machine(tmp_path_factory.mktemp("box"))
    pbs = Local.of(box)
    pbs.site(**first)
    before = box.configuration()
    if (result := pbs.site(**second))["changed"]:
        pbs("pbs_undo", run=result["run"])
    assert box.configuration() == before


@pytest.mark.usefixtures("settled")
def test_only_the_queue_goes(box, pbs):
    box.qmgr("set server managers = eve@sdb")
    result = pbs.site(queues={"q": {"enabled": True}})
    box.qmgr("set server scheduling = false", "unset server managers", "create hook theirs")
    assert undo(pbs, result)["commands"] == ["delete queue q"]


@pytest.mark.usefixtures("settled")
def test_what_someone_has_changed_since_is_left_and_named(box, pbs):
    result = pbs.site(**CHANGES)
    box.qmgr(
        "set server max_array_size = 6",
        "set queue q priority = 3",
        "set node cray1_10 resources_available.r = theirs",
        "set node cray1_9 comment = 'bad DIMM'",
        "set hook h alarm = 5",
    )
    box.sched_config.write_text(box.sched_config.read_text().replace("fair_share: false", "fair_share: true"))
    notes = "\n".join(undo(pbs, result)["notes"])
    for named in ("server: max_array_size", "queue q has", "resource r is in use", "cray1_9: state", "hook h has"):
        assert named in notes
    info = pbs("pbs_info")
    assert (info["server"]["max_array_size"], info["server"]["default_queue"]) == (6, "workq")
    assert box.having("r") == {"cray1_10": "theirs"} and box.having("comment") == {"cray1_9": "bad DIMM"}
    assert (box.having("state")["cray1_8"], box.having("state")["cray1_9"]) == ("free", "offline")
    config = info["sched_config"]
    assert (config["fair_share"], config["round_robin"], config["resources"][-1]) == ("true", "False", "r")


def test_what_a_run_deleted_comes_back(box, pbs):
    pbs.site(**CHANGES)
    before = box.configuration()
    gone = {"state": "absent"}
    result = pbs.site(
        resources={"r": gone | {"force": True}},
        queues={"q": gone},
        hooks={"h": gone},
        server_attributes={"default_queue": "workq"},
    )
    assert not box.having("r") and "ib" not in pbs("pbs_info")["queues"]
    undo(pbs, result)
    assert box.configuration() == before


def test_a_retyped_resource_gets_its_old_values(box, pbs):
    pbs.site(resources={"r": {"type": "long", "flag": "h"}}, vnodes=[{"nids": "8-9", "resources": {"r": 1}}])
    before = box.configuration()
    retyped = {
        "resources": {"r": {"type": "string", "force": True}},
        "vnodes": [{"nids": "8", "resources": {"r": "1"}}],
    }
    undo(pbs, pbs.site(**retyped))
    assert box.configuration() == before
    result = pbs.site(**retyped)
    box.qmgr("set node cray1_10 resources_available.r = theirs")
    assert "resource r has been given values since" in str(undo(pbs, result)["notes"])
    assert box.having("r") == {"cray1_8": "1", "cray1_10": "theirs"}


@pytest.mark.parametrize("writes", range(1, 72, 7))
def test_a_cut_run(box, pbs, settled, writes):
    box.control("fault", "writes_before_fault", "count", f"--times={writes}")
    box.control("fault", "write", "refuse", "--times=1")
    with pytest.raises(PbsError) as failure:
        pbs.site(**CHANGES)
    pbs("pbs_undo", run=failure.value.result["run"])
    assert box.configuration() == settled


def test_the_record_is_private_and_there_before_the_first_write(box, pbs):
    def die(script):
        if "claim" in script:
            raise Cut
        return script

    pbs.tamper = die
    with pytest.raises(Cut):
        pbs.site(**CHANGES)
    (record,) = box.root.glob(".pbs_records/sdb/run-*/changes.json")
    assert json.loads(record.read_text())["format"] == 1 and (record.parent / ".gitignore").exists()
    assert not stat.S_IMODE(record.stat().st_mode) & 0o077 and "To undo this run" in pbs.said[0]


def test_a_switch_stays_while_a_job_holds_it(box, pbs, settled):
    result = pbs.site(job_switches=CHANGES["job_switches"])
    job = box.run("qsub", "-l", "pubnet=true").strip()
    box.run("qrun", job)
    assert "pubnet stays while jobs have it" in str(undo(pbs, result)["notes"]) and box.hook("hpcops_job_switches")
    box.run("qdel", job)
    undo(pbs, result)
    assert box.configuration() == settled


def test_a_later_policy_stays_with_an_admins_edits(box, pbs):
    result = pbs.site(job_switches=CHANGES["job_switches"])
    pbs.site(job_switches=CHANGES["job_switches"], fabrics=CHANGES["fabrics"])
    box.qmgr("set queue ib resources_max.nodect = 2", "set hook hpcops_fabric_mover enabled = false")
    undo(pbs, result)
    info = pbs("pbs_info")
    assert "pubnet" not in info["resources"] and info["queues"]["ib"]["resources_max"]["nodect"] == 2
    assert info["hooks"]["hpcops_fabric_mover"]["enabled"] is False


def test_a_policy_that_was_changed_since_stays(box, pbs):
    result = pbs.site(xeon_phi={"fence": "priority"})
    pbs.site(xeon_phi={"fence": "strict"})
    assert "pbs_xeon_phi.fence has been changed since" in str(undo(pbs, result)["notes"])
    assert len(box.having("xeon_phi")) == 6


def test_a_vnode_with_something_to_lose_keeps_its_running_mode(box, pbs):
    result = pbs.site()
    box.qmgr("set node cray1_40 priority = 3")
    undo(pbs, result)
    box.control("restart")
    assert box.having("aoe") == {"cray1_40": "quad_100"} and box.having("Priority") == {"cray1_40": "3"}


def test_a_hook_gets_its_period_back(box, pbs):
    pbs("pbs_hook", name="h", event=["periodic"], freq=700, content="import pbs\n")
    before = box.configuration()
    undo(pbs, pbs("pbs_hook", name="h", event=["runjob"], content="pass\n"))
    assert box.configuration() == before


def test_a_wrong_record_is_named(box, pbs):
    result = pbs.site(backup=True)
    with pytest.raises(PbsError, match="Name the run") as failure:
        pbs("pbs_undo", run="")
    assert result["undo"] in str(failure.value)
    with pytest.raises(PbsError, match="It is a snapshot"):
        pbs("pbs_undo", run=result["snapshot"])
    pbs.host = "other"
    with pytest.raises(PbsError, match="a run on sdb, not on other"):
        pbs("pbs_undo", run=result["run"])
    Path(result["run"], "changes.json").write_text('{"format": 1}')
    with pytest.raises(PbsError, match="is damaged"):
        pbs("pbs_undo", run=result["run"])


def test_restore_says_what_it_deletes(box, pbs):
    box.qmgr("set server managers = alice@sdb")
    pbs("pbs_snapshot", dest="saved")
    box.qmgr("create queue q", "create hook h", "set server managers += bob@sdb", "set node cray1_8 priority = 1")
    pbs("pbs_restore", src="saved", check=True)
    assert pbs.said[0].splitlines()[1:] == [
        "  hook h",
        "  queue q",
        "  vnode cray1_8: Priority",
        "  server: bob@sdb in managers",
    ]


def test_a_limit_that_cannot_come_back_is_left_and_named(box, pbs):
    box.qmgr("set server max_user_run = 5")
    run = pbs.site(server_attributes={"max_user_run": None, "max_run": "[u:PBS_GENERIC=5]", "comment": "x"})["run"]
    box.qmgr('set server max_run = "[u:PBS_GENERIC=6]"')
    assert "max_user_run cannot come back while the server has max_run" in str(pbs("pbs_undo", run=run)["notes"])
    assert "comment" not in box.qmgr("print server")


def test_limits_of_both_styles_come_back_in_the_order_that_pbs_takes(box, pbs):
    box.qmgr('set server max_queued = "[u:PBS_GENERIC=6]"', "set queue workq max_user_run = 5")
    pbs.site()
    before = box.configuration()
    run = pbs.site(server_attributes={"max_queued": None}, queues={"workq": {"max_user_run": None}})["run"]
    pbs("pbs_undo", run=run)
    assert box.configuration() == before


@pytest.mark.parametrize("queue", ["ib", "fabrics"])
def test_a_policys_queue_that_an_admin_has_edited_stays(box, pbs, queue):
    run = pbs.site(fabrics={"ib": {"nids": "8-9"}, "opa": {"nids": "10-11"}})["run"]
    box.qmgr(f"set queue {queue} acl_users = bob")
    assert f"queue {queue} has been changed since (acl_users)" in str(pbs("pbs_undo", run=run)["notes"])
    queues = pbs("pbs_info")["queues"]
    assert queues.keys() == {"workq", queue} and queues[queue]["acl_users"] == ["bob"] and not box.having("fabric")
