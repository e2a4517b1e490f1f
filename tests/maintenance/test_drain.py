import re

import pytest
import yaml
from driving import Local, PbsError, playbook
from sandboxes import ROOT, VERSIONS, Sandbox

NODES = {"nids": "8-10"}


def offline(box):
    return sorted(name for name, state in box.having("state").items() if "offline" in state)


@pytest.mark.parametrize("version", VERSIONS[2:])
def test_there_and_back(box, pbs):
    pbs.site(restart_guard="always")
    box.qmgr('set node cray1_8 comment = "slow | old"', 'set node cray1_9 state = offline, comment = "bad DIMM"')
    before = box.configuration()
    assert pbs("pbs_drain", check=True, select=NODES, reason="New BIOS")["changed"] and box.configuration() == before
    result = pbs("pbs_drain", select=NODES, reason="New BIOS")
    assert result["idle"] and result["notes"] == ["cray1_9: offline for another reason (bad DIMM), and left so"]
    box.control("restart")
    box.control("tick")
    assert offline(box) == ["cray1_10", "cray1_8", "cray1_9"]
    comment = box.having("comment")["cray1_8"]
    assert re.fullmatch(r"drained by \S+ on [0-9: -]{16}: New BIOS \| before: slow \| old", comment)
    assert not pbs("pbs_drain", select=NODES, reason="New BIOS")["changed"]
    assert pbs("pbs_drain", select=NODES, reason="And fans")["changed"]
    assert pbs("pbs_resume", select=NODES)["offline"] == "cray1_9" and box.configuration() == before
    assert not pbs("pbs_resume", select=NODES)["changed"]


def test_a_node_that_someone_gave_another_comment_stays_offline(box, pbs):
    pbs("pbs_drain", select=NODES, reason="New BIOS")
    box.qmgr('set node cray1_9 comment = "it did not survive"')
    assert pbs("pbs_resume", select=NODES)["offline"] == "cray1_9" and offline(box) == ["cray1_9"]


def test_a_node_goes_with_all_its_vnodes(tmp_path):
    box = Sandbox(tmp_path, hosts="n[1-2]", vnodes_per_host=2)
    Local.of(box)("pbs_drain", select={"vnodes": "n1[0]"}, reason="Fans")
    assert offline(box) == ["n1", "n1[0]", "n1[1]"]


def test_a_node_that_is_down_in_alps_is_taken_too(box, pbs):
    box.control("node", "8", "--state", "down")
    assert not pbs("pbs_drain", select={"nids": "8"}, reason="Fans")["notes"] and offline(box) == ["cray1_8"]


@pytest.mark.parametrize(("state", "named"), [("R", r"the jobs 0\.sdb on cray1_9"), ("S", r"suspended jobs 0\.sdb")])
def test_it_names_a_job_and_never_ends_it(box, pbs, state, named):
    box.control("job", box.run("qsub").strip(), state, "cray1_9")
    assert not pbs("pbs_drain", select=NODES, reason="Fans", wait_seconds=0)["idle"]
    with pytest.raises(PbsError, match=named):
        pbs("pbs_drain", select=NODES, reason="Fans", wait_seconds=1)
    assert f"job_state = {state}" in box.run("qstat", "-f") and len(offline(box)) == 3
    pbs.say = lambda text: box.run("qdel", "0.sdb")
    assert pbs("pbs_drain", select=NODES, reason="Fans", wait_seconds=60)["idle"]


def test_site_and_export_do_not_fight_it(box, pbs):
    rules = [{"nids": "8-9", "attributes": {"state": "free", "comment": "fine"}}]
    pbs.converge(vnodes=rules)
    pbs("pbs_drain", select=NODES, reason="Fans")
    assert not pbs.site(vnodes=rules)["changed"]
    with open(pbs("pbs_export", dest="export")["path"]) as file:
        assert yaml.safe_load(file)["pbs_vnodes"] == [{"nids": "8-9", "attributes": {"comment": "fine"}}]
    rules.append({"nids": "10", "attributes": {"state": "offline"}})
    pbs.converge(vnodes=rules)
    pbs("pbs_resume", select=NODES)
    assert offline(box) == ["cray1_10"] and not pbs.site(vnodes=rules)["changed"]


@pytest.mark.parametrize(
    ("select", "reason", "message"),
    [(NODES, " ", "say why"), (NODES, "caf\xe9", "pbs_drain_reason"), ({}, "x", "say which vnodes")],
)
def test_mistakes_change_nothing(box, pbs, select, reason, message):
    with pytest.raises(PbsError, match=message):
        pbs("pbs_drain", select=select, reason=reason)
    assert not offline(box)


def test_the_rolling_update_of_the_example(tmp_path):
    box = Sandbox(tmp_path / "box", hosts="n[1-3]", moms=["n[1-3]"])
    count = f"{box.root}/bin/pbsnodes -av | grep -c 'state = offline' > {tmp_path}/{{{{ inventory_hostname }}}}"
    playbook(ROOT / "inventory/university/rolling_update.yml", box.root / "inventory.yml", update_command=count)
    assert [int((tmp_path / name).read_text()) for name in ("n1", "n2", "n3")] == [2, 2, 1] and not offline(box)
