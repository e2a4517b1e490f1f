"""pbsnodes, qstat, qselect and pbs_rstat."""

import sys

from . import views
from .store import Store


def pbsnodes(store: Store, args: list[str]) -> int:
    names = [arg for arg in args if not arg.startswith("-")]
    if args[:1] in (["-o"], ["-r"]):
        return _set_offline(store, names, args[0] == "-o")
    if set("".join(arg[1:] for arg in args if arg.startswith("-"))) - set("av"):
        raise NotImplementedError
    if not store.vnodes:
        print("pbsnodes: Server has no node list", file=sys.stderr)
        return 1
    unknown = [name for name in names if name not in store.vnodes]
    for name in unknown:
        print(f"Node: {name},  Error: Unknown node ", file=sys.stderr)
    for name, rows in views.vnodes(store, [name for name in names or store.vnodes if name in store.vnodes]):
        sys.stdout.write(name + "\n" + "".join([f"     {key} = {value}\n" for key, value in rows]) + "\n")
    return 1 if unknown else 0


def _set_offline(store: Store, hosts: list[str], offline: bool) -> int:
    for host in hosts:
        vnodes = [vnode for vnode in store.vnodes.values() if vnode["mom"]["Mom"] == host]
        if not vnodes:
            print(
                f"pbsnodes: {host} is no host with a MoM; for a Cray vnode use qmgr's state += offline", file=sys.stderr
            )
            return 1
        for vnode in vnodes:
            vnode["state"] = [flag for flag in vnode["state"] if flag != "offline"] + ["offline"] * offline
        store.save()
    return 0


def _wrapped(key: str, value: str) -> str:
    """qstat breaks a long value after a comma, or anywhere once the line is full."""
    text, column = f"    {key} = ", len(key) + 7
    for position, item in enumerate(value.split(",")):
        text += "," if position else ""
        if len(item) + column < 77:
            text += item
            column += len(item) + 1
            continue
        if position:
            text, column = text + "\n\t", 9
        for character in item:
            text += character
            column += 1
            if column > 78:
                text, column = text + "\n\t", 8
    return text + "\n"


def _show(title: str, rows: views.Rows) -> None:
    print(title + "\n" + "".join(_wrapped(key, value) for key, value in rows))


def qstat(store: Store, args: list[str]) -> int:
    flags = set("".join(arg[1:] for arg in args if arg.startswith("-")))
    names = [arg for arg in args if not arg.startswith("-")]
    if flags == {"B", "f"}:
        _show("Server: sdb", views.server(store))
    elif flags == {"Q", "f"}:
        for name in names or store.server["queues"]:
            _show(f"Queue: {name}", views.queue(store, name))
    elif flags - {"x"} == {"f"}:
        for name in names or store.server["jobs"]:
            _show(f"Job Id: {name}", list(store.server["jobs"][name].items()))
    else:
        raise NotImplementedError
    return 0


def qselect(store: Store, args: list[str]) -> int:
    if args and args[0] != "-s":
        raise NotImplementedError
    for name, job in store.server["jobs"].items():
        if not args or job["job_state"] in args[1]:
            print(name)
    return 0


def pbs_rstat(store: Store, args: list[str]) -> int:
    sys.stdout.write(store.server.get("reservations", ""))
    return 0
