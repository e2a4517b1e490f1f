"""Creating, changing, importing and exporting hooks."""

import os
import sys
import time
from collections.abc import Iterator
from itertools import takewhile

from .. import catalog, hook_files
from ..errors import Refused, hook_error
from ..store import Store
from .syntax import Command


def run(store: Store, command: Command, name: str, lines: Iterator[str]) -> None:
    hooks = store.server["hooks"]
    if command.verb == "create":
        if name.startswith("PBS"):
            raise hook_error(f"hook_name '{name}', cannot use PBS as a prefix it is reserved for pbs hooks")
        if name in hooks:
            raise hook_error(f"hook name '{name}' already registered, try another name")
    elif name not in hooks or (hooks[name]["type"] == "pbs") != (command.kind == "pbshook"):
        raise hook_error(f"{name} does not exist!")
    if command.verb == "delete":
        if command.kind == "pbshook":
            raise Refused(15004)
        del hooks[name]
        hook_files.remove(store, name)
    elif command.verb in ("import", "export"):
        _transfer(store, command, name, lines)
    else:
        hook = dict(hooks.get(name, catalog.HOOK_DEFAULTS))
        for key, operator, value in command.items:
            _set(
                store,
                name,
                hook,
                key,
                operator,
                catalog.HOOK_DEFAULTS.get(key, "") if command.verb == "unset" else value,
            )
        if command.verb == "create":
            hook_files.remove(store, name)
        hooks[name] = hook
        hook_files.save(store, name, hook)
        if command.verb == "create" or {"freq", "enabled"} & {key for key, _, _ in command.items}:
            store.server["hook_due"][name] = time.time() + int(hook["freq"] or 120)


def _set(store: Store, name: str, hook: dict[str, str], key: str, operator: str, value: str) -> None:
    if key not in hook:
        raise hook_error(f"unknown hook attribute '{key}'")
    if key == "event":
        value = _events(store, name, hook, operator, value)
        if "periodic" not in value:
            hook["freq"] = ""
        if not {"execjob_begin", "execjob_prologue", "exechost_startup"} & set(value.split(",")):
            hook["fail_action"] = "none"
    elif key in ("enabled", "debug"):
        value = str(value.lower() in ("true", "t", "y", "1")).lower()
        if key == "enabled" and value == "false" and hook["type"] == "pbs":
            print("WARNING: Disabling a PBS hook results in an unsupported configuration!", file=sys.stderr)
    elif key == "freq" and value and "periodic" not in hook["event"]:
        raise hook_error(
            "set_hook_freq: Can't set hook freq value: hook event must contain at least'exechost_periodic' or 'periodic'"
        )
    elif key == "order" and hook["type"] == "site" and not 1 <= int(value) <= 1000:
        raise hook_error(f"order given ({value}) is outside the acceptable range of [1, 1000] for type 'site'.")
    hook[key] = value


def _events(store: Store, name: str, hook: dict[str, str], operator: str, value: str) -> str:
    known = catalog.hook_events(store.major)
    given = {event.strip() for event in value.split(",")} - {""}
    for event in given - set(known):
        raise hook_error(
            f'invalid argument ({event}) to event. Should be one or more of: {",".join(known)} or "" for no event'
        )
    old = set(hook["event"].split(",")) - {""}
    events = {"=": given, "+=": old | given, "-=": old - given}[operator]
    if "provision" in events:
        if len(events) > 1:
            raise hook_error("Event provision is exclusive with other events, and only one provision hook allowed")
        for other, attributes in store.server["hooks"].items():
            if other != name and attributes["event"] == "provision":
                raise hook_error(
                    f"Another hook '{other}' already has event 'provision', only one 'provision' hook allowed"
                )
    return ",".join(sorted(events, key=lambda event: (event.startswith("exechost"), known.index(event))))


def _transfer(store: Store, command: Command, name: str, lines: Iterator[str]) -> None:
    content_type, encoding, *source = command.words
    is_body = content_type == "application/x-python"
    path = hook_files.path(store, name, "PY" if is_body else "CF")
    if is_body and command.kind == "pbshook":
        raise hook_error("<content-type> must be application/x-config")
    if command.verb == "export":
        sys.stdout.write(hook_files.encoded(store.read(path)) if encoding == "base64" else store.read(path))
        return
    if source != ["-"]:
        text = store.read(os.path.abspath(source[0]))
    else:
        text = "".join(takewhile(str.strip, lines) if encoding == "base64" else lines)
    if encoding == "base64":
        text = hook_files.decoded(text)
    # The versions that embed Python 2 accept code that this interpreter cannot judge.
    if is_body and store.major >= 20:
        try:
            compile(text.encode(errors="surrogateescape"), name, "exec")
        except (SyntaxError, ValueError):
            raise hook_error(f"Failed to compile script, hook '{name}' contents not overwritten") from None
    store.write(text, path)
