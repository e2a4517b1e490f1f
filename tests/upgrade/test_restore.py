import json
import stat
from pathlib import Path

import pytest
from driving import Local, PbsError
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
    "queues": {"q": {"enabled": True}, "workq": {"resources_max": {"ncpus": 4}}},
    "server_attributes": {"default_queue": "q", "max_array_size": 5},
    "sched_attributes": {"do_not_span_psets": True},
    "sched_config": {"round_robin": True},
    "hooks": {"h": {"event": "queuejob", "content": "import pbs\n"}},
}


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_the_snapshot_from_before_a_run_comes_back(tmp_path, version):
    box = Sandbox.recorded_machine(tmp_path, version)
    pbs, before = Local.of(box), box.configuration()
    result = pbs.converge(backup=True, **CHANGES)
    assert pbs.said == [f"To undo this run: {result['undo']}"]
    changed = box.configuration()
    assert pbs("pbs_restore", check=True, src=result["snapshot"])["diff"] and box.configuration() == changed
    pbs("pbs_restore", src=result["snapshot"])
    assert box.configuration() == before
    assert not pbs("pbs_restore", src=result["snapshot"])["changed"]


def test_what_was_deleted_comes_back_and_a_broken_node_stays_offline(box, pbs):
    before = box.configuration()
    pbs("pbs_snapshot", dest="saved")
    box.qmgr(
        "delete resource intel_node",
        "delete queue knl",
        "delete hook knl_provision",
        "set node cray1_20_0 state = offline",
    )
    assert "cray1_20_0: taken offline since" in str(pbs("pbs_restore", src="saved")["notes"])
    box.qmgr("set node cray1_20_0 state -= offline")
    assert box.configuration() == before


@pytest.mark.parametrize("target", ["18.1.4", "23.06.06"])
def test_on_the_new_version(box, pbs, target):
    pbs("pbs_snapshot", dest="saved")
    box.control("upgrade", target)
    pbs("pbs_restore", src="saved")
    vnodes = box.vnodes()
    assert (vnodes["cray1_40"]["vntype"], vnodes["cray1_40"]["ncpus"], vnodes["cray1_11"]["state"]) == (
        "cray_compute_knl",
        "64",
        "offline",
    )
    assert box.hook("pbs_cgroups") and not pbs("pbs_restore", src="saved")["changed"]


def test_a_snapshot_is_private_and_reads_as_the_live_complex(box, pbs):
    box.run("qsub", "-v", "f=() {\n    a = b\n},TOKEN=hunter2," + "A=b," * 50 + "KEY=hunter2")
    saved = Path(pbs("pbs_snapshot")["snapshot"])
    for path in (saved, *saved.rglob("*")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077
        assert path.is_dir() or b"hunter2" not in path.read_bytes()
    for module in ("pbs_info", "cray_info"):
        assert pbs(module, snapshot=str(saved)) | {"engine": 0} == pbs(module) | {"engine": 0}
    assert pbs.site(check=True, snapshot=str(saved), **CHANGES)["diff"] == pbs.site(check=True, **CHANGES)["diff"]
    with pytest.raises(PbsError, match="snapshot cannot be changed"):
        pbs.site(snapshot=str(saved))


def test_formats(box, pbs):
    about = Path(pbs("pbs_snapshot", dest="saved")["snapshot"]) / "hpcops.json"
    assert json.loads(about.read_text())["format"] == 1
    about.write_text('{"format": 2}')
    with pytest.raises(PbsError, match="format 2, from a newer version"):
        pbs("pbs_restore", src="saved")
    with pytest.raises(PbsError, match="not empty and is not a snapshot"):
        pbs("pbs_snapshot", dest="bin")


def test_vnodes_that_were_split_since_keep_their_hardware(tmp_path):
    box = Sandbox.recorded_machine(tmp_path)
    box.qmgr("set node cray1_8 priority = 4")
    Local.of(box)("pbs_snapshot", dest="saved")
    box.happen({"event": "mom_config", "add": "$vnode_per_numa_node true"})
    box.control("hup")
    assert Local.of(box)("pbs_restore", src="saved")["commands"] == ["set node cray1_8_[0-1] Priority = 4"]


@pytest.mark.parametrize(
    ("comment", "arrives"), [(b"x'; create queue extra; \"y", "x'; create queue extra; 'y"), (b"d\xe9faut", "d?faut")]
)
def test_a_comment_that_qmgr_cannot_carry_is_respelled(box, pbs, comment, arrives):
    listing = Path(pbs("pbs_snapshot", dest="saved")["snapshot"]) / "node/pbsnodes_va.out"
    listing.write_bytes(listing.read_bytes().replace(b"bad DIMM", comment))
    assert "qmgr cannot carry comment" in str(pbs("pbs_restore", src="saved")["notes"])
    assert box.having("comment")["cray1_11_0"] == arrives and "create queue extra" not in box.qmgr("print server")
