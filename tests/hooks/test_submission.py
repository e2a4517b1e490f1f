import sys

import pytest
from driving import Local
from hook_running import installed, run_hook
from sandboxes import Sandbox
from simulator.hook_host import pbs as host


@pytest.fixture(scope="module")
def body(tmp_path_factory):
    box = Sandbox.recorded_machine(tmp_path_factory.mktemp("box"))
    switch = {"start": "true", "stop": "true", "groups": ["root"]}
    Local.of(box).site(
        xeon_phi={"legacy_vntype": True},
        fabrics={"ib": {"nids": "40-44"}, "myri": {"nids": "8-11"}},
        job_switches={"pubnet": switch},
    )
    return installed(box, "hpcops_submission")


def job(queue=None, **resources):
    return {f"Resource_List.{name}": value for name, value in resources.items()} | {"queue": queue}


def outcome_of(python, body, kind, new, old=None, user="root"):
    outcome = run_hook(
        python,
        body,
        event={"type": kind, "src_queue": "workq", "requestor": user, "requestor_host": "login1"},
        job=new,
        job_o=old or {},
    )
    return {key.removeprefix("Resource_List."): value for _, key, value in outcome["writes"]} if outcome[
        "accepted"
    ] else outcome["message"], outcome["log"]


def test_submitting(python, body):
    def submit(*args, **resources):
        return outcome_of(python, body, "queuejob", job(*args, **resources))[0]

    assert submit(select="1:ncpus=2") == {}
    assert submit(aoe="quad_100") == {"xeon_phi": True}
    assert submit("fabrics", select="2:ncpus=4") == {"any_fabric": True, "queue": "myri"}
    assert submit("fabrics", nodes="2:myri") == {"queue": "myri"}
    assert "fits no single fabric" in submit(select="5:ncpus=24")


def test_old_scripts_are_translated_and_logged(python, body):
    changes, log = outcome_of(python, body, "queuejob", job(select="1:vntype=cray_compute_knl:ncpus=64"), user="u1")
    assert changes == {"select": "1:vntype=cray_compute:ncpus=64:xeon_phi=True"}
    assert log == ["u1@login1 still uses vntype=cray_compute_knl"]


def test_qalter_and_qmove_are_no_way_round(python, body):
    old = job("myri", select="2") | {"euser": "nobody"}
    assert outcome_of(python, body, "modifyjob", job(), old)[0] == {}
    assert "names ib and myri" in outcome_of(python, body, "modifyjob", job(select="1:ib=true+1"), old)[0]
    assert "only for members of root" in outcome_of(python, body, "modifyjob", job(pubnet=True), old)[0]
    assert outcome_of(python, body, "movejob", job("workq", select="2"))[0] == "first run: qalter -l select=2:myri=True"


def test_our_pin_is_not_taken_for_the_users_choice(python, body):
    old = job("workq", select="2:xeon_phi=False:ib=True", any_fabric=True)
    assert outcome_of(python, body, "modifyjob", job(place="scatter"), old)[0] == {
        "select": "2:xeon_phi=False:myri=True"
    }
    assert outcome_of(python, body, "modifyjob", job(select="2:myri=True"), old)[0] == {"any_fabric": False}
    assert outcome_of(python, body, "modifyjob", job(select="2:myri=True", any_fabric=True), old)[0] == {}
    assert outcome_of(python, body, "movejob", old | {"queue": "myri"})[0].endswith("select=2:xeon_phi=False:myri=True")


def test_a_resource_that_is_not_defined_refuses_no_job(python, body):
    event = {"type": "queuejob", "requestor": "root"}
    assert run_hook(python, body, event=event, job=job(select="1"), undefined=["any_fabric", "accelerator"])["accepted"]


def test_only_a_job_that_already_asks_for_xeon_phi_may_be_altered_outside_its_queue(box, pbs, python):
    def alter(select):
        body, old = installed(box, "hpcops_submission"), job("workq", select=select)
        return outcome_of(python, body, "modifyjob", job(select="2:aoe=quad_100"), old)[0]

    pbs.site(xeon_phi={"fence": "queue"})
    assert alter("1:hbmem=1gb") == {"select": "2:aoe=quad_100:xeon_phi=True"}
    for select in ("1", "1:vntype=cray_compute_knl"):
        assert "submit with -q xeon_phi" in alter(select)


@pytest.mark.parametrize("chunk", ["1:ncpus=0", "1:ncpus=0:mem={}kb", "1:ncpus=0:host=cray1_9"])
def test_the_work_grows_only_as_the_request_does(body, chunk):
    def calls(count):
        select, made = "+".join(chunk.format(number) for number in range(count)), []
        sys.setprofile(lambda *_: made.append(None))
        outcome = host.run(
            body, {"event": {"type": "queuejob", "requestor": "root"}, "job": job("workq", select=select)}
        )
        sys.setprofile(None)
        assert outcome["writes"][0][2].count("myri=True" if "host" in chunk else "=True") == count
        return len(made)

    assert calls(3000) < 11 * calls(300)
