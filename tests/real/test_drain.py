import pytest
from driving import PbsError

NODES = {"nids": "8-9"}


def test_a_drain_waits_for_a_job_and_outlasts_a_restart(pbs):
    [vnode, *_] = [name for name in pbs.vnodes() if name.startswith("cray1_8")]
    pbs.converge(vnodes=[{"vnodes": vnode, "attributes": {"comment": "slow"}}])
    job = pbs.qsub(f"-l select=1:ncpus=1:vnode={vnode}")
    assert pbs.placed(job) == [vnode]
    with pytest.raises(PbsError, match=f"the jobs {job}"):
        pbs("pbs_drain", select=NODES, reason="Fans", wait_seconds=3)
    pbs.end_jobs()
    assert pbs("pbs_drain", select=NODES, reason="Fans", wait_seconds=60)["idle"]
    pbs.assert_outlasts_a_restart()
    waiting = pbs.qsub(f"-l select=1:ncpus=1:vnode={vnode}")
    pbs.until(lambda: "comment" in pbs.sh(f"qstat -f {waiting}"))
    assert "job_state = Q" in pbs.sh(f"qstat -f {waiting}")
    assert not pbs("pbs_resume", select=NODES)["offline"]
    pbs.until(lambda: "job_state = R" in pbs.sh(f"qstat -f {waiting}"))
    assert pbs.having("comment") == {vnode: "slow"}


def test_a_suspended_job_is_in_the_way(pbs, from_18):
    """On the login node, since the simulated ALPS cannot suspend a job. An earlier Cray MoM suspends none."""
    job = pbs.qsub("-l select=1:host=login1")
    pbs.until(lambda: "job_state = S" in pbs.sh(f"qsig -s suspend {job}; sleep 1; qstat -f {job}"))
    with pytest.raises(PbsError, match=f"jobs {job}"):
        pbs("pbs_drain", select={"names": "login1"}, reason="Fans", wait_seconds=3)
    assert not pbs("pbs_resume", select={"names": "login1"})["offline"]
