import pytest
from driving import Local, PbsError
from sandboxes import VERSIONS, Sandbox

KINDS = ["queues", "hooks", "resources", "managers", "access_lists", "schedulers"]
NAMED = {"queues": {"batch": {}}, "server_attributes": {"default_queue": "batch"}}


@pytest.fixture
def strays(box):
    box.add_hook("stray", "queuejob")
    box.qmgr(
        "create queue old queue_type = execution",
        "create resource unused type = long",
        "set server managers = someone@sdb",
        "set server acl_users = someone",
        "set server acl_user_enable = true",
    )


def test_off_by_default_and_the_doctor_lists_what_is_not_named(box, pbs, strays):
    pbs.converge(**NAMED)
    findings = pbs("pbs_doctor", fail_on="never", **NAMED)["findings"]
    problems = " ".join(each["problem"] for each in findings if each["check"] == "unnamed")
    assert all(name in problems for name in ("old", "workq", "stray", "unused", "someone@sdb", "acl_users"))
    assert "batch" not in problems


def test_only_the_kinds_listed_go_and_undo_brings_them_back(box, pbs, strays):
    pbs.converge(**NAMED)
    before = box.configuration()
    assert pbs.site(check=True, **NAMED, exclusive=["hooks"])["diff"] == "- hook stray\n"
    run = pbs.converge(**NAMED, exclusive=KINDS)["run"]
    printed = box.qmgr("print server")
    assert not [name for name in ("queue old", "workq", "unused", "someone", "acl_user") if name in printed]
    assert not box.hook("stray") and box.hook("pbs_cgroups")
    pbs("pbs_undo", run=run)
    assert box.configuration() == before


def test_what_is_in_use_stays(box, pbs, strays):
    box.qmgr("set queue old enabled = true", "set node n1 queue = workq")
    box.run("qsub", "-q", "old", "-l", "unused=1")
    notes = " ".join(pbs.converge(**NAMED, exclusive=["queues", "resources"])["notes"])
    assert all(f"{name} stays" in notes for name in ("old", "workq", "unused"))
    assert all(name in box.qmgr("print server") for name in ("queue old", "queue workq", "resource unused"))


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_what_pbs_and_the_policies_own_stays(tmp_path, version):
    pbs = Local.of(Sandbox.recorded_machine(tmp_path, version))
    variables = {"xeon_phi": {"modes": "all", "fence": "queue"}, "fabrics": {"ib": {"nids": "8-9"}}}
    pbs.converge(**variables, queues={"workq": {}})
    assert not pbs.site(**variables, queues={"workq": {}}, exclusive=KINDS)["diff"]


def test_an_unknown_kind(pbs):
    with pytest.raises(PbsError, match="queues"):
        pbs.site(exclusive=["queue"])


def test_a_resource_that_a_scheduler_sorts_by_stays(box, pbs):
    box.qmgr(*(f"create resource {name} type = long" for name in "uvw"))
    schedulers = {"gpu": {"attributes": {"job_sort_formula": "u"}, "config": {"job_sort_key": "v HIGH"}}}
    pbs.converge(sched_attributes={"job_sort_formula": "w"}, schedulers=schedulers, exclusive=["resources"])
    assert all(f"create resource {name}" in box.qmgr("print server") for name in "uvw")


def test_the_moms_access_goes_with_acl_hosts(box, pbs):
    box.qmgr("set server acl_host_moms_enable = true")
    pbs.converge(server_attributes={"acl_hosts": ["sdb"]}, exclusive=["access_lists"])
    assert "acl_host_moms_enable = True" in box.qmgr("list server")


def test_a_blank_variable_deletes_no_queue(pbs):
    with pytest.raises(PbsError, match="pbs_queues names none"):
        pbs.site(queues={}, exclusive=["queues"])
