"""Drives the collection: through ansible-playbook as users do, or in this process, which is ten times faster."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.hpcops.pbs.plugins.plugin_utils.context import Context
from ansible_collections.hpcops.pbs.plugins.plugin_utils.entry import action
from ansible_collections.hpcops.pbs.plugins.plugin_utils.errors import PbsError

PLUGINS = "ansible_collections.hpcops.pbs.plugins"
__all__ = ["Context", "Cut", "Local", "PbsError", "playbook", "product"]


def product(module):
    return importlib.import_module(f"{PLUGINS}.plugin_utils.{module}")


class Cut(BaseException):
    """The controller died."""


class Local:
    """Calls modules against a PBS on this machine. `tamper` may change a script before it runs."""

    host = "sdb"
    shows_diff = False

    def __init__(self, directory, **defaults):
        self.directory = Path(directory)
        self.defaults = action.INVENTORY_DEFAULTS | defaults
        self.scripts, self.said = [], []
        self.groups, self.host_vars = {}, {}
        self.tamper = lambda script: script

    @classmethod
    def of(cls, box):
        return cls(box.root, pbs_conf_file=str(box.root / "pbs.conf"), cray_root=str(box.root / "opt/cray"))

    def __call__(self, module, check=False, **options):
        validation = ArgumentSpecValidator(action.argument_spec(module)).validate(options)
        assert not validation.error_messages
        given = {key: value for key, value in validation.validated_parameters.items() if value is not None}
        package, function = importlib.import_module(f"{PLUGINS}.action.{module}").ActionModule.task.split(".")
        result = getattr(product(f"entry.{package}"), function)(Context(self.defaults | given, check, self))
        return {"changed": False} | result | {"diff": result.get("diff", {}).get("prepared", "")}

    def site(self, check=False, **variables):
        """As the role calls it."""
        return self("pbs_config", check, **{"xeon_phi": {}, "fabrics": {}, "job_switches": {}} | variables)

    def converge(self, **variables):
        result = self.site(**variables)
        again = self.site(**variables)
        assert not again["changed"], again["diff"]
        return result

    def on_mom(self, name):
        """The same, for the MoM of that host of a sandbox."""
        other = Local(self.directory, **self.defaults | {"pbs_conf_file": f"{self.directory}/moms/{name}/pbs.conf"})
        other.host, other.groups, other.host_vars = name, self.groups | {"pbs_server": ["sdb"]}, self.host_vars
        return other

    def inventory(self):
        groups = self.groups | {"all": [*self.host_vars]}
        return product("state.inventory").Inventory(groups, self.variables_as_here)

    def variables_as_here(self, host, names):
        return {name: value for name, value in self.host_vars.get(host, {}).items() if name in names}

    def send_file(self, path):
        return str(path)

    def path(self, given):
        return self.directory / given

    def inventory_arguments(self):
        return ["-i", str(self.directory / "inventory.yml")]

    def read_file(self, given):
        if not self.path(given).is_file():
            raise ValueError(f"there is no file {self.path(given)}")
        return self.path(given).read_bytes()

    def say(self, text):
        self.said.append(text)

    def execute(self, script):
        self.scripts.append(script)
        return self.run_script(self.tamper(script))

    def run_script(self, script):
        reply = subprocess.run(["/bin/sh"], input=script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return reply.stdout


def playbook(name, inventory, *arguments, fails=False, environment=None, **variables):
    """What ansible-playbook printed."""
    command = [Path(sys.executable).with_name("ansible-playbook"), name if "/" in str(name) else f"hpcops.pbs.{name}"]
    command += ["-i", inventory] if inventory else []
    reply = subprocess.run(
        [*command, *arguments, "-e", json.dumps(variables, default=str)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"ANSIBLE_NOCOLOR": "1"} | (environment or {}),
    )
    assert bool(reply.returncode) == fails, reply.stdout
    return reply.stdout
