import json

import pytest
from driving import Local, PbsError
from sandboxes import RECORDINGS, Sandbox

NODES_12_AND_13 = (
    "select=1:ncpus=16:vntype=cray_compute:host=clogin86_12+1:ncpus=16:vntype=cray_compute:host=clogin86_13"
)


@pytest.fixture(scope="module")
def per_numa(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("box"), "14.1.2", xeon="10-15")
    cray = json.loads((box.root / "state/cray.json").read_text())
    cray["groups"]["10-15"] |= {"cores": 16, "threads": 1}
    (box.root / "state/cray.json").write_text(json.dumps(cray | {"mpp_host": "clogin86"}))
    box.qmgr("delete node @default", "create node login1")
    box.control("hup")
    return Local.of(box)


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (
            "-l select=2:ncpus=16 -l exec_vnode=(clogin86_12_0:ncpus=8+clogin86_12_1:ncpus=8)+(clogin86_13_0:ncpus=8+clogin86_13_1:ncpus=8)",
            "exec_vnode is read-only",
        ),
        ("-l select=2:ncpus=16 -l host=clogin86_12:ncpus=16+clogin86_13:ncpus=16", "Illegal value for host"),
        ("-l nodes=clogin86_12:ncpus=16+clogin86_13:ncpus=16", "Unknown resource: clogin86_12"),
    ],
)
def test_a_user_who_wants_nodes_12_and_13(per_numa, request_, reason):
    answer = per_numa("pbs_request_info", request=f"-l vntype=cray_compute {request_}")
    assert (answer["verdict"], answer["suggestion"]) == ("refused", NODES_12_AND_13)
    assert reason in answer["reason"]


def test_nids(per_numa):
    answer = per_numa("pbs_request_info", nids="12-13")
    assert (answer["verdict"], answer["suggestion"]) == ("runs", NODES_12_AND_13)
    assert answer["chunks"][0]["vnodes"] == ["clogin86_12_0", "clogin86_12_1"]
    with pytest.raises(PbsError, match="nids: no vnode in service has nids 99"):
        per_numa("pbs_request_info", nids="99")


@pytest.mark.parametrize(
    ("request_", "reason", "suggestion"),
    [
        ("select=1:ncpus=65", "No host has ncpus=65; the most is 64", "select=1:ncpus=64"),
        ("select=1:vntype=CRAY_COMPUTE", "they have cray_login, cray_compute", "select=1:vntype=cray_compute"),
        (
            "select=2:vntype=cray_compute_knl",
            "No vnode has vntype=cray_compute_knl",
            "select=2:vntype=cray_compute:hbmem=1mb",
        ),
        ("select=9:hbmem=1gb -l place=scatter", "Only 6 of the 9 chunks", "select=6:hbmem=1gb -l place=scatter"),
        ("select=1:ncpu=2:walltime=60", "did you mean ncpus", "select=1:ncpus=2 -l walltime=60"),
        ("select=1:vnode=cray1_9_0", "No vnode has vnode=cray1_9_0", "select=1:host=cray1_9"),
        ("select=1 -q nosuch", "Unknown queue", "select=1"),
    ],
)
def test_reason_and_suggestion(pbs, request_, reason, suggestion):
    answer = pbs("pbs_request_info", request=request_)
    assert reason in answer["reason"]
    assert answer["suggestion"] == suggestion


def test_reboots_are_marked(box, pbs):
    box.qmgr('set node cray1_40,cray1_43 resources_available.aoe = "quad_100,snc4_0,a2a_0"')
    assert "provision_enable is not set" in pbs("pbs_request_info", request="-l aoe=a2a_0")["reason"]
    pbs.site(xeon_phi={"modes": "all"})
    (chunk,) = pbs("pbs_request_info", request="-l select=2:aoe=snc4_0")["chunks"]
    assert (len(chunk["vnodes"]), chunk["reboot"]) == (6, ["cray1_40", "cray1_41", "cray1_42", "cray1_47"])


def test_stale_vnodes_in_the_upgraded_snapshot():
    before, after = (
        Local(RECORDINGS)("pbs_request_info", snapshot=f"{version}/snapshot", request="-q knl")
        for version in ("14.1.2", "18.1.4")
    )
    assert before["chunks"][0]["vnodes"] == ["cray1_40_0", "cray1_41_0", "cray1_42_0", "cray1_47_0"]
    assert after["verdict"] == "never"
    assert "vntype=cray_compute_knl" in after["reason"]


def test_what_is_ignored_or_left_out_is_named(box, pbs):
    box.add_hook("audit", "queuejob")
    box.qmgr('set queue workq max_run = "[u:PBS_GENERIC=1]"')
    answer = pbs("pbs_request_info", request="-l select=1:PBScraynid=9")
    assert "ignores PBScraynid" in answer["notes"][0]
    assert answer["not_modelled"][:2] == ["site hooks: audit", "limits: max_run"]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_script(box, pbs, newline):
    lines = [
        b"#!/bin/sh",
        b"# caf\xe9",
        b"#PBS -l select=2:hbmem=1gb,walltime=1:00:00",
        b"",
        b"#PBS -q nosuch",
        b"aprun x",
        b"#PBS -l select=999",
    ]
    (box.root / "job.sh").write_bytes(newline.join(lines))
    answer = pbs("pbs_request_info", script="job.sh", request="-q workq")
    assert (answer["verdict"], answer["chunks"][0]["select"]) == ("runs", "2:hbmem=1gb:ncpus=1")


@pytest.mark.parametrize(
    ("directive", "reason"),
    [
        ("-l select=1:ncpus=2   # two cores", "Directive error in line 3, '#PBS -l select=1:ncpus=2 # two cores'"),
        ("-n name", "Directive error in line 3, '#PBS -n name': option -n not recognized"),
        ("-l walltime=1h", "In line 3: Illegal value for walltime"),
        ("-l select=1:ncpu=2", "In line 3: Unknown resource: ncpu"),
        ("-J 4-1", "In line 3: Illegal value for -J"),
        ("-q nosuch", "In line 3: Unknown queue nosuch"),
    ],
)
def test_an_error_in_a_script_names_its_line(box, pbs, directive, reason):
    (box.root / "job.sh").write_text(f"#!/bin/sh\n#PBS -N job\n#PBS {directive}\n")
    answer = pbs("pbs_request_info", script="job.sh")
    assert answer["verdict"] == "refused" and answer["reason"].startswith(reason)


@pytest.mark.parametrize(
    ("start", "cause"), [("\ufeff#!/bin/sh", "begins with a byte order mark"), ("set -e", "is a command")]
)
def test_directives_that_qsub_ignores_are_named(box, pbs, start, cause):
    (box.root / "job.sh").write_text(f"{start}\n#PBS -q nosuch\n")
    answer = pbs("pbs_request_info", script="job.sh")
    assert answer["verdict"] == "runs" and answer["notes"] == [
        f"qsub ignores the directives from line 2 on, because line 1 {cause}"
    ]


def test_a_boolean_without_a_value(pbs):
    pbs.site(resources={"wd": {"type": "boolean"}})
    assert pbs("pbs_request_info", request="-l ncpus=2,mem=4GB,wd")["verdict"] == "runs"


def test_mpp_resources():
    def ask(version, request):
        answer = Local(RECORDINGS)("pbs_request_info", snapshot=f"{version}/snapshot", request=request)
        return answer["verdict"], answer["suggestion"]

    assert ask("14.1.2", "-l mppwidth=1000000") == ("never", "select=704:vntype=cray_compute")
    assert ask("14.1.2", "-l mppwidth=48,mppnppn=24") == ("runs", "")
    # There the hook is off, and the job would get one CPU.
    select = "select=2:ncpus=24:mpiprocs=24:vntype=cray_compute -l place=scatter"
    assert ask("18.1.4", "-l mppwidth=48,mppnppn=24") == ("runs", select)


def test_limits_that_a_job_is_beyond_by_itself_or_with_others(box, pbs):
    limits = {"max_run_res.ncpus": ["[u:PBS_GENERIC=8]", "[u:alice=64]"], "max_queued": "[u:PBS_GENERIC=1]"}
    pbs.site(queues={"workq": limits})
    box.run("qsub")
    verdicts = [pbs("pbs_request_info", request="-l ncpus=9", user=user)["verdict"] for user in ("alice", "bob", "u1")]
    assert verdicts == ["runs", "never", "refused"]


def test_a_reservations_queue_is_not_called_unknown(pbs):
    with pytest.raises(PbsError, match="R101 is the queue of a reservation"):
        pbs("pbs_request_info", request="-q R101")


def test_a_string_is_held_to_its_limits(pbs):
    """As a real 18.1.4 answered."""
    limits = {"resources_min.tag": "f", "resources_max.tag": "m"}
    pbs.site(resources={"tag": {"type": "string"}}, queues={"workq": limits})
    verdicts = [pbs("pbs_request_info", request=f"-l tag={tag}")["verdict"] for tag in "agz"]
    assert verdicts == ["refused", "runs", "refused"]
