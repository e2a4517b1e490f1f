import pytest
from driving import Local
from sandboxes import VERSIONS, Sandbox


def test_intel_node_on_a_plain_cluster(tmp_path):
    box = Sandbox(tmp_path, hosts="node[01-24]")
    result = Local.of(box).converge(
        resources={"intel_node": {"type": "string_array", "flag": "h"}},
        vnodes=[{"names": "node[01-04,14-23]", "resources": {"intel_node": "yes"}}],
    )
    assert list(box.having("intel_node")) == [f"node{n:02}" for n in (*range(1, 5), *range(14, 24))]
    assert "~ vnode node[01-04,14-23]: resources_available.intel_node = yes\n" in result["diff"]


@pytest.mark.parametrize(
    "selector",
    [{"nids": "8-9"}, {"nids": ["00008", "9"]}, {"names": "cray1_[8-9]"}, {"where": {"PBScraynid": ["8", "9"]}}],
)
@pytest.mark.parametrize(("version", "folded"), [("14.1.2", "cray1_[8-9]_[0-1]"), ("23.06.06", "cray1_[8-9]")])
def test_per_node_and_per_numa_alike(pbs, selector, folded):
    assert (
        f"~ vnode {folded}: comment = here\n"
        in pbs.converge(vnodes=[selector | {"attributes": {"comment": "here"}}])["diff"]
    )


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ({"xeon_phi": True, "mode": "snc4_0"}, "cray1_43 cray1_44"),
        ({"xeon_phi": False}, "login1 cray1_8 cray1_9 cray1_10 cray1_11 cray1_20"),
        ({"accelerator": True}, "cray1_20"),
        ({"vntype": "cray_login"}, "login1"),
        ({"cores": 24, "mem": "64gb", "accelerator": False}, "cray1_8 cray1_9 cray1_10 cray1_11"),
        ({"labels": "fat"}, ""),
    ],
)
def test_where(box, pbs, where, names):
    pbs.converge(vnodes=[{"where": where, "attributes": {"priority": 3}}])
    assert list(box.having("Priority")) == names.split()


def test_where_sees_what_a_later_rule_sets(box, pbs):
    pbs.converge(
        vnodes=[{"where": {"vntype": "blue"}, "attributes": {"priority": 3}}, {"nids": "8", "add": {"vntype": "blue"}}]
    )
    assert box.having("Priority") == {"cray1_8": "3"}


def test_a_later_rule_wins_and_null_unsets(box, pbs):
    box.qmgr("set node cray1_10 priority = 9")
    pbs.converge(
        vnodes=[{"nids": "8-10", "attributes": {"priority": 1}}, {"nids": "9-10", "attributes": {"Priority": None}}]
    )
    assert box.having("Priority") == {"cray1_8": "1"}


def test_vntype_roles(box, pbs):
    box.qmgr("set node cray1_40 resources_available.vntype = cray_compute_knl")
    pbs.converge(vnodes=[{"nids": "8,40", "add": {"vntype": ["blue", "cray_serial"]}}])
    assert [box.having("vntype")[name] for name in ("cray1_8", "cray1_40")] == [
        "cray_compute,blue,cray_serial",
        "cray_compute_knl,blue,cray_serial",
    ]
    result = pbs.converge(vnodes=[{"nids": "8-9,40", "remove": {"vntype": "blue"}}])
    assert box.having("vntype")["cray1_40"] == "cray_compute_knl,cray_serial"
    assert "cray1_9" not in str(result["commands"])


@pytest.mark.parametrize("version", VERSIONS)
def test_down_nids_are_reported_and_skipped(box, pbs):
    notes = pbs.converge(vnodes=[{"nids": "11-13", "attributes": {"priority": 3}}])["notes"]
    assert {"pbs_vnodes[0]: nids 12 are skipped (down)", "pbs_vnodes[0]: nids 13 are skipped (interactive)"} <= set(
        notes
    )
    assert all(name.startswith("cray1_11") for name in box.having("Priority"))


def test_offline_keeps_other_states(box, pbs):
    box.control("state", "cray1_8", "job-exclusive")
    pbs.converge(vnodes=[{"nids": "8", "attributes": {"state": "offline"}}])
    assert box.having("state")["cray1_8"] == "job-exclusive,offline"
    pbs.converge(vnodes=[{"nids": "8", "attributes": {"state": "free"}}])
    assert box.having("state")["cray1_8"] == "job-exclusive"


@pytest.mark.parametrize(
    "edit", [{"resources": {"aoe": "a2a_0"}}, {"resources": {"aoe": None}}, {"remove": {"aoe": "quad_100"}}]
)
def test_no_rule_takes_the_running_mode_out_of_the_list(box, pbs, edit):
    pbs.site()
    pbs("pbs_vnode", nids="40", attributes={"priority": 5}, **edit)
    box.control("restart")
    assert box.having("Priority") == {"cray1_40": "5"}


def test_check_mode_shows_the_true_plan_and_writes_nothing(box, pbs):
    variables = {
        "resources": {"r": {"flag": "h"}},
        "vnodes": [{"nids": "8", "resources": {"r": "x"}}],
        "xeon_phi": {"modes": "all"},
    }
    before = box.configuration()
    checked = pbs.site(check=True, **variables)
    assert box.configuration() == before
    applied = pbs.site(**variables)
    assert (checked["diff"], checked["commands"]) == (applied["diff"], applied["commands"])


def test_a_where_that_a_later_rule_overtakes_writes_nothing(box, pbs):
    rules = [{"nids": "8-9", "where": {"comment": None}, "attributes": {"state": "offline"}}]
    pbs.converge(vnodes=[*rules, {"nids": "8", "attributes": {"comment": "good"}}])
    assert [name for name, state in box.having("state").items() if state == "offline"] == ["cray1_9"]
