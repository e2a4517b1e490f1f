"""Jobs that were submitted before a policy came."""

import re

import pytest
from driving import Cut, PbsError

STRICT = {"xeon_phi": {"fence": "strict"}}


def selects(box):
    return re.findall(r"Resource_List.select = (.*)", box.run("qstat", "-f").replace("\n\t", ""))


@pytest.mark.parametrize("fence", ["strict", "queue"])
def test_those_that_ask_for_xeon_phi_are_let_in(box, pbs, fence):
    for select in ("4:aoe=quad_100", "1+2:hbmem=1gb", "4:aoe=quad_100", "2"):
        box.run("qsub", "-l", f"select={select}")
    box.run("qrun", box.run("qsub", "-l", "select=1:hbmem=2gb").strip())
    before = selects(box)
    planned = pbs.site(check=True, xeon_phi={"fence": fence})
    assert "~ jobs 0.sdb, 1.sdb, 2.sdb: request" in planned["diff"] and selects(box) == before
    done = pbs.converge(xeon_phi={"fence": fence})
    assert done["diff"] == planned["diff"]
    assert "qalter -l select=4:aoe=quad_100:xeon_phi=True 0.sdb 2.sdb" in done["commands"]
    assert selects(box) == [select + ":xeon_phi=True" for select in before[:3]] + before[3:]
    assert "Jobs 4.sdb have begun" in str(done["notes"])


def test_each_is_pinned_to_one_fabric(box, pbs):
    for select in ("4", "1", "1:host=cray1_9+1", "7"):
        box.run("qsub", "-l", f"select={select}", "-l", "place=scatter")
    notes = pbs.converge(fabrics={"ib": {"nids": "40-44,47"}, "myri": {"nids": "8-11,20"}})["notes"]
    assert selects(box) == ["4:ib=True", "1", "1:host=cray1_9:myri=True+1:myri=True", "7"]
    assert box.run("qstat", "-f").count("any_fabric = True") == 1
    assert "Jobs 3.sdb fit no single fabric" in str(notes)


def test_one_that_fits_no_fabric_is_still_let_in(box, pbs):
    box.run("qsub", "-l", "select=6:hbmem=1gb", "-l", "place=scatter")
    notes = pbs.converge(**STRICT, fabrics={"a": {"nids": "40-42"}, "b": {"nids": "43-44,47"}})["notes"]
    assert selects(box) == ["6:hbmem=1gb:xeon_phi=True"] and "fit no single fabric" in str(notes)


def test_retiring_under_fabrics_finds_each_job_its_fabric(box, pbs):
    box.qmgr(
        "set node cray1_40,cray1_41,cray1_42,cray1_43,cray1_44,cray1_47 resources_available.vntype = cray_compute_knl"
    )
    box.run("qsub", "-l", "select=2:vntype=cray_compute_knl")
    notes = pbs("pbs_retire_vntype", fabrics={"a": {"nids": "8-11"}, "b": {"nids": "40-44"}})["notes"]
    assert selects(box) == ["2:vntype=cray_compute:xeon_phi=True:b=True"] and "fit no" not in str(notes)


def test_one_that_arrives_during_the_run_is_not_missed(box, pbs):
    def submit_first(script):
        if "claim" in script and not selects(box):
            box.run("qsub", "-l", "select=1:hbmem=1gb")
        return script

    pbs.tamper = submit_first
    pbs.site(**STRICT)
    assert selects(box) == ["1:hbmem=1gb:xeon_phi=True"]


def test_a_run_that_was_cut_short_still_comes_to_them(box, pbs):
    def die(script):
        if "/bin/qalter" in script:
            raise Cut
        return script

    box.run("qsub", "-l", "select=1:hbmem=1gb")
    pbs.tamper = die
    with pytest.raises(Cut):
        pbs.site(**STRICT)
    pbs.tamper = lambda script: script
    pbs.converge(**STRICT)
    assert selects(box) == ["1:hbmem=1gb:xeon_phi=True"]


def test_one_that_cannot_be_altered_holds_up_no_other_job(box, pbs, reach):
    box.run("qsub", "-l", "select=1:hbmem=1gb")
    pbs.tamper = lambda script: script.replace('"$PBS_EXEC"/bin/qalter', "false")
    with pytest.raises(PbsError, match=r"Jobs 0\.sdb could not be altered"):
        pbs.site(**STRICT)
    assert (reach("select=1:hbmem=1gb"), reach("vntype=cray_compute")) == ("40 41 42 43 44 47", "8 9 10 11 20")


def test_one_that_ends_meanwhile_is_no_failure(box, pbs):
    job = box.run("qsub", "-l", "select=1:hbmem=1gb").strip()

    def end_it(script):
        if "/bin/qalter" in script:
            box.run("qdel", job)
        return script

    pbs.tamper = end_it
    pbs.converge(**STRICT)
    assert "default_chunk.xeon_phi = False" in box.qmgr("print server")


def test_a_run_with_nothing_to_change_reads_no_jobs(pbs):
    pbs.site(**STRICT)
    pbs.scripts.clear()
    pbs.site(**STRICT)
    assert pbs.scripts and not [script for script in pbs.scripts if "qstat -f" in script]


@pytest.mark.parametrize("is_in_a_job", [False, True])
def test_a_switch_takes_over_a_resource_that_the_site_has(box, pbs, is_in_a_job):
    box.qmgr("create resource pubnet type = boolean")
    if is_in_a_job:
        box.run("qsub", "-l", "pubnet=true")
    commands = pbs.converge(job_switches={"pubnet": {"start": "up", "stop": "down"}})["commands"]
    assert ("qalter -l pubnet=true 0.sdb" in commands) == is_in_a_job != ("set resource pubnet flag = m" in commands)


def test_when_a_policy_goes_they_become_as_new_ones(box, pbs):
    fabrics = {
        "fabrics": {"ib": {"nids": "40-44,47"}, "myri": {"nids": "8-11,20"}},
        "fabric_routing": {"default": True},
    }
    pbs.site(**STRICT, **fabrics)
    # The sandbox's qsub runs no hook, so these are as the hook leaves them.
    for queue, select, *more in (
        ("workq", "1"),
        ("workq", "2:hbmem=1gb:xeon_phi=True:ib=True", "-l", "any_fabric=True"),
        ("workq", "1:host=cray1_9:myri=True+1:myri=True"),
        ("myri", "3", "-l", "any_fabric=True"),
        ("myri", "2"),
    ):
        box.run("qsub", "-q", queue, "-l", f"select={select}", *more)
    planned = pbs.site(check=True)
    assert "qmove workq 3.sdb" in planned["commands"]
    notes = pbs.converge()["notes"]
    listing = box.run("qstat", "-f").replace("\n\t", "")
    assert re.findall(r"schedselect = (.*)", listing) == [
        "1:ncpus=1",
        "2:hbmem=1gb:ncpus=1",
        "1:host=cray1_9:ncpus=1+1:ncpus=1",
        "3:ncpus=1",
        "2:ncpus=1:fabric=myri",
    ]
    assert not {"xeon_phi", "ib"} & pbs("pbs_info")["resources"].keys()
    assert "Queue myri stays" in str(notes) and "xeon_phi stays" not in str(notes)


def test_one_that_names_the_policys_resource_itself_keeps_it(box, pbs):
    pbs.site(**STRICT)
    box.run("qsub", "-l", "select=1:xeon_phi=true+1")
    assert "Resource xeon_phi stays" in str(pbs.converge()["notes"])
    assert "schedselect = 1:xeon_phi=true:ncpus=1+1:ncpus=1" in box.run("qstat", "-f")


def test_the_fences_mark_does_not_keep_a_job_in_a_fabrics_queue(box, pbs):
    pbs.site(**STRICT, fabrics={"ib": {"nids": "40-44"}, "myri": {"nids": "8-11"}}, fabric_routing={"default": True})
    box.run(
        "qsub", "-q", "myri", "-l", "select=1:host=cray1_9:xeon_phi=False,xeon_phi=False,host=cray1_9,may_use_ib=no"
    )
    assert "qmove workq 0.sdb" in pbs.site(check=True)["commands"]
