"""capmc and cnselect. A rebooting node moves one state on each time it is asked about."""

import getopt
import json
import sys
import time

from ..store import Store
from . import machine

NUMA = ("a2a", "snc2", "snc4", "hemi", "quad")
MCDRAM = {"flat": "0", "split": "25", "equal": "50", "cache": "100"}
BOOTS = {
    "never_down": ["ready", "stuck"],
    "never_up": ["ready", "off", "on", "stuck"],
    "halt": ["ready", "off", "on", "halt", "stuck"],
}
GOOD_BOOT = ["ready", "off", "on", "standby"]


def capmc(store: Store, args: list[str]) -> int:
    store.log("capmc", " ".join(args))
    flags = dict(getopt.getopt(args[1:], "n:m:", ["nids=", "mode="])[0])
    fault = store.fault(args[0]) or store.fault("capmc")
    all_nodes = machine.nodes(store)
    nids = machine.parse_nids(flags.get("--nids", flags.get("-n", ""))) or list(all_nodes)
    if fault == "nid_e" and (locked := _nids_of_fault(store, args[0])):
        rows = [{"nid": nid, "e": 5, "err_msg": "Node is locked"} for nid in nids if nid in locked]
        _answer(
            store, args[0], {nid: all_nodes[nid]["mode"] for nid in nids if nid not in locked}, flags.get("--mode", "")
        )
        print(json.dumps({"e": 22 if rows else 0, "err_msg": "", "nids": rows}))
        return 0
    if fault == "hang":
        store.unlock()
        time.sleep(600)
    failures: dict[str, object] = {
        "e": {"e": 22, "err_msg": "Invalid argument"},
        "nid_e": {"e": 0, "err_msg": "", "nids": [{"nid": nid, "e": 5, "err_msg": "Node is locked"} for nid in nids]},
        "lookup": {"e": 1, "err_msg": "Could not lookup nid"},
        "internal": {"e": 500, "err_msg": "Internal server error"},
    }
    if fault == "exit":
        print("capmc: cannot reach the SMW", file=sys.stderr)
        return 1
    if fault == "garbage":
        print("<html>502 Bad Gateway</html>")
    elif fault:
        print(json.dumps(failures[fault]))
    else:
        modes = {nid: all_nodes[nid]["mode"] for nid in nids if nid in all_nodes}
        print(
            json.dumps(
                {"e": 0, "err_msg": ""} | _answer(store, args[0], modes, flags.get("--mode", flags.get("-m", "")))
            )
        )
    return 0


def _nids_of_fault(store: Store, name: str) -> list[int] | None:
    nids: list[int] | None = store.load("faults").get(name, {}).get("nids")
    return nids


def _answer(store: Store, command: str, modes: dict[int, str], mode: str) -> dict[str, object]:
    if command == "node_status":
        states: dict[str, list[int]] = {}
        booted: dict[str, list[int]] = {}
        for nid, running in modes.items():
            states.setdefault(_advance(store, nid, running, booted), []).append(nid)
        for new_mode, nids in booted.items():
            machine.change(store, nids, mode=new_mode)
        store.save("cray")
        return dict(states)
    if command == "node_reinit":
        planted, only = store.fault("boot"), _nids_of_fault(store, "boot")
        for nid in modes:
            fault = planted if not only or nid in only else ""
            done = time.time() + store.cray["reboot_seconds"]
            store.cray["boots"][str(nid)] = {"states": list(BOOTS.get(fault, GOOD_BOOT)), "done": done, "fault": fault}
        store.save("cray")
        return {}
    staged = {nid: store.cray["staged"].get(str(nid), running).split("_") for nid, running in modes.items() if running}
    if command in ("set_numa_cfg", "set_mcdram_cfg"):
        mode = MCDRAM.get(mode, mode)
        if mode not in (NUMA if "numa" in command else MCDRAM.values()):
            return {"e": 22, "err_msg": "Invalid mode"}
        for nid, (numa, percent) in staged.items():
            store.cray["staged"][str(nid)] = f"{mode}_{percent}" if "numa" in command else f"{numa}_{mode}"
        store.save("cray")
        return {"err_msg": "Success"}
    supported = store.fault("numa_modes") or ",".join(NUMA)
    names = {percent: name for name, percent in MCDRAM.items()}
    rows = []
    for nid, (numa, percent) in staged.items():
        answers: dict[str, dict[str, object]] = {
            "get_numa_capabilities": {"e": 0, "err_msg": "", "numa_cfg": supported},
            "get_mcdram_capabilities": {"e": 0, "err_msg": "", "mcdram_cfg": "flat,0,split,25,equal,50,cache,100"},
            "get_numa_cfg": {"numa_cfg": numa},
            "get_mcdram_cfg": {"mcdram_cfg": names[percent], "mcdram_pct": int(percent)},
        }
        if command not in answers:
            raise NotImplementedError
        rows.append({"nid": nid} | answers[command])
    return {"nids": rows}


def _advance(store: Store, nid: int, old: str, booted: dict[str, list[int]]) -> str:
    """A node that is now back is added to `booted`, under its new mode."""
    boot = store.cray["boots"].get(str(nid))
    if boot is None:
        return "ready"
    states: list[str] = boot["states"]
    if states:
        return states[0] if states[1:] == ["stuck"] else states.pop(0)
    if time.time() < boot["done"]:
        return "standby"
    del store.cray["boots"][str(nid)]
    numa, _, percent = store.cray["staged"].get(str(nid), old).partition("_")
    if boot["fault"] == "wrong_numa":
        numa = "a2a" if numa != "a2a" else "quad"
    if boot["fault"] == "wrong_mcdram":
        percent = "0" if percent != "0" else "100"
    booted.setdefault(old and f"{numa}_{percent}", []).append(nid)
    store.log("boots", f"{nid} {numa}_{percent} {boot['done']}")
    return "ready"


def cnselect(store: Store, args: list[str]) -> int:
    if store.fault("cnselect"):
        print("cnselect: cannot connect to the service database", file=sys.stderr)
        return 1
    field, _, value = args[-1].partition(".eq.")
    part = {"numa_cfg": 0, "hbmcachepct": 2}[field]
    nids = [nid for node, group in machine.groups(store) if node["mode"].partition("_")[part] == value for nid in group]
    print(machine.format_nids(nids) or "-1")
    return 0
