"""pbsnodes, qstat, qselect and pbs_rstat."""

import getopt
import re
import sys
import time

from . import hook_runner, views
from .qmgr.objects import change_state
from .store import Store


def _options(args: list[str], letters: str) -> tuple[dict[str, str], list[str]]:
    try:
        options, names = getopt.gnu_getopt(args, letters)
    except getopt.GetoptError:
        raise NotImplementedError from None
    if dict(options).get("-F", "dsv") != "dsv":
        raise NotImplementedError
    return dict(options), names


def _lacks_dsv(command: str) -> int:
    print(f"{command}: invalid option -- 'F'", file=sys.stderr)
    return 2


def pbsnodes(store: Store, args: list[str]) -> int:
    flags, names = _options(args, "avorC:F:D:")
    if flags.keys() & {"-o", "-r", "-C"}:
        return _mark_hosts(store, names, flags)
    if "-F" in flags and store.major < 14:
        return _lacks_dsv("pbsnodes")
    if not store.vnodes:
        print("pbsnodes: Server has no node list", file=sys.stderr)
        return 1
    unknown = [name for name in names if name not in store.vnodes]
    for name in unknown:
        print(f"Node: {name},  Error: Unknown node ", file=sys.stderr)
    changed_at = views.STATE_CHANGED if "-F" in flags else time.ctime(int(views.STATE_CHANGED))
    for name, rows in views.vnodes(store, [name for name in names or store.vnodes if name in store.vnodes], changed_at):
        if "-F" in flags:
            print(flags.get("-D", "|").join([f"Name={name}", *[f"{key}={value}" for key, value in rows]]))
        else:
            sys.stdout.write(name + "\n" + "".join([f"     {key} = {value}\n" for key, value in rows]) + "\n")
    return 1 if unknown else 0


def _mark_hosts(store: Store, hosts: list[str], flags: dict[str, str]) -> int:
    items = [("state", "+=" if "-o" in flags else "-=", "offline")] if flags.keys() & {"-o", "-r"} else []
    items += [("comment", "=", flags["-C"][:79])] if "-C" in flags else []
    for host in hosts:
        vnodes = [vnode for vnode in store.vnodes.values() if vnode["mom"]["Mom"] == host]
        if not vnodes:
            print(f"Error marking node {host} - Unknown node ", file=sys.stderr)
            return 1
        for vnode in vnodes:
            for key, operator, text in items:
                if key == "state":
                    change_state(store, vnode, operator, text)
                else:
                    vnode["set"] = {key: value for key, value in (vnode["set"] | {key: text}).items() if value}
        hook_runner.after_request(store, "set", "host", host, items, 0)
        store.save()
    return 0


def _wrapped(key: str, value: str) -> str:
    """qstat breaks a long value after a comma, or anywhere once the line is full."""
    text, column = f"    {key} = ", len(key) + 7
    for position, item in enumerate(filter(None, value.split(","))):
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


def _field(value: str, separator: str) -> str:
    value = re.sub(r"""\\(?!['",])""", r"\\\\", value).replace(separator, "\\" + separator)
    return value.replace("\n", "\\n").replace("\f", "\\f")


def _show(title: str, rows: views.Rows, flags: dict[str, str]) -> None:
    if "-F" in flags:
        separator = flags.get("-D", "|")
        print(separator.join([title, *[f"{key}={_field(value, separator)}" for key, value in rows]]))
    else:
        print(title + "\n" + "".join(_wrapped(key, value) for key, value in rows))


def qstat(store: Store, args: list[str]) -> int:
    flags, names = _options(args, "BQfxF:D:")
    if "-F" in flags and store.major < 18:
        return _lacks_dsv("qstat")
    if "-f" not in flags:
        raise NotImplementedError
    if "-B" in flags:
        _show("Server: sdb", views.server(store), flags)
    elif "-Q" in flags:
        for name in names or store.server["queues"]:
            _show(f"Queue: {name}", views.queue(store, name), flags)
    else:
        for name in names or store.server["jobs"]:
            _show(f"Job Id: {name}", views.job(store, name), flags)
    return 0


def qselect(store: Store, args: list[str]) -> int:
    flags, _ = _options(args, "xs:")
    for name, job in store.server["jobs"].items():
        if job["job_state"] in flags.get("-s", job["job_state"]):
            print(name)
    return 0


def pbs_rstat(store: Store, args: list[str]) -> int:
    lines = store.server.get("reservations", "").splitlines(keepends=True)
    sys.stdout.writelines(line for line in lines if "-B" not in args or line.startswith("Resv ID: "))
    return 0
