"""What differs between versions beyond their catalogs, and what only a commercial PBS has."""

import pytest
import yaml
from driving import Local, PbsError, product
from sandboxes import REAL_VERSIONS, Sandbox


def exported(pbs):
    variables = yaml.safe_load(pbs.path(pbs("pbs_export", dest="out", force=True)["path"]).read_text())
    return {name.removeprefix("pbs_"): value for name, value in variables.items()}


@pytest.mark.parametrize("version", REAL_VERSIONS)
def test_a_healthy_complex_runs_jobs_and_gets_no_alarm(pbs):
    pbs.converge(xeon_phi={"modes": "all", "fence": "strict"})
    assert pbs("pbs_request_info", request="-l select=2")["verdict"] == "runs"
    assert pbs("pbs_doctor")["findings"] == []


@pytest.mark.parametrize(("version", "is_added"), [("20.0.1", True), ("22.05.11", False)])
def test_a_resource_on_the_first_of_two_resources_lines(box, pbs, is_added):
    box.sched_config.write_text('resources: "ncpus, tag"\n' + box.sched_config.read_text())
    pbs.converge(resources={"tag": {"flag": "h"}})
    last = [line for line in box.sched_config.read_text().splitlines() if line.startswith("resources:")][-1]
    assert ("tag" in last) == is_added


@pytest.mark.parametrize(
    ("version", "variables", "message"),
    [
        (
            "19.1.3",
            {"sched_attributes": {"preempt_order": "R"}},
            "a later version has it, and this one pbs_sched_config.preempt_order",
        ),
        ("20.0.1", {"hooks": {"h": {"event": "modifyvnode", "content": "pass"}}}, "has no event 'modifyvnode'"),
        ("20.0.1", {"sched_config": {"preempt_order": "R"}}, "set pbs_sched_attributes.preempt_order"),
        ("22.05.11", {"sched_config": {"help_starving_jobs": True}}, "no longer reads it"),
        ("23.06.06", {"sched_attributes": {"preempt_order": "SS"}}, "is not an order"),
        ("23.06.06", {"vnodes": [{"names": "login1", "attributes": {"vnode_pool": 1}}]}, "only with `create node`"),
    ],
)
def test_what_a_version_lacks_is_refused_before_the_first_write(box, pbs, variables, message):
    with pytest.raises(PbsError, match=message):
        pbs.site(queues={"new": {}}, **variables)
    assert not box.log("requests")


@pytest.mark.parametrize(
    ("text", "same_as"), [("PBSPro_13.0.406.170812", "13"), ("2021.1.3", "21"), ("2024.1.0", "24")]
)
def test_commercial_version_numbers(text, same_as):
    version = product("state.versions").Version
    assert version.of(text).is_same_major(version.of(same_as))
    assert version.of("20.0.0").is_older_than(version.of("20.0.1"))
    assert version.of("20.0.1").is_older_than(version.of("20.0.0", has_mailer=True))


def test_vnode_pool(box, pbs):
    box.qmgr("create node login2 vnode_pool = 3")
    variables, saved = exported(pbs), pbs("pbs_snapshot")["snapshot"]
    assert {"names": "login2", "attributes": {"vnode_pool": 3}} in variables["vnodes"]
    assert "login2" not in pbs.converge(**variables)["diff"]
    box.qmgr("delete node login2", "create node login2")
    assert "login2: vnode_pool is not as in the snapshot" in str(pbs("pbs_restore", src=saved)["notes"])


@pytest.mark.parametrize("version", ["18.1.4", "23.06.06"])
def test_a_builtin_hooks_configuration(box, pbs):
    pbs.converge(hooks={"PBS_power": {"config": {"power_ramp_rate_enable": False, "node_idle_limit": "1000"}}})
    saved = pbs("pbs_snapshot")["snapshot"]
    pbs.converge(hooks={"PBS_power": {"config_keys": {"power_ramp_rate_enable": True}}})
    held = box.qmgr("export pbshook PBS_power application/x-config default")
    assert '"power_ramp_rate_enable": true' in held and "node_idle_limit" in held
    pbs("pbs_restore", src=saved)
    assert '"power_ramp_rate_enable": false' in box.qmgr("export pbshook PBS_power application/x-config default")


class TestCommercialAttributes:
    TYPES = {"server": {"clear_topjob": "boolean"}, "sched": {"cycle_limit": "long"}, "queue": {"burst": "string"}}
    TYPES |= {"vnode": {"power_off_iteration": "long"}}

    def commercial(self, root):
        box = Sandbox(root, hosts="n[1-2]")
        for kind, names in self.TYPES.items():
            box.control("attribute", kind.replace("vnode", "node"), *next(iter(names.items())))
        return box

    def variables(self, flag, number):
        return {
            "server_attributes": {"clear_topjob": flag},
            "sched_attributes": {"cycle_limit": number},
            "queues": {"workq": {"burst": f"to cloud {number}"}},
            "vnodes": [{"names": "n2", "attributes": {"power_off_iteration": number}}],
        }

    def test_one_that_is_not_shown_must_be_declared(self, tmp_path):
        box = self.commercial(tmp_path)
        with pytest.raises(PbsError, match=r"declare it in pbs_extra_attributes\.queue"):
            Local.of(box).site(**self.variables(True, 1))
        Local.of(box).converge(extra_attributes=self.TYPES, **self.variables(True, 1))
        assert "clear_topjob = True" in box.qmgr("list server")

    def test_one_that_is_shown_is_managed_exported_and_restored(self, tmp_path):
        box, other = self.commercial(tmp_path / "a"), self.commercial(tmp_path / "b")
        pbs = Local.of(box)
        pbs.site(extra_attributes=self.TYPES, **self.variables(True, 1))
        pbs.converge(**self.variables("false", 2))
        configured, saved, variables = box.configuration(), pbs("pbs_snapshot")["snapshot"], exported(pbs)
        assert variables["extra_attributes"] == self.TYPES
        Local.of(other).converge(**variables)
        assert other.configuration() == configured
        box.qmgr("unset server clear_topjob", "unset sched cycle_limit", "unset node n2 power_off_iteration")
        pbs("pbs_restore", src=saved)
        assert box.configuration() == configured


@pytest.mark.parametrize("version", ["14.1.2", "19.1.3", "23.06.06"])
def test_an_unset_attribute_whose_default_comes_back_at_a_restart_is_no_change(box, pbs):
    box.qmgr("set server max_array_size = 5")
    pbs.converge(server_attributes={"max_array_size": None})
    box.control("restart")
    assert pbs("pbs_info")["server"]["max_array_size"] == 10000
    assert not pbs.site(server_attributes={"max_array_size": None})["changed"]


@pytest.mark.parametrize("version", ["14.1.2", "18.1.4"])
def test_an_old_scheduler_gives_a_queue_with_its_own_vnodes_the_placement_sets_of_the_others(pbs, version):
    pbs.converge(
        resources={"rack": {"flag": "h"}},
        queues={"own": {"enabled": True, "started": True}},
        vnodes=[{"nids": "8-10", "resources": {"rack": "r1"}}, {"nids": "11", "attributes": {"queue": "own"}}],
        server_attributes={"node_group_enable": True, "node_group_key": "rack"},
    )
    (chunk,) = pbs("pbs_request_info", request="-q own -l select=1")["chunks"]
    assert ("cray1_8_0" in chunk["vnodes"]) == (version == "14.1.2")
    # It looks at the sums of the queue's own vnodes first.
    assert pbs("pbs_request_info", request="-q own -l select=3 -l place=scatter")["verdict"] == "never"


@pytest.mark.parametrize("version", ["18.1.4", "19.1.3"])
def test_a_periodic_hook_has_other_events_in_the_server_only_from_19(pbs, version):
    hooks = {"both": {"event": ["periodic", "runjob"], "freq": 60, "content": "import pbs"}}
    if version == "18.1.4":
        with pytest.raises(PbsError, match="never runs a periodic hook at runjob"):
            pbs.site(hooks=hooks)
    else:
        assert pbs.converge(hooks=hooks)["changed"]
