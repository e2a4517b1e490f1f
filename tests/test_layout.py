"""The rules of docs/architecture.md that import-linter cannot see."""

import ast
import copy
import re
import runpy
from collections import Counter

import pytest
import yaml
from driving import product
from sandboxes import ROOT

UTILS = ROOT / "plugins/plugin_utils"
ROLE = ROOT / "roles/pbs"
HOOKS = [path for path in UTILS.glob("**/hook_code/*.py") if "\ndef main(" in path.read_text()]


def test_only_the_version_table_knows_version_numbers():
    assert [path.name for path in UTILS.rglob("*.py") if re.search(r"\._?major\b", path.read_text())] == ["versions.py"]


def test_the_role_lists_the_declared_variables():
    for path, text in runpy.run_path(str(ROOT / "tools/write_role.py"))["wanted_files"]().items():
        assert path.read_text() == text, "run `make role`"


def test_the_roles_other_variables_are_as_the_modules_options():
    entry_points = yaml.safe_load((ROLE / "meta/argument_specs.yml").read_text())["argument_specs"]
    specs = {name: spec for entry in entry_points.values() for name, spec in entry["options"].items()}
    defaults, action, compared = yaml.safe_load((ROLE / "defaults/main.yml").read_text()), product("entry.action"), []
    pairs = [
        (variable, action.argument_spec("pbs_config").get(name))
        for variable, name in action.INVENTORY_VARIABLES.items()
    ]
    for task in (task for path in ROLE.glob("tasks/*.yml") for task in yaml.safe_load(path.read_text())):
        for key in (key for key in task if key.startswith("hpcops.pbs.")):
            options = action.argument_spec(key.rpartition(".")[2])
            passed = {name: re.match(r"\{\{ (pbs_\w+)", str(value)) for name, value in task[key].items()}
            pairs += [(found[1], options[name]) for name, found in passed.items() if found]
    for variable, option in pairs:
        if option and variable != "pbs_install_host":
            assert [specs[variable].get(key) for key in ("type", "elements", "choices")] == [
                option.get(key) for key in ("type", "elements", "choices")
            ], variable
            assert option.get("default", defaults.get(variable)) == defaults.get(variable), variable
            compared.append(variable)
    assert len(set(compared)) > 25 and defaults.keys() <= specs.keys()


def test_the_action_groups_are_complete():
    groups = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]
    modules = sorted(path.stem for path in ROOT.glob("plugins/modules/*.py"))
    specs = {module: product("entry.action").argument_spec(module) for module in modules}
    assert groups == {"all": modules, "site": [module for module in modules if "fabrics" in specs[module]]}
    assert all({"pbs_conf_file", "timeout"} <= spec.keys() for spec in specs.values())


def test_each_policy_is_one_folder_that_imports_no_other():
    folders = sorted(path.parent.name for path in UTILS.glob("policies/*/variables.yml"))
    assert folders == sorted(rules.key for rules in product("policies.hook_code.all_rules").ALL_RULES)
    for folder in folders:
        others = "|".join(set(folders) - {folder})
        for path in (UTILS / "policies" / folder).rglob("*.py"):
            assert not re.search(rf"^from \.+(policies\.)?({others})\b", path.read_text(), re.M), path


@pytest.mark.parametrize("hook", HOOKS, ids=lambda path: path.stem)
def test_no_two_files_of_a_hook_define_one_name(hook):
    """They are joined into one file."""
    names = Counter()
    for path in product("hooks.render").files_of(hook):
        for node in ast.parse(path.read_text()).body:
            targets = [each for target in getattr(node, "targets", []) for each in ast.walk(target)]
            names.update([node.name] if hasattr(node, "name") else [each.id for each in targets if hasattr(each, "id")])
    assert names.most_common(1)[0][1] == 1, names.most_common(3)


def test_describing_and_planning_ask_the_host_nothing_and_change_nothing(box, pbs):
    box.control("state", "cray1_40", "provisioning")
    variables = {"xeon_phi": {"fence": "strict"}, "fabrics": {"ib": {"nids": "8-11"}}, "queues": {"q": {}}}
    have = product("read.snapshot").Snapshot(pbs.path(pbs("pbs_snapshot")["snapshot"]))
    source = product("read.source").SnapshotSource(product("state.on_demand").CrayFacts(), have)
    wanted = source.supply(source.read(), product("site.description").Site(variables, None, "auto").describe)

    def contents():
        return {key: value for key, value in vars(wanted).items() if key not in ("schema", "job_changes")}

    before = copy.deepcopy(contents())
    plan = product("plan.planner").make_plan(wanted)
    assert "are provisioning" in str(plan.notes) and contents() == before
    for folder in ("site", "policies", "cray", "restart_guard", "want", "plan"):
        for path in (UTILS / folder).rglob("*.py"):
            assert not re.search(r"import .*\b(Source|Server|Shell|Converger)\b", path.read_text()), path
