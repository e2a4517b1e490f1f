import shutil

import pytest
from driving import Local, PbsError
from sandboxes import RECORDINGS, VERSIONS


def snapshot_of(tmp_path, path, data):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_bytes(data)
    return Local(tmp_path)("pbs_info", snapshot=".")


@pytest.mark.parametrize("version", VERSIONS)
def test_live(box, pbs, version):
    box.qmgr('set queue workq acl_users = "bob,alice"', 'set queue workq max_run = "[u:bob=1],[u:eve=2]"')
    info = pbs("pbs_info")
    assert (info["version"], info["cray"]) == (version, True)
    assert info["server"]["default_chunk"] == {"ncpus": 1}
    assert info["queues"]["workq"]["acl_users"] == ["alice", "bob"]
    assert info["queues"]["workq"]["max_run"] == ["[u:bob=1]", "[u:eve=2]"]
    assert info["sched"]["sched_cycle_length"] == "00:20:00"
    assert info["sched_config"]["by_queue"] == ["True prime", "True non_prime"]
    assert info["resources"]["PBScraynid"] == {"type": "string", "flag": "h"}
    assert info["vnodes"]["login1"]["resources_available"]["vntype"] == ["cray_login"]
    assert len(pbs.scripts) == 1


def test_recorded_snapshots():
    old, new = (Local(RECORDINGS)("pbs_info", snapshot=f"{version}/snapshot") for version in ("14.1.2", "18.1.4"))
    assert old["vnodes"]["cray1_40_0"]["resources_available"]["aoe"] == ["quad_100", "snc4_0", "a2a_50"]
    assert old["vnodes"]["cray1_40_0"]["provision_enable"] is True
    assert old["vnodes"]["cray1_20_1"]["resources_available"]["naccelerators"] == "@cray1_20_0"
    assert old["server"]["scheduling"] is False
    assert "hbmem" in old["resources"] and "hbmem" not in new["resources"]
    assert new["hooks"]["PBS_power"]["event"][-1] == "exechost_startup"
    assert new["vnodes"]["cray1_11_0"]["state"] == "Stale,offline"


def test_pbs_pro_12_keeps_resources_in_resourcedef(tmp_path):
    shutil.copytree(RECORDINGS / "14.1.2/snapshot/server_priv", tmp_path / "server_priv")
    info = snapshot_of(tmp_path, "server/qstat_Bf.out", b"Server: sdb\n    pbs_version = PBSPro_12.2.404.152084\n")
    assert info["resources"]["intel_node"] == {"type": "string_array", "flag": "h"}


def test_public_samples(tmp_path, samples):
    info = snapshot_of(
        tmp_path, "node/pbsnodes_va.out", (samples / "pbsnodes/pbspro_clemson_palmetto.txt").read_bytes()
    )
    assert info["vnodes"]["node0102"]["resources_available"]["ncpus"] == 8
    assert (
        len(
            snapshot_of(tmp_path, "node/pbsnodes_va.out", (samples / "pbsnodes/pbspro_aws_soca.txt").read_bytes())[
                "vnodes"
            ]
        )
        == 1
    )
    info = snapshot_of(tmp_path, "sched_priv/sched_config", (samples / "sched_config/azure_azhop").read_bytes())
    assert info["sched_config"]["resources"][-1] == "vm_size"


PBSNODES = (RECORDINGS / "14.1.2/snapshot/node/pbsnodes_va.out").read_bytes()
AS_PEOPLE_HAVE_IT = {
    "no indentation": PBSNODES.replace(b"     ", b""),
    "crlf": PBSNODES.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + PBSNODES,
    "prompts": b"sdb:~ # pbsnodes -av\n" + PBSNODES + b"sdb:~ # ",
    "blank lines": b"\n\n" + PBSNODES.replace(b"\n", b"\n\n"),
    "no blank lines": PBSNODES.replace(b"\n\n", b"\n").rstrip(),
    "trailing blanks": PBSNODES.replace(b"\n", b"  \n"),
}


@pytest.mark.parametrize("form", AS_PEOPLE_HAVE_IT)
def test_pasted_pbsnodes(tmp_path, form):
    clean = snapshot_of(tmp_path, "node/pbsnodes_va.out", PBSNODES)
    assert snapshot_of(tmp_path, "node/pbsnodes_va.out", AS_PEOPLE_HAVE_IT[form]) == clean


def test_latin_1_comment(tmp_path):
    info = snapshot_of(tmp_path, "node/pbsnodes_va.out", PBSNODES.replace(b"bad DIMM", b"d\xe9faut"))
    assert (len(info["vnodes"]), info["vnodes"]["cray1_11_0"]["comment"]) == (23, "d\ufffdfaut")


@pytest.mark.parametrize("length", [0, 4, 100, 5000, PBSNODES.index(b"cray1_9_0") + 5, PBSNODES.rindex(b"force_") + 6])
def test_truncated_pbsnodes_is_an_error(tmp_path, length):
    with pytest.raises(PbsError, match=r"pbsnodes_va\.out"):
        snapshot_of(tmp_path, "node/pbsnodes_va.out", PBSNODES[:length])


def test_sched_config_as_people_have_it(tmp_path):
    clean = b'by_queue: true prime\nnode_sort_key: "ncpus HIGH"\nresources: "ncpus, mem"\n'
    messy = b'#by_queue: false\r\n  by_queue :\ttrue\tPRIME  # day\r\nnode_sort_key:"ncpus HIGH"\tALL\r\nresources:  "ncpus,mem "  # these'
    found = [snapshot_of(tmp_path, "sched_priv/sched_config", text)["sched_config"] for text in (clean, messy)]
    assert (
        found[0] == found[1] == {"by_queue": "true prime", "node_sort_key": "ncpus HIGH", "resources": ["ncpus", "mem"]}
    )


@pytest.mark.parametrize("has_conf", [True, False])
def test_torque_is_named(box, pbs, monkeypatch, has_conf):
    (box.root / "bin/qstat").write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo "Version: 6.1.2" >&2 || printf "Server: a\\n    pbs_version = 6.1.2\\n"\n'
    )
    monkeypatch.setenv("PATH", f"{box.root}/bin:/usr/bin:/bin")
    if not has_conf:
        (box.root / "pbs.conf").unlink()
    with pytest.raises(PbsError, match="This is Torque"):
        pbs("pbs_info")


def test_missing_pbs(pbs):
    with pytest.raises(PbsError, match=r"/nowhere/pbs\.conf does not exist.*pbs_conf_file"):
        pbs("pbs_info", pbs_conf_file="/nowhere/pbs.conf")


def test_server_without_nodes(box, pbs):
    box.qmgr("delete node @default")
    assert pbs("pbs_info")["vnodes"] == {}


def test_banners_and_a_tty_do_not_matter(pbs):
    clean, run = pbs("pbs_info"), pbs.run_script
    pbs.run_script = lambda script: ("Authorised users only\nWelcome" + run(script) + "logout\n").replace("\n", "\r\n")
    assert pbs("pbs_info") == clean
