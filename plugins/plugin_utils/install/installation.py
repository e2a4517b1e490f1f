"""Brings one host from no PBS to running daemons."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from .. import host_files
from ..context import Context
from ..errors import Interrupted, PbsError
from ..shell import Reply, Shell
from . import conf, packages
from .packages import Package, release_of

_LONGEST_INSTALL_SECONDS = 3600
_LOCKS = {
    "SERVER": "server_priv/server.lock",
    "SCHED": "sched_priv/sched.lock",
    "COMM": "server_priv/comm.lock",
    "MOM": "mom_priv/mom.lock",
}
_FUNCTIONS = r"""
runs() { read -r pid < "$1"; read -r name < "/proc/${pid:-0}/comm"; case $name in pbs_*) grep -q . "/proc/$pid/cmdline";; *) return 1;; esac; } 2>/dev/null
has_systemd() { [ -d /run/systemd/system ]; }
is_enabled() { if has_systemd; then systemctl -q is-enabled pbs; else ls /etc/rc[35].d/S*pbs /etc/rc.d/rc[35].d/S*pbs 2>/dev/null | grep -q .; fi; }
enable() {
    [ -e /etc/init.d/pbs ] || { has_systemd && systemctl cat pbs >/dev/null 2>&1; } || cp "$PBS_EXEC/libexec/pbs_init.d" /etc/init.d/pbs || return
    if has_systemd; then systemctl daemon-reload && systemctl enable pbs
    elif command -v update-rc.d >/dev/null; then update-rc.d pbs defaults && update-rc.d pbs enable
    else chkconfig --add pbs; fi
} >&2
# The daemons must not keep our pipes open. systemd does nothing for a unit that it takes for started, so the script follows it.
control() {
    log=$(mktemp) || return
    { has_systemd && systemctl "$1" pbs; setsid "$PBS_EXEC/libexec/pbs_init.d" "$1"; } > "$log" 2>&1 4>&-
    result=$?; tail -n 15 "$log" >&2; rm -f "$log"; return $result
}
# A server that cannot open its datastore runs all the same, and tries for ever.
answers() {
    deadline=$(($(date +%s) + $1))
    until timeout "$1" "$PBS_EXEC/bin/qstat" -Bf >/dev/null 2>&1; do
        [ "$(date +%s)" -lt $deadline ] || { tail -qn 4 "$PBS_HOME/server_logs/$(date +%Y%m%d)" >&2; return 1; }
        sleep 1
    done
}
"""


@dataclass
class Found:
    """`version` is empty where there is no PBS."""

    conf: bytes | None
    version: str
    package_version: str
    is_enabled: bool
    has_home: bool
    running: list[str] = field(default_factory=list)


class Installation:
    def __init__(self, context: Context, roles: list[str], server: str) -> None:
        self.context, self.roles, self.conf_file = context, roles, shlex.quote(str(context.options["pbs_conf_file"]))
        self.packages = [self._package(given) for given in context.options.get("packages") or []]
        given = conf.checked(context.options.get("conf"))
        self.found = self._look()
        self.conf = conf.wanted_conf(self.found.conf or b"", given, roles, server)
        self.needed = [package for package in self.packages if package.is_needed]
        self.daemons = [name for name in _LOCKS if conf.values_in(self.conf).get(f"PBS_START_{name}", "0") != "0"]
        if not self.found.version and not any(package.is_pbs for package in self.needed):
            raise PbsError("This host has no PBS, and pbs_packages names no package of it. The collection ships none.")

    def _package(self, given: str) -> Package:
        if given.endswith((".rpm", ".deb")):
            if not (path := self.context.controller.path(given)).is_file():
                raise PbsError(f"pbs_packages: there is no file {path}")
            return Package(given, path)
        if not re.fullmatch(r"\w[\w.+~:=-]*", given, re.A):
            raise PbsError(f"pbs_packages: {given!r} is neither a package's name nor a .rpm or .deb file")
        return Package(given)

    def _run(self, *statements: str, seconds: int = 0) -> dict[str, Reply]:
        shell = Shell(self.context.controller.execute, seconds or self.context.server.shell.timeout)
        load = f'load() {{ PBS_CONF_FILE={self.conf_file}; export PBS_CONF_FILE; PBS_EXEC=/opt/pbs; [ -r "$PBS_CONF_FILE" ] && . "$PBS_CONF_FILE"; }}; load'
        return shell.run(packages.FUNCTIONS, _FUNCTIONS, host_files.FUNCTIONS, load, *statements)

    def _look(self) -> Found:
        qstat = '"$PBS_EXEC/bin/qstat"'
        owner = f"$(dpkg -S {qstat} 2>/dev/null | cut -d: -f1; rpm -qf --qf '%{{NAME}}' {qstat} 2>/dev/null)"
        replies = self._run(
            'emit kind echo "$kind" "$(id -u)"',
            '[ -e "$PBS_CONF_FILE" ] && emit conf cat "$PBS_CONF_FILE"',
            f'[ -x {qstat} ] && emit version limited {qstat} --version && emit package installed "{owner}"',
            "is_enabled && emit enabled true",
            '[ -s "$PBS_HOME/pbs_version" ] && emit home true',
            *self._questions_on_daemons(),
            *(question for number, package in enumerate(self.packages) for question in package.questions(number)),
        )
        texts = {name: reply.output.decode(errors="replace").strip() for name, reply in replies.items()}
        kind, user = texts["kind"].split()
        if user != "0":
            raise PbsError("Installing needs root; set become in the inventory.")
        for number, package in enumerate(self.packages):
            package.take_answers(number, replies, kind)
        return Found(
            replies["conf"].output if "conf" in replies else None,
            texts.get("version", "").rpartition("=")[2].strip(),
            texts.get("package", ""),
            "enabled" in replies,
            "home" in replies,
            [name for name in _LOCKS if name in replies],
        )

    def _questions_on_daemons(self) -> list[str]:
        """The secondary of a failover pair has locks of its own."""
        homes = dict.fromkeys(_LOCKS, "$PBS_HOME") | {"MOM": "${PBS_MOM_HOME:-$PBS_HOME}"}
        locks = {name: f'"{homes[name]}/{lock}"' for name, lock in _LOCKS.items()}
        return [f"{{ runs {lock} || runs {lock}.secondary; }} && emit {name} true" for name, lock in locks.items()]

    @property
    def release(self) -> str:
        """The one that the host has afterwards. Empty if the package manager does not say."""
        coming = [package for package in self.needed if package.is_pbs]
        return release_of(coming[0].version if coming else self.found.package_version) or (
            "" if coming else self.found.version
        )

    @property
    def replaces_a_working_pbs(self) -> bool:
        found = self.found
        if not found.version or not (found.has_home or found.running):
            return False
        coming = {package.version for package in self.needed if package.is_pbs}
        # A PBS that was built from source has only its own word for its version.
        return bool(
            coming - {found.package_version}
            if found.package_version
            else set(map(release_of, coming)) - {found.version}
        )

    def to_start(self) -> list[str]:
        return [name for name in self.daemons if self.replaces_a_working_pbs or name not in self.found.running]

    def diff(self) -> list[str]:
        old, title = self.found.conf, Path(self.context.options["pbs_conf_file"]).name
        lines = host_files.changed_lines(title, old, self.conf) if self.conf != old else []
        lines += [
            f"+ package {each.name} {each.version}".strip() + (each.installed and f" (was {each.installed})")
            for each in self.needed
        ]
        lines += ["~ start PBS at boot"] if self.daemons and not self.found.is_enabled else []
        return lines + [f"~ start pbs_{name.lower()}" for name in self.to_start()]

    def carry_out(self) -> None:
        """pbs.conf comes first, since the packages make PBS_HOME by it."""
        statements = ["emit stop control stop"] if self.replaces_a_working_pbs else []
        if self.conf != self.found.conf:
            statements += [host_files.put(self.conf_file, self.found.conf, self.conf), "load"]
        if self.needed:
            sources = [
                self.context.controller.send_file(each.file) if each.file else each.given for each in self.needed
            ]
            statements += [
                f'set -- {shlex.join(sources)}; [ $kind = deb ] || for each; do shift; set -- "$@" "$(echo "$each" | tr = -)"; done',
                'emit "the package manager" add "$@" || exit',
                "load",
            ]
        if self.daemons:
            statements += ['is_enabled || emit "enabling PBS" enable || exit']
        if self.to_start():
            statements += ['emit "starting PBS" control start || exit', "sleep 1", *self._questions_on_daemons()]
        replies = self._run("emit begun true", *statements, seconds=_LONGEST_INSTALL_SECONDS)
        for name, reply in replies.items():
            if reply.status and name != "stop":
                raise (Interrupted if reply.was_interrupted else PbsError)(
                    f"{name} failed: {reply.problem[-1500:]}", changed=True
                )
        if dead := [f"pbs_{name.lower()}" for name in self.to_start() if name not in replies]:
            raise PbsError(
                f"{', '.join(dead)} did not start; see its log. {replies['starting PBS'].problem}", changed=True
            )
        if "SERVER" in self.to_start():
            self._await_server(replies["starting PBS"].problem)

    def _await_server(self, said_at_start: str) -> None:
        seconds = self.context.server.shell.timeout
        reply = self._run(f"emit answer answers {seconds}", seconds=2 * seconds)["answer"]
        if reply.status:
            raise PbsError(
                f"The server was started, and does not answer after {seconds} s; if it is only slow, raise pbs_timeout.\n"
                f"At its start: {said_at_start}\nIts log ends: {reply.problem}",
                changed=True,
            )
