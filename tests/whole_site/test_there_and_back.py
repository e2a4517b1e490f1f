"""undo, restore, export and the upgrade, for all that is not in PBS's database, and for nodes."""

import shutil
from datetime import date, timedelta

import pytest
import yaml
from driving import Local, PbsError, playbook
from sandboxes import ROOT, Sandbox

LATER = date.today() + timedelta(days=40)
SITE = {
    "nodes": [{"names": "n[1-3]"}],
    "resources": {"rack": {"flag": "h"}},
    "vnodes": [{"names": "n[2-3]", "resources": {"rack": "a"}}, {"names": "n3", "attributes": {"partition": "gpu"}}],
    "queues": {"gpu": {"partition": "gpu"}},
    "schedulers": {"gpu": {"config": {"strict_ordering": True, "fair_share": False}, "fairshare": {"carol": 1}}},
    "fairshare": {"physics": {"shares": 60, "members": {"alice": 1}}, "unknown": {"members": {"guest": 2}}},
    "prime_time": {"weekday": {"prime": "08:00", "non_prime": "17:30"}},
    "holidays": [str(date(date.today().year, 12, 31))],
    "dedicated_time": [{"from": f"{LATER} 08:00", "to": f"{LATER} 17:00"}],
    "dynamic_resources": {"lic": {"content": "#!/bin/sh\necho 1\n"}},
}
MOM = {"config": {"$max_load": 8}, "files": {"epilogue": {"content": "#!/bin/sh\n"}}}


def everything(box, directories="sched_priv*"):
    paths = [*box.home.glob(f"{directories}/**/*"), *box.root.glob("moms/*/mom_priv/**/*")]
    files = {
        str(path.relative_to(box.root)): path.read_text().replace(str(box.root), "")
        for path in paths
        if path.is_file() and path.suffix != ".lock"
    }
    return box.configuration()[:2], files


def moms(pbs):
    return {name: pbs.on_mom(name)("pbs_mom_info") for name in ("n1", "n2", "n3")}


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_undo(box, pbs):
    before = everything(box, "sched_priv")
    pbs("pbs_undo", run=pbs.converge(**SITE)["run"])
    assert everything(box, "sched_priv") == before


def test_undo_brings_a_deleted_node_back_with_its_values(box, pbs):
    pbs.site(**SITE)
    before = everything(box)
    pbs("pbs_undo", run=pbs.converge(nodes=[{"names": "n3", "state": "absent"}])["run"])
    assert everything(box) == before


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_restore(box, pbs, mom):
    pbs.site(**SITE)
    mom("pbs_mom", **MOM)
    before = everything(box)
    pbs("pbs_snapshot", dest="saved", moms=moms(pbs))
    pbs.site(
        nodes=[{"names": "n4"}, {"names": "n3", "state": "absent"}],
        queues={"gpu": {"state": "absent"}},
        schedulers={"gpu": {"state": "absent"}},
        dynamic_resources={"lic": {"state": "absent"}},
        fairshare={},
        holidays=[],
        dedicated_time=[],
    )
    mom("pbs_mom", config={"$max_load": None}, files={"prologue": MOM["files"]["epilogue"]})
    pbs("pbs_restore", src="saved")
    mom("pbs_mom", restore="saved")
    assert everything(box) == before and not pbs("pbs_restore", src="saved")["changed"]


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_an_export_rebuilds_the_site(box, pbs, mom, tmp_path, version):
    pbs.site(**SITE)
    mom("pbs_mom", **MOM)
    path = pbs("pbs_export", dest=str(tmp_path / "export"), moms=moms(pbs))["path"]
    with open(path) as file:
        export = yaml.safe_load(file)
    fresh = Sandbox(tmp_path / "fresh", version, hosts="n[1-2]", moms=["n1", "n2", "n3"])
    copy = Local.of(fresh)
    copy.host_vars["sdb"] = export
    try:
        copy.converge(**{name[4:]: value for name, value in export.items() if not name.startswith("pbs_mom")})
        for name in ("n1", "n2", "n3"):
            copy.on_mom(name)("pbs_mom")
        assert everything(fresh) == everything(box)
    finally:
        fresh.end_daemons()


@pytest.mark.parametrize("version", ["18.1.4"])
def test_an_upgrade_keeps_all_of_it_and_knows_what_a_new_mom_would_exit_over(box, pbs, mom, mom_priv):
    pbs.site(**SITE)
    with (box.home / "sched_priv_gpu" / "sched_config").open("a") as file:
        file.write("preempt_queue_prio: 77\n")
    config = (mom_priv / "config").read_text()
    prepare = {"step": "prepare", "to": "23.06.06"} | SITE
    (mom_priv / "config").write_text(config + "$cpuset_error_action warn\n")
    with pytest.raises(PbsError, match="cpuset_error_action"):
        pbs("pbs_upgrade", **prepare, moms=moms(pbs))
    (mom_priv / "config").write_text(config)
    pbs("pbs_upgrade", **prepare, moms=moms(pbs))
    box.control("upgrade", "23.06.06")
    pbs("pbs_upgrade", step="finish", inventory_seconds=0, **SITE)
    assert not pbs.site(**SITE)["diff"] and "scheduling = True" in box.qmgr("list sched gpu")
    assert "preempt_queue_prio = 77" in box.qmgr("list sched gpu")


def test_a_host_that_is_down_is_reported_and_the_rest_goes_on(box, mom_priv, tmp_path):
    inventory = yaml.safe_load((box.root / "inventory.yml").read_text())
    # A connection whose program fails, as ssh does for a host that is down.
    down = tmp_path / "down"
    down.write_text("#!/bin/sh\necho 'No route to host' >&2\nexit 255\n")
    down.chmod(0o755)
    inventory["pbs_mom"]["hosts"]["n2"] = {"ansible_connection": "ssh", "ansible_ssh_executable": str(down)}
    (box.root / "inventory.yml").write_text(yaml.safe_dump(inventory))
    shutil.copy(ROOT / "inventory/university/files/prologue", box.root)
    variables = {"pbs_mom_files": {"prologue": {"src": "prologue"}}, "pbs_queues": {"q": {}}}
    said = playbook("site", box.root / "inventory.yml", **variables)
    assert (
        "n2 could not be reached" in said and (mom_priv / "prologue").exists() and "queue q" in box.qmgr("print server")
    )
