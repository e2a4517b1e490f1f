"""Jobs of many Xeon Phi nodes, all that can cut into their reboot, and xeon_phi_mode."""

import time
from collections import Counter

import pytest
from driving import Cut, PbsError
from real.complex import PHI

pytestmark = pytest.mark.usefixtures("from_18")
REBOOT_SECONDS = 20
QUICK = {"modes": "all", "poll_seconds": 1}
ALL_SIX = "-l select=6:aoe=a2a_0 -l place=scatter"


def log(pbs, name):
    return pbs.sh(f"cat {pbs.machine}/{name}.log 2>/dev/null").splitlines()


def forget_logs(pbs):
    pbs.sh(f"rm -f {pbs.machine}/capmc.log {pbs.machine}/boots.log")


def reboots(pbs):
    return [line for line in log(pbs, "capmc") if line.startswith("node_reinit")]


def wait_for_start(pbs, job, seconds=180):
    pbs.until(lambda: time.sleep(0.4) or "substate = 42" in pbs.sh(f"qstat -f {job} | grep substate"), seconds)
    return time.time()


def out_of_service(pbs):
    return {name for name, state in pbs.having("state").items() if "offline" in state or "down" in state}


def wait_until_settled(pbs, seconds=180):
    pbs.until(lambda: time.sleep(1) or not pbs.sh('find "$PBS_HOME/hpcops/boots" -type f ! -name lock'), seconds)


@pytest.fixture
def six(pbs, from_18):
    """The six Xeon Phi nodes, of which PBS provisions two at a time. They go back to their modes by hand."""
    pbs.converge(xeon_phi=QUICK, server_attributes={"max_concurrent_provision": 2})
    pbs.sandbox("reboots 12")
    forget_logs(pbs)
    yield
    pbs.end_jobs()
    pbs.until(lambda: "provisioning" not in str(pbs.having("state")), 90)
    pbs.assert_outlasts_a_restart()
    pbs.sandbox("node 40-42,47 --mode quad_100", "node 43-44 --mode snc4_0")
    pbs.qmgr(*(f"unset node {name} current_aoe" for name in PHI))
    pbs.hup_mom()


@pytest.fixture
def thousand(pbs):
    with pbs.more_nodes(xeon_phi="1000-2009"):
        pbs.converge(xeon_phi={"modes": "all"}, resources={"big": {"type": "boolean", "flag": "h"}})
        pbs("pbs_vnode", nids="1000-1999", resources={"big": True})
        pbs.sandbox(f"reboots {REBOOT_SECONDS}")
        forget_logs(pbs)
        yield


@pytest.mark.usefixtures("thousand")
def test_a_thousand_nodes(pbs):
    def submit(mode):
        forget_logs(pbs)
        return pbs.qsub(f"-l select=1000:big=true:aoe={mode} -l place=scatter"), time.time()

    job, submitted = submit("a2a_0")
    pbs.until(lambda: reboots(pbs))
    second, joined = pbs.qsub("-l select=10:big=false:aoe=hemi_25 -l place=scatter"), time.time()
    pbs.until(lambda: len(reboots(pbs)) == 2)
    assert not log(pbs, "boots"), "the second job's reboot waited for the first one's"
    print(f"1,000 nodes with reboots of {REBOOT_SECONDS} s: {wait_for_start(pbs, job) - submitted:.1f} s")
    print(f"10 more beside them: {wait_for_start(pbs, second) - joined:.1f} s; {len(log(pbs, 'capmc'))} capmc calls")
    assert reboots(pbs)[0] == "node_reinit --nids 1000-1999" and len(log(pbs, "boots")) == 1010
    pbs.end_jobs()
    wait_until_settled(pbs)

    pbs.sandbox("fault boot wrong_numa --nids=1002")
    job, _ = submit("snc2_50")
    pbs.until(lambda: time.sleep(1) or out_of_service(pbs), 180)
    pbs.end_jobs()
    wait_until_settled(pbs)
    pbs.assert_outlasts_a_restart(120)
    assert out_of_service(pbs) == {"cray1_1002"} and reboots(pbs) == ["node_reinit --nids 1000-1999"]
    assert "came back in another mode" in pbs.having("comment")["cray1_1002"]
    assert Counter(pbs.having("current_aoe").values())["snc2_50"] == 999

    pbs.sandbox("fault boot")
    started = time.time()
    assert pbs("pbs_xeon_phi_mode", select={"nids": "1000-1999"}, mode="hemi_0")["booted"] == "1000-1999"
    print(f"xeon_phi_mode for 1,000 nodes: {time.time() - started:.1f} s")
    pbs.assert_outlasts_a_restart(120)
    assert not out_of_service(pbs) and not pbs.having("comment")
    wait_for_start(pbs, submit("hemi_0")[0])
    assert not reboots(pbs)


def kill_the_hooks(pbs):
    """The server's forks are the provision hooks and the periodic ones."""
    pbs.sh(
        'server=$(head -n 1 "$PBS_HOME/server_priv/server.lock"); kill -9 $(cat /proc/$server/task/$server/children)'
    )


@pytest.mark.usefixtures("six")
@pytest.mark.parametrize("cut", ["qdel", "restart", "kill"])
def test_whatever_cuts_in_pbs_ends_up_with_the_truth(pbs, cut):
    job = pbs.qsub(ALL_SIX)
    pbs.until(lambda: reboots(pbs))
    if cut == "qdel":
        pbs.sh(f"qdel -W force {job}")
    elif cut == "restart":
        pbs.restart_server(wait=False)
    else:
        kill_the_hooks(pbs)
    pbs.sh(f"qhold {job}")
    plain = [pbs.qsub(f"-l select=1:host={name}") for name in sorted(PHI)]
    while not log(pbs, "boots"):
        running = pbs.sh("qselect -s R").split()
        assert log(pbs, "boots") or not set(running) & set(plain), "a job started on a node that was booting"
        pbs.sh("qmgr -c 'set server scheduling = true'; sleep 0.5")
    wait_until_settled(pbs)
    pbs.until(lambda: pbs.hup_mom() or pbs.is_whole())
    assert {pbs.having("current_aoe")[name] for name in PHI} == {"a2a_0"} and len(reboots(pbs)) == 1
    assert not out_of_service(pbs) and not pbs.having("comment")
    pbs.qmgr("set server scheduling = true")
    for each in plain:
        wait_for_start(pbs, each)


@pytest.mark.usefixtures("six")
def test_a_node_with_a_job_is_booted_after_it_and_takes_no_other(pbs):
    first = pbs.qsub("-l select=1:host=cray1_41", seconds=20)
    wait_for_start(pbs, first)
    waiting = pbs.qsub("-l select=1:host=cray1_41")
    assert pbs("pbs_xeon_phi_mode", True, select={"nids": "40-44"}, mode="snc4_0")["booted"] == "40-42"
    assert pbs("pbs_xeon_phi_mode", select={"nids": "40-44"}, mode="snc4_0")["booted"] == "40-42"
    assert reboots(pbs) == ["node_reinit --nids 40,42", "node_reinit --nids 41"]
    wait_for_start(pbs, waiting)
    assert int(pbs.sh(f"date +%s -d '{pbs.job(waiting)['stime']}'")) >= int(float(log(pbs, "boots")[-1].split()[-1]))


@pytest.mark.usefixtures("six")
def test_a_mode_change_that_is_cut_outlasts_a_restart_and_is_finished(pbs):
    def cut(script):
        if "node_status" in script:
            raise Cut
        return script

    pbs.tamper = cut
    with pytest.raises(Cut):
        pbs("pbs_xeon_phi_mode", select={"nids": "40-41"}, mode="a2a_0")
    pbs.tamper = lambda script: script
    pbs.restart_server()
    assert pbs.run_job("-l select=1:host=cray1_41") == []
    pbs.end_jobs()
    assert pbs("pbs_xeon_phi_mode", select={"nids": "40-41"}, mode="a2a_0")["booted"] == "40-41"
    assert len(reboots(pbs)) == 1 and not out_of_service(pbs) and not pbs.having("comment")


@pytest.mark.usefixtures("six")
@pytest.mark.parametrize("fault", ["node_reinit exit", "boot wrong_numa"])
def test_xeon_phi_mode_recovers_a_failed_node(pbs, fault):
    pbs.sandbox(f"fault {fault}", "reboots 0")
    pbs.qsub("-l select=1:aoe=hemi_25:host=cray1_41")
    pbs.until(lambda: "cray1_41" in out_of_service(pbs), 90)
    pbs.end_jobs()
    with pytest.raises(PbsError, match="nids 41"):
        pbs("pbs_xeon_phi_mode", select={"nids": "41"}, mode="snc2_0")
    assert out_of_service(pbs) == {"cray1_41"}
    pbs.sandbox(f"fault {fault.split()[0]}")
    assert pbs("pbs_xeon_phi_mode", select={"nids": "41"}, mode="snc2_0")["booted"] == "41"
    for request in ("host=cray1_8", "host=cray1_41:aoe=snc2_0"):
        wait_for_start(pbs, pbs.qsub(f"-l select=1:{request}"))
    wait_until_settled(pbs)
    assert not out_of_service(pbs) and not pbs.having("comment")
