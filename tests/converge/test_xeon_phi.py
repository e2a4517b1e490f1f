import pytest
from driving import PbsError
from sandboxes import VERSIONS

OURS, BUILTIN = "hpcops_xeon_phi_provision", "PBS_xeon_phi_provision"
MODES = {"modes": ["a2a_0", "quad_100"], "poll_seconds": 0.01}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_first_run_lets_no_job_reboot_a_node(box, pbs):
    result = pbs.converge()
    running = box.having("current_aoe")
    assert box.having("aoe") == running
    assert set(running.values()) == {"quad_100", "snc4_0"}
    assert box.having("hbmem").keys() == running.keys()
    assert not box.having("provision_enable") and not box.hook(OURS) and not box.log("capmc")
    assert "knl" not in result["diff"]


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_what_the_mom_reports_is_not_pinned(pbs):
    commands = [command for command in pbs.site()["commands"] if " node " in command]
    assert commands and all("aoe = " in command and "current_aoe" not in command for command in commands)


def test_modes(box, pbs):
    box.qmgr("set node cray1_41 provision_enable = false")
    pbs.converge(xeon_phi=MODES)
    assert (box.having("aoe")["cray1_40"], box.having("aoe")["cray1_43"]) == ("a2a_0,quad_100", "a2a_0,quad_100,snc4_0")
    assert [name for name, value in box.having("provision_enable").items() if value == "False"] == ["cray1_41"]
    assert box.hook(OURS)["event"] == "provision"
    assert box.control("provision", "cray1_40", "a2a_0") == "the job starts on cray1_40 in a2a_0\n"
    assert not pbs.site(xeon_phi=MODES)["changed"]
    assert not pbs("pbs_config")["changed"]


def test_all_is_what_the_hardware_supports(box, pbs):
    box.control("fault", "numa_modes", "a2a,quad")
    with pytest.raises(PbsError, match="nids 40-44,47 do not support snc2_0"):
        pbs.site(xeon_phi={"modes": ["snc2_0"]})
    pbs.converge(xeon_phi={"modes": "all"})
    assert box.having("aoe")["cray1_40"] == "a2a_0,a2a_25,a2a_50,a2a_100,quad_0,quad_25,quad_50,quad_100"


def test_the_sites_list_stays_and_gains_the_running_mode(box, pbs):
    box.qmgr("set node cray1_40 resources_available.aoe = hemi_50")
    pbs.converge()
    assert box.having("aoe")["cray1_40"] == "hemi_50,quad_100"


@pytest.mark.parametrize(
    ("tool", "fault", "message"),
    [("capmc", kind, "capmc get_numa_capabilities does not work") for kind in ("exit", "e", "nid_e", "garbage")]
    + [("cnselect", "exit", "running mode cannot be read")],
)
def test_modes_need_working_tools(box, pbs, tool, fault, message):
    box.control("fault", tool, fault)
    with pytest.raises(PbsError, match=message):
        pbs.site(xeon_phi=MODES)
    assert not box.log("requests")
    box.qmgr("set node cray1_40 provision_enable = true")
    assert message in str(pbs.site()["notes"])


@pytest.mark.parametrize("version", ["14.1.2"])
def test_hosts_with_several_vnodes_are_not_made_provisionable(box, pbs):
    notes = pbs.converge(xeon_phi=MODES)["notes"]
    assert list(box.having("provision_enable")) == ["cray1_40_0", "cray1_41_0", "cray1_42_0", "cray1_47_0"]
    assert any(note.startswith("cray1_[43-44]_[0-3]: ") for note in notes)
    assert (box.having("hbmem")["cray1_40_0"], box.having("hbmem")["cray1_43_2"]) == ("16384mb", "4096mb")


@pytest.mark.parametrize("version", ["13.0.406"])
def test_13_keeps_its_vntype_and_gets_no_hook(box, pbs):
    pbs.converge(xeon_phi=MODES)
    assert box.having("vntype")["cray1_40_0"] == "cray_compute_knl"
    assert not box.hook(OURS)


def test_another_provision_hook_stays_unless_replaced(box, pbs):
    box.qmgr(f"unset pbshook {BUILTIN} event")
    box.add_hook("theirs", "provision", "# theirs\n")
    assert "theirs stays" in str(pbs.converge(xeon_phi=MODES)["notes"])
    assert not box.hook(OURS)
    pbs.converge(xeon_phi=MODES | {"replace_hook": True})
    assert (box.hook(OURS)["event"], box.hook("theirs")["event"]) == ("provision", '""')
    assert box.qmgr("export hook theirs application/x-python default").endswith("# theirs\n")


@pytest.mark.parametrize("version", ["18.1.4"])
@pytest.mark.parametrize("builtin_loads", [True, False])
def test_ours_is_in_force_after_an_upgrade_and_every_restart(box, pbs, builtin_loads):
    pbs.site(xeon_phi=MODES)
    if builtin_loads:
        box.control("fault", "hook_order", "builtin")
    box.control("upgrade", "23.06.06")
    assert bool(box.hook(BUILTIN)) == builtin_loads != bool(box.hook(OURS))
    assert pbs.converge(xeon_phi=MODES)["changed"]
    assert box.hook(OURS)["event"] == "provision"
    box.control("fault", "hook_order", "builtin")
    box.control("restart")
    assert (box.hook(OURS)["event"], box.hook(BUILTIN)["event"]) == ("provision", '""')


def test_provisioning_vnodes_are_left_for_the_next_run(box, pbs):
    box.control("state", "cray1_40", "provisioning")
    assert "cray1_40: these vnodes are provisioning" in str(pbs.converge(xeon_phi=MODES)["notes"])
    assert "cray1_40" not in box.having("aoe")
    box.control("state", "cray1_40")
    assert "~ vnode cray1_40: " in pbs.converge(xeon_phi=MODES)["diff"]


def test_inventory_check_is_replaced_only_while_there_is_cause(box, pbs):
    def in_force():
        return box.hook("PBS_alps_inventory_check")["enabled"] == "true", bool(box.hook("hpcops_inventory_check"))

    blue = [{"nids": "8", "add": {"vntype": "blue"}}]
    pbs.converge()
    assert in_force() == (True, False)
    pbs.converge(vnodes=blue, inventory_check="builtin")
    assert in_force() == (True, False)
    assert "unsupported" in pbs.converge(vnodes=blue)["diff"]
    assert in_force() == (False, True)
    pbs.converge(vnodes=[{"nids": "8", "remove": {"vntype": "blue"}}])
    assert in_force() == (True, False)


def test_current_aoe_is_only_ever_the_running_mode(box, pbs):
    with pytest.raises(PbsError, match=r"current_aoe: cray1_40 do not run snc4_0, but quad_100"):
        pbs("pbs_vnode", nids="40,43", attributes={"current_aoe": "snc4_0"})
    assert not box.log("requests")
    pbs("pbs_vnode", nids="43", attributes={"current_aoe": "snc4_0"})
