"""What every action plugin shares: its options, the way to the host, and how failures are reported."""

import gc
import os
import shlex
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml
from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure
from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.yaml import SafeLoader
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..errors import Interrupted, PbsError
from ..state.inventory import Inventory
from .misspelling import refuse_misspelt, role_variables

_PLUGINS = __name__.rpartition(".plugin_utils")[0]
_LIBRARIES = ("lxml", "ClusterShell")
# Options that an inventory variable of the same name, with pbs_ before it, stands in for.
INVENTORY_DEFAULTS = {
    "pbs_conf_file": "/etc/pbs.conf",
    "cray_root": "/opt/cray",
    "timeout": 120,
    "write_method": "auto",
    "restart_guard": "auto",
    "upgrade_dir": ".pbs_records",
    "extra_attributes": {},
}
INVENTORY_VARIABLES = {"pbs_" + name.removeprefix("pbs_"): name for name in INVENTORY_DEFAULTS}
_LONGEST_INLINE = 30_000


@cache
def argument_spec(module: str) -> dict[str, Any]:
    """Options are declared once, in the module's documentation."""
    documentation = yaml.load(import_module(f"{_PLUGINS}.modules.{module}").DOCUMENTATION, SafeLoader)
    options = documentation.get("options", {})
    fragments = import_module(f"{_PLUGINS}.doc_fragments.common").ModuleDocFragment
    for name in documentation["extends_documentation_fragment"]:
        section = name.removeprefix("hpcops.pbs.common").lstrip(".").upper() or "DOCUMENTATION"
        options = yaml.load(getattr(fragments, section), SafeLoader).get("options", {}) | options
    # Ansible would turn a suboption's `yes` or 010 into text without a word, so those are checked where they are used.
    return {
        name: {key: value for key, value in option.items() if key not in ("description", "suboptions")}
        for name, option in options.items()
    }


def load_ahead(module: str, package: str) -> None:
    """For a module that runs on many hosts. Ansible loads an action plugin before it forks, so this is done only once."""
    argument_spec(module)
    role_variables()
    with suppress(ModuleNotFoundError):  # the task itself names the library
        import_module(f"{__package__}.{package}")


class PbsAction(ActionBase):
    """A subclass names the function in this folder that does its work, which is imported only when it runs."""

    task = ""
    _supports_check_mode = True
    _supports_async = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self._variables = task_vars or {}
        module = type(self).__module__.rpartition(".")[2]
        validation = ArgumentSpecValidator(argument_spec(module)).validate(self._task.args)
        if unknown := validation.unsupported_parameters:
            known = ", ".join(sorted(argument_spec(module)))
            raise AnsibleActionFail(f"{module} has no option {', '.join(sorted(unknown))}. It takes {known}.")
        if validation.error_messages:
            raise AnsibleActionFail(f"{module}: {validation.error_messages[0]}")
        # A large complex is millions of objects that all stay, and the collector would go through them again and again.
        gc.set_threshold(200_000)
        try:
            from ..context import Context

            refuse_misspelt(self._variables, INVENTORY_VARIABLES, self.variable("pbs_own_variables", []))
            package, _, function = self.task.partition(".")
            context = Context(
                self._with_inventory_defaults(validation.validated_parameters), bool(self._task.check_mode), self
            )
            result: dict[str, Any] = getattr(import_module(f"{__package__}.{package}"), function)(context)
        except ModuleNotFoundError as error:
            if (library := str(error.name).partition(".")[0]) not in _LIBRARIES:
                raise
            result = {"failed": True, "msg": missing_required_lib(library)}
        except PbsError as error:
            result = {"failed": True, "msg": str(error)} | error.result
        except OSError as error:
            result = {"failed": True, "msg": f"On the controller: {error}"}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        for note in [] if self._variables.get("__pbs_is_rehearsal") else result.get("notes", []):
            Display().warning(f"{self.host}: {note}")
        if not self._task.diff:
            result.pop("diff", None)
        return {"changed": False} | result

    def _with_inventory_defaults(self, options: dict[str, Any]) -> dict[str, Any]:
        for variable, name in INVENTORY_VARIABLES.items():
            if options.get(name) is None:
                options[name] = self.variable(variable, INVENTORY_DEFAULTS[name])
        return options

    def variable(self, name: str, default: object) -> Any:
        """Of the host that the task runs on, which may be a delegate."""
        delegate = self._variables.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        value = delegate.get(name, self._variables.get(name))
        return default if value is None else self._templar.template(value)

    @property
    def host(self) -> str:
        return str(self._variables.get("inventory_hostname", "localhost"))

    @property
    def shows_diff(self) -> bool:
        return bool(self._task.diff)

    def path(self, given: str) -> Path:
        """On the controller; a relative one starts at the inventory's directory."""
        return Path(os.path.abspath(Path(self._variables.get("inventory_dir") or "", os.path.expanduser(given))))

    def inventory(self) -> Inventory:
        return Inventory(self._variables.get("groups", {}), self._variables_of)

    def _variables_of(self, host: str, names: tuple[str, ...]) -> dict[str, Any]:
        found = self._variables["hostvars"][host]
        return {name: value for name in names if name in found and (value := found[name])}

    def variables_as_here(self, host: str, names: tuple[str, ...]) -> dict[str, Any]:
        """Templated for the host of the task, so that inventory_hostname means that one."""
        found = self._variables if host == self.host else self._variables["hostvars"].raw_get(host)
        return {name: self._templar.template(found[name]) for name in names if found.get(name) is not None}

    def send_file(self, path: Path) -> str:
        """Returns where it is on the host, until the task ends."""
        directory = self._connection._shell.tmpdir or self._make_tmp_path()
        remote = self._transfer_file(str(path), self._connection._shell.join_path(directory, path.name))
        self._fixup_perms2((directory, remote))
        return str(remote)

    def inventory_arguments(self) -> list[str]:
        return [word for source in self._variables.get("ansible_inventory_sources", []) for word in ("-i", str(source))]

    def read_file(self, given: str) -> bytes:
        """Decrypted, if it is in a vault."""
        if not self.path(given).is_file():
            raise ValueError(f"there is no file {self.path(given)}")
        return Path(self._loader.get_real_file(str(self.path(given)))).read_bytes()

    def say(self, text: str) -> None:
        Display().display(f"{self.host}: {text}")

    def execute(self, script: str) -> str:
        """Run a script with /bin/sh on the host."""
        shell = f"{self._compute_environment_string()} /bin/sh".strip()
        # csh cannot take a newline or ! in an argument, and hook configurations, which need newlines, must not show in ps.
        if len(script) < _LONGEST_INLINE and "\n" not in script and "!" not in script:
            return self._output(f"{shell} -c {shlex.quote(script)}")
        # Without pipelining, sudo may be waiting for a password on standard input.
        if not self._connection.become or self._is_pipelining_enabled("new"):
            return self._output(shell, script.encode())
        directory = self._connection._shell.tmpdir or self._make_tmp_path()
        remote = self._transfer_data(self._connection._shell.join_path(directory, "script"), script.encode())
        self._fixup_perms2((directory, remote))
        return self._output(f"{shell} {shlex.quote(remote)}")

    def _output(self, command: str, data: bytes | None = None) -> str:
        try:
            reply = self._low_level_execute_command(command, sudoable=True, in_data=data)
        except AnsibleConnectionFailure as error:
            if not getattr(self, "_reached", False):
                raise
            raise Interrupted(f"The connection to the host was lost: {error}") from None
        self._reached = True
        return str(reply["stdout"] + reply["stderr"])
