"""What differs between versions, on whichever version this is."""

import time

import pytest
import yaml
from driving import PbsError
from sandboxes import recording

# These would lock the tests out, or take effect on every job.
LEFT_OUT = (
    "acl_",
    "require_cred",
    "cred_",
    "single_signon",
    "pbs_license",
    "default_",
    "sched_",
    "max_run",
    "max_queued",
    "queued_jobs",
)


def test_what_this_version_takes_is_set_exported_and_restored(pbs):
    rows = [row for row in recording(f"{pbs.release}/catalog.jsonl") if row.get("rc") == 0 and "shows" in row]
    given = {
        kind: {
            row["name"]: row["value"] for row in rows if row["kind"] == kind and not row["name"].startswith(LEFT_OUT)
        }
        for kind in ("server", "sched", "queue")
    }
    # Each of these pairs is one setting under two names.
    for kind, name in (("server", "reserve_retry_init"), ("sched", "job_sort_formula"), ("sched", "throughput_mode")):
        given[kind].pop(name, None)
    before = pbs.configuration()
    run = pbs.converge(server_attributes=given["server"], sched_attributes=given["sched"], queues={"e": given["queue"]})
    configured, saved = pbs.configuration(), pbs("pbs_snapshot")["snapshot"]
    exported = yaml.safe_load(pbs.path(pbs("pbs_export", dest="out", force=True)["path"]).read_text())
    pbs("pbs_undo", run=run["run"])
    assert pbs.configuration() == before
    pbs.converge(**{name.removeprefix("pbs_"): value for name, value in exported.items()})
    assert pbs.configuration() == configured
    pbs("pbs_restore", src="fresh")
    pbs("pbs_restore", src=saved)
    assert pbs.configuration() == configured


def test_a_healthy_complex_gets_no_alarm(pbs):
    pbs.converge(xeon_phi={"fence": "strict"})
    assert pbs("pbs_request_info", request="-l select=2")["verdict"] == "runs"
    assert not [each for each in pbs("pbs_doctor")["findings"] if each["severity"] != "advice"]


def test_a_resource_on_the_first_of_two_resources_lines_counts(pbs):
    pbs.sh("""sed -i '1i resources: "ncpus, tag"' "$PBS_HOME/sched_priv/sched_config" """)
    rules = [{"nids": "10", "resources": {"tag": "gpu"}}]
    pbs.converge(resources={"tag": {"flag": "h"}, "other": {"flag": "h"}}, vnodes=rules)
    assert pbs.run_job("-l select=1:tag=gpu") == ["cray1_10"] and not pbs.run_job("-l select=1:tag=none")


def test_a_builtin_hooks_configuration(pbs):
    name = "PBS_power" if pbs.major >= 18 else "PBS_ibwins"
    run = pbs.converge(hooks={name: {"config_keys": {"ours": 1}}})["run"]
    assert '"ours": 1' in pbs.sh(f"qmgr -c 'export pbshook {name} application/x-config default'")
    pbs("pbs_undo", run=run)
    assert "ours" not in pbs.sh(f"qmgr -c 'export pbshook {name} application/x-config default'")


@pytest.fixture
def two_more_vnodes(pbs):
    """The login node gets login1[0] and login1[1]."""
    lines = ["$configversion 2", "login1: resources_available.ncpus = 0"]
    for name in ("login1[0]", "login1[1]"):
        lines += [f"{name}: resources_available.{text}" for text in ("ncpus = 1", "vntype = cray_login")]
    directory = '"$PBS_HOME/mom_priv/config.d"'
    pbs.sh(f"mkdir -p {directory}; printf '%s\\n' " + " ".join(f"'{line}'" for line in lines) + f" > {directory}/numa")
    pbs.until(lambda: pbs.hup_mom() or ("login1[1]" in pbs.vnodes() and pbs.is_whole()))
    yield ["login1", "login1[0]", "login1[1]"]
    pbs.end_jobs()
    pbs.sh(f"rm {directory}/numa")
    pbs.hup_mom()
    pbs.qmgr("delete node login1[0]", "delete node login1[1]")


def test_a_host_with_several_vnodes(pbs, two_more_vnodes):
    def offline():
        return [name for name, state in pbs.having("state").items() if "offline" in state and "login1" in name]

    rule = {"names": "login1", "resources": {"scratch": "10gb"}, "attributes": {"priority": 3}}
    switches = {"pubnet": {"start": "true", "stop": "false"}}
    pbs.converge(resources={"scratch": {"type": "size", "flag": "hn"}}, vnodes=[rule], job_switches=switches)
    assert sorted(pbs.having("Priority")) == two_more_vnodes and pbs.having("scratch") == {"login1": "10gb"}
    assert not pbs.run_job("-l select=1:ncpus=1:scratch=11gb")
    with pytest.raises(PbsError, match="have their own ncpus"):
        pbs("pbs_vnode", names="login1", resources={"ncpus": 5})
    job = pbs.qsub("-l pubnet=true -l select=1:ncpus=1:vnode=login1[1]", seconds=1)
    pbs.until(lambda: sorted(offline()) == two_more_vnodes and not pbs.job(job))
    time.sleep(3)  # the hook's own report follows its qmgr
    pbs("pbs_vnode", names="login1", attributes={"state": "free", "comment": None})
    assert not offline()
