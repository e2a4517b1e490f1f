"""Runs hooks as the server would: periodic ones when they are due, the provision hook on request."""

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


def _run(store: Store, name: str, event: dict[str, str], vnodes: list[str]) -> dict[str, Any]:
    import subprocess

    known = {
        each: store.vnodes[each]["mom"] | store.vnodes[each]["set"] | {"state": ",".join(store.vnodes[each]["state"])}
        for each in vnodes
    }
    command = [
        sys.executable,
        os.path.join(os.path.dirname(__file__), "hook_host", "pbs.py"),
        hook_files.path(store, name, "PY"),
    ]
    alarm = int(store.server["hooks"][name]["alarm"])
    store.unlock()
    try:
        reply = subprocess.run(
            command,
            input=json.dumps({"event": event, "vnodes": known}),
            stdout=subprocess.PIPE,
            text=True,
            timeout=alarm,
            check=True,
        )
        outcome: dict[str, Any] = json.loads(reply.stdout)
    except subprocess.TimeoutExpired:
        outcome = {"accepted": False, "code": None, "message": "alarm", "log": [], "writes": []}
    store.lock()
    store.log("hooks", f"{name} accepted={outcome['accepted']} code={outcome['code']} {outcome['message']}")
    return outcome


def _enabled(store: Store, event: str) -> list[str]:
    hooks = store.server["hooks"].items()
    return [
        name
        for name, hook in hooks
        if hook["enabled"] == "true"
        and event in hook["event"].split(",")
        and store.read(hook_files.path(store, name, "PY"))
    ]


def run_due(store: Store) -> None:
    """No daemon keeps time, so each command first runs what has fallen due."""
    for name in _enabled(store, "periodic"):
        if time.time() < store.server["hook_due"].get(name, 0):
            continue
        from .qmgr.objects import set_on_vnode

        store.server["hook_due"][name] = time.time() + int(store.server["hooks"][name]["alarm"])
        store.save("server")
        outcome = _run(store, name, {"type": "periodic"}, list(store.vnodes))
        if name not in store.server["hooks"]:
            continue
        store.server["hook_due"][name] = time.time() + int(store.server["hooks"][name]["freq"] or 120)
        items: dict[str, list[tuple[str, str, str]]] = {}
        for vnode, key, value in outcome["writes"] if outcome["accepted"] and not store.fault("periodic") else []:
            text = ("offline" if value & 1 else "free") if key == "state" else str(value).lstrip()
            items.setdefault(vnode, []).append((key, "=", text))
        for vnode, assigned in items.items():
            try:
                set_on_vnode(store, vnode, assigned)
            except Refused as error:
                store.log("hooks", f"{name} {vnode} {error.message}")
        store.save()


def provision(store: Store, vnode: str, aoe: str) -> int:
    """What PBS does before it starts a job that asks this vnode for another aoe."""
    values = store.vnodes[vnode]["set"]
    hooks = _enabled(store, "provision")
    if (
        not hooks
        or values.get("provision_enable") != "True"
        or aoe not in values.get("resources_available.aoe", "").split(",")
    ):
        print(f"{vnode} cannot be provisioned with {aoe}: it needs the aoe, provision_enable and a provision hook")
        return 1
    outcome = _run(store, hooks[0], {"type": "provision", "vnode": vnode, "aoe": aoe}, [vnode])
    started = outcome["code"] in (0, 1, 256)  # even when it rejects
    if started:
        store.vnodes[vnode]["set"]["current_aoe"] = aoe
    else:
        store.vnodes[vnode]["state"].append("offline")
        for source in ("mom", "set"):
            store.vnodes[vnode][source].pop("current_aoe", None)
    store.save("vnodes")
    print(f"the job starts on {vnode} in {aoe}" if started else f"the job is requeued: {outcome['message']}")
    return 0 if started else 1
