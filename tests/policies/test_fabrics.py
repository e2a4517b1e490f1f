import pytest
from driving import PbsError
from hook_running import installed, queues_and_server, run_hook
from sandboxes import VERSIONS

FABRICS = {
    "fabrics": {"infiniband": {"nids": "40-44,47"}, "myrinet": {"nids": "8-11,20"}},
    "fabric_routing": {"default": True},
}
INFINIBAND, MYRINET = "40 41 42 43 44 47", "8 9 10 11 20"


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_queues_and_the_way_back(box, pbs, version):
    pbs.site()
    before = box.configuration()
    notes = pbs.converge(**FABRICS)["notes"]
    info = pbs("pbs_info")
    assert [info["queues"][name]["resources_max"]["nodect"] for name in ("infiniband", "myrinet")] == [6, 5]
    assert (info["server"]["default_queue"], info["queues"]["fabrics"]["route_destinations"]) == (
        "fabrics",
        ["infiniband", "myrinet"],
    )
    assert ("hpcops_fabric_mover" in info["hooks"]) == (version >= "18") != ("Before PBS 18.1" in str(notes))
    pbs.converge()
    assert box.configuration() == before


@pytest.mark.parametrize(
    ("request_", "outcome"),
    [
        ("select=2", INFINIBAND),
        ("select=2 -q myrinet", MYRINET),
        ("select=1:fabric=myrinet+1", MYRINET),
        ("nodes=4:myrinet", MYRINET),
        ("select=1:host=cray1_9+2", MYRINET),
        ("select=1:accelerator=true+1", MYRINET),
        ("select=1:vntype=cray_login+2", INFINIBAND),
        ("select=2 -q workq", INFINIBAND),
        ("select=2:infiniband=false -q workq", MYRINET),
        ("select=2:infiniband=false", MYRINET),
        ("select=1:myrinet=true+1 -q workq", MYRINET),
        ("select=7 -l place=scatter", "refused: The site's policy refuses it: the job fits no single fabric"),
        ("nodes=7 -q workq", "refused"),
        ("select=1:ncpus=64+1:accelerator=true", "refused"),
        (
            "select=1:fabric=myrinet+1:infiniband=true",
            "refused: The site's policy refuses it: a job runs on one fabric",
        ),
        ("select=1:fabric=myrinet -q infiniband", "refused"),
    ],
)
def test_where_a_job_runs(pbs, reach, request_, outcome):
    pbs.site(**FABRICS)
    assert reach(request_).startswith(outcome)


def test_the_pin_suits_the_queue_that_a_job_is_routed_to(pbs, reach):
    opened = {"enabled": True, "started": True}
    queues = {
        "knl": opened | {"default_chunk.hbmem": "1gb", "resources_min.ncpus": 8},
        "route": opened | {"route_destinations": ["knl", "workq"]},
    }
    fabrics = {"myrinet": {"nids": "8-11,20"}, "infiniband": {"nids": "40-44,47"}}
    pbs.converge(fabrics=fabrics, queues=queues, xeon_phi={"fence": "strict"})
    assert [reach(f"select=2:ncpus={ncpus} -q route") for ncpus in (1, 4, 64)] == [MYRINET, INFINIBAND, INFINIBAND]
    assert "no node of myrinet or infiniband can serve a chunk of ncpus=64:xeon_phi=False" in reach("select=2:ncpus=64")


def test_a_node_that_is_down_stays_on_its_fabric(box, pbs):
    pbs.site(**FABRICS)
    box.control("node", "9", "--state", "down")
    box.control("hup")
    assert "~ vnode" not in pbs.converge(**FABRICS)["diff"]
    assert box.having("fabric")["cray1_9"] == "myrinet"


def test_a_vnode_on_two_fabrics(pbs):
    with pytest.raises(PbsError, match=r"pbs_fabrics\.b: cray1_9 are on an earlier fabric too"):
        pbs.site(fabrics={"a": {"nids": "8-9"}, "b": "cray1_[9-10]"})


WAITING = {"job_state": "Q", "Job_Owner": "u1@login1", "Resource_List.select": "3", "Resource_List.place": "scatter"}
FREE_TO_MOVE = WAITING | {"Resource_List.any_fabric": True, "queue": "infiniband"}


@pytest.fixture
def tick(box, pbs, python):
    """Runs the mover while `busy` nodes of infiniband are taken. Gives the qmove and qalter that it ran."""
    pbs.site(**FABRICS)
    for command in ("qmove", "qalter"):
        (box.root / "bin" / command).write_text(f'#!/bin/sh\necho {command} "$@" >> {box.root}/moves.log\n')

    def run(jobs, busy=4):
        (box.root / "moves.log").write_text("")
        vnodes = box.for_hooks()
        for name in ["cray1_40", "cray1_41", "cray1_42", "cray1_43"][:busy]:
            vnodes[name]["state"] = "job-exclusive"
        given = {"event": {"type": "periodic"}, "vnodes": vnodes, "jobs": jobs, "conf": {"PBS_EXEC": str(box.root)}}
        outcome = run_hook(python, installed(box, "hpcops_fabric_mover"), **given, **queues_and_server(box))
        assert (outcome["left_by"], outcome["code"], outcome["log"]) == ("exit", 0, [])
        return box.log("moves")

    return run


def test_the_mover(box, tick):
    assert tick({"1.sdb": FREE_TO_MOVE}, busy=0) == []
    assert "qmgr -c set server scheduling = True" not in box.log("commands")
    # The first job takes three of the five free nodes.
    jobs = {"1.sdb": FREE_TO_MOVE, "2.sdb": FREE_TO_MOVE, "3.sdb": WAITING | {"queue": "infiniband"}}
    assert len(moves := tick(jobs)) == 1 and moves[0] in ("qmove myrinet 1.sdb", "qmove myrinet 2.sdb")
    assert "qmgr -c set server scheduling = True" in box.log("commands")
    on_myrinet = {"1.sdb": FREE_TO_MOVE | {"queue": "myrinet"}}
    assert (tick(on_myrinet), tick(on_myrinet, busy=0)) == ([], ["qmove infiniband 1.sdb"])
    pinned = FREE_TO_MOVE | {"queue": "workq", "Resource_List.select": "3:infiniband=True"}
    assert tick({"1.sdb": pinned}) == ["qalter -l select=3:myrinet=True -l any_fabric=True 1.sdb"]
    assert tick({"1.sdb": pinned | {"queue": "R7"}}) == ["qalter -l select=3 1.sdb"]
    too_large = FREE_TO_MOVE | {"queue": "myrinet", "job_state": "H", "Resource_List.select": "3:ncpus=30"}
    assert tick({"1.sdb": too_large}) == ["qmove infiniband 1.sdb"]


def test_root_moves_no_job_past_a_rule_or_one_that_it_cannot_judge(box, tick):
    job = {"1.sdb": FREE_TO_MOVE | {"Resource_List.walltime": "00:10:00"}}
    for setting, undoing in {
        "acl_user_enable = true, acl_users = u2": "acl_user_enable = false",
        "acl_host_enable = true, acl_hosts = sdb": "acl_hosts += login1",
        "resources_max.walltime = 60": "resources_max.walltime = 600",
        "enabled = false": "enabled = true",
        "started = false": "started = true",
    }.items():
        box.qmgr(f"set queue myrinet {setting}")
        assert tick(job) == [], setting
        box.qmgr(f"set queue myrinet {undoing}")
        assert tick(job) == ["qmove myrinet 1.sdb"], undoing
    box.qmgr('set queue myrinet max_queued = "[u:PBS_GENERIC=1]"')
    assert tick(job) == []


def test_the_routing_queue_can_be_given_rules_on_the_first_run(pbs, reach):
    pbs.converge(**FABRICS, queues={"fabrics": {"resources_max.walltime": 60}})
    assert "queue fabrics allows at most 00:01:00" in reach("select=2 -l walltime=61")


def test_a_fabric_that_declines_a_job_is_passed_over(pbs, reach):
    rules = {"acl_user_enable": True, "acl_users": ["alice"], "resources_max.walltime": 60}
    pbs.converge(**FABRICS, queues={"infiniband": rules})
    assert reach("select=2 -l walltime=61") == MYRINET
    queues = [pbs("pbs_request_info", request="select=2", user=user)["queue"] for user in ("alice", "bob")]
    assert queues == ["infiniband", "myrinet"]


def test_when_the_former_default_queue_is_gone(box, pbs):
    pbs.site(**FABRICS)
    box.qmgr("delete queue workq")
    with pytest.raises(PbsError, match=r"workq, which was that before, is gone.* pbs_server_attributes"):
        pbs.site()
    pbs.converge(queues={"batch": {}}, server_attributes={"default_queue": "batch"})
    assert list(pbs("pbs_info")["queues"]) == ["batch"]


@pytest.mark.parametrize("version", ["14.1.2"])
def test_mpp_resources_are_translated_before_the_policies_see_them(box, pbs, reach):
    pbs.converge(**FABRICS)
    assert box.hook("PBS_translate_mpp")["order"] == "998"
    assert reach("mppwidth=60,mppnppn=30 -q workq") == INFINIBAND
    pbs.converge()
    assert box.hook("PBS_translate_mpp")["order"] == "1000"
