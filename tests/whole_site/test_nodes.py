import pytest
from driving import Local, PbsError
from sandboxes import VERSIONS, Sandbox

RACK = {"resources": {"rack": {"flag": "h"}}}


@pytest.mark.parametrize("version", VERSIONS)
def test_one_run_creates_nodes_with_their_values_and_check_shows_it(box, pbs):
    variables = RACK | {"nodes": [{"names": "n[1-4]"}], "vnodes": [{"names": "n[2-4]", "resources": {"rack": "a"}}]}
    shown = pbs.site(check=True, **variables)["diff"]
    assert "+ node n[3-4]" in shown and "n[2-4]: resources_available.rack = a" in shown and "n3" not in box.vnodes()
    pbs.converge(**variables)
    assert box.having("rack") == dict.fromkeys(("n2", "n3", "n4"), "a") and not box.hook("hpcops_new_nodes")


def test_a_node_is_created_with_its_values_so_that_no_job_comes_between(box, pbs):
    result = pbs.site(**RACK, nodes=[{"names": "n3"}], vnodes=[{"names": "n3", "resources": {"rack": "a"}}])
    [creation] = [line for line in result["commands"] if "node n3" in line]
    assert creation.startswith("create") and "rack" in creation and box.having("rack") == {"n3": "a"}


def test_groups_select_and_a_nodes_own_variables_win(box, pbs):
    pbs.groups = {"compute": ["n1", "n2", "n3.example.org"], "fast": ["n2", "n3.example.org"]}
    pbs.host_vars = {"n2": {"pbs_node_resources": {"rack": "own"}, "pbs_node_attributes": {"priority": 4}}}
    rules = [{"group": "compute", "resources": {"rack": "a"}}]
    pbs.converge(**RACK, nodes=[{"group": "compute"}], vnodes=rules, fabrics={"ib": {"group": "fast"}})
    assert box.having("rack") == {"n1": "a", "n2": "own", "n3": "a"} and box.having("Priority") == {"n2": "4"}
    assert [name for name, value in box.having("ib").items() if value == "True"] == ["n2", "n3"]
    assert box.vnodes()["n3"]["Mom"] == "n3.example.org"


def test_a_node_with_a_job_is_never_deleted(box, pbs):
    box.control("job", box.run("qsub").strip(), "R", "n2")
    with pytest.raises(PbsError, match=r"n2 is not deleted, because it has the jobs 0\.sdb"):
        pbs.site(nodes=[{"names": "n[1-2]", "state": "absent"}])
    assert list(box.vnodes()) == ["n1", "n2"]
    assert any("n2 stays" in note for note in pbs.site(nodes=[{"names": "n3"}], exclusive=["nodes"])["notes"])
    assert list(box.vnodes()) == ["n2", "n3"]


def test_a_rule_may_still_name_a_node_that_is_absent(box, pbs):
    nodes = [{"names": "n[1-3]"}, {"names": "n2", "state": "absent"}]
    pbs.converge(nodes=nodes, vnodes=[{"names": "n[1-3]", "attributes": {"priority": 2}}])
    assert box.having("Priority") == {"n1": "2", "n3": "2"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "give either names or group"),
        ({"group": "nobody"}, "nobody"),
        ({"names": "n3;qterm"}, "n3;qterm"),
        ({"names": "lost"}, "finds no address for lost"),
        ({"names": "n1", "mom": "other"}, "n1 have another Mom"),
        ({"names": "n[3-4]", "mom": "n3"}, "an entry with one node"),
    ],
)
def test_mistakes_are_found_before_the_first_write(box, pbs, entry, message):
    box.control("fault", "unknown_host", "lost")
    before = box.configuration()
    with pytest.raises(PbsError, match=message):
        pbs.site(**RACK, nodes=[{"names": "n5"}, entry])
    assert box.configuration() == before


def test_vnodes_that_a_mom_reports_later_wait_for_the_next_run(box, pbs):
    definitions = "n3[0]: resources_available.ncpus = 8\n"
    pbs.on_mom("n3")("pbs_mom", files={"config.d/vnodes": {"content": definitions}})
    box.control("fault", "silent_moms", "yes")
    variables = RACK | {"nodes": [{"names": "n3"}], "vnodes": [{"names": "n3", "resources": {"rack": "a"}}]}
    assert any("n3 are new" in note for note in pbs.site(**variables)["notes"])
    assert box.hook("hpcops_new_nodes")["event"] == "runjob"
    assert "new_nodes" in [each["check"] for each in pbs("pbs_doctor", fail_on="never")["findings"]]
    box.control("fault", "silent_moms")
    box.control("hup")
    # As the hook leaves a vnode that a job was about to start on.
    box.qmgr("set node n3[0] state = offline")
    (box.home / "hpcops" / "held-n3[0]").touch()
    pbs.converge(**variables)
    assert box.vnodes()["n3[0]"]["state"] == "free" and box.having("rack") == {"n3": "a", "n3[0]": "a"}
    assert not box.hook("hpcops_new_nodes") and not list(box.home.glob("hpcops/held-*"))


def test_the_module(box, pbs):
    assert pbs("pbs_node", names="n3", attributes={"priority": 3})["changed"]
    assert box.having("Priority") == {"n3": "3"} and not pbs("pbs_node", names="n3")["changed"]
    assert pbs("pbs_node", names="n3", state="absent")["changed"] and "n3" not in box.vnodes()


@pytest.mark.parametrize("nodes", [[], [{"group": "empty"}], [{"names": "n9", "state": "absent"}]])
def test_exclusive_never_deletes_every_node(pbs, nodes):
    pbs.groups = {"empty": []}
    with pytest.raises(PbsError, match="names none to keep"):
        pbs.site(nodes=nodes, exclusive=["nodes"])


def test_hosts_that_differ_only_in_their_domain(box, pbs):
    pbs.converge(nodes=[{"names": "c1.east,c1.west"}], vnodes=[{"vnodes": "c1.east", "attributes": {"priority": 1}}])
    with pytest.raises(PbsError, match="c1 can mean"):
        pbs.site(nodes=[{"names": "c1", "state": "absent"}])
    pbs.site(nodes=[{"names": "c1.east", "state": "absent"}])
    assert list(box.vnodes()) == ["n1", "n2", "c1.west"]
    pbs.groups = {"both": ["d1.east", "d1.west"]}
    with pytest.raises(PbsError, match="would both be the node d1"):
        pbs.site(nodes=[{"group": "both"}])


def test_a_retired_host_does_not_stop_the_way_back(box, pbs):
    pbs("pbs_snapshot", dest="saved")
    run = pbs.site(nodes=[{"names": "n2", "state": "absent"}], queues={"q": {}})["run"]
    box.control("fault", "unknown_host", "n2")
    for result in (pbs("pbs_undo", check=True, run=run), pbs("pbs_restore", src="saved")):
        assert "- queue q" in result["diff"] and any("n2: not created again" in note for note in result["notes"])


def test_a_vnodes_name_is_not_read_as_a_range(tmp_path):
    pbs = Local.of(Sandbox(tmp_path, hosts="n1,n10", vnodes_per_host=2))
    with pytest.raises(PbsError, match="is a vnode, and not a node"):
        pbs.site(nodes=[{"names": "n1[0]", "state": "absent"}])
