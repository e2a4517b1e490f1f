"""Each test ends with a restart, after which the fixture compares the whole configuration."""

import shlex
import time

import pytest
from driving import Cut
from hostile import COMMENTS, JOB_TEXTS

LIMITS = (
    'set queue workq max_run = "[u:PBS_GENERIC=2],[g:x=3]", max_run_res.ncpus = "[u:PBS_GENERIC=500]"',
    'set server max_queued = "[o:PBS_ALL=9000]"',
)


@pytest.mark.parametrize("way", ["absent", "retyped", "switch", "restore", "undo"])
def test_limits_and_offline_nodes_outlast_a_deleted_resource(pbs, way):
    offline = [{"nids": "9", "attributes": {"state": "offline", "comment": "bad DIMM"}}]
    pbs.site(vnodes=offline)
    pbs.qmgr(*LIMITS)
    switches = {"s": {"start": "true", "stop": "true"}} if way == "switch" else {}
    first = pbs.site(backup=True, resources={"r": {"type": "long"}}, job_switches=switches)
    second = {
        "absent": lambda: pbs("pbs_resource", name="r", state="absent"),
        "retyped": lambda: pbs("pbs_resource", name="r", type="size"),
        "switch": pbs.site,
        "restore": lambda: pbs("pbs_restore", src=first["snapshot"]),
        "undo": lambda: pbs("pbs_undo", run=first["run"]),
    }[way]()
    assert any(command.startswith("delete resource") for command in second["commands"])
    assert "max_run_res.ncpus" in str(pbs.configuration())


def test_limits_come_back_when_the_host_fails_just_then(pbs):
    def die(script):
        if "printed=$(qmgr" not in script:
            return script
        pbs.run_script(script.replace("printed=$(qmgr", "exit 1; printed=$(qmgr"))
        raise Cut

    pbs.qmgr("create resource r", *LIMITS)
    before = {line for line in pbs.configuration() if " max_" in line}
    pbs.tamper = die
    with pytest.raises(Cut):
        pbs("pbs_resource", name="r", state="absent")
    pbs.tamper = lambda script: script
    pbs.restart_server()
    pbs("pbs_server")
    assert {line for line in pbs.configuration() if " max_" in line} == before


@pytest.mark.parametrize("way", ["qmgr", "bulk", "module", "by hand"])
def test_an_offline_node_gets_no_job_after_a_restart(pbs, way):
    values = {"state": "offline", "comment": "bad DIMM"}
    names = [name for name in pbs.vnodes() if name.startswith("cray1_9")]
    if way == "by hand":
        pbs.site(restart_guard="always")
        pbs.qmgr(*(f"set node {name} state += offline, comment = 'bad DIMM'" for name in names))
    elif way == "module":
        pbs("pbs_vnode", nids="9", attributes=values)
    else:
        pbs.site(vnodes=[{"nids": "9", "attributes": values}], write_method=way if pbs.major >= 18 else "qmgr")
    jobs = [pbs.qsub("-l select=1:host=cray1_9") for _ in range(3)]
    for _ in range(2):
        pbs.restart_server()
        pbs.qmgr("set server scheduling = true")
    pbs.until(lambda: pbs.having("comment").get(names[0]) == "bad DIMM")
    assert not [job for job in jobs if "stime" in pbs.job(job)] and pbs.having("state")[names[0]] == "offline"
    pbs.qmgr(*(f"set node {name} state -= offline" for name in names), "set server scheduling = true")
    pbs.until(lambda: pbs.job(jobs[0])["job_state"] == "R")


@pytest.mark.parametrize("is_put_back", [False, True])
def test_pbsnodes_returns_a_node(pbs, is_put_back):
    if pbs.major < 22:
        pytest.skip("earlier versions need no guard")
    pbs.site(restart_guard="always")
    assert not pbs.sh("pbsnodes -o login1")
    assert pbs.as_user("pbsnodes -r login1")
    pbs.restart_server(wait=False)
    if is_put_back:
        pbs.until(lambda: all("offline" in state for state in pbs.having("state").values()))
    pbs.until(lambda: pbs.hup_mom() or pbs.is_whole())
    assert not pbs.sh("pbsnodes -r login1")
    time.sleep(12)
    assert pbs.run_job("-l select=1:host=login1") == ["login1"]
    pbs.end_jobs()


def test_undo_leaves_another_admins_edits(pbs):
    pbs.site(restart_guard="always")
    pbs.qmgr(f"set server managers = {pbs.user}@*")
    run = pbs.site(queues={"new": {"enabled": True}})["run"]
    pbs.qmgr("set server scheduling = false", "unset server managers", "create hook theirs")
    assert pbs("pbs_undo", run=run)["commands"] == ["delete queue new"]


@pytest.mark.parametrize("comment", COMMENTS)
def test_a_comment_is_read_as_it_is(pbs, comment):
    names = set(pbs.vnodes())
    targets = ["node login1", "server", *(["queue workq", "sched"] if pbs.major >= 18 else [])]
    pbs.qmgr(*(f"set {target} comment = '{comment}'" for target in targets))
    for info in (pbs("pbs_info"), pbs("pbs_info", snapshot=pbs("pbs_snapshot")["snapshot"])):
        assert info["vnodes"].keys() == names and info["queues"].keys() == {"workq"}
        objects = [info["vnodes"]["login1"], info["server"], info["queues"]["workq"], info["sched"]]
        assert [each["comment"] for each in objects[: len(targets)]] == [comment] * len(targets)
    pbs.qmgr(*(f"unset {target} comment" for target in targets))


@pytest.mark.parametrize("text", JOB_TEXTS)
def test_a_jobs_text_is_no_attribute(pbs, text):
    pbs.site()
    quoted = shlex.quote(text)
    jobs = [
        pbs.as_user(f"qsub -f -h -l select=2 -- /bin/echo {quoted}"),
        pbs.sh(
            f"su {pbs.user} -c {shlex.quote(f'cd; T={quoted} ')}$PBS_EXEC'/bin/qsub -f -h -l select=2 -v T -- /bin/true'"
        ),
    ]
    saved = pbs("pbs_snapshot")["snapshot"]
    assert not pbs.sh(f"grep -rl token {saved}/job")
    assert pbs.sh(f"sed -n 's/^Job Id: //p' {saved}/job/qstat_f.out").split() == jobs
    pbs.converge(fabrics={"ib": {"nids": "8-11"}, "opa": {"nids": "40-44"}})
    assert all(pbs.sh(f"qstat -f {job} | grep -m 1 Resource_List.select").endswith("2:ib=True") for job in jobs)


def test_a_job_whose_variables_are_not_utf8_starts(pbs):
    pbs.site(restart_guard="always")
    job = pbs.sh(
        f"""su {pbs.user} -c "cd; T=$(printf 'caf\\351') $PBS_EXEC/bin/qsub -f -k oe -v T -- /bin/sleep 60" """
    )
    pbs.until(lambda: pbs.sh("qselect -s R") == job)
