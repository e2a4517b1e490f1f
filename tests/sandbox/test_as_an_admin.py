"""What an admin who tries the sandbox types, and what a real PBS takes."""

import shutil

import pytest
from driving import Local
from sandboxes import RECORDINGS, Sandbox


def test_settings_that_real_pbs_takes(box, pbs):
    attributes = {"python_restart_max_hooks": 1000, "job_sort_formula": "log(ncpus + 1) * 1e3", "managers": "ann@head2"}
    pbs.converge(server_attributes=attributes)
    assert "managers = ann@head2" in box.qmgr("list server")


def test_a_new_node(box, tmp_path):
    box.control("node", "48")
    box.control("hup")
    assert box.having("current_aoe")["cray1_48"] == "quad_100"
    assert (
        Sandbox(tmp_path / "plain", hosts="n1").call("sandbox", "node", "48").stderr == "this sandbox is not a Cray\n"
    )


@pytest.fixture
def dump(tmp_path):
    plain = Sandbox(tmp_path / "plain", "19.1.3", hosts="n[1-3]")
    plain.qmgr(
        "create resource rack flag = h", "set node n2 resources_available.rack = r1", "create queue q queue_type = e"
    )
    Local.of(plain)("pbs_snapshot", dest=str(tmp_path / "dump"))
    return plain, tmp_path / "dump"


def test_from_a_pasted_dump(dump, tmp_path):
    plain, saved = dump
    (saved / "server/qstat_Bf.out").unlink()
    for path, command in (("node/pbsnodes_va.out", "pbsnodes -av"), ("server/qmgr_ps.out", "qmgr -c 'p s'")):
        lines = [f"[root@sdb ~]# {command}", *(saved / path).read_text().splitlines(), "[root@sdb ~]# "]
        (saved / path).write_bytes(("\ufeff" + "".join(f"    {line}  \r\n" for line in lines)).encode())
    assert Sandbox(tmp_path / "copy", "", snapshot=saved).configuration() == plain.configuration()


def test_from_the_vnodes_alone(dump, tmp_path):
    plain, saved = dump
    shutil.rmtree(saved / "server")
    copy = Sandbox(tmp_path / "copy", "", snapshot=saved)
    assert (
        copy.vnodes() == plain.vnodes()
        and Local.of(copy)("pbs_request_info", request="-l ncpus=1")["verdict"] == "runs"
    )
    with pytest.raises(ValueError, match="is not a snapshot directory"):
        Sandbox(tmp_path / "none", "", snapshot=RECORDINGS)
