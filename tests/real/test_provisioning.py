import time

import pytest

pytestmark = pytest.mark.usefixtures("from_18")
OURS = "hpcops_xeon_phi_provision"


@pytest.fixture
def restored_modes(pbs):
    """Provisioning pins current_aoe, so the node goes back to its mode by hand."""
    yield
    pbs.end_jobs()
    pbs.until(lambda: "provisioning" not in str(pbs.having("state")), 90)
    pbs.sh(f"{pbs.machine}/bin/sandbox node 41 --mode quad_100; qmgr -c 'unset node cray1_41 current_aoe'")
    pbs.hup_mom()


@pytest.mark.usefixtures("restored_modes")
def test_a_job_provisions_a_node(pbs):
    pbs.converge(xeon_phi={"modes": "all"}, vnodes=[{"nids": "41", "resources": {"vntype": "blue"}}])
    job = pbs.qsub("-l select=1:aoe=a2a_50:host=cray1_41")
    pbs.until(lambda: pbs.job(job)["substate"] == "42", 120)
    nid, mode, ready_at = pbs.sh(f"tail -n 1 {pbs.machine}/boots.log").split()
    print(f"from node ready to job start: {time.time() - float(ready_at):.1f} s")
    assert (nid, mode, pbs.having("current_aoe")["cray1_41"]) == ("41", "a2a_50", "a2a_50")


@pytest.mark.usefixtures("restored_modes")
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("node_reinit exit", "exit status 1"),
        ("set_numa_cfg e", "e=22"),
        ("boot wrong_mcdram", "came back in another mode"),
        ("boot halt", "ended in state halt"),
    ],
)
def test_a_failure_keeps_the_job_from_starting(pbs, fault, cause):
    pbs.converge(xeon_phi={"modes": "all", "poll_seconds": 0.1, "timeout_seconds": 45})
    pbs.sh(f"{pbs.machine}/bin/sandbox fault {fault}")
    job = pbs.qsub("-l select=1:aoe=a2a_50:host=cray1_41")
    pbs.until(lambda: "offline" in pbs.having("state")["cray1_41"], 90)
    assert pbs.job(job)["job_state"] == "Q" and "cray1_41" not in pbs.having("current_aoe")
    assert f"{job};Started" not in pbs.sh('cat "$PBS_HOME"/mom_logs/*')
    assert cause in pbs.sh('grep -h "cray1_41 (nid 41)" "$PBS_HOME"/server_logs/* | tail -n 1')


@pytest.mark.usefixtures("restored_modes")
@pytest.mark.parametrize("restarts", [False, True])
def test_a_node_that_failed_stays_out_until_it_is_returned(pbs, restarts):
    pbs.converge(xeon_phi={"modes": "all", "poll_seconds": 0.1})
    pbs.sh(f"{pbs.machine}/bin/sandbox fault node_reinit exit")
    pbs.qsub("-l select=1:aoe=a2a_50:host=cray1_41")
    pbs.until(lambda: "offline" in pbs.having("state")["cray1_41"], 90)
    pbs.end_jobs()
    if restarts:
        pbs.restart_server()
        assert pbs.run_job("-l select=1:host=cray1_41") == []
        # Before 22 PBS keeps the state by itself, and no hook of ours brings the comment back.
        pbs.until(lambda: pbs.major < 22 or "failed provisioning" in pbs.having("comment").get("cray1_41", ""))
        pbs.end_jobs()
    pbs("pbs_vnode", nids="41", attributes={"state": "free"})
    for host in ("cray1_8", "cray1_41"):
        job = pbs.qsub(f"-l select=1:host={host}")
        pbs.until(lambda job=job: pbs.job(job)["substate"] == "42")


def test_ours_is_in_force_whichever_hook_loaded(pbs):
    pbs.converge(xeon_phi={"modes": "all"})
    # What an upgrade does; the order of the directory then decides.
    pbs.sh('echo event=provision >> "$PBS_HOME/server_priv/hooks/PBS_xeon_phi_provision.HK"')
    pbs.restart_server()
    assert len({OURS, "PBS_xeon_phi_provision"} & pbs("pbs_info")["hooks"].keys()) == 1
    assert pbs.converge(xeon_phi={"modes": "all"})["changed"]
    pbs.restart_server()
    hooks = pbs("pbs_info")["hooks"]
    assert (hooks[OURS]["event"], hooks["PBS_xeon_phi_provision"]["event"]) == (["provision"], [])
