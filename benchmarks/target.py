"""The complex that is measured: a sandbox, or a disposable real PBS with a simulated Cray behind it."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def timed(*command: object) -> Run:
    """`megabytes` is the peak of the largest process."""
    started = time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert child.stdout
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{output[-3000:]}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def playbook(name: object, inventory: Path | None, *arguments: str, **variables: object) -> Run:
    source = ["-i", inventory] if inventory else []
    return timed(BIN / "ansible-playbook", name, *source, *arguments, "-e", json.dumps(variables, default=str))


def nids(count: int) -> str:
    return f"1000-{999 + count}"


class Target:
    """It runs on the server's host, so that no network is in the figures."""

    def __init__(self, work: Path, inventory: Path | None) -> None:
        self.work, self.is_real = work, bool(inventory)
        self.inventory = inventory or work / "sandbox" / "inventory.yml"
        self.machine, self.conf, self.user = work / "sandbox", work / "sandbox" / "pbs.conf", ""
        if inventory:
            (host,) = json.loads(
                subprocess.check_output(
                    [BIN / "ansible-inventory", "-i", inventory, "--list"], stdin=subprocess.DEVNULL
                )
            )["_meta"]["hostvars"].values()
            self.machine, self.conf, self.user = (
                Path(host["pbs_test_machine"]),
                Path(host.get("pbs_conf_file", "/etc/pbs.conf")),
                host["pbs_test_user"],
            )

    def sh(self, script: str) -> Run:
        return timed(
            "/bin/sh", "-c", f'export PBS_CONF_FILE={self.conf}; . {self.conf}; PATH="$PBS_EXEC/bin:$PATH"; {script}'
        )

    def wait_for(self, what: str, condition: str, seconds: float = 600, pause: float = 0.2) -> None:
        """`condition` is a shell command."""
        deadline = time.monotonic() + seconds
        while self.sh(f"if {{ {condition}; }} >/dev/null 2>&1; then echo met; fi").output.strip() != "met":
            if time.monotonic() > deadline:
                raise SystemExit(f"Gave up waiting for {what} after {seconds:.0f} s.")
            time.sleep(pause)

    def play(self, name: object, *arguments: str, **variables: object) -> Run:
        return playbook(
            name, self.inventory, *arguments, pbs_upgrade_dir=self.work / "records", pbs_timeout=900, **variables
        )

    def sandbox(self, directory: Path, count: int, version: str) -> Path:
        shutil.rmtree(directory, ignore_errors=True)
        playbook("hpcops.pbs.sandbox", None, sandbox_dir=directory, sandbox_xeon_phi=nids(count), sandbox_pbs=version)
        return directory / "inventory.yml"

    def start_afresh(self, count: int) -> None:
        """A complex of `count` Xeon Phi vnodes on which nothing is set."""
        if not self.is_real:
            self.sandbox(self.machine, count, "23.06.06")
            return
        login = self.sh("pbsnodes -av | sed -n '/^ *Mom = /{s///p;q}'").output.strip()
        self.sh(
            f"{self.machine}/bin/sandbox machine '' {nids(count)}; qmgr -c 'delete node @default'; qmgr -c 'create node {login}'"
        )
        self.sh(
            "for hook in $(qmgr -c 'list hook' | sed -n 's/^Hook hpcops_/hpcops_/p'); do qmgr -c \"delete hook $hook\"; done"
        )
        # The MoM first reports the vnodes that it remembers.
        stale = (
            "pbsnodes -av | awk '/^[^ ]/ {name = $1} / state = Stale/ {print \"delete node \" name}' | qmgr >/dev/null"
        )
        ready = (
            f"pbsnodes -v cray1_{999 + count} >/dev/null 2>&1 && {stale} && pbsnodes -av | grep -c 'license = l'; true"
        )
        next_hup, deadline = 0.0, time.monotonic() + 120 + count / 20
        while (found := self.sh(ready).output.strip()) != str(count + 1):
            if time.monotonic() > deadline:
                raise SystemExit(
                    f"Gave up waiting for {count + 1} vnodes; PBS has {found or 'others'}. Use a fresh PBS."
                )
            # A HUP that comes before the server has taken in the last inventory starts it all over.
            if time.monotonic() > next_hup:
                self.sh('sleep 2; kill -HUP $(cat "$PBS_HOME/mom_priv/mom.lock")')
                next_hup = time.monotonic() + 4 + count / 160
            time.sleep(2)
        # The first write stores the new vnodes in the database, which a running site has long since done.
        self.sh(f"qmgr -c 'set node {login} priority = 1'; qmgr -c 'unset node {login} priority'")
