import subprocess
import time

import pytest
from driving import PbsError
from sandboxes import REAL_VERSIONS

GPU = {
    "schedulers": {"gpu": {"config": {"strict_ordering": True}, "attributes": {"scheduler_iteration": 60}}},
    "queues": {"gpu": {"partition": "gpu", "enabled": True, "started": True}},
    "vnodes": [{"names": "n2", "attributes": {"partition": "gpu"}}],
    "resources": {"ngpus": {"type": "long", "flag": "nh"}},
    "sched_config": {"round_robin": True},
}


@pytest.mark.parametrize("version", REAL_VERSIONS[1:])
def test_a_second_scheduler_comes_and_goes(box, pbs):
    pbs.converge(**GPU)
    priv = box.home / "sched_priv_gpu"
    config, listed = (priv / "sched_config").read_text(), box.qmgr("list sched gpu")
    assert all(text in config for text in ("strict_ordering: true", "round_robin: true", "ngpus"))
    assert "strict_ordering: true" not in box.sched_config.read_text() and (priv / "sched.lock").exists()
    assert all(text in listed for text in ("partition = gpu", "scheduling = True", "scheduler_iteration = 60"))
    with pytest.raises(PbsError, match="it serves the queues gpu"):
        pbs.site(schedulers={"gpu": {"state": "absent"}})
    pbs.converge(schedulers={"gpu": {"state": "absent"}}, queues={"gpu": {"state": "absent"}})
    assert "Sched gpu" not in box.qmgr("list sched") and priv.is_dir()


def test_it_starts_with_pbs_unless_it_runs(box, pbs):
    lock = box.home / "sched_priv_gpu" / "sched.lock"
    boot = f". {box.root}/pbs.conf; . $PBS_EXEC/lib/init.d/limits.post_services"
    pbs.converge(**GPU)

    def pid_after_a_start():
        subprocess.run(["sh", "-c", boot], stdout=subprocess.DEVNULL, check=True)
        time.sleep(1)
        return lock.read_text()

    first = lock.read_text()
    assert pid_after_a_start() == first
    subprocess.run(["kill", first.strip()], check=True)
    time.sleep(0.5)
    assert pid_after_a_start() != first


@pytest.mark.parametrize(
    ("version", "schedulers", "message"),
    [
        ("14.1.2", {"gpu": {}}, "from version 18.1"),
        ("23.06.06", {"default": {}}, "pbs_sched_attributes"),
        ("23.06.06", {"a": {"partition": "p"}, "b": {"partition": "p"}}, "has the partition p too"),
        ("23.06.06", {"a": {"config": {"strict_order": True}}}, "strict_ordering"),
        ("23.06.06", {"a": {"attributes": {"sched_priv": "here"}}}, "absolute path"),
    ],
)
def test_mistakes_are_found_before_the_first_write(box, pbs, schedulers, message):
    before = box.configuration()
    with pytest.raises(PbsError, match=message):
        pbs.site(queues={"q": {}}, schedulers=schedulers)
    assert box.configuration() == before


def test_explain_keeps_a_job_in_its_partition(pbs):
    pbs.site(**GPU)
    answers = [pbs("pbs_request_info", request=f"{queue} -l select=1:ncpus=1") for queue in ("", "-q gpu")]
    assert [answer["chunks"][0]["vnodes"] for answer in answers] == [["n1"], ["n2"]]


def test_the_doctor_finds_a_partition_without_a_scheduler(pbs):
    assert any("No scheduler serves" in note for note in pbs.site(queues=GPU["queues"])["notes"])
    assert "partition" in [each["check"] for each in pbs("pbs_doctor", fail_on="never")["findings"]]


def test_a_tree_turns_fair_share_on_only_where_it_does_not_count_already(box, pbs):
    pbs.converge(fairshare={"a": 1}, schedulers={"gpu": {"attributes": {"job_sort_formula": "fairshare_perc"}}})
    assert "fair_share: true" in box.sched_config.read_text()
    assert "fair_share: true" not in (box.home / "sched_priv_gpu" / "sched_config").read_text()


@pytest.mark.parametrize("version", ["18.1.4"])
def test_a_running_schedulers_port_stays(pbs):
    pbs.converge(schedulers={"gpu": {"attributes": {"sched_port": 15060}}})
    with pytest.raises(PbsError, match="only for a new scheduler"):
        pbs.site(schedulers={"gpu": {"attributes": {"sched_port": 15099}}})
