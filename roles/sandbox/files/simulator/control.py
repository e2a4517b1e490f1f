"""bin/sandbox: what happens to a complex from outside PBS's commands."""

import argparse

from . import catalog, hook_runner, lifecycle, mom
from .cray import machine
from .store import Store


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sandbox")
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("hup", help="HUP the MoM, which reads the inventory again")
    actions.add_parser("restart", help="restart the server")
    actions.add_parser("upgrade", help="install a newer PBS").add_argument("version", choices=catalog.VERSIONS)
    node = actions.add_parser("node", help="change or add nodes in ALPS; PBS learns of it at the next hup")
    node.add_argument("nids", type=machine.parse_nids)
    for option in ("--state", "--role", "--mode", "--gpu"):
        node.add_argument(option)
    rebuilt = actions.add_parser("machine", help="replace all nodes in ALPS")
    for kind in ("xeon", "xeon_phi"):
        rebuilt.add_argument(kind, type=machine.parse_nids)
    state = actions.add_parser("state", help="give a vnode a state that only a running PBS would")
    state.add_argument("vnode")
    state.add_argument("flags", nargs="*")
    attribute = actions.add_parser(
        "attribute", help="give PBS an attribute that no OpenPBS has, as a commercial one may"
    )
    attribute.add_argument("kind", choices=list(catalog.ATTRIBUTES))
    attribute.add_argument("name")
    attribute.add_argument("type", choices=catalog.TYPES)
    job = actions.add_parser("job", help="give a job a state that only a scheduler would")
    job.add_argument("id")
    job.add_argument("state", choices=list("QRS"))
    job.add_argument("vnode", nargs="?")
    provision = actions.add_parser("provision", help="run the provision hook as a job would")
    provision.add_argument("vnodes", type=lambda text: text.split(","))
    provision.add_argument("aoe")
    fault = actions.add_parser("fault", help="make something fail; without a kind, mend it")
    fault.add_argument("name")
    fault.add_argument("kind", nargs="?")
    fault.add_argument("--times", type=int, default=-1)
    fault.add_argument("--nids", type=machine.parse_nids, help="for `boot` and nid_e: only these")
    actions.add_parser("reboots", help="set the least time that a reboot takes").add_argument("seconds", type=float)
    actions.add_parser("tick", help="run the periodic hooks now")
    return parser


def sandbox(store: Store, args: list[str]) -> int:
    given = _parser().parse_args(args)
    if given.action in ("node", "machine", "provision", "reboots") and not store.cray:
        raise SystemExit("this sandbox is not a Cray")
    for vnode in getattr(given, "vnodes", [given.vnode] if given.action == "state" else []):
        if vnode not in store.vnodes:
            raise SystemExit(f"there is no vnode {vnode}")
    if given.action == "job" and given.id not in store.server["jobs"]:
        raise SystemExit(f"there is no job {given.id}")
    if given.action == "provision":
        return hook_runner.provision(store, given.vnodes, given.aoe)
    if given.action == "hup":
        mom.inventory(store)
    elif given.action == "restart":
        lifecycle.restart(store)
    elif given.action == "upgrade":
        old = store.server["version"]
        if given.version < old:
            raise SystemExit(f"the sandbox runs {old}, and cannot go back to {given.version}")
        lifecycle.upgrade(store, given.version)
        print(f"upgraded from {old} to {given.version}" if old != store.server["version"] else f"left at {old}")
    elif given.action == "node":
        values = {key: getattr(given, key) for key in ("state", "role", "mode", "gpu") if getattr(given, key)}
        machine.change(store, given.nids, **values)
    elif given.action == "machine":
        machine.keep(store, dict.fromkeys(given.xeon, machine.XEON) | dict.fromkeys(given.xeon_phi, machine.XEON_PHI))
    elif given.action == "reboots":
        store.cray["reboot_seconds"] = given.seconds
    elif given.action == "tick":
        store.server["hook_due"] = {}
        hook_runner.run_due(store, is_asked=True)
    elif given.action == "state":
        store.vnodes[given.vnode]["state"] = given.flags
    elif given.action == "job":
        store.server["jobs"][given.id]["job_state"] = given.state
        if given.vnode:
            store.server["jobs"][given.id]["exec_vnode"] = f"({given.vnode}:ncpus=1)"
    elif given.action == "attribute":
        store.server.setdefault("extra_attributes", {}).setdefault(given.kind, {})[given.name] = given.type
    elif given.kind:
        store.load("faults")[given.name] = {"kind": given.kind, "times": given.times, "nids": given.nids}
    else:
        store.load("faults").pop(given.name, None)
    store.save()
    return 0
