"""Queues, the server, the scheduler and the site's hooks."""

import json

import pytest
from driving import Local, PbsError
from sandboxes import VERSIONS, Sandbox


@pytest.mark.parametrize("version", VERSIONS)
def test_queues_in_any_order(box, pbs):
    open_ = {"enabled": True, "started": True}
    limits = {
        "resources_max": {"walltime": 3600, "mem": "1GB"},
        "max_run": ["[u:bob=1]", "[u:al = 2]"],
        "acl_users": ["c", "a"],
    }
    pbs.converge(
        queues={"batch": open_ | {"route_destinations": ["small", "workq"]}, "small": open_ | limits},
        server_attributes={"default_queue": "batch", "job_history_duration": "24:00:00"},
        sched_attributes={"sched_cycle_length": 600},
    )
    info = pbs("pbs_info")
    assert info["queues"]["batch"]["queue_type"] == "Route"
    assert info["queues"]["small"]["resources_max"] == {"mem": "1gb", "walltime": "01:00:00"}
    assert (info["server"]["default_queue"], info["sched"]["sched_cycle_length"]) == ("batch", "00:10:00")
    absent = {"state": "absent"}
    pbs.converge(queues={"batch": absent, "small": absent}, server_attributes={"default_queue": "workq"})
    assert list(pbs("pbs_info")["queues"]) == ["workq"]


def test_a_long_list_is_sent_in_pieces(pbs):
    users = [f"user{number:05}" for number in range(1000)]
    commands = pbs.converge(queues={"workq": {"acl_users": users}})["commands"]
    assert max(map(len, commands)) < 4000
    assert pbs("pbs_info")["queues"]["workq"]["acl_users"] == users


def test_unsetting_what_falls_back_to_a_default(box, pbs):
    box.qmgr("set server max_concurrent_provision = 9", "set sched sched_cycle_length = 5")
    assert pbs.converge(
        server_attributes={"max_concurrent_provision": None}, sched_attributes={"sched_cycle_length": None}
    )["changed"]


def test_a_busy_queue_is_not_deleted(box, pbs):
    box.run("qsub")
    with pytest.raises(PbsError, match=r"jobs 0\.sdb; the server's default_queue"):
        pbs("pbs_queue", name="workq", state="absent")


@pytest.mark.parametrize("version", VERSIONS)
def test_hook_with_a_secret_configuration(box, pbs):
    body = "import pbs\n" + "# padding, since PBS encodes a long body in pieces\n" * 200
    (box.root / "audit.py").write_bytes(b"\xef\xbb\xbf" + body.replace("\n", "\r\n").encode())
    hook = {"event": ["queuejob", "modifyjob"], "src": "audit.py", "order": 5}
    results = [pbs.converge(hooks={"audit": hook | {"config": {"token": secret}}}) for secret in ("hunter2", "hunter3")]
    assert box.qmgr("export hook audit application/x-python default").endswith(body)
    assert "hunter3" in box.qmgr("export hook audit application/x-config default")
    assert results[1]["diff"] == "~ hook audit: configuration (not shown)\n"
    assert "hunter" not in str([results, pbs("pbs_info"), pbs.said])
    assert pbs.converge(hooks={"audit": {"state": "absent"}})["commands"] == ["delete hook audit"]


def test_a_site_provision_hook_takes_the_event_from_the_built_in_one(box, pbs):
    pbs("pbs_hook", name="mine", event=["provision"], content="import pbs\n")
    assert box.hook("mine")["event"] == "provision"


def test_single_object_modules_touch_nothing_else(box, pbs):
    assert pbs("pbs_server", attributes={"comment": "hello"})["commands"] == ["set server comment = hello"]
    assert pbs("pbs_sched_config", settings={"round_robin": True})["diff"].count("\n") == 2
    assert not box.log("alps")


def test_a_periodic_hook_is_disabled_while_its_events_change(pbs):
    pbs("pbs_hook", name="h", event=["periodic"], freq=600, content="import pbs\n")
    commands = pbs("pbs_hook", name="h", event=["runjob"])["commands"]
    assert commands == ["set hook h enabled = false", "set hook h event = runjob", "set hook h enabled = true"]


def test_the_servers_timer_for_a_moms_hook_is_stopped(pbs):
    stop = "set hook h event -= periodic"
    for ending in ({"event": ["execjob_end"]}, {"state": "absent"}):
        assert (
            pbs("pbs_hook", name="h", event=["exechost_periodic"], freq=9, content="import pbs\n")["commands"][-1]
            == stop
        )
        assert pbs("pbs_hook", name="h", **ending)["commands"][0] == stop


@pytest.mark.parametrize(("size", "lengths"), [(381, [508, 0]), (382, [512]), (896, [684, 512])])
def test_a_hook_whose_listing_lacks_the_blank_line(box, pbs, tmp_path, size, lengths):
    """The lengths are those that real 14.1.2, 18.1.4 and 23.06.06 printed."""
    hook = {"event": "runjob", "content": "#" * (size - 1) + "\n", "config": '"' + "a" * (size - 3) + '"\n'}
    pbs.converge(hooks={"first": hook, "second": hook})
    body = box.qmgr("print hook first").split(" base64 -\n")[1].splitlines()[:-1]
    assert list(map(len, body)) == lengths
    copy = Sandbox(tmp_path / "copy", "", snapshot=pbs("pbs_snapshot", dest="saved")["snapshot"])
    assert not Local.of(copy).site(hooks={"first": hook, "second": hook})["changed"]


def test_some_keys_of_a_hooks_configuration(box, pbs):
    stock = {"cgroup_prefix": "pbs", "cgroup": {"cpuset": {"enabled": True}, "memory": {"enabled": True, "soft": 1}}}
    path = box.home / "server_priv/hooks/pbs_cgroups.CF"
    path.write_text(json.dumps(stock))
    with pytest.raises(PbsError, match=r"cgroup, cgroup_prefix would be lost\. Use config_keys"):
        pbs("pbs_hook", name="pbs_cgroups", config={"use_hyperthreads": True})
    keys = {"use_hyperthreads": True, "cgroup": {"memory": {"enabled": False, "soft": None}}}
    pbs.converge(hooks={"pbs_cgroups": {"config_keys": keys}})
    stock["cgroup"]["memory"] = {"enabled": False}
    assert json.loads(path.read_text()) == stock | {"use_hyperthreads": True}


@pytest.mark.parametrize("given", [{"config": '{"key": "hunter2",}'}, {"config_src": "bad.json"}])
def test_a_configuration_that_is_not_valid_json(box, pbs, given):
    (box.root / "bad.json").write_text("key: hunter2")
    with pytest.raises(PbsError, match=r"pbs_hooks\.h: the configuration is not valid JSON: .*line 1") as failure:
        pbs("pbs_hook", name="h", content="pass", **given)
    assert "hunter2" not in str(failure.value) and not box.log("requests")


def test_one_style_of_limit_must_do_for_the_whole_complex(box, pbs):
    pbs.converge(server_attributes={"max_user_run": 4})
    requests = box.log("requests")
    new_style = {"queues": {"q": {"queued_jobs_threshold": "[u:PBS_GENERIC=9]"}}}
    with pytest.raises(PbsError, match="queued_jobs_threshold cannot be set while the server has max_user_run"):
        pbs.site(**new_style)
    assert box.log("requests") == requests
    run = pbs.converge(server_attributes={"max_user_run": None}, **new_style)["run"]
    assert "max_user_run" not in box.qmgr("print server")
    pbs("pbs_undo", run=run)
    assert "set server max_user_run = 4" in box.qmgr("print server")
