"""qmgr's list and print."""

import sys

from .. import catalog, hook_files, views
from ..errors import Refused, hook_error
from ..store import Store
from .syntax import Command

_TITLES = {
    "server": "Server",
    "sched": "Sched",
    "queue": "Queue",
    "node": "Node",
    "resource": "Resource",
    "hook": "Hook",
    "pbshook": "Hook",
}


def show(store: Store, command: Command, name: str) -> int:
    kind = command.kind
    found = _objects(store, kind, name)
    if command.verb == "list":
        wanted = {key.lower() for key, _, _ in command.items}
        sys.stdout.write(_heading("resource") if kind == "resource" and not name and found else "")
        for title, rows in found.items():
            shown = [row for row in rows if not wanted or wanted & {row[0].lower(), row[0].partition(".")[0]}]
            print(f"{_TITLES[kind]} {title}\n" + "".join(_listed(store, key, value) for key, value in shown))
        return 0
    if kind == "pbshook" or (kind == "node" and not store.server.get("extra_attributes")):
        raise NotImplementedError
    if command.items:
        wanted = {key for key, _, _ in command.items}
        found = {title: [row for row in rows if row[0] in wanted] for title, rows in found.items()}
    if kind == "sched":
        for title, rows in found.items():
            print(f"#\n# Create and define scheduler {title}\n#\ncreate sched {title}")
            _print_values(store, "sched", "sched" if title == "default" else f"sched {title}", rows)
        return 0
    if kind == "server":
        for part in () if command.items else ("resource", "queue"):
            _print(store, part, _objects(store, part, ""), heading=True)
        print("#\n# Set server attributes.\n#")
        _print_values(store, "server", "server", found["sdb"])
        return 0
    _print(store, kind, found, heading=kind != "resource" or not name)
    return 1 if kind == "hook" and not found else 0


def _objects(store: Store, kind: str, name: str) -> dict[str, views.Rows]:
    if kind == "server":
        return {"sdb": views.server(store)}
    if kind == "sched":
        names = [name] if name else store.server["scheds"]
        return {each if store.major >= 18 else "scheduler@sdb": views.sched(store, each) for each in names}
    if kind == "resource":
        table = store.custom()
        if name:
            found = store.resource(name)
            if not found:
                raise Refused(15035)
            table = {found[0]: store.server["resources"].get(found[0], [found[1].replace("time", "long"), found[2]])}
        return {each: [("type", row[0])] + ([("flag", row[1])] if row[1] else []) for each, row in table.items()}
    if kind == "node":
        if not store.vnodes or (name and name not in store.vnodes):
            raise Refused(15062 if name else 15064)
        return dict(views.vnodes(store, [name] if name else list(store.vnodes)))
    if kind == "queue":
        if name and name not in store.server["queues"]:
            raise Refused(15018)
        return {each: views.queue(store, each) for each in ([name] if name else store.server["queues"])}
    hooks = {
        each: [
            (key, value or '""')
            for key, value in hook.items()
            if key != "freq" or ("periodic" in hook["event"] and value)
        ]
        for each, hook in store.server["hooks"].items()
        if (hook["type"] == "pbs") == (kind == "pbshook") and name in ("", each)
    }
    if name and not hooks:
        raise hook_error("hook not found")
    return hooks


def _listed(store: Store, key: str, value: str) -> str:
    text, column = ("    " if store.major >= 18 else "\t") + f"{key} = ", len(key) + 7 + ("." in key)
    for position, item in enumerate(value.split(",")):
        column += len(item) + 1
        text += (",\n\t" if column >= 80 else ",") + item if position else item
    return text + "\n"


def _heading(kind: str) -> str:
    return f"#\n# Create {kind}s and set their {'attributes' if kind == 'queue' else 'properties'}.\n#\n"


def _print(store: Store, kind: str, found: dict[str, views.Rows], heading: bool) -> None:
    sys.stdout.write(_heading(kind) if heading and found else "")
    for name, rows in found.items():
        print(f"#\n# Create and define {kind} {name}\n#\ncreate {kind} {name}")
        _print_values(store, kind, f"{kind} {name}", rows)
        if kind != "hook":
            continue
        for suffix, content in (("PY", "python"), ("CF", "config")):
            print(f"import hook {name} application/x-{content} base64 -")
            text = hook_files.encoded(store.read(hook_files.path(store, name, suffix)))
            # Real qmgr loses a newline after a line of 512 characters.
            print(text, end="" if len(text[:-1].rpartition("\n")[2]) == 512 else "\n")


def _print_values(store: Store, kind: str, target: str, rows: views.Rows) -> None:
    previous, known = "", store.attributes(kind)[0] if kind in catalog.ATTRIBUTES else {}
    for key, value in rows:
        attribute, _, resource = key.partition(".")
        value_kind = known.get(attribute, "acl" if key == "event" else "string")
        if value_kind == "resources":
            value_kind = (store.resource(resource) or ("", "string"))[1]
        if value_kind == "fixed" and key != "state":
            if key == "license_count" and store.major < 18:
                print(f"set server {key} = {value}")
            continue
        for item in value.split(",") if value_kind in ("acl", "string_array") else [value]:
            quote = "'" if '"' in item else '"' if set(item) & set("', ") else ""
            if store.major < 20 and value_kind == "string" and kind in catalog.ATTRIBUTES and not resource:
                quote = ""
            print(f"set {target} {key} {'+=' if key == previous else '='} {quote}{item}{quote}")
            previous = key
