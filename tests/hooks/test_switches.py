import json

import pytest
from driving import PbsError
from hook_running import installed, run_hook


@pytest.fixture
def happen(box, pbs, python):
    def command(word):
        return f'test ! -e {box.root}/{word}-fails && echo "{word} $1" >> {box.root}/switch.log'

    commands = {"start": command("start"), "stop": command("stop")}
    pbs.converge(job_switches={"pubnet": commands | {"groups": ["root"]}, "vlan": commands | {"type": "string"}})

    def run(kind, job_id="1.sdb", user="root", **resources):
        job = {f"Resource_List.{name}": value for name, value in resources.items()} | {"euser": user}
        given = {"job": job, "job_id": job_id, "vnodes": {"login1": {}}, "conf": box.conf}
        return run_hook(python, installed(box, "hpcops_job_switches"), event={"type": kind, "job_list": {}}, **given)

    return run


def test_stop_waits_for_the_last_job(box, happen):
    for job in ("1.sdb", "2.sdb"):
        assert happen("execjob_begin", job, pubnet=True)["accepted"]
    happen("execjob_begin", "3.sdb", pubnet=False)
    for job in ("1.sdb", "3.sdb"):
        happen("execjob_end", job)
    assert box.log("switch") == ["start ", "start "]
    for kind in ("execjob_abort", "execjob_end"):
        happen(kind, "2.sdb")
    assert box.log("switch") == ["start ", "start ", "stop "]


def test_a_string_stays_data(box, happen):
    value = f"a b; touch {box.root}/x $(id) '\""
    happen("execjob_begin", vlan=value)
    happen("execjob_end")
    assert box.log("switch") == [f"start {value}", f"stop {value}"] and not (box.root / "x").exists()


def test_failures(box, happen):
    assert "only for members of root" in happen("execjob_begin", user="nobody", pubnet=True)["message"]
    (box.root / "start-fails").touch()
    assert "pubnet did not start: exit status 1" in happen("execjob_begin", pubnet=True)["message"]
    assert box.log("switch") == ["stop "]
    (box.root / "start-fails").rename(box.root / "stop-fails")
    happen("execjob_begin", pubnet=True)
    writes = {key: value for _, key, value in happen("execjob_end")["writes"]}
    assert writes["state"] == 1 and writes["resources_available.hpcops_failed_stop"] == writes["comment"]


def test_a_job_that_vanished_is_stopped_later(box, happen):
    happen("execjob_begin", pubnet=True)
    happen("exechost_periodic")
    assert box.log("switch") == ["start "]
    holders = box.home / "mom_priv/hpcops_switches.login1"
    holders.write_text(json.dumps([row | {"since": 0} for row in json.loads(holders.read_text())]))
    happen("exechost_periodic")
    assert box.log("switch") == ["start ", "stop "]


def test_the_way_back_waits_for_jobs_that_have_the_switch(box, pbs):
    pbs.site()
    before = box.configuration()
    with pytest.raises(PbsError, match=r"pbs_job_switches\.pubnet\.stop: give a command"):
        pbs.site(job_switches={"pubnet": {"start": "up"}})
    pbs.site(job_switches={"pubnet": {"start": "up", "stop": "down"}})
    job = box.run("qsub", "-l", "pubnet=true").strip()
    assert not pbs.site()["changed"]
    box.run("qdel", job)
    pbs.converge()
    assert box.configuration() == before


@pytest.mark.parametrize("version", ["18.1.4"])
def test_an_upgrade_leaves_a_switch_that_jobs_use_as_it_is(box, pbs):
    switches = {"job_switches": {"pubnet": {"start": "up", "stop": "down"}}}
    pbs.site(**switches)
    box.run("qsub", "-l", "pubnet=true")
    pbs("pbs_upgrade", step="prepare", **switches)
    box.control("upgrade", "23.06.06")
    pbs("pbs_upgrade", step="finish", **switches)
    assert "'relayed': ['pubnet']" in installed(box, "hpcops_job_switches").read_text()


@pytest.mark.parametrize("version", ["18.1.4"])
def test_without_the_restart_guard_a_failed_stop_is_also_told_to_qmgr(box, pbs, python):
    pbs.converge(job_switches={"pubnet": {"start": "true", "stop": "false"}})
    relayed = json.dumps({"pubnet": "True"}).encode().hex()
    given = {"job": {"Variable_List.HPCOPS_SWITCHES": relayed}, "vnodes": {"login1": {}}, "conf": box.conf}
    for event in ("execjob_begin", "execjob_end"):
        run_hook(python, installed(box, "hpcops_job_switches"), event={"type": event}, **given)
    box.control("restart")
    assert box.vnodes()["login1"]["state"] == "offline" and "did not stop" in box.having("comment")["login1"]
