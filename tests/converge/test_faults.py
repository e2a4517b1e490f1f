"""Each fault ends in a clear error or a finished job, with nothing lost and a clean second run."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from driving import Cut, Local, PbsError
from sandboxes import Sandbox

VARIABLES = {
    "resources": {"r": {"flag": "h"}},
    "vnodes": [{"nids": "8-11", "resources": {"r": "x"}}],
    "queues": {"q": {"enabled": True}},
    "hooks": {"h": {"event": "periodic", "freq": 600, "content": "import pbs\n"}},
}


@pytest.fixture(scope="module")
def goal(tmp_path_factory):
    box = Sandbox.recorded_machine(tmp_path_factory.mktemp("goal"))
    Local.of(box).site(**VARIABLES)
    return box.configuration()


@pytest.fixture
def finishes(box, pbs, goal):
    def check():
        pbs.tamper = lambda script: script
        pbs.converge(**VARIABLES)
        assert box.configuration() == goal

    return check


def before(statement, addition):
    return lambda script: script.replace(statement, f"{addition}; {statement}", 1)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("server down", "does not answer.*Connection refused"),
        ("server hang", "time limit"),
        ("rights user", "needs root.*become"),
    ],
)
def test_server_unreadable(box, pbs, finishes, fault, message):
    box.control("fault", *fault.split())
    with pytest.raises(PbsError, match=message):
        pbs.site(timeout=3, **VARIABLES)
    box.control("fault", fault.split()[0])
    finishes()


def test_server_restarting_in_the_middle(box, pbs, finishes):
    pbs.tamper = before("emit marker", f"{box.root}/bin/sandbox fault server down --times=1")
    with pytest.raises(PbsError, match="Connection refused") as failure:
        pbs.site(**VARIABLES)
    assert "+ resource r: type = string, flag = h" in failure.value.result["applied"]
    assert "+ queue q" in failure.value.result["not_applied"]
    finishes()


@pytest.mark.parametrize("writes", range(15))
def test_a_batch_stopped_at_any_request(box, pbs, finishes, writes):
    box.control("fault", "writes_before_fault", "count", f"--times={writes}")
    box.control("fault", "write", "refuse", "--times=1")
    with pytest.raises(PbsError, match=r"(?s)Invalid request.*Applied:.*Not applied:.*Remove the cause"):
        pbs.site(**VARIABLES)
    finishes()


def test_a_write_that_pbs_takes_but_drops(box, pbs):
    box.control("fault", "write", "forget", "--times=1")
    with pytest.raises(PbsError, match=r"(?s)does not show.*Not applied:\n  ~ server: comment = x"):
        pbs("pbs_server", attributes={"comment": "x"})


@pytest.mark.parametrize("share", [0.3, 0.6, 0.95])
def test_connection_cut_while_the_batch_is_sent(pbs, finishes, share):
    pbs.tamper = lambda script: script[: int(len(script) * share)] if "claim" in script else script
    with pytest.raises(PbsError, match="cut short"):
        pbs.site(**VARIABLES)
    finishes()


def test_full_disk_leaves_sched_config_whole(box, pbs, finishes):
    original = box.sched_config.read_bytes()
    pbs.tamper = before("emit marker", "trap '' XFSZ; ulimit -f 0")
    with pytest.raises(PbsError, match="could not be written, and is as it was"):
        pbs.site(**VARIABLES)
    assert box.sched_config.read_bytes() == original
    assert not list(box.sched_config.parent.glob("*.hpcops"))
    finishes()


def test_an_edit_of_sched_config_during_the_run_stays(box, pbs):
    pbs.tamper = before("emit marker", f"echo '# mine' >> {box.sched_config}")
    with pytest.raises(PbsError, match="changed since it was read"):
        pbs.site(**VARIABLES)
    assert box.sched_config.read_text().endswith("# mine\n")


def test_run_cut_between_the_write_and_the_hup(box, pbs, scheduler, finishes):
    def die(script):
        if "claim" not in script:
            return script
        pbs.run_script(before("emit 'hup default'", "exit")(script))
        raise Cut

    pbs.tamper = die
    with pytest.raises(Cut):
        pbs.site(**VARIABLES)
    assert b', r"' in box.sched_config.read_bytes() and box.hups() == 0
    finishes()
    assert box.hups() == 1


def test_a_stale_pid_file_signals_no_one(box, pbs):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        (box.home / "sched_priv/sched.lock").write_text(f"{bystander.pid}\n")
        assert "not running" in str(pbs.converge(**VARIABLES)["notes"])
        assert bystander.poll() is None
        bystander.kill()


def test_two_runs_at_once(box, finishes):
    def run(_):
        try:
            return Local.of(box).site(**VARIABLES)["changed"]
        except PbsError as error:
            return "Another run" in str(error)

    with ThreadPoolExecutor() as pool:
        assert any(pool.map(run, range(2)))
    finishes()
    assert box.log("requests").count("create resource r") == 1


def test_a_run_does_not_write_over_one_that_came_after_its_reading(box, pbs):
    def overtake(script):
        if "claim" in script:
            Local.of(box).site(vnodes=[{"nids": "8", "add": {"vntype": "red"}}])
        return script

    pbs.tamper = overtake
    with pytest.raises(PbsError, match="Another run"):
        pbs.site(vnodes=[{"nids": "8", "add": {"vntype": "blue"}}])
    assert box.having("vntype")["cray1_8"] == "cray_compute,red"


def test_failover_pair(box, pbs, finishes, request):
    with (box.root / "pbs.conf").open("a") as conf:
        conf.write("PBS_PRIMARY=sdb\nPBS_SECONDARY=sdb2\n")
    with pytest.raises(PbsError, match="name the active host"):
        pbs.site(**VARIABLES)
    assert not box.log("requests")
    request.getfixturevalue("scheduler")
    finishes()
    assert box.hups() == 1


def test_a_second_scheduler_gets_the_resources_line_too(box, pbs):
    box.qmgr("create sched two")
    home = shutil.copytree(box.home / "sched_priv", box.home / "sched_priv_two")
    with subprocess.Popen([box.root / "bin/pbs_sched", home]) as second:
        try:
            while not (home / "sched.lock").exists():
                time.sleep(0.01)
            pbs.converge(sched_config={"round_robin": True}, **VARIABLES)
            assert (box.hups(), box.log("sched_hups")) == (1, [str(home)])
        finally:
            second.kill()
    assert ', r"' in (home / "sched_config").read_text()
    assert "round_robin: False" in (home / "sched_config").read_text()


@pytest.mark.parametrize(("fault", "is_cured"), [("write refuse", False), ("write forget", False), ("", True)])
def test_running_again_is_advised_only_where_it_helps(box, pbs, fault, is_cured):
    if fault:
        box.control("fault", *fault.split())
    else:
        pbs.tamper = lambda script: script.replace('"$PBS_EXEC"/bin/qmgr -a', "sh -c 'exit 124'")
    with pytest.raises(PbsError) as caught:
        pbs("pbs_queue", name="q")
    assert ("Running again finishes the job" in str(caught.value)) == is_cured
