"""Plans and writes a MoM's files. A MoM exits over a config that it does not like, so a HUP is watched."""

import shlex
from dataclasses import dataclass
from functools import cached_property

from .. import host_files
from ..errors import Interrupted, PbsError
from ..shell import PbsHost, unresolved
from . import keys
from .config_file import MomConfig
from .mom import CONFIG, FUNCTIONS, SCRIPTS, Files, Mom

_DIED = 76
_HUP = (
    'hup() { pid=$(mom_pid) || return 0; kill -HUP "$pid" || return; '
    f"for turn in $(seq 20); do sleep 0.1; mom_pid >/dev/null || return {_DIED}; done; }}"
)


@dataclass
class Update:
    mom: Mom
    wanted: Files

    @cached_property
    def changes(self) -> Files:
        mom = self.mom
        return {path: new for path, new in self.wanted.items() if new != mom.files.get(path) or path in mom.refused}

    @property
    def needs_hup(self) -> bool:
        return self.mom.owes_hup or any(path not in SCRIPTS for path in self.changes)

    @property
    def _new_config(self) -> MomConfig:
        return MomConfig(self.changes.get(CONFIG, self.mom.config.data) or b"")

    def diff(self) -> list[str]:
        lines = []
        for path, new in self.changes.items():
            old = self.mom.files.get(path)
            if new is None or (old is None and path != CONFIG):
                lines.append(f"{'-' if new is None else '+'} {path}")
            elif new == old:
                lines.append(f"~ {path}: the mode and owner that PBS demands")
            else:
                lines += host_files.changed_lines(path, old, new)
        return lines or ["~ HUP the MoM, which an interrupted run did not"] * self.mom.owes_hup

    def needing_restart(self) -> list[str]:
        """A HUP adds vnodes and their values, and forgets none."""
        replaced = [path for path in self.changes if path not in (CONFIG, *SCRIPTS) and path in self.mom.files]
        return keys.needing_restart(self.mom.config, self._new_config) + replaced if self.mom.is_running else []

    def check_on_host(self, host: PbsHost) -> None:
        """What only the host can tell."""
        hosts = [value for _, value in keys.new_values(self.mom.config, self._new_config, "host")]
        folders = [
            (key, value.split()[0]) for key, value in keys.new_values(self.mom.config, self._new_config, "directory")
        ]
        statements = [f"unknown() {{ {unresolved(hosts)}; }}", "emit hosts unknown"] if hosts else []
        statements += [
            f"emit {shlex.quote(key)} test -d {shlex.quote(path)}" for key, path in folders if path[0] == "/"
        ]
        for name, reply in host.run(*statements).items() if statements else ():
            if name == "hosts" and reply.output.strip():
                problem = (
                    f"$clienthost: this host finds no address for {reply.output.decode(errors='replace').split()[0]}"
                )
            elif name != "hosts" and reply.status:
                problem = f"{name}: this host has no directory {dict(folders)[name]}"
            else:
                continue
            raise PbsError(f"pbs_mom_config.{problem}, and its MoM would exit over that. Nothing was changed.")

    def _writes(self, old: Files, new: Files) -> list[str]:
        statements = []
        for path, data in new.items():
            target, is_script = '"$priv"/' + shlex.quote(path), path in SCRIPTS
            mode = "700" if is_script and (old[path] is None or path in self.mom.refused) else ""
            # The MoM would read a scratch file in config.d.
            statements.append(host_files.put(target, old[path], data, mode, '"$priv/new"'))
            statements += [f'emit owner chown --reference="$priv" {target} || exit'] * bool(mode and data)
        return statements

    def write(self, host: PbsHost) -> None:
        old: Files = {path: self.mom.files.get(path) for path in self.changes}
        statements = [FUNCTIONS, host_files.FUNCTIONS, _HUP, *['emit marker touch "$marker" || exit'] * self.needs_hup]
        statements += self._writes(old, self.changes)
        if self.needs_hup:
            statements += [
                f'emit hup hup; result=$?; [ $result = 0 ] && rm -f "$marker"; [ $result = {_DIED} ] || exit',
                'emit log tail -qn 5 "$priv/../mom_logs/$(date +%Y%m%d)"',
                *self._writes(self.changes, old),
                'rm -f "$marker"',
                # With -p it keeps its running jobs.
                'setsid "$PBS_EXEC"/sbin/pbs_mom -p >/dev/null 2>&1 4>&-',
                "sleep 1; mom_pid >/dev/null && emit revived true",
            ]
        replies = host.run(*statements)
        if "log" in replies:
            said = [line.rpartition(";")[2] for line in replies["log"].output.decode(errors="replace").splitlines()]
            now = (
                "was started again, with its jobs"
                if "revived" in replies
                else "could not be started again: do that with pbs_mom -p"
            )
            raise PbsError(
                f"The MoM exited over its new files. The old ones are back, and it {now}. Its log said: {' | '.join(said)}"
            )
        for name, reply in replies.items():
            if reply.status:
                is_passing = reply.was_interrupted or reply.status == host_files.CHANGED_MEANWHILE
                raise (Interrupted if is_passing else PbsError)(f"{name}: {reply.problem}", changed=True)
