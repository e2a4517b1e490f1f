import shutil

import pytest
from driving import Local, PbsError, product
from sandboxes import RECORDINGS, Sandbox


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(product("read.apbasil"), "RETRY_PAUSES", (0, 0, 0))


def read(tmp_path, **files):
    (tmp_path / "alps").mkdir(exist_ok=True)
    for name, source in files.items():
        shutil.copy(source, tmp_path / "alps" / f"{name}.xml")
    return Local(tmp_path)("cray_info", snapshot=".")


def test_sandbox_agrees_with_the_recorded_replies(pbs):
    recorded, live = Local(RECORDINGS)("cray_info", snapshot="."), pbs("cray_info")
    assert live == recorded
    nodes = {node["nid"]: node for node in live["nodes"]}
    assert nodes[43] == {
        "nid": 43,
        "cname": "c0-0c0s10n3",
        "role": "batch",
        "state": "up",
        "segments": 4,
        "cores": 64,
        "cpus": 256,
        "mem": "100663296kb",
        "accelerators": [],
        "labels": [],
        "xeon_phi": True,
        "mode": "snc4_0",
        "hbmem": "16384mb",
    }
    assert (nodes[12]["state"], nodes[13]["role"], nodes[20]["accelerators"]) == ("down", "interactive", ["Tesla_K20X"])
    assert "40-42,47" in [group["nids"] for group in live["groups"]]


def test_groups_need_only_the_system_query(box, pbs):
    assert "nodes" not in pbs("cray_info", nodes=False)
    assert box.log("alps") == ["QUERY SYSTEM"]


@pytest.mark.parametrize(
    ("name", "nid", "segments", "cores", "cpus"),
    [
        ("cscs_gele_1.0_inventory_idle", 32, 1, 2, 2),
        ("cobalt_1.2_inventory_debug_message", 249, 2, 8, 8),
        ("torque_1.3_inventory", 6142, 4, 16, 32),
        ("torque_1.7_inventory_knl", 8, 1, 1, 4),
    ],
)
def test_public_inventories(tmp_path, samples, name, nid, segments, cores, cpus):
    nodes = read(tmp_path, inventory=samples / "basil" / f"{name}.xml")["nodes"]
    assert [(node["segments"], node["cores"], node["cpus"]) for node in nodes if node["nid"] == nid] == [
        (segments, cores, cpus)
    ]


def test_public_system_engine_and_error(tmp_path, samples):
    info = read(
        tmp_path, system=samples / "basil/torque_1.7_system_knl.xml", engine=samples / "basil/cobalt_1.7_engine.xml"
    )
    assert [(group["nids"], group["mode"], group["hbmem"]) for group in info["groups"]] == [
        ("6142-6143", "a2a_0", "4000mb")
    ]
    assert info["engine"]["version"] == "5.1.0"
    with pytest.raises(PbsError, match=r"PERMANENT.*user NID list is short"):
        read(tmp_path, system=samples / "basil/cscs_1.0_error_reserve.xml")


def test_labels(tmp_path):
    text = (RECORDINGS / "alps/inventory.xml").read_text()
    (tmp_path / "x").write_text(
        text.replace("<LabelArray/>", '<LabelArray><Label name="fat" type="HARD"/></LabelArray>', 1)
    )
    nodes = read(tmp_path, inventory=tmp_path / "x", system=RECORDINGS / "alps/system.xml")["nodes"]
    assert [node["nid"] for node in nodes if node["labels"] == ["fat"]] == [8]


def test_old_alps_has_no_system_query(box, pbs):
    box.control("fault", "old_alps", "yes")
    assert {group["nids"] for group in pbs("cray_info", nodes=False)["groups"]} >= {"8-11", "12"}
    assert box.log("alps") == ["QUERY SYSTEM", "QUERY ENGINE", "QUERY INVENTORY"]


def test_transient_errors_are_retried(box, pbs):
    box.control("fault", "apbasil", "transient", "--times=2")
    assert pbs("cray_info", nodes=False)["mpp_host"] == "cray1"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("transient", "TRANSIENT.*cannot contact apsched"),
        ("permanent", "PERMANENT.*cannot contact apsched"),
        ("exit", "cannot connect to apsched"),
        ("truncate", "cut short"),
        ("hang", "pbs_timeout"),
    ],
)
def test_alps_failing_fails_the_run(box, pbs, fault, message):
    box.control("fault", "apbasil", fault)
    with pytest.raises(PbsError, match=message):
        pbs.site(timeout=3)
    assert not box.log("requests")


def test_another_crays_alps(pbs):
    with pytest.raises(PbsError, match=r"mpp_host 'cray2'.*PBScrayhost: cray1"):
        pbs.site(alps=pbs("cray_info", nodes=False) | {"mpp_host": "cray2"})


def test_no_cray_no_alps(tmp_path):
    box = Sandbox(tmp_path, hosts=["node[01-02]"])
    assert not Local.of(box).site()["changed"]
    assert not box.log("alps")
