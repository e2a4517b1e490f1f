"""What each executable in the sandbox's bin/ runs."""

import importlib
import os
import sys
import time

from .store import Store

PBS = {"qmgr": "qmgr.main", "pbsnodes": "status", "qstat": "status", "qselect": "status", "pbs_rstat": "status"}
PBS |= dict.fromkeys(("qsub", "qalter", "qmove", "qrun", "qdel"), "jobs")
OTHERS = {
    "apbasil": "cray.alps",
    "apstat": "cray.alps",
    "capmc": "cray.capmc",
    "cnselect": "cray.capmc",
    "getent": "daemons",
    "sandbox": "control",
}
NOT_SIMULATED = 99


def main(root: str, command: str, args: list[str]) -> int:
    for stream in (sys.stdin, sys.stdout):
        if stream:
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    store = Store(root)
    if not command.startswith("ap"):
        store.lock()
    if command in PBS:
        if args == ["--version"]:
            print(f"pbs_version = {store.server['version']}")
            return 0
        store.log("commands", " ".join([command, *args]))
        if not _server_answers(store, command):
            return 1
    try:
        status: int = getattr(importlib.import_module(f"{__package__}.{(PBS | OTHERS)[command]}"), command)(store, args)
        sys.stdout.flush()
    except NotImplementedError:
        print(f"{command} {' '.join(args)}: the sandbox does not simulate this", file=sys.stderr)
        return NOT_SIMULATED
    except BrokenPipeError:
        os._exit(1)
    return status


def _server_answers(store: Store, command: str) -> bool:
    from . import hook_runner

    fault = store.fault("server")
    if fault == "hang":
        store.unlock()
        time.sleep(600)
    if fault:
        print(f"Connection refused\n{command}: cannot connect to server sdb (errno=15010)", file=sys.stderr)
        return False
    hook_runner.run_due(store)
    return True
