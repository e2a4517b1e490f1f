import tarfile

import pytest
import yaml
from descriptions import descriptions
from driving import Local, PbsError, playbook
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sandboxes import RECORDINGS, VERSIONS, Sandbox


class Loader(yaml.SafeLoader):
    pass


Loader.add_constructor("!unsafe", Loader.construct_scalar)


def exported(pbs, **options):
    result = pbs("pbs_export", **{"dest": "export", "force": True} | options)
    with open(result["path"]) as file:
        return {name.removeprefix("pbs_"): value for name, value in yaml.load(file, Loader).items()}, result["notes"]


def described(pbs):
    info = pbs("pbs_info")
    for key in ("sched_priv", "sched_log"):
        info["sched"].pop(key, None)
    info["sched_config"]["resources"].sort()
    info["sched_config"]["round_robin"] = info["sched_config"]["round_robin"].lower()
    return info


POLICIES = [
    {},
    {"xeon_phi": {"modes": "all", "fence": "queue", "poll_seconds": 2}},
    {"fabrics": {"a": {"nids": "8-9"}, "b": {"nids": "40-42"}}},
]


@settings(max_examples=20, phases=[Phase.generate])
@given(descriptions(), st.sampled_from(VERSIONS), st.sampled_from(POLICIES))
def test_any_description_converges_and_its_export_makes_an_equal_complex(
    tmp_path_factory, variables, version, policies
):
    original, copy = (Local.of(Sandbox.recorded_machine(tmp_path_factory.mktemp("box"), version)) for _ in range(2))
    original.converge(**variables | (policies if version != "13.0.406" else {}))
    export, _ = exported(original, dest=str(tmp_path_factory.mktemp("export")))
    assert not original.site(check=True, **export)["diff"]
    copy.converge(**export)
    assert described(copy) == described(original)


def test_the_recorded_site(tmp_path):
    variables, notes = exported(Local(tmp_path), snapshot=str(RECORDINGS / "14.1.2/snapshot"))
    assert not notes
    assert variables.keys() == {"nodes", "resources", "vnodes", "queues", "server_attributes", "hooks"}
    assert variables["server_attributes"] == {"scheduling": False}
    assert {"nids": "40-42,47", "resources": {"vntype": ["cray_compute_knl"]}} in variables["vnodes"]
    assert {"nids": "11", "attributes": {"Priority": 10, "comment": "bad DIMM", "state": "offline"}} in variables[
        "vnodes"
    ]
    assert len(variables["vnodes"]) == 5
    assert b"site provisioning" in (tmp_path / variables["hooks"]["knl_provision"]["src"]).read_bytes()


def test_a_pbs_snapshot_tarball(tmp_path):
    with tarfile.open(tmp_path / "snapshot.tgz", "w:gz") as tarball:
        tarball.add(RECORDINGS / "18.1.4/snapshot", "snapshot_20270102_05_46_07")
    pbs = Local(tmp_path)
    assert exported(pbs, snapshot="snapshot.tgz") == exported(pbs, snapshot=str(RECORDINGS / "18.1.4/snapshot"))
    (tmp_path / "cut.tgz").write_bytes((tmp_path / "snapshot.tgz").read_bytes()[:3000])
    with pytest.raises(PbsError, match="nor a whole tarball"):
        exported(pbs, snapshot="cut.tgz")


def test_an_edited_export_is_not_overwritten(box, pbs):
    pbs("pbs_export", dest="site.yml")
    assert not pbs("pbs_export", dest="site.yml")["changed"]
    (box.root / "site.yml").write_text("# mine\n")
    with pytest.raises(PbsError, match="would be overwritten"):
        pbs("pbs_export", dest="site.yml")


def test_text_from_pbs_is_never_a_template(box):
    text = "{{ 6 * 7 }} {% raw %}"
    box.qmgr(f'set node cray1_8 comment = "{text}"', f'set server comment = "{text}"')
    inventory = box.root / "inventory.yml"
    playbook("export", inventory, pbs_export_dest="group_vars/pbs_server.yml")
    box.qmgr("unset node cray1_8 comment")
    assert f"comment = {text}" in playbook("site", inventory, "--diff")
    assert box.having("comment") == {"cray1_8": text}


TORQUE_SERVER = """#
create queue batch
set queue batch queue_type = Route
set queue batch route_destinations = short
set queue batch route_destinations += workq
set queue batch enabled = True
create queue short
set queue short queue_type = Execution
set queue short resources_default.neednodes = sl5
set queue short resources_max.walltime = 01:00:00
set queue short max_user_queuable = 10
create queue workq
set queue workq queue_type = Execution
set server default_queue = batch
set server keep_completed = 300
set server mom_job_sync = True
set server next_job_number = 7
"""


def test_torque(tmp_path, samples):
    (tmp_path / "server.txt").write_text(TORQUE_SERVER)
    nodes = samples / "pbsnodes/torque_ral_qtop.txt"
    variables, notes = exported(Local(tmp_path), torque_server="server.txt", torque_nodes=str(nodes))
    assert variables["resources"]["sl5"] == {"type": "boolean", "flag": "h"}
    assert variables["queues"]["short"]["default_chunk"] == {"sl5": True}
    assert {"No equivalent: queue short max_user_queuable = 10", "No equivalent: server mom_job_sync = True"} <= set(
        notes
    )
    hosts = [line for line in nodes.read_text().splitlines() if line[:1].strip()]
    box = Sandbox(tmp_path / "box", hosts=hosts)
    Local.of(box).converge(**variables)
    assert len(box.having("sl5")) == sum(
        "sl5" in line.partition("properties = ")[2].split(",") for line in nodes.read_text().splitlines()
    )
