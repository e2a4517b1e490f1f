"""Runs hooks as the server would: periodic ones when they are due, the others at their events."""

from __future__ import annotations

import json
import os
import sys
import time

from . import hook_files
from .errors import Refused
from .store import TYPE_CHECKING, Store

if TYPE_CHECKING:
    from typing import Any


def _given(store: Store, event: dict[str, Any], vnodes: list[str]) -> dict[str, Any]:
    """What the stand-in for the pbs module shows a hook."""
    known = {
        each: store.vnodes[each]["mom"] | store.vnodes[each]["set"] | {"state": ",".join(store.vnodes[each]["state"])}
        for each in vnodes
    }
    conf = dict(line.split("=", 1) for line in store.read("pbs.conf").splitlines() if "=" in line)
    return {"event": event, "vnodes": known, "queues": store.server["queues"], "conf": conf}


def _run(store: Store, name: str, event: dict[str, str], vnodes: list[str]) -> dict[str, Any]:
    """In a process of its own, as PBS runs periodic and provision hooks."""
    import subprocess

    command = [
        sys.executable,
        "-IS",
        os.path.join(os.path.dirname(__file__), "hook_host", "pbs.py"),
        hook_files.path(store, name, "PY"),
    ]
    alarm, given = int(store.server["hooks"][name]["alarm"]), json.dumps(_given(store, event, vnodes))
    store.unlock()
    try:
        reply = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, timeout=alarm, check=True)
        outcome: dict[str, Any] = json.loads(reply.stdout)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        outcome = {"accepted": False, "left_by": "signal", "code": None, "message": "killed", "log": [], "writes": []}
    store.lock()
    _log(store, name, outcome)
    return outcome


def _log(store: Store, name: str, outcome: dict[str, Any]) -> None:
    store.log("hooks", f"{name} accepted={outcome['accepted']} code={outcome['code']} {outcome['message']}")
    for message in outcome["log"]:
        store.log("hooks", f"{name} logged: {message}")


def _run_in_server(store: Store, event: dict[str, Any], vnodes: list[str], **more: object) -> str:
    """Returns the message of the hook that rejects, if one does. Only then does PBS apply what it set on vnodes."""
    for name in _enabled(store, event["type"]):
        from .hook_host import pbs

        if store.major == 18 and "periodic" in store.server["hooks"][name]["event"].split(","):
            store.log("database", f"{name}: HARM: it was not run, and got one more timer")
            continue
        outcome = pbs.run(hook_files.path(store, name, "PY"), _given(store, event, vnodes) | more)
        if outcome["log"] or not outcome["accepted"]:
            _log(store, name, outcome)
        if not outcome["accepted"]:
            _apply(store, name, outcome["writes"])
            return str(outcome["message"])
    return ""


def after_request(store: Store, verb: str, kind: str, name: str, items: list[tuple[str, str, str]], code: int) -> None:
    if not _enabled(store, "management"):
        return
    request = {"cmd": verb, "objtype": kind, "objname": name, "reply_code": code, "attribs": [row[0] for row in items]}
    is_about_one = kind == "node" and name in store.vnodes
    _run_in_server(store, {"type": "management", "management": request}, [name] if is_about_one else list(store.vnodes))


def before_job(store: Store, job: dict[str, str]) -> str:
    return _run_in_server(store, {"type": "runjob", "requestor": "root"}, list(store.vnodes), job=job)


def _apply(store: Store, hook: str, writes: list[list[Any]]) -> None:
    from .qmgr.objects import set_on_vnode

    if store.major >= 22:
        store.log("database", f"{hook}: the server saved every vnode")
    items: dict[str, list[tuple[str, str, str]]] = {}
    for vnode, key, value in writes:
        if key == "state":
            value = ",".join(flag for bit, flag in ((1, "offline"), (2, "down")) if value & bit) or "free"
        items.setdefault(vnode, []).append((key, "=", "" if value is None else str(value).lstrip()))
    for vnode in items.keys() & store.vnodes.keys():
        try:
            set_on_vnode(store, vnode, items[vnode])
        except Refused as error:
            store.log("hooks", f"{hook} {vnode} {error.message}")


def _enabled(store: Store, event: str) -> list[str]:
    hooks = sorted(store.server["hooks"].items(), key=lambda row: int(row[1]["order"]))
    return [
        name
        for name, hook in hooks
        if hook["enabled"] == "true"
        and event in hook["event"].split(",")
        and store.read(hook_files.path(store, name, "PY"))
    ]


def run_due(store: Store, is_asked: bool = False) -> None:
    """No daemon keeps time, so each command first runs what has fallen due."""
    if store.load("faults").get("timers") and not is_asked:
        return
    for name in _enabled(store, "periodic"):
        if time.time() < store.server["hook_due"].get(name, 0) or name not in store.server["hooks"]:
            continue
        store.server["hook_due"][name] = time.time() + int(store.server["hooks"][name]["alarm"])
        store.save("server")
        outcome = _run(store, name, {"type": "periodic"}, list(store.vnodes))
        if name not in store.server["hooks"]:
            continue
        store.server["hook_due"][name] = time.time() + int(store.server["hooks"][name]["freq"] or 120)
        if outcome["left_by"] == "reject" and store.major >= 22:
            # On a real server this is a race, which now and then hangs or stops it.
            store.log("database", f"{name}: HARM: its fork saved every vnode over the server's connection")
        if outcome["accepted"] and not store.fault("periodic"):
            _apply(store, name, outcome["writes"])
        store.save()


def provision(store: Store, vnodes: list[str], aoe: str) -> int:
    """What PBS does before it starts a job that asks these vnodes for another aoe, with one hook at a time."""
    hooks = _enabled(store, "provision")
    for vnode in vnodes:
        values = store.vnodes[vnode]["set"]
        modes = values.get("resources_available.aoe", "").split(",")
        if not hooks or values.get("provision_enable") != "True" or aoe not in modes:
            print(f"{vnode} cannot be provisioned with {aoe}: it needs the aoe, provision_enable and a provision hook")
            return 1
    if refusal := before_job(store, {"exec_vnode": "+".join(f"({vnode}:aoe={aoe}:ncpus=1)" for vnode in vnodes)}):
        store.save()
        print(f"the job stays queued: {refusal}")
        return 1
    _set_states(store, vnodes, ["wait-provisioning"])
    for at, vnode in enumerate(vnodes):
        for source in ("mom", "set"):
            store.vnodes[vnode][source].pop("current_aoe", None)
        _set_states(store, [vnode], ["provisioning"])
        outcome = _run(store, hooks[0], {"type": "provision", "vnode": vnode, "aoe": aoe}, [vnode])
        if outcome["code"] not in (0, 1, 256):  # these count as success even when it rejects
            store.vnodes[vnode]["set"]["comment"] = "Vnode offlined since it failed provisioning"
            _set_states(store, vnodes[at + 1 :], [])
            _set_states(store, [vnode], ["down", "offline"])
            print(f"the job is requeued: {outcome['message']}")
            return 1
        store.vnodes[vnode]["set"]["current_aoe"] = aoe
        _set_states(store, [vnode], [])
    print(f"the job starts on {','.join(vnodes)} in {aoe}")
    return 0


def _set_states(store: Store, vnodes: list[str], flags: list[str]) -> None:
    for vnode in vnodes:
        store.vnodes[vnode]["state"] = list(flags)
    store.save("vnodes")
