"""Hosts that are not Crays and have several vnodes: n1 without CPUs, beside n1[0] and n1[1]."""

import pytest
import yaml
from driving import Local, PbsError
from hook_running import installed, run_hook
from sandboxes import Sandbox

N1 = ["n1", "n1[0]", "n1[1]"]
SCRATCH = {"scratch": {"type": "size", "flag": "hn"}, "rack": {"flag": "h"}}


@pytest.fixture
def box(tmp_path, version):
    return Sandbox(tmp_path / "box", version, hosts="n[1-4]", vnodes_per_host=2)


def offline(box):
    return [name for name, state in box.having("state").items() if "offline" in state]


@pytest.mark.parametrize("version", ["14.1.2", "23.06.06"])
def test_a_hosts_name_means_all_its_vnodes(box, pbs):
    run = pbs.converge(vnodes=[{"names": "n1", "attributes": {"state": "offline", "comment": "fan"}}])["run"]
    assert sorted(offline(box)) == sorted(box.having("comment")) == N1
    pbs("pbs_undo", run=run)
    assert not offline(box)


@pytest.mark.parametrize("rule", [{"names": "n1[0], n2[1]"}, {"vnodes": ["n1[0]", "n2[1]"]}, {"vnodes": "n[1-2]"}])
def test_single_vnodes(box, pbs, rule):
    pbs.converge(vnodes=[rule | {"attributes": {"state": "offline"}}])
    assert offline(box) == (["n1", "n2"] if rule.get("vnodes") == "n[1-2]" else ["n1[0]", "n2[1]"])


def test_an_amount_is_not_counted_twice(box, pbs):
    pbs.converge(
        resources=SCRATCH, vnodes=[{"names": "n1", "resources": {"scratch": "100gb", "rack": "r1", "ncpus": 0}}]
    )
    assert box.having("scratch") == {"n1": "100gb"} and sorted(box.having("rack")) == N1
    assert [box.vnodes()[name]["ncpus"] for name in N1] == ["0", "8", "8"]
    verdicts = [
        pbs("pbs_request_info", request=f"-l select=1:scratch={size}")["verdict"] for size in ("100gb", "101gb")
    ]
    assert verdicts == ["runs", "never"]
    with pytest.raises(PbsError, match=r"n1\[0\], n1\[1\] have their own ncpus"):
        pbs.site(vnodes=[{"names": "n1", "resources": {"ncpus": 16}}])


def test_export_tells_a_host_from_its_natural_vnode(box, pbs, tmp_path):
    rules = [{"names": "n[1-2]", "resources": {"rack": "r1"}}, {"vnodes": "n3", "attributes": {"Priority": 5}}]
    rules.append({"vnodes": ["n4", "n4[0]", "n4[1]"], "resources": {"scratch": "1gb"}})
    pbs.converge(resources=SCRATCH, vnodes=rules)
    variables = yaml.safe_load(pbs.path(pbs("pbs_export", dest="out")["path"]).read_text())
    assert sorted(variables["pbs_vnodes"], key=str) == sorted(rules, key=str)
    assert Sandbox(tmp_path / "copy", "", snapshot=pbs("pbs_snapshot")["snapshot"]).vnodes() == box.vnodes()


def test_fabrics(box, pbs):
    pbs.converge(fabrics={"ib": "n[1-2]", "opa": "n[3-4]"})
    assert len(box.having("ib")) == 6 and "resources_max.nodect = 2" in box.qmgr("list queue ib")
    answers = [
        pbs("pbs_request_info", request=f"-q fabrics -l select={chunks}")
        for chunks in ("2:ncpus=16", "3:ncpus=16", "1:vnode=n3[1]")
    ]
    assert [(answer["verdict"], answer["queue"]) for answer in answers] == [
        ("runs", "ib"),
        ("refused", None),
        ("runs", "opa"),
    ]
    assert "n1[" not in installed(box, "hpcops_submission").read_text().partition("end of settings")[0]


def test_a_failed_stop_takes_the_whole_host_offline(box, pbs, python):
    pbs.converge(job_switches={"pubnet": {"start": "true", "stop": "false"}})
    given = {"job": {"Resource_List.pubnet": True, "euser": "root"}, "conf": box.conf, "host": "n1"}
    given |= {"vnodes": box.for_hooks(), "job_vnodes": ["n1[0]"]}
    for event in ("execjob_begin", "execjob_end"):
        outcome = run_hook(python, installed(box, "hpcops_job_switches"), event={"type": event}, **given)
    assert [name for name, key, _ in outcome["writes"] if key == "state"] == N1


def test_amounts_are_judged_once_all_rules_have_had_their_say(box, pbs):
    host, parts = {"resources": {"scratch": "2gb"}}, {"vnodes": ["n1[0]", "n1[1]"], "resources": {"scratch": "1gb"}}
    with pytest.raises(PbsError, match="have their own scratch"):
        pbs.site(resources=SCRATCH, vnodes=[{"names": "n1"} | host, parts])
    pbs.converge(resources=SCRATCH, vnodes=[parts])
    pbs.converge(vnodes=[{"where": {"host": "n1"}} | host, parts | {"resources": {"scratch": None}}])
    assert box.having("scratch") == {"n1": "2gb"}


def test_ranges_of_a_hosts_vnodes(tmp_path):
    box = Sandbox(tmp_path, hosts="n[1-11]", vnodes_per_host=2)
    pbs, out = Local.of(box), {"attributes": {"state": "offline"}}
    with pytest.raises(PbsError, match=r"can mean two things; write n1\[\[0-1\]\] or n\[10-11\]"):
        pbs("pbs_vnode", vnodes="n1[0-1]", **out)
    pbs("pbs_vnode", vnodes="n1[[0-1]], n[2-3][1], n4[0-1]", **out)
    assert offline(box) == ["n1[0]", "n1[1]", "n2[1]", "n3[1]", "n4[0]", "n4[1]"]


def test_a_where_gives_each_host_an_amount_once(box, pbs):
    pbs.converge(resources=SCRATCH, vnodes=[{"where": {"arch": "linux"}, "resources": {"scratch": "1gb"}}])
    assert list(box.having("scratch")) == ["n1", "n2", "n3", "n4"]
