"""What only shows through Ansible itself."""

import importlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from driving import PLUGINS, playbook, product
from sandboxes import RECORDINGS, ROOT, Sandbox

BIN = Path(sys.executable).parent
MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))


def play(box, tasks, *arguments, **options):
    (box.root / "play.yml").write_text(json.dumps([{"hosts": "pbs_server", "gather_facts": False, "tasks": tasks}]))
    return playbook(box.root / "play.yml", box.root / "inventory.yml", *arguments, **options)


@pytest.mark.parametrize("version", ["18.1.4"])
@pytest.mark.parametrize("arguments", [["--check", "--diff"], []])
def test_every_modules_examples(box, pbs, arguments):
    pbs("pbs_snapshot", dest="saved")
    examples = [
        task
        for name in MODULES
        for task in yaml.safe_load(importlib.import_module(f"{PLUGINS}.modules.{name}").EXAMPLES)
    ]
    before = box.configuration()
    assert "failed=0" in play(box, examples, *arguments) and len(examples) >= len(MODULES)
    assert (box.configuration() == before) == bool(arguments)


def test_ansible_doc():
    names = [f"hpcops.pbs.{name}" for name in MODULES]
    documents = json.loads(subprocess.check_output([BIN / "ansible-doc", "--json", *names], stdin=subprocess.DEVNULL))
    assert all(documents[name]["examples"] and documents[name]["return"] for name in names)
    options = documents["hpcops.pbs.pbs_config"]["doc"]["options"]
    assert {"modes", "fence"} <= options["xeon_phi"]["suboptions"].keys() and "nids" in options["vnodes"]["suboptions"]


def test_a_short_name_says_to_use_the_full_one(box):
    environment = {"ANSIBLE_LIBRARY": str(ROOT / "library"), "ANSIBLE_PYTHON_INTERPRETER": sys.executable}
    assert "call it by its full name, hpcops.pbs.pbs_info" in play(
        box, [{"pbs_info": {}}], fails=True, environment=environment
    )


@pytest.mark.parametrize("library", ["lxml", "ClusterShell"])
def test_a_missing_library_gets_ansibles_message(box, tmp_path, library):
    (tmp_path / f"{library}.py").write_text(f"raise ModuleNotFoundError(name='{library}')\n")
    output = playbook("site", box.root / "inventory.yml", fails=True, environment={"PYTHONPATH": str(tmp_path)})
    assert f"Failed to import the required Python library ({library})" in output


def test_an_empty_group_is_an_error_unless_there_is_a_snapshot():
    assert "pbs_server is empty" in playbook("site", None, fails=True)
    output = playbook("explain", None, pbs_snapshot=RECORDINGS / "14.1.2/snapshot", pbs_request="-q knl")
    assert "cray1_[40-42,47]_0" in output


def test_the_printed_command_undoes_a_run(box):
    before = box.configuration()
    (box.root / "group_vars").mkdir()
    (box.root / "group_vars/pbs_server.yml").write_text(
        "pbs_queues:\npbs_hooks:\n  h: {event: runjob, content: pass, config: hunter2}\n"
    )
    output = playbook("site", box.root / "inventory.yml", "--diff", "-vvvv")
    assert "hunter2" not in output and box.hook("h")
    command, *arguments = shlex.split(re.search(r"To undo this run: (.*)", output)[1])
    subprocess.run([BIN / command, *arguments], check=True, capture_output=True, stdin=subprocess.DEVNULL)
    assert box.configuration() == before


def test_yaml_traps(box):
    (box.root / "vars.yml").write_text("pbs_vnodes:\n  - nids: 00040\n    attributes: {comment: x}\n")
    assert "pbs_vnodes[0].nids: YAML read 32" in playbook(
        "site", box.root / "inventory.yml", "-e", f"@{box.root}/vars.yml", fails=True
    )


def test_text_from_pbs_is_never_a_template(box):
    box.qmgr('set node cray1_8 comment = "{{ 6 * 7 }}"')
    tasks = [{"hpcops.pbs.pbs_info": {}, "register": "info"}, {"debug": {"msg": "<{{ info.vnodes.cray1_8.comment }}>"}}]
    assert "<{{ 6 * 7 }}>" in play(box, tasks)


def test_a_run_with_nothing_to_change_takes_three_remote_executions(box, pbs):
    pbs.site(xeon_phi={"modes": "all"})
    output = playbook("site", box.root / "inventory.yml", "-vvv", pbs_xeon_phi={"modes": "all"})
    assert "changed=0" in output and output.count("> EXEC ") == 3


def test_upgrades_need_an_install_step_and_stop_at_the_first_failure(tmp_path):
    boxes = {name: Sandbox(tmp_path / name, "14.1.2") for name in ("one", "two", "three")}
    hosts = {
        name: {"ansible_connection": "local", "pbs_conf_file": f"{box.root}/pbs.conf"} for name, box in boxes.items()
    }
    inventory = tmp_path / "hosts.yml"
    inventory.write_text(json.dumps({"pbs_server": {"hosts": hosts}}))
    assert "Give pbs_upgrade_install_command" in playbook("upgrade", inventory, fails=True)
    assert not boxes["one"].log("requests")
    (tmp_path / "install.yml").write_text(
        "- ansible.builtin.raw: '{{ inventory_dir }}/{{ pbs_install_host }}/bin/sandbox upgrade 23.06.06'\n"
    )
    boxes["two"].add_hook("old", "queuejob", "print 'x'\n")
    playbook("upgrade", inventory, fails=True, pbs_upgrade_install_tasks="install.yml")
    assert [box.run("qstat", "--version").split()[-1] for box in boxes.values()] == ["23.06.06", "14.1.2", "14.1.2"]


def test_the_doctor_fails_on_serious_findings(box):
    assert "serious (aoe_list)" in playbook(
        "doctor", box.root / "inventory.yml", fails=True, pbs_doctor_json="out/findings.json"
    )
    assert (box.root / "out/findings.json").exists()


def test_a_misspelt_variable_stops_the_run(box):
    inventory, own = box.root / "inventory.yml", {"pbs_version": "23", "pbs_queue_name": "q", "pbs_hooks_dir": "/x"}
    assert "did you mean pbs_xeon_phi?" in playbook("site", inventory, fails=True, pbs_xeonphi={"fence": "strict"})
    assert not box.log("requests")
    playbook("site", inventory, pbs_queue="q", pbs_own_variables=["pbs_queue"], **own)
    task = {
        "hpcops.pbs.pbs_queue": {"name": "{{ pbs_queue }}"},
        "loop": ["q"],
        "loop_control": {"loop_var": "pbs_queue"},
    }
    play(box, [task])
    assert "did you mean pbs_conf_file?" in play(box, [task], fails=True, pbs_conffile="/etc/other.conf")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((f"pbs_{word}", f"pbs_{word}s") for word in ("queue", "hook", "vnode", "resource", "fabric")),
        ("pbs_Queues", "pbs_queues"),
        ("psb_queues", "pbs_queues"),
        ("pbs_hokos", "pbs_hooks"),
        ("pbs_server_attrs", "pbs_server_attributes"),
        ("pbs_scheduler_config", "pbs_sched_config"),
        ("pbs_switches", "pbs_job_switches"),
        *((f"pbs_{word}", None) for word in ("home", "exec", "server", "server_name", "user", "port", "rpm_url")),
        *((f"pbs_{word}", None) for word in ("config_dir", "license_server", "resourcedef", "mom_port", "install_dir")),
    ],
)
def test_which_names_count_as_misspelt(name, meant):
    misspelling = product("entry.misspelling")
    assert misspelling.meant_variable(name, misspelling.role_variables()) == meant
