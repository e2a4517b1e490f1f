"""What the hooks make up for on older PBS: job-wide booleans that never run, and MoMs that see no custom resource."""

import pytest
from driving import Local
from hook_running import installed, run_hook
from sandboxes import Sandbox

QUEUES = {
    "workq": {"enabled": True},
    "route": {"enabled": True, "route_destinations": "closed,short,long"},
    "by_count": {"enabled": True, "route_destinations": "staff,long"},
    "staff": {
        "enabled": True,
        "max_queued": "[u:PBS_GENERIC=2]",
        "resources_max.mem": "4gb",
        "resources_default.vlan": "1",
    },
    "closed": {"enabled": False, "resources_default.ncpus": 2},
    "short": {"enabled": True, "resources_default.ncpus": 8, "resources_max.walltime": "00:10:00"},
    "long": {"enabled": True, "resources_max.mem": "4gb", "resources_default.vlan": "7"},
}


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    box = Sandbox.recorded_machine(tmp_path_factory.mktemp("box"), "18.1.4")
    switch = {"start": f'echo "$1" >> {box.root}/switch.log', "stop": "true", "type": "string"}
    Local.of(box).site(xeon_phi={"legacy_vntype": True}, job_switches={"vlan": switch})
    return box


def job(queue=None, **resources):
    return {f"Resource_List.{name}": value for name, value in resources.items()} | {"queue": queue}


@pytest.fixture
def writes(box, python):
    def run(kind, new, old=None, **more):
        event = {"type": kind, "requestor": "root", "requestor_host": "login1"}
        given = {"job": new, "job_o": old or {}, "queues": QUEUES, "server": {"resources_default.ncpus": 1}} | more
        outcome = run_hook(python, installed(box, "hpcops_submission"), event=event, **given)
        assert outcome["accepted"], outcome["message"]
        return {key.removeprefix("Resource_List."): value for _, key, value in outcome["writes"]}

    return run


@pytest.mark.parametrize(
    ("request_", "select"),
    [
        (job(aoe="snc4_0"), "1:aoe=snc4_0:ncpus=1:xeon_phi=True"),
        (job(vntype="cray_compute_knl", ncpus=64), "1:ncpus=64:vntype=cray_compute:xeon_phi=True"),
        (job("route", hbmem="1gb", walltime="00:05:00"), "1:hbmem=1gb:ncpus=8:xeon_phi=True"),
        (job("route", hbmem="1gb", walltime="01:00:00"), "1:hbmem=1gb:mem=4gb:ncpus=1:xeon_phi=True"),
    ],
)
def test_a_job_without_a_select_gets_one_with_its_queues_defaults(writes, request_, select):
    written = writes("queuejob", request_)
    assert (written["select"], written["place"]) == (select, "pack")
    assert {written[name] for name in ("aoe", "vntype", "hbmem", "ncpus", "xeon_phi") if name in written} == {None}


def test_a_plain_job_is_left_alone(writes):
    assert writes("queuejob", job(ncpus=2, vntype="cray_compute")) == {}


def test_a_place_without_a_select_is_left_for_pbs_to_refuse(writes):
    assert "place" not in writes("queuejob", job(hbmem="1gb", place="excl"))


def test_where_a_count_of_jobs_decides_only_common_defaults_count(writes):
    written = writes("queuejob", job("by_count", hbmem="1gb"))
    assert written["select"] == "1:hbmem=1gb:mem=4gb:ncpus=1:xeon_phi=True"
    assert "Variable_List.HPCOPS_SWITCHES" not in written


def test_qalter_works_on_the_select_that_was_given(writes):
    old = job("workq", select="1:host=cray1_41:ncpus=2:xeon_phi=True", ncpus=2)
    assert writes("modifyjob", job(ncpus=4), old)["select"] == "1:host=cray1_41:ncpus=4:xeon_phi=True"
    assert writes("modifyjob", job(host="cray1_9"), old)["select"] == "1:host=cray1_9:ncpus=2:xeon_phi=False"
    assert writes("modifyjob", job(hbmem="1gb"), job("workq", select="3")) == {}


def test_a_job_follows_its_reservation(writes):
    def select_in(vnodes, **resources):
        reservation = job(hbmem="1gb") | {"resv_nodes": "+".join(f"({name}:ncpus=1)" for name in vnodes)}
        return writes("queuejob", job("R5", **resources), reservations={"R5": reservation}).get("select")

    assert select_in(["login1", "cray1_40"], select="2") == "2:xeon_phi=True"
    assert select_in(["cray1_8", "cray1_40"], select="2") is None
    assert select_in(["cray1_8", "cray1_40"], ncpus=2) == "1:ncpus=2:xeon_phi=True"


def test_a_switch_reaches_the_mom(box, python, writes):
    def started_with(kind, new, old=None):
        variables = {key: text for key, text in writes(kind, new, old).items() if key.startswith("Variable_List.")}
        given = {"job": variables | {"euser": "root"}, "conf": {"PBS_HOME": str(box.home)}}
        (box.root / "switch.log").write_text("")
        assert run_hook(python, installed(box, "hpcops_job_switches"), event={"type": "execjob_begin"}, **given)[
            "accepted"
        ]
        return box.log("switch")

    value = "a,b \\ '\" $(id)"
    assert started_with("queuejob", job(vlan=value)) == [value]
    assert started_with("queuejob", job("route", walltime="01:00:00")) == ["7"]
    assert started_with("queuejob", job("route", select="2:mem=3gb", walltime="01:00:00", vlan="3")) == ["3"]
    assert started_with("modifyjob", job(vlan="2"), job("workq", vlan="1")) == ["2"]
    forged = {"Variable_List.HPCOPS_SWITCHES": b'{"vlan": "9"}'.hex()}
    assert writes("queuejob", job() | forged) == {"Variable_List.HPCOPS_SWITCHES": b"{}".hex()}
