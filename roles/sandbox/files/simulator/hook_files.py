"""The files under server_priv/hooks, from which the server loads its hooks at each start."""

import base64
import os

from .catalog import HOOK_DEFAULTS
from .store import Store


def path(store: Store, name: str, suffix: str) -> str:
    return store.path("pbs_home", "server_priv", "hooks", f"{name}.{suffix}")


def encoded(text: str) -> str:
    data = text.encode(errors="surrogateescape")
    return "".join(base64.b64encode(data[start : start + 512]).decode() + "\n" for start in range(0, len(data), 512))


def decoded(text: str) -> str:
    return b"".join(map(base64.b64decode, text.split())).decode(errors="surrogateescape")


def save(store: Store, name: str, hook: dict[str, str]) -> None:
    rows = [f"{key}={value}\n" for key, value in hook.items() if value != HOOK_DEFAULTS[key]]
    store.write(f"hook_name={name}\n" + "".join(rows), path(store, name, "HK"))


def remove(store: Store, name: str) -> None:
    for suffix in ("HK", "PY", "CF"):
        if os.path.exists(path(store, name, suffix)):
            os.remove(path(store, name, suffix))


def load(store: Store) -> None:
    """Of two provision hooks only the first loads; the `hook_order` fault puts the built-in ones first."""
    files = sorted(os.listdir(store.path("pbs_home", "server_priv", "hooks")))
    builtin_first = bool(store.load("faults").get("hook_order"))
    known = list(store.server["hooks"])
    names = [file[:-3] for file in files if file.endswith(".HK")]
    names.sort(
        key=lambda name: (name.startswith("PBS") != builtin_first, known.index(name) if name in known else len(known))
    )
    hooks: dict[str, dict[str, str]] = {}
    for name in names:
        rows = (line.partition("=") for line in store.read(path(store, name, "HK")).splitlines())
        hook = HOOK_DEFAULTS | {key: value for key, _, value in rows if key in HOOK_DEFAULTS}
        if hook["event"] != "provision" or all(other["event"] != "provision" for other in hooks.values()):
            hooks[name] = hook
    store.server["hooks"] = hooks
