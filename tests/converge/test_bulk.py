import time

import pytest
from driving import Cut, Local, PbsError
from sandboxes import Sandbox

VARIABLES = {
    "resources": {
        kind: {"type": kind, "flag": "h"} for kind in ("string", "string_array", "long", "size", "float", "boolean")
    },
    "vnodes": [
        {
            "nids": "8-11",
            "resources": {
                "string": "it's $(x) \\",
                "string_array": ["a", "b"],
                "long": 0,
                "size": "1gb",
                "float": 1.5,
                "boolean": False,
            },
        },
        {"nids": "9-10", "attributes": {"priority": -3, "comment": "{{ 1 }}", "state": "offline", "queue": "workq"}},
        {"nids": "20", "resources": {"accelerator_model": None}},
    ],
    "xeon_phi": {"modes": "all"},
}


def node_requests(box):
    return [line for line in box.log("requests") if " node " in line]


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_both_methods_end_the_same(tmp_path, version):
    outcomes = []
    for method in ("qmgr", "bulk"):
        box = Sandbox.recorded_machine(tmp_path / "box", version)
        result = Local.of(box).converge(write_method=method, **VARIABLES)
        outcomes.append((result["diff"], result["commands"], box.configuration()))
        requests = node_requests(box)
        box.root.rename(tmp_path / method)
    assert outcomes[0] == outcomes[1]
    assert requests[-3:] == ["set node cray1_9", "set node cray1_10", "unset node cray1_20"]


def test_a_large_machine_takes_no_request_for_each_vnode(tmp_path):
    box = Sandbox(tmp_path, xeon_phi="40-4431")
    pbs = Local.of(box)
    result = pbs.site(xeon_phi={"modes": ["quad_100", "a2a_0"]})
    assert "~ vnode cray1_[40-4431]: provision_enable = True\n" in result["diff"]
    assert len(result["diff"].splitlines()) < 9 and len(result["commands"]) < 20
    assert not node_requests(box) and len(pbs.scripts) == 5
    requests, pbs.scripts = box.log("requests"), []
    assert not pbs.site(xeon_phi={"modes": ["quad_100", "a2a_0"]})["changed"]
    assert box.log("requests") == requests and len(pbs.scripts) == 3
    assert set(box.log("alps")) == {"QUERY SYSTEM"}


def test_a_small_change_and_an_old_pbs_use_qmgr(tmp_path):
    for version, nids in (("23.06.06", "40"), ("14.1.2", "40-2039")):
        box = Sandbox(tmp_path / version, version, xeon_phi="40-2039")
        Local.of(box)("pbs_vnode", nids=nids, attributes={"priority": 1})
        assert box.log("requests") == node_requests(box)
    with pytest.raises(PbsError, match="bulk needs"):
        Local.of(box)("pbs_vnode", nids="40", attributes={"priority": 2}, write_method="bulk")


def test_a_slow_write_says_so_first_and_shows_progress(tmp_path):
    box = Sandbox(tmp_path, xeon="1-2000")
    pbs = Local.of(box)
    pbs("pbs_vnode", nids="1-100", attributes={"queue": "workq"})
    assert pbs.said[1].startswith("Writing will take about 40 s")
    assert "% written" in pbs.said[2]


def test_the_read_back_decides(box, pbs):
    box.control("fault", "periodic", "discard", "--times=1")
    with pytest.raises(PbsError, match=r"(?s)server's log.*Not applied:\n  ~ vnode cray1_8: Priority = 1"):
        pbs("pbs_vnode", nids="8", attributes={"priority": 1}, write_method="bulk")
    assert not box.hook("hpcops_bulk")


@pytest.mark.parametrize(("dies_at", "acted"), [("end=$((", False), ('rm -f "$ticket"*', True)])
def test_an_admins_edit_outlasts_an_abandoned_hook(box, pbs, dies_at, acted):
    def die(script):
        if dies_at not in script:
            return script
        pbs.run_script(script.replace(dies_at, f"exit; {dies_at}"))
        raise Cut

    pbs.tamper = die
    with pytest.raises(Cut):
        pbs("pbs_vnode", nids="8-9", attributes={"priority": 1}, write_method="bulk")
    box.qmgr("set node cray1_8 priority = 7")
    time.sleep(1.1)
    assert box.having("Priority") == {"cray1_8": "7"} | ({"cray1_9": "1"} if acted else {})
    assert box.hook("hpcops_bulk")
    assert Local.of(box)("pbs_server")["commands"] == ["delete hook hpcops_bulk"]


def test_nodes_return_to_service_through_the_hook_and_stay_so(box, pbs):
    names = ",".join(f"cray1_{nid}" for nid in (8, 9, 10, 40))
    pbs("pbs_vnode", names=names, attributes={"state": "offline", "comment": "maintenance"}, write_method="bulk")
    box.control("state", "cray1_10", "down", "offline")
    (box.root / "requests.log").unlink()
    pbs("pbs_vnode", names=names, attributes={"state": "free", "comment": None}, write_method="bulk")
    assert [line for line in box.log("requests") if " node " in line] == ["set node cray1_10"]
    box.control("restart")
    box.control("tick")
    assert set(box.having("state").values()) == {"free"} and not box.having("comment")
