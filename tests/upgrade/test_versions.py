"""An upgrade never ends where no rerun can finish it."""

import pytest
from driving import PbsError
from sandboxes import REAL_VERSIONS, Sandbox


@pytest.fixture
def box(tmp_path, version):
    return Sandbox.recorded_machine(tmp_path / "box", version)


def add_to_sched_config(box, *lines):
    box.sched_config.write_text(box.sched_config.read_text() + "".join(f"{line}\n" for line in lines))


@pytest.mark.parametrize("version", ["14.1.2"])
def test_the_whole_chain(box, pbs, prepare, finish, scheduling):
    variables = {"queues": {"workq": {"max_run": "[u:PBS_GENERIC=2]"}}, "xeon_phi": {"modes": "all", "fence": "strict"}}
    pbs.site(**variables)
    add_to_sched_config(box, 'preempt_prio: "express_queue, starving_jobs, normal_jobs"', "preempt_order: R")
    box.qmgr("set node cray1_9_0,cray1_9_1 state = offline, comment = DIMM")
    for version in REAL_VERSIONS[1:]:
        prepare(to=version, **variables)
        box.control("upgrade", version)
        finish(**variables)
        assert scheduling() and box.having("comment") == {"cray1_9": "DIMM"}
        assert pbs.site(**variables)["diff"] == "", version
    sched = pbs("pbs_info")["sched"]
    assert (sched["preempt_prio"], sched["preempt_order"]) == ("express_queue, normal_jobs", "R")


@pytest.mark.parametrize("version", ["19.1.3"])
def test_settings_that_the_new_scheduler_refuses(box, pbs, prepare, finish, scheduling):
    add_to_sched_config(box, 'preempt_prio: "starving_jobs, fairshare, normal_jobs"', "preempt_order: SSX")
    summary = str(prepare()["summary"])
    assert "starving_jobs, fairshare, normal_jobs becomes fairshare, normal_jobs" in summary
    assert "ignores help_starving_jobs" in summary and "'SSX' is not an order" in summary
    box.control("upgrade", "23.06.06")
    finish()
    assert scheduling() and pbs("pbs_info")["sched"]["preempt_prio"] == "fairshare, normal_jobs"


@pytest.mark.parametrize("version", ["19.1.3"])
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"server_attributes": {"reserve_retry_cutoff": 600}}, "reserve_retry_cutoff"),
        ({"sched_attributes": {"sched_port": 15004}}, "sched_port"),
        ({"sched_config": {"max_starve": "48:00:00"}}, "max_starve: this PBS no longer reads it"),
        ({"queues": {"workq": {"resources_max": {"mppwidth": 9}}}}, "unknown resource 'mppwidth'"),
        ({"hooks": {"new": {"event": "queuejob", "content": "print 'x'"}}}, "does not compile"),
    ],
)
def test_variables_that_the_new_version_refuses_are_found_first(box, prepare, variables, message):
    requests = box.log("requests")
    with pytest.raises(PbsError, match=rf"serious \(variables\): on 23.06.06, .*{message}"):
        prepare(**variables)
    assert box.log("requests") == requests


@pytest.mark.parametrize("version", ["19.1.3"])
class TestSuspendedJobs:
    def test_named_before_anything_changes(self, box, prepare, scheduling):
        box.control("job", box.run("qsub").strip(), "S")
        with pytest.raises(PbsError, match=r"jobs 0\.sdb are suspended"):
            prepare()
        assert scheduling() and not box.files()
        assert prepare(ignore=["suspended_job"])["pending"]

    def test_one_that_is_preempted_as_scheduling_stops(self, box, pbs, prepare, scheduling):
        job = box.run("qsub").strip()
        box.run("qrun", job)

        def preempt(script):
            if not scheduling():
                box.control("job", job, "S")
            return script

        pbs.tamper = preempt
        with pytest.raises(PbsError, match=r"are suspended.*scheduling is back as it was"):
            prepare()
        assert scheduling()


@pytest.mark.parametrize("version", ["14.1.2"])
def test_a_builtin_hook_that_would_refuse_every_job(box, pbs, prepare, finish):
    with pytest.raises(PbsError, match="PBS_translate_mpp: it is left over"):
        prepare(hooks={"PBS_translate_mpp": {"enabled": True}})
    assert "cannot run the built-in hook PBS_translate_mpp" in str(prepare()["summary"])
    box.control("upgrade", "23.06.06")
    assert "retired_hook" in str(pbs("pbs_doctor", fail_on="never")["findings"])
    finish()
    pbs("pbs_restore", src=".pbs_records/sdb/upgrade-001/before")
    assert box.hook("PBS_translate_mpp")["enabled"] == "false"
