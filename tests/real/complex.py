"""Drives a real PBS: its commands, real jobs, and the simulated Cray behind it."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from driving import Context, Local, product

INVENTORY = os.environ["PBS_TEST_INVENTORY"]
BIN = Path(sys.executable).parent
XEON = {f"cray1_{nid}" for nid in (8, 9, 10, 11, 20)}
PHI = {f"cray1_{nid}" for nid in (40, 41, 42, 43, 44, 47)}
# What PBS or the MoM keeps up by itself. A failed provision leaves current_aoe unset until the next inventory.
VOLATILE = re.compile(
    r"^ +state = |^(jobs|resv|last_\w+|license|pcpus|current_aoe|resources_assigned\.\w+) = |hpcops_failed_stop = |PBScrayseg = |since it failed provisioning|license_count"
)
FAULTS = ("boot", "capmc", "node_reinit", "set_numa_cfg", "set_mcdram_cfg")


class Real(Local):
    def __init__(self, directory):
        listing = subprocess.run(
            [BIN / "ansible-inventory", "-i", INVENTORY, "--list"],
            capture_output=True,
            check=True,
            stdin=subprocess.DEVNULL,
        )
        inventory = json.loads(listing.stdout)
        (self.host,) = inventory["pbs_server"]["hosts"]
        self.variables = inventory["_meta"]["hostvars"][self.host]
        self.machine, self.user = self.variables["pbs_test_machine"], self.variables["pbs_test_user"]
        super().__init__(
            directory,
            pbs_conf_file=self.variables.get("pbs_conf_file", "/etc/pbs.conf"),
            cray_root=f"{self.machine}/opt/cray",
        )

    def run_script(self, script):
        if self.variables.get("ansible_connection") == "local":
            return super().run_script(script)
        (self.directory / "script").write_text("#!/bin/sh\n" + script)
        command = [
            BIN / "ansible",
            self.host,
            "-i",
            INVENTORY,
            "-m",
            "script",
            "-a",
            self.directory / "script",
            "--tree",
            self.directory,
        ]
        subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        return json.loads((self.directory / self.host).read_text())["stdout"].replace("\r\n", "\n")

    def sh(self, script):
        conf = self.defaults["pbs_conf_file"]
        return self.run_script(
            f"export PBS_CONF_FILE={conf}; . {conf}; PATH=$PBS_EXEC/bin:$PATH; exec 2>&1 </dev/null; {script}"
        ).strip()

    def qmgr(self, *commands):
        said = self.sh("; ".join(f"qmgr -c {shlex.quote(command)}" for command in commands))
        assert not said, said

    def as_user(self, command):
        return self.sh(f'su {self.user} -c "cd; $PBS_EXEC/bin/"{shlex.quote(command)}')

    def qsub(self, arguments, seconds=600):
        """The job's id, or what qsub said."""
        return self.as_user(f"qsub -f -k oe {arguments} -- /bin/sleep {seconds}")

    def job(self, name):
        listing = self.sh(f"qstat -f {name} 2>/dev/null")
        return product("read.listings").parse_blocks(listing.encode(), "Job Id").get(name, {})

    def until(self, condition, seconds=40):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "it did not happen in time"
            time.sleep(0.1)
        return value

    def placed(self, name):
        """The job's vnodes once the scheduler has looked at it; empty if it does not start."""
        assert re.fullmatch(r"\d+\.\S+", name), name
        job = self.until(lambda: (job := self.job(name)).get("comment") and job)
        return re.findall(r"[(+]([\w.-]+):", job.get("exec_vnode", ""))

    def nodes(self, name):
        """As `placed`, but a node that has a vnode for each segment stands once, without the segment."""
        return list(dict.fromkeys(re.sub(r"(_\d+)_\d$", r"\1", vnode) for vnode in self.placed(name)))

    def run_job(self, arguments):
        return self.nodes(self.qsub(arguments))

    def state(self, *more):
        return product("entry.explain").read(Context(self.defaults, False, self), *more)

    def matcher(self):
        """A function that explains a request of the user, from one reading of the complex."""
        context = Context(self.defaults | {"user": f"{self.user}@{self.sh('hostname')}"}, False, self)
        explain = product("entry.explain")
        have, user = self.state("jobs"), explain._user(context)

        def answer(words, **options):
            context.options |= {"request": words} | options
            return explain._explain_request(context, product("explain.matcher").Matcher(have, user=user))

        return answer

    def end_jobs(self):
        self.until(
            lambda: (
                not self.sh('jobs=$(qselect); [ -z "$jobs" ] || { qdel -W force $jobs >/dev/null 2>&1; echo more; }')
            )
        )

    def vnodes(self):
        return product("read.listings").parse_vnodes(self.sh("pbsnodes -av").encode())

    def having(self, key):
        return {
            name: text
            for name, values in self.vnodes().items()
            if (text := values.get(key, values.get(f"resources_available.{key}")))
        }

    def hup_mom(self):
        self.sh('kill -HUP $(cat "$PBS_HOME/mom_priv/mom.lock"); sleep 3')

    def restart_server(self, wait=True):
        self.sh(
            'pid=$(head -n 1 "$PBS_HOME/server_priv/server.lock"); qterm -t quick; '
            'while [ -e /proc/$pid/exe ]; do sleep 0.1; done; setsid "$PBS_EXEC/sbin/pbs_server" >/dev/null 2>&1'
        )
        self.until(lambda: "Server:" in self.sh("qstat -Bf"))
        if wait:
            self.until(lambda: self.hup_mom() or self.is_whole(), 120)

    def configuration(self):
        """All that an admin can set, by PBS's own commands."""
        commands = ("print server", "print hook", "list pbshook", "list sched")
        printed = self.sh(
            "; ".join(f"qmgr -c '{command}'" for command in commands) + '; cat "$PBS_HOME"/sched_priv/sched_config'
        )
        # Before OpenPBS 20 an unset attribute shows its default only after a start.
        defaults = product("state.catalog").unset_values("server", product("state.versions").Version.of(self.release))
        ignored = {f"set server {key} = {text}" for key, text in defaults.items() if self.major < 20}
        lines = {
            f"{line} ({count})"
            for line, count in Counter(printed.splitlines()).items()
            if not VOLATILE.search(line) and line not in ignored
        }
        for name, values in self.vnodes().items():
            values["state"] = "offline" if "offline" in values["state"] else "in service"
            lines |= {
                f"{name} {key} = {text}" for key, text in values.items() if not VOLATILE.search(f"{key} = {text}")
            }
        return lines

    def assert_outlasts_a_restart(self, seconds=40):
        self.until(lambda: "provisioning" not in str(self.having("state")), 90)
        before = self.configuration()
        self.restart_server()
        deadline = time.monotonic() + seconds
        while (after := self.configuration()) != before and time.monotonic() < deadline:
            time.sleep(1)
        assert after == before, f"lost {sorted(before - after)}, gained {sorted(after - before)}"

    @cached_property
    def release(self):
        """22.05.11 built from source calls itself 20.0.0."""
        return self.sh("qstat --version").split()[-1].replace("20.0.0", "22.05.11")

    @property
    def major(self):
        return int(self.release.partition(".")[0])

    def is_whole(self):
        """Every vnode is back, and will be scheduled."""
        needs_license = self.major >= 22
        return all(
            not re.search("down|unknown|Stale", values["state"]) and ("license" in values or not needs_license)
            for values in self.vnodes().values()
        )

    def sandbox(self, *commands):
        said = self.sh("; ".join(f"{self.machine}/bin/sandbox {command}" for command in commands))
        assert not said, said

    @contextmanager
    def more_nodes(self, xeon="", xeon_phi=""):
        """PBS deletes vnodes quickly only all at once, so afterwards the machine is made anew."""

        def machine(xeon, xeon_phi):
            changes = ("20 --gpu Tesla_K20X", "12,45 --state down", "13,46 --role interactive", "43-44 --mode snc4_0")
            self.sandbox(f"machine 8-13,20,{xeon} 40-47,{xeon_phi}", *(f"node {change}" for change in changes))

        before = len(self.vnodes())
        machine(xeon, xeon_phi)
        self.until(lambda: self.hup_mom() or (len(self.vnodes()) > before and self.is_whole()), 300)
        try:
            yield
        finally:
            self.end_jobs()
            machine("", "")
            self("pbs_config", fabrics={}, job_switches={}, xeon_phi={})
            self.hup_mom()
            for _ in range(3):
                self.qmgr("delete node @default", "create node login1")
                time.sleep(5)
                self.hup_mom()
                if len(self.vnodes()) <= before:
                    break
            self.until(lambda: self.hup_mom() or self.is_whole(), 120)
            self.site()

    def reset(self):
        self.tamper = lambda script: script
        self.sandbox("reboots 0", *(f"fault {name}" for name in FAULTS))
        self.end_jobs()
        self.until(lambda: "provisioning" not in str(self.having("state")), 90)
        self.sh(
            "for name in "
            + " ".join(name for name, state in self.having("state").items() if "offline" in state)
            + '; do qmgr -c "set node $name state = free"; done'
        )
        self("pbs_restore", src="fresh")
        self.until(lambda: self.is_whole() or self.hup_mom())
