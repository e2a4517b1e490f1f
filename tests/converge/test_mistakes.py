"""A mistake in the variables is found before the first write, and the message names the variable."""

import pytest
from driving import Local, PbsError
from sandboxes import Sandbox


def on_node(**values):
    return {"vnodes": [{"nids": "8", "resources": values}]}


MISTAKES = [
    ({"vnodes": [{"where": {}, "attributes": {"state": "offline"}}]}, "say which vnodes"),
    ({"sched_config": {"provision_policy": "avoid"}}, "not aggressive_provision or avoid_provision"),
    ({"sched_config": {"round_robin": "maybe"}}, "not true or false"),
    ({"sched_config": {"node_sort_key": "nosuch HIGH"}}, "node_sort_key: unknown resource"),
    (on_node(nosuch="1"), r"pbs_vnodes\[0\].resources.nosuch: unknown resource"),
    (on_node(vntyp="1"), "did you mean vntype"),
    (on_node(mem="1.5gb"), r"resources.mem: '1.5gb' is not a valid size"),
    (on_node(ncpus="12abc"), "not a valid long"),
    (on_node(accelerator="on"), "true or false"),
    (on_node(text=True), r"resources.text: .*quote it"),
    (on_node(vntype=[False]), "quote it"),
    (on_node(text=1.10), "quote it"),
    (on_node(text="café"), "cannot carry"),
    (on_node(text="a\ndelete queue workq"), "cannot carry"),
    (on_node(text="""it's "so" """.strip()), "both kinds of quote"),
    (on_node(vntype=["it's", 'a"b']), "both kinds of quote"),
    (on_node(text="@cray1_9"), "reference to another vnode"),
    (on_node(text=""), "write null"),
    ({"vnodes": [{"nids": 32}]}, r"pbs_vnodes\[0\].nids: .*quote it"),
    ({"vnodes": [{"nids": ["8", 9]}]}, "quote it"),
    ({"vnodes": [{"nids": "8-9999"}]}, "ALPS does not know nids 14-19,21-39,48-9999"),
    ({"vnodes": [{"nids": "9-8"}]}, "is not a range"),
    ({"vnodes": [{"names": "cray1_[8-14]"}]}, r"names: no vnode is named cray1_\[12-14\]"),
    ({"vnodes": [{"names": "node[1-999999999]"}]}, "limit of 250,000"),
    ({"vnodes": [{"names": "n[1-999]x[1-999]"}]}, "limit of 250,000"),
    ({"vnodes": [{"resources": {"ncpus": 1}}]}, "names, group, nids or where"),
    ({"vnodes": [{"nids": "8", "resource": {}}]}, "did you mean resources"),
    ({"vnodes": [{"where": {"xeonphi": True}}]}, "where.xeonphi"),
    ({"vnodes": [{"nids": "8", "add": {"ncpus": 1}}]}, "only a string_array"),
    ({"vnodes": [{"nids": "8", "remove": {"vntype": "cray_compute"}}]}, "without a vntype"),
    ({"vnodes": [{"nids": "8", "attributes": {"priority": 5000}}]}, "between -1024 and 1023"),
    ({"vnodes": [{"nids": "8", "attributes": {"queue": "nosuch"}}]}, "no execution queue nosuch"),
    ({"vnodes": [{"nids": "8", "attributes": {"sharing": "default_excl"}}]}, "not a vnode attribute that can be set"),
    ({"resources": {"a;b": {}}}, "not a valid name"),
    ({"resources": {"r": {"type": "list"}}}, "pbs_resources.r.type"),
    ({"resources": {"r": {"type": "string", "flag": "nh"}}}, "cannot be consumed"),
    ({"resources": {"r": {"type": "long", "flag": "n"}}}, "need h"),
    ({"resources": {"hbmem": {"type": "long"}}}, "built into this PBS"),
    ({"queues": {"a_queue_name_too_long": {}}}, "up to 15"),
    ({"queues": {"q": {"default_chunk": {"walltime": 1}}}}, "not a host resource"),
    ({"queues": {"q": {"queue_type": "route", "enabled": True}}}, "needs route_destinations"),
    ({"queues": {"q": {"route_destinations": ["nosuch"]}}}, "no queue nosuch"),
    ({"queues": {"workq": {"route_destinations": ["workq"]}}}, "cannot have route_destinations"),
    ({"queues": {"q": {"max_running": 1, "max_run": "[u:a=1]"}}}, "cannot mix"),
    ({"queues": {"q": {"max_run": 4}}}, "is not a limit"),
    ({"server_attributes": {"default_queue": "nosuch"}}, "pbs_server_attributes.default_queue"),
    ({"server_attributes": {"node_group_key": "ncpus"}}, "node_group_key"),
    ({"server_attributes": {"job_sort_formula": "nosuch + 1"}}, "job_sort_formula: .*nosuch"),
    ({"server_attributes": {"flat_uid": True}}, "did you mean flatuid"),
    ({"sched_config": {"by_queu": True}}, "did you mean by_queue"),
    ({"sched_config": {"preempt_order": "SR"}}, "set pbs_sched_attributes.preempt_order"),
    ({"sched_config": {"by_queue": "true\nround_robin: true"}}, "cannot carry"),
    ({"hooks": {"h": {"event": "queuejob", "src": "missing.py"}}}, "pbs_hooks.h.src: there is no file"),
    ({"hooks": {"h": {"event": "queuejob", "content": "def broken(:"}}}, "does not compile"),
    ({"hooks": {"h": {"event": "quejob", "content": ""}}}, "did you mean queuejob"),
    ({"hooks": {"h": {"event": "queuejob"}}}, "needs src or content"),
    ({"hooks": {"h": {"event": "queuejob", "content": "", "freq": 5}}}, "freq needs"),
    ({"hooks": {"PBS_mine": {"content": ""}}}, "built-in"),
    ({"xeon_phi": {"modes": ["quad_10"]}}, "did you mean quad_100"),
    ({"xeon_phi": {"mode": "all"}}, "did you mean modes"),
    ({"xeon_phi": {"poll_seconds": 0}}, "pbs_xeon_phi.poll_seconds"),
]


@pytest.fixture(scope="module")
def unwritten(tmp_path_factory):
    box = Sandbox.recorded_machine(tmp_path_factory.mktemp("box"))
    return box, box.log("requests"), box.sched_config.read_bytes()


@pytest.mark.parametrize(("variables", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_mistake(unwritten, variables, message):
    box, requests, sched_config = unwritten
    resources = {"text": {"flag": "h"}} | variables.get("resources", {})
    with pytest.raises(PbsError, match=message):
        Local.of(box).site(**variables | {"resources": resources})
    assert (box.log("requests"), box.sched_config.read_bytes()) == (requests, sched_config)
