import json

import pytest
from driving import Local, PbsError, product
from sandboxes import RECORDINGS, VERSIONS, Sandbox

HEALTHY = {"xeon_phi": {"modes": "all", "fence": "strict"}, "vnodes": [{"nids": "8", "add": {"vntype": "blue"}}]}


def found(pbs, **options):
    return {
        (each["check"], each["severity"], each["nodes"])
        for each in pbs("pbs_doctor", fail_on="never", **options)["findings"]
    }


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_a_healthy_complex_gets_no_alarm(box, pbs):
    pbs.site(**HEALTHY)
    requests = box.log("requests")
    assert found(pbs, **HEALTHY) == found(pbs) == set()
    assert box.log("requests") == requests


def test_a_healthy_cluster_gets_no_alarm(tmp_path):
    assert not found(Local.of(Sandbox(tmp_path, hosts="n[1-3]")))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new, 1))


def qmgr(*commands):
    return lambda box: box.qmgr(*commands)


def alps(change, hup=False):
    return lambda box: (box.control("node", *change.split()), hup and box.control("hup"))


HARMS = [
    (qmgr("unset node cray1_40 resources_available.aoe"), "aoe_list serious cray1_40"),
    (qmgr("set pbshook PBS_xeon_phi_provision enabled = true"), "provision_hook serious "),
    (qmgr("set node cray1_8 provision_enable = true"), "provision_hook warning cray1_8"),
    (
        lambda box: (box.home / "server_priv/hooks/theirs.HK").write_text("event=provision\n"),
        "provision_clash serious ",
    ),
    (
        qmgr("create resource g type = string, flag = h", "set server node_group_key = g", "delete resource g"),
        "deleted_resource warning ",
    ),
    (
        lambda box: edit(box.home / "server_priv/resourcedef", "PBS", "hbmem type=long flag=h\nPBS"),
        "hbmem_type serious cray1_[40-44,47]",
    ),
    (qmgr("create resource g flag = h", "set node cray1_8 resources_available.g = x"), "not_placed serious cray1_8"),
    (
        qmgr("set node cray1_9 state = offline", "set hook hpcops_restart_guard enabled = false"),
        "offline warning cray1_9",
    ),
    (qmgr("set node cray1_9 resources_available.vntype += blue"), "inventory_check warning cray1_9"),
    (qmgr("set node cray1_40 resources_available.vntype = cray_compute_knl"), "vntype warning cray1_40"),
    (qmgr("set node cray1_40 resources_available.hbmem = 8gb"), "hbmem warning cray1_40"),
    (qmgr("unset node cray1_40 resources_available.hbmem, current_aoe"), "taken_for_plain serious cray1_40"),
    (qmgr("delete queue workq"), "default_queue serious "),
    (alps("40 --mode a2a_0"), "current_aoe serious cray1_40"),
    (alps("12 --state up"), "missing serious cray1_12"),
    (alps("9 --state down"), "not_up warning cray1_9"),
    (alps("9 --state down", hup=True), "stale warning cray1_9"),
    (lambda box: edit(box.root / "state/vnodes.json", '"license": "l", ', ""), "unlicensed serious login1"),
    (lambda box: edit(box.sched_config, "sort_priority HIGH", "hbmem LOW"), "sort_key warning "),
    (lambda box: box.run("qsub", "-l", "select=1:ncpus=999"), "queued_job warning "),
    (lambda box: box.control("fault", "apbasil", "permanent"), "alps serious "),
]


@pytest.mark.parametrize(("harm", "expected"), HARMS, ids=[text for _, text in HARMS])
def test_finding(box, pbs, harm, expected):
    pbs.site(queues={"other": {}})
    assert found(pbs) == {("fence", "advice", "cray1_[40-44,47]")}
    harm(box)
    assert tuple(expected.split(" ")) in found(pbs)


def test_drift_from_the_variables(box, pbs):
    pbs.site(**HEALTHY)
    box.qmgr("set node cray1_8 resources_available.vntype = cray_compute")
    assert found(pbs, **HEALTHY) == {("drift", "warning", "cray1_8")}


def test_a_plain_upgrade_fails_the_run_and_is_written_as_json(tmp_path):
    with pytest.raises(PbsError, match="never carried over"):
        Local(tmp_path)("pbs_doctor", snapshot=str(RECORDINGS / "18.1.4/snapshot"), json="findings.json")
    findings = json.loads((tmp_path / "findings.json").read_text())["findings"]
    assert "cray1_40_0" in product("ranges").expand_names(findings[0]["nodes"])
    assert all(each["consequence"] and each["fix"] for each in findings)
    assert "jobs 0.sdb can never run" in str(findings)
