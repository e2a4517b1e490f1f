import time

import pytest
from descriptions import descriptions
from driving import Cut
from hypothesis import Phase, given, settings

EVERYTHING = {
    "resources": {
        kind: {"type": kind, "flag": "h"} for kind in ("string", "string_array", "long", "size", "float", "boolean")
    },
    "vnodes": [
        {
            "nids": "8-11",
            "resources": {
                "string": "it's $(x) \\",
                "string_array": ["a", "b c"],
                "long": 0,
                "size": "1gb",
                "float": 1.5,
                "boolean": False,
            },
        },
        {"nids": "9-10", "add": {"vntype": "blue"}, "attributes": {"priority": -3, "queue": "workq"}},
        {"nids": "11", "attributes": {"comment": "{{ 1 }}", "state": "offline", "priority": 0}},
    ],
    "xeon_phi": {"modes": "all"},
}


@pytest.mark.parametrize("method", ["qmgr", "bulk"])
def test_what_is_written_outlasts_a_mom_hup_and_a_restart(pbs, method):
    if method == "bulk" and pbs.major < 18:
        pytest.skip("it needs PBS 18.1 or later")
    pbs.converge(write_method=method, **EVERYTHING)
    pbs.hup_mom()
    assert not pbs.site(**EVERYTHING)["changed"]


def test_any_description_converges(pbs):
    @settings(max_examples=40, phases=[Phase.generate])
    @given(descriptions())
    def converges(variables):
        assert not [note for note in pbs.converge(**variables)["notes"] if "PBS cannot provision" not in note]

    converges()


@pytest.mark.parametrize("dies_at", ["end=$((", 'rm -f "$ticket"*'])
@pytest.mark.usefixtures("from_18")
def test_an_admins_edit_outlasts_an_abandoned_bulk_hook(pbs, dies_at):
    def die(script):
        if dies_at not in script:
            return script
        pbs.run_script(script.replace(dies_at, f"exit; {dies_at}"))
        raise Cut

    pbs.tamper = die
    with pytest.raises(Cut):
        pbs("pbs_vnode", nids="8-9", attributes={"priority": 1}, write_method="bulk")
    pbs.qmgr("set node cray1_8 priority = 7")
    time.sleep(4)
    assert pbs.having("Priority")["cray1_8"] == "7"
    assert pbs("pbs_server")["commands"] == ["delete hook hpcops_bulk"]


def test_the_scheduler_reads_the_new_resources_line(pbs):
    pbs.converge(
        resources={"intel_node": {"type": "string_array", "flag": "h"}},
        vnodes=[{"nids": "10", "resources": {"intel_node": "yes"}}],
    )
    assert pbs.run_job("-l select=1:intel_node=yes") == ["cray1_10"]


@pytest.mark.usefixtures("from_18")
def test_our_inventory_check_hups_the_mom_only_when_a_node_changes(pbs):
    def hups():
        return int(pbs.sh('cat "$PBS_HOME"/mom_logs/* | grep -c "PBS and ALPS disagree"'))

    # Ours takes this over. A MoM would take up a later change only after the hook's next run.
    pbs.qmgr("set pbshook PBS_alps_inventory_check freq = 2")
    pbs.converge(vnodes=[{"nids": "8-11", "add": {"vntype": "blue"}}])
    before = hups()
    time.sleep(10)
    assert hups() == before
    try:
        pbs.sh(f"{pbs.machine}/bin/sandbox node 9 --state down")
        pbs.until(lambda: pbs.having("state")["cray1_9"] == "Stale", 150)
    finally:
        pbs.sh(f"{pbs.machine}/bin/sandbox node 9 --state up")
    pbs.until(lambda: pbs.having("state")["cray1_9"] == "free")


@pytest.mark.usefixtures("from_18")
def test_the_server_outlives_a_periodic_hook_that_changes_its_event(pbs):
    pbs("pbs_hook", name="h", event=["periodic"], freq=1, content="import pbs\n")
    pbs("pbs_hook", name="h", event=["runjob"])
    time.sleep(3)
    assert pbs("pbs_info", timeout=10)["hooks"]["h"]["enabled"] is True


@pytest.mark.parametrize("ending", [{"state": "absent"}, {"event": ["execjob_end"]}])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_moms_periodic_hook_leaves_no_timer_in_the_server(pbs, ending, by_hand):
    def timer_lines():
        return pbs.sh('cat "$PBS_HOME"/server_logs/* | grep -c "run_periodic_hook\\|;timed;periodic\\|timed.PY>"')

    pbs("pbs_hook", name="timed", event=["exechost_periodic"], freq=2, content="import pbs\n")
    before = timer_lines()
    time.sleep(3)
    assert timer_lines() == before
    if by_hand:
        pbs.qmgr("set hook timed freq = 3")
    pbs("pbs_hook", name="timed", **ending)
    time.sleep(4)
    assert timer_lines() == before
    assert pbs("pbs_info", timeout=10)["version"]
