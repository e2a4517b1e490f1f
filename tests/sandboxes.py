"""Makes sandboxes for tests and talks to them as an admin would."""

import json
import subprocess
import time
from pathlib import Path

from simulator.create import create

ROOT = Path(__file__).resolve().parent.parent
RECORDINGS = ROOT / "tests" / "recordings"
FRESH_INSTALLS = [
    "18.1.4/placement.jsonl",
    *sorted(
        f"23.06.06/{path.name}" for path in RECORDINGS.glob("23.06.06/*.jsonl") if path.stem not in ("text", "catalog")
    ),
]
SAMPLES = ROOT.parent / "shared" / "samples"
# Those that differ most. tests/versions has all of them.
VERSIONS = ("13.0.406", "14.1.2", "18.1.4", "23.06.06")
REAL_VERSIONS = ("14.1.2", "18.1.4", "19.1.3", "20.0.1", "22.05.11", "23.06.06")


def recording(name):
    return [json.loads(line) for line in (RECORDINGS / name).read_text().splitlines()]


class Sandbox:
    def __init__(self, root, pbs="23.06.06", **given):
        self.root = Path(root)
        spec = {"pbs": pbs, "xeon": "", "xeon_phi": "", "hosts": [], "from": str(given.pop("snapshot", ""))}
        spec |= {"legacy_vntype": "mom", "xeon_phi_suffix": True, "reboot_seconds": 0, "vnodes_per_host": 0}
        create(str(root), spec | given)
        self.home = self.root / "pbs_home"
        self.conf = {"PBS_HOME": str(self.home), "PBS_EXEC": str(self.root)}
        self.sched_config = self.home / "sched_priv" / "sched_config"

    @classmethod
    def recorded_machine(cls, root, pbs="23.06.06"):
        """The machine of tests/recordings/README.md."""
        box = cls(root, pbs, xeon="8-13,20", xeon_phi="40-47")
        for change in ("20 --gpu Tesla_K20X", "12,45 --state down", "13,46 --role interactive", "43-44 --mode snc4_0"):
            box.control("node", *change.split())
        box.qmgr("delete node @default", "create node login1")
        box.control("hup")
        return box

    def call(self, command, *args, stdin=""):
        return subprocess.run([self.root / "bin" / command, *args], input=stdin, capture_output=True, text=True)

    def run(self, command, *args, stdin=""):
        reply = self.call(command, *args, stdin=stdin)
        assert reply.returncode == 0, reply.stdout + reply.stderr
        return reply.stdout

    def control(self, *args):
        return self.run("sandbox", *args)

    def qmgr(self, *commands):
        return self.run("qmgr", "-a", stdin="".join(f"{command}\n" for command in commands))

    def vnodes(self):
        """Each vnode's values, without the resources_available. prefix."""
        blocks = (block.splitlines() for block in self.run("pbsnodes", "-av").split("\n\n") if block)
        return {
            name: dict(line.lstrip().removeprefix("resources_available.").split(" = ", 1) for line in lines)
            for name, *lines in blocks
        }

    def having(self, key):
        return {name: values[key] for name, values in self.vnodes().items() if key in values}

    def log(self, name):
        path = self.root / f"{name}.log"
        return path.read_text().splitlines() if path.exists() else []

    def configuration(self):
        """All that an admin can set, to compare before and after."""
        printed = self.qmgr("print server", "list sched", "list pbshook") + self.call("qmgr", "-c", "print hook").stdout
        return sorted(printed.replace(str(self.root), "").splitlines()), self.vnodes(), self.sched_config.read_bytes()

    def hups(self):
        time.sleep(0.3)  # the scheduler handles a signal between two sleeps
        return len(self.log("sched_hups"))

    def end_daemons(self):
        for lock in [*self.root.glob("pbs_home/sched_priv*/sched.lock"), *self.root.glob("**/mom_priv/mom.lock")]:
            lock.unlink()

    def hook(self, name):
        kind = "pbshook" if name.startswith("PBS") else "hook"
        lines = self.call("qmgr", "-c", f"list {kind} {name}").stdout.splitlines()
        return dict(line.strip().split(" = ", 1) for line in lines if " = " in line)

    def add_hook(self, name, event, body="import pbs\n"):
        self.qmgr(f"create hook {name} event = {event}")
        self.run("qmgr", "-c", f"import hook {name} application/x-python default -", stdin=body)

    def happen(self, event):
        """An event of a recording."""
        kind = event["event"]
        if kind in ("mom_hup", "server_restart"):
            self.control("hup" if kind == "mom_hup" else "restart")
        elif kind == "alps":
            self.control(
                "node", str(event["nid"]), *(f"--{key}={event[key]}" for key in ("state", "mode") if key in event)
            )
        elif kind == "mom_config":
            with (self.home / "mom_priv" / "config").open("a") as config:
                config.write(event["add"] + "\n")
        elif kind == "wait":
            time.sleep(1.1)

    def files(self):
        return sorted(
            path.relative_to(self.root).as_posix() for path in self.root.glob(".pbs_records/**/*") if path.is_file()
        )

    def for_hooks(self):
        """The vnodes as the stand-in for the pbs module takes them."""
        return {
            name: {"state": values["state"], "sharing": values["sharing"]}
            | {f"resources_available.{key}": text for key, text in values.items()}
            for name, values in self.vnodes().items()
        }
