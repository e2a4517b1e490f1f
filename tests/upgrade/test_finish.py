from pathlib import Path

import pytest
from driving import Cut, Local, PbsError, product
from sandboxes import Sandbox

KNL = ["cray1_40", "cray1_41", "cray1_42", "cray1_47"]


def assert_carried(box):
    vnodes = box.vnodes()
    assert [name for name in vnodes if vnodes[name].get("vntype") == "cray_compute_knl"] == KNL
    assert box.having("intel_node") == {"cray1_8": "yes", "cray1_9": "yes"}
    assert vnodes["cray1_10"]["vntype"] == "cray_compute,blue"
    assert [vnodes["cray1_11"][key] for key in ("state", "comment", "Priority")] == ["offline", "bad DIMM", "10"]
    assert [vnodes["cray1_40"][key] for key in ("aoe", "provision_enable", "ncpus")] == [
        "quad_100,snc4_0,a2a_50",
        "True",
        "64",
    ]
    assert box.hook("knl_provision")["event"] == "provision"
    assert len(vnodes) == 12


@pytest.mark.parametrize("path", [["18.1.4"], ["23.06.06"], ["18.1.4", "23.06.06"]])
@pytest.mark.parametrize("builtin_loads", [False, True])
def test_the_recorded_site(box, pbs, prepare, finish, scheduling, path, builtin_loads):
    if builtin_loads:
        box.control("fault", "hook_order", "builtin")
    for version in path:
        prepare(to=version)
        box.control("upgrade", version)
        result = finish()
        assert_carried(box)
    assert scheduling() and not pbs.site()["changed"]
    assert not any(key in str(result["commands"]) for key in ("ncpus", "hbmem", "current_aoe"))
    report = Path(result["report"]).read_text()
    assert "replace_hook" in report and ("+ hook hpcops_restart_guard" in report) == (version == "23.06.06")
    assert box.hook("PBS_translate_mpp").get("enabled") == ("true" if version == "18.1.4" else "false")
    box.control("restart")
    assert box.hook("knl_provision") and box.having("Priority") == {"cray1_11": "10"}


@pytest.mark.parametrize("legacy_vntype", ["mom", "qmgr"])
@pytest.mark.parametrize("xeon_phi_suffix", [True, False])
@pytest.mark.parametrize("target", ["18.1.4", "23.06.06"])
def test_both_models_of_13(tmp_path, legacy_vntype, xeon_phi_suffix, target):
    box = Sandbox(
        tmp_path, "13.0.406", xeon="8-9", xeon_phi="40-41", legacy_vntype=legacy_vntype, xeon_phi_suffix=xeon_phi_suffix
    )
    pbs = Local.of(box)
    box.run("qsub", "-l", "select=2:vntype=cray_compute_knl")
    pbs("pbs_upgrade", step="prepare")
    box.control("upgrade", target)
    pbs("pbs_upgrade", step="finish")
    box.control("restart")
    compute = {
        "cray1_8": "cray_compute",
        "cray1_9": "cray_compute",
        "cray1_40": "cray_compute_knl",
        "cray1_41": "cray_compute_knl",
    }
    assert box.having("vntype") == {"login1": "cray_login"} | compute


def test_a_nodes_vnodes_are_merged(box, prepare, finish):
    box.qmgr(
        "create resource scratch type = size, flag = nh",
        "set node cray1_8_0 resources_available.scratch = 1gb, resources_available.vntype += red",
        "set node cray1_8_1 resources_available.scratch = 512mb, resources_available.intel_node = new, state = offline, queue = workq",
    )
    prepare()
    box.control("upgrade", "18.1.4")
    finish()
    merged = box.vnodes()["cray1_8"]
    assert [merged[key] for key in ("scratch", "vntype", "intel_node", "state", "queue")] == [
        "1536mb",
        "cray_compute,red",
        "yes,new",
        "offline",
        "workq",
    ]


def test_a_conflict_stops_the_run_until_it_is_settled(box, prepare, finish, scheduling):
    prepare()
    box.qmgr("set node cray1_11_1 priority = 3")
    box.control("upgrade", "18.1.4")
    with pytest.raises(PbsError, match=r"cray1_11_\[0-1\] disagree on Priority: 10 or 3"):
        finish()
    assert not scheduling() and "cray1_8" not in box.having("intel_node")
    box.qmgr("set node cray1_11 priority = 10")
    finish()
    assert_carried(box)


def test_what_an_admin_changed_in_between_stays(box, prepare, finish):
    prepare()
    box.qmgr(
        "set node cray1_20_0 state = offline",
        "set node cray1_11_0,cray1_11_1 state -= offline",
        "unset node cray1_9_0,cray1_9_1 resources_available.intel_node",
    )
    box.control("upgrade", "18.1.4")
    box.qmgr("set node cray1_41 state = offline", "set node cray1_11 comment = mended")
    finish()
    assert [name for name, state in box.having("state").items() if state == "offline"] == ["cray1_20", "cray1_41"]
    assert (box.having("comment"), box.having("intel_node")) == ({"cray1_11": "mended"}, {"cray1_8": "yes"})


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (
            ["qsub", "-l", "select=1:ncpus=256"],
            None,
            "jobs 1.sdb can no longer run. No host has ncpus=256; the most is 64",
        ),
        (["qmgr", "-c", "set queue knl default_chunk.ncpus = 256"], None, "defaults of queue knl can no longer run"),
        (
            ["qselect"],
            [{"nids": "40", "add": {"vntype": "cray_compute"}}],
            r"vntype=cray_compute now also reaches these nodes \[cray1_40\]",
        ),
    ],
)
def test_differences_keep_scheduling_off_until_accepted(box, pbs, prepare, finish, scheduling, before, after, message):
    box.run(*before)
    variables = {"vnodes": after, "server_attributes": {"scheduling": True}}
    prepare()
    box.control("upgrade", "18.1.4")
    for _ in range(2):
        with pytest.raises(PbsError, match=message):
            finish(**variables)
    pbs.site(**variables)
    assert not scheduling() and "cray1_8_0" in box.vnodes()
    finish(accept=True, **variables)
    assert scheduling() and "cray1_8_0" not in box.vnodes()


def test_scheduling_that_was_off_stays_off(box, prepare, finish, scheduling):
    box.qmgr("set server scheduling = false")
    prepare()
    box.control("upgrade", "18.1.4")
    finish()
    assert not scheduling()


def test_preemption_settings_move_to_the_scheduler(box, pbs, prepare, finish):
    pbs("pbs_sched_config", settings={"preempt_order": "R", "log_filter": 256})
    prepare()
    box.control("upgrade", "23.06.06")
    finish()
    assert pbs("pbs_info")["sched"].items() >= {"preempt_order": "R", "log_events": 3839}.items()


def test_a_node_that_is_down_is_carried_once_when_it_appears(box, pbs, prepare, finish):
    prepare()
    box.control("node", "40", "--state", "down")
    box.control("upgrade", "18.1.4")
    assert "cray1_40: down" in str(finish()["summary"])
    assert "cray1_40_0" in box.vnodes() and not pbs.site()["changed"]
    box.control("node", "40", "--state", "up")
    box.control("hup")
    pbs.converge()
    assert box.vnodes()["cray1_40"]["vntype"] == "cray_compute_knl"
    box.qmgr("unset node cray1_40 provision_enable")
    assert not pbs.site()["changed"]
    pbs("pbs_upgrade", step="cleanup")
    assert "cray1_40_0" not in box.vnodes()


def test_it_waits_for_the_new_inventory(box, prepare, finish, scheduling):
    prepare()
    box.control("node", "9", "--state", "down")
    box.control("upgrade", "18.1.4")
    box.control("node", "9", "--state", "up")
    with pytest.raises(PbsError, match="waiting for the new MoM's vnodes of cray1_9"):
        finish()
    assert not scheduling()
    box.control("hup")
    finish()
    assert_carried(box)


def test_slow_deletions_are_left_for_a_clean_up(box, pbs, prepare, finish, monkeypatch):
    monkeypatch.setattr(product("apply.bulk"), "request_seconds", lambda *given: 5.0)
    prepare()
    box.control("upgrade", "23.06.06")
    assert "22 stale vnodes are left" in finish(write_method="bulk")["summary"][-1]
    box.qmgr("unset node cray1_8 resources_available.intel_node")
    assert not pbs.site()["changed"] and not finish()["changed"]
    assert not pbs("pbs_upgrade", step="cleanup", cleanup_seconds=1)["changed"]
    pbs("pbs_upgrade", step="cleanup")
    assert len(box.vnodes()) == 12


REMOTE_STEPS = 18


@pytest.mark.parametrize("cut_at", range(REMOTE_STEPS + 1))
@pytest.mark.parametrize("step_ran", [False, True])
def test_cut_at_every_remote_step(box, pbs, scheduling, cut_at, step_ran):
    def upgrade():
        """As the role does it."""
        prepared = pbs("pbs_upgrade", step="prepare", to="18.1.4")
        if prepared["pending"]:
            if not prepared["installed"]:
                pbs("pbs_upgrade", step="installing")
                pbs.execute(f"{box.root}/bin/sandbox upgrade 18.1.4")
                pbs("pbs_upgrade", step="installed", host="sdb")
            pbs("pbs_upgrade", step="finish")

    def cut(script):
        if len(pbs.scripts) == cut_at + 1:
            if step_ran:
                pbs.run_script(script)
            raise Cut
        return script

    pbs.tamper = cut
    if cut_at < REMOTE_STEPS:
        with pytest.raises(Cut):
            upgrade()
    upgrade()
    assert cut_at < REMOTE_STEPS or len(pbs.scripts) == REMOTE_STEPS
    assert_carried(box)
    assert scheduling() and box.hook("PBS_translate_mpp")["enabled"] == "true"
    assert [path for path in box.files() if path.endswith("record.json")] == [
        ".pbs_records/sdb/upgrade-001/record.json"
    ]


def test_an_install_that_leaves_the_old_server_running_keeps_the_upgrade_open(box, pbs, prepare, finish, scheduling):
    prepare()
    pbs("pbs_upgrade", step="installed", host="sdb")
    with pytest.raises(PbsError, match="still 14"):
        finish()
    assert not scheduling()
    box.control("upgrade", "18.1.4")
    finish()
    assert_carried(box)


def test_nothing_else_spoils_an_open_upgrade(box, pbs, prepare, scheduling):
    pbs("pbs_snapshot", dest="saved")
    prepare()
    pbs("pbs_restore", src="saved")
    assert not scheduling()
    box.control("upgrade", "18.1.4")
    with pytest.raises(PbsError, match="has not been finished"):
        pbs.site()


@pytest.mark.parametrize("builtin_loads", [False, True])
def test_moving_to_our_hook_in_the_same_run(box, prepare, finish, builtin_loads):
    if builtin_loads:
        box.control("fault", "hook_order", "builtin")
    prepare()
    box.control("upgrade", "18.1.4")
    finish(xeon_phi={"replace_hook": True})
    box.control("restart")
    assert (box.hook("hpcops_xeon_phi_provision")["event"], box.hook("knl_provision")["event"]) == ("provision", '""')


def test_pinned_cpus_add_up_only_if_every_vnode_has_them(box, prepare, finish):
    box.qmgr("set node cray1_8_0 resources_available.ncpus = 10")
    prepare()
    box.control("upgrade", "18.1.4")
    with pytest.raises(PbsError, match="ncpus: 10 or unset"):
        finish()
    box.qmgr("set node cray1_8_1 resources_available.ncpus = 10")
    finish()
    assert box.having("ncpus")["cray1_8"] == "20"


def test_a_rule_that_halves_a_nodes_amount_is_caught(box, pbs, prepare, finish):
    variables = {
        "resources": {"scratch": {"type": "size", "flag": "nh"}},
        "vnodes": [{"nids": "8", "resources": {"scratch": "10gb"}}],
    }
    pbs.site(**variables)
    assert "that amount only once" in str(prepare(**variables)["summary"])
    box.control("upgrade", "18.1.4")
    with pytest.raises(PbsError, match="scratch=10240mb, where they had 20480mb"):
        finish(**variables)


def test_a_node_that_was_stale_over_a_restart_gets_no_placeholders(tmp_path):
    box = Sandbox(tmp_path, "13.0.406")
    pbs = Local.of(box)
    for event in ("node 8,40 --state down", "hup", "restart"):
        box.control(*event.split())
    pbs("pbs_upgrade", step="prepare")
    box.control("upgrade", "18.1.4")
    pbs("pbs_upgrade", step="finish")
    for event in ("node 8,40 --state up", "hup"):
        box.control(*event.split())
    pbs.converge()
    vnodes = box.vnodes()
    assert [[vnodes[name][key] for key in ("ncpus", "arch", "vntype")] for name in ("cray1_8", "cray1_40")] == [
        ["24", "XT", "cray_compute"],
        ["64", "XT", "cray_compute_knl"],
    ]
