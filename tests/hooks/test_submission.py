import sys

import pytest
from driving import Local
from hook_running import installed, queues_and_server, run_hook
from sandboxes import Sandbox
from simulator.hook_host import pbs as host


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    box = Sandbox.recorded_machine(tmp_path_factory.mktemp("box"))
    switch = {"start": "true", "stop": "true", "groups": ["root"]}
    Local.of(box).site(
        xeon_phi={"legacy_vntype": True},
        fabrics={"ib": {"nids": "40-44"}, "myri": {"nids": "8-11"}},
        job_switches={"pubnet": switch},
    )
    return box


def job(queue=None, **resources):
    return {f"Resource_List.{name}": value for name, value in resources.items()} | {"queue": queue}


def outcome_of(python, box, kind, new, old=None, user="root", **more):
    """What the hook wrote, or why it refused; and its log."""
    event = {"type": kind, "src_queue": "workq", "requestor": user, "requestor_host": "login1"}
    given = queues_and_server(box) | {"job": new, "job_o": old or {}} | more
    outcome = run_hook(python, installed(box, "hpcops_submission"), event=event, **given)
    if not outcome["accepted"]:
        return outcome["message"], outcome["log"]
    return {key.removeprefix("Resource_List."): value for _, key, value in outcome["writes"]}, outcome["log"]


def test_submitting(python, site):
    def submit(*args, **resources):
        return outcome_of(python, site, "queuejob", job(*args, **resources))[0]

    assert submit(select="1:ncpus=2") == {}
    assert submit(aoe="quad_100") == {"xeon_phi": True}
    assert submit("fabrics", select="2:ncpus=4") == {"any_fabric": True, "may_use_ib": "no"}
    assert submit("fabrics", nodes="2:myri") == {"may_use_ib": "no"}
    assert "fits no single fabric" in submit(select="5:ncpus=24")


def test_old_scripts_are_translated_and_logged(python, site):
    changes, log = outcome_of(python, site, "queuejob", job(select="1:vntype=cray_compute_knl:ncpus=64"), user="u1")
    assert changes == {"select": "1:vntype=cray_compute:ncpus=64:xeon_phi=True"}
    assert log == ["u1@login1 still uses vntype=cray_compute_knl"]


def test_qalter_and_qmove_are_no_way_round(python, site):
    old = job("myri", select="2") | {"euser": "nobody"}
    assert outcome_of(python, site, "modifyjob", job(), old)[0] == {}
    assert "names ib and myri" in outcome_of(python, site, "modifyjob", job(select="1:ib=true+1"), old)[0]
    assert "only for members of root" in outcome_of(python, site, "modifyjob", job(pubnet=True), old)[0]
    assert outcome_of(python, site, "movejob", job("workq", select="2"))[0] == "first run: qalter -l select=2:myri=True"


def test_our_pin_is_not_taken_for_the_users_choice(python, site):
    old = job("workq", select="2:xeon_phi=False:ib=True", any_fabric=True)
    assert outcome_of(python, site, "modifyjob", job(place="scatter"), old)[0] == {
        "select": "2:xeon_phi=False:myri=True"
    }
    assert outcome_of(python, site, "modifyjob", job(select="2:myri=True"), old)[0] == {"any_fabric": False}
    assert outcome_of(python, site, "modifyjob", job(select="2:myri=True", any_fabric=True), old)[0] == {}
    assert outcome_of(python, site, "movejob", old | {"queue": "myri"})[0].endswith("select=2:xeon_phi=False:myri=True")


def test_a_resource_that_is_not_defined_refuses_no_job(python, site):
    assert outcome_of(python, site, "queuejob", job(select="1"), undefined=["any_fabric", "accelerator"])[0] == {}


def test_a_declined_fabric_stays_declined(python, site):
    written, _ = outcome_of(python, site, "queuejob", job("workq", select="2:myri=false:hbmem=1gb"))
    assert written["select"] == "2:myri=false:hbmem=1gb:xeon_phi=True:ib=True"
    assert (
        "fits no single fabric" in outcome_of(python, site, "queuejob", job("workq", select="3:ncpus=24:myri=false"))[0]
    )


def test_nodes_becomes_a_select_where_it_cannot_say_enough(python, site):
    written, _ = outcome_of(python, site, "queuejob", job("myri", nodes="login1+2:ppn=4", mem="3gb"))
    select = "1:ncpus=1:mem=1048576kb:host=login1:fabric=login+2:ncpus=4:mem=1048576kb:mpiprocs=4"
    assert written == {"select": select, "place": "scatter", "nodes": None, "mem": None}


def test_a_qalter_beyond_the_queues_size_waits_for_the_mover(python, site):
    old = job("myri", select="2:xeon_phi=True", place="scatter", any_fabric=True) | {"Job_Owner": "nobody@sdb"}
    new = job(select="5:hbmem=1gb")
    written, _ = outcome_of(python, site, "modifyjob", new, old)
    assert written == {"select": "2:xeon_phi=True:fabric=moving", "next_select": "5:hbmem=1gb:xeon_phi=True"}
    stranger = old | {"Job_Owner": "nobody@elsewhere"}
    assert outcome_of(python, site, "modifyjob", new, stranger)[0].endswith("first run: qmove ib")


def test_reservations(python, site):
    def reserve(kind, user="root", old=None, **resources):
        return outcome_of(python, site, kind, {}, user=user, resv=job(**resources), resv_o=old or {})[0]

    hosts = {"select": "host=cray1_8:ncpus=24+host=cray1_40:ncpus=64", "place": "exclhost"}
    assert reserve("resvsub", **hosts) == {}
    assert "names ib and myri" in reserve("resvsub", user="u1", **hosts)
    marked = "3:hbmem=1gb:xeon_phi=True:ib=True"
    assert reserve("resvsub", select="3:hbmem=1gb") == {"select": marked}
    assert reserve("modifyresv", old=job(select=marked), select="1:hbmem=1gb") == {"select": "1" + marked[1:]}


def test_a_job_in_a_reservation_of_two_fabrics_gets_one(python, site):
    def written(vnodes):
        reservations = {"M7": {"resv_nodes": "+".join(f"(cray1_{nid}:ncpus=24)" for nid in vnodes)}}
        return outcome_of(python, site, "queuejob", job("M7", select="2"), reservations=reservations)[0]

    assert (written([8, 9]), written([8, 9, 40])) == ({}, {"select": "2:myri=True"})


def test_only_a_job_that_already_asks_for_xeon_phi_may_be_altered_outside_its_queue(box, pbs, python):
    def alter(select):
        return outcome_of(python, box, "modifyjob", job(select="2:aoe=quad_100"), job("workq", select=select))[0]

    pbs.site(xeon_phi={"fence": "queue"})
    assert alter("1:hbmem=1gb") == {"select": "2:aoe=quad_100:xeon_phi=True"}
    for select in ("1", "1:vntype=cray_compute_knl"):
        assert "submit with -q xeon_phi" in alter(select)


@pytest.mark.parametrize("chunk", ["1:ncpus=0", "1:ncpus=0:mem={}kb", "1:ncpus=0:host=cray1_9"])
def test_the_work_grows_only_as_the_request_does(site, chunk):
    given = queues_and_server(site) | {"event": {"type": "queuejob", "requestor": "root", "requestor_host": "sdb"}}

    def calls(count):
        select, made = "+".join(chunk.format(number) for number in range(count)), []
        sys.setprofile(lambda *_: made.append(None))
        outcome = host.run(installed(site, "hpcops_submission"), given | {"job": job("workq", select=select)})
        sys.setprofile(None)
        assert outcome["accepted"], outcome["message"]
        written = {key: value for _, key, value in outcome["writes"]}
        assert written["Resource_List.select"].count("myri=True" if "host" in chunk else "=True") == count
        return len(made)

    assert calls(3000) < 11 * calls(300)
