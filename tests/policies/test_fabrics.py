import pytest
from driving import PbsError
from hook_running import installed, run_hook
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


@pytest.mark.parametrize(
    ("busy", "queue", "moved_to"),
    [(0, "infiniband", None), (4, "infiniband", "myrinet"), (0, "myrinet", "infiniband"), (4, "myrinet", None)],
)
def test_the_mover(box, pbs, python, busy, queue, moved_to):
    pbs.site(**FABRICS)
    vnodes = box.for_hooks()
    for name in ["cray1_40", "cray1_41", "cray1_42", "cray1_43"][:busy]:
        vnodes[name]["state"] = "job-exclusive"
    job = {"job_state": "Q", "queue": queue, "Resource_List.select": "3", "Resource_List.place": "scatter"}
    (box.root / "bin/qmove").write_text(f'#!/bin/sh\necho "$@" >> {box.root}/moves.log\n')
    (box.root / "bin/qmove").chmod(0o755)
    jobs = {"1.sdb": job | {"Resource_List.any_fabric": True}, "2.sdb": job}
    outcome = run_hook(
        python,
        installed(box, "hpcops_fabric_mover"),
        event={"type": "periodic"},
        vnodes=vnodes,
        jobs=jobs,
        conf={"PBS_EXEC": str(box.root)},
    )
    assert (outcome["left_by"], outcome["code"], outcome["log"]) == ("exit", 0, [])
    assert ("qmgr -c set server scheduling = True" in box.log("commands")) == bool(moved_to)
    assert box.log("moves") == ([f"{moved_to} 1.sdb"] if moved_to else [])
