"""Reads qmgr's commands, hands each to its object kind, and reports as qmgr does."""

import getopt
import sys
from collections.abc import Iterator

from .. import hook_runner
from ..errors import HOOK_ERROR, Refused
from ..store import Store
from . import hooks, objects, resources, show
from .syntax import BadSyntax, Command, statements


def qmgr(store: Store, args: list[str]) -> int:
    flags = dict(getopt.getopt(args, "aenzc:")[0])
    single = "-c" in flags
    lines = iter(sys.stdin)
    if not single:
        print("Max open servers: 49")
    status, wrote = 0, False
    for statement in (part for line in ([flags["-c"]] if single else lines) for part in statements(line.rstrip("\n"))):
        if "-e" in flags:
            print(statement)
        try:
            command = Command(statement)
        except BadSyntax as error:
            print(f"qmgr: Syntax error\n{statement}", file=sys.stderr)
            status = error.args[0] if single else 1
        else:
            if "-n" in flags:
                continue
            wrote |= command.verb not in ("list", "print", "export")
            status = _run(store, command, lines)
            status = status if single or not status else 2
        if status and "-a" in flags:
            break
    if wrote:
        store.save()
    return status


def _run(store: Store, command: Command, lines: Iterator[str]) -> int:
    reading = command.verb in ("list", "print")
    if store.load("faults").get("rights") and command.kind.endswith("hook"):
        print("u1@sdb is unauthorized to access hooks data from server sdb", file=sys.stderr)
        return 0
    status = 0
    names = command.names or [""]
    if is_for_all := names == ["@default"]:
        names = list(store.vnodes) if command.kind == "node" and not reading else [""]
    for name in names:
        code = 0
        try:
            if reading:
                status = show.show(store, command, name) or status
            else:
                _write(store, command, name, lines)
        except Refused as error:
            if error.message:
                print(f"qmgr obj={name} svr=default: {error.message}", file=sys.stderr)
            if error.code == HOOK_ERROR:
                print("qmgr: hook error returned from server", file=sys.stderr)
            elif error.code != 15003:
                print(f"qmgr: Error ({error.code}) returned from server", file=sys.stderr)
            code, status = error.code, 1 if reading else error.code % 256
        if not reading and (not is_for_all or name == names[-1]):
            hook_runner.after_request(
                store, command.verb, command.kind, "" if is_for_all else name, command.items, code
            )
    return status


def _write(store: Store, command: Command, name: str, lines: Iterator[str]) -> None:
    if store.load("faults").get("rights"):
        raise Refused(15007)
    if command.verb != "export":
        store.log("requests", f"{command.verb} {command.kind} {name}".strip())
        fault = store.fault("write") if not store.fault("writes_before_fault") else ""
        if fault == "refuse":
            raise Refused(15004)
        if fault == "forget":
            return
    if command.kind.endswith("hook"):
        hooks.run(store, command, name, lines)
    elif command.kind == "resource":
        resources.run(store, command, name)
    else:
        objects.run(store, command, name)
