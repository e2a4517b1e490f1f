"""The sandbox's state, kept as JSON files that are loaded when first needed."""

from __future__ import annotations

import fcntl
import json
import os
from functools import cached_property

from . import catalog

TYPE_CHECKING = False  # importing typing would slow every command
if TYPE_CHECKING:
    from typing import Any


class Store:
    """One command's view of the sandbox. `server` and `vnodes` are PBS's; `cray` is the machine."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._loaded: dict[str, Any] = {}
        self._attributes: dict[str, tuple[dict[str, str], dict[str, str]]] = {}
        self._lock = os.open(self.path("state"), os.O_RDONLY)

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    def lock(self) -> None:
        """Serve one command at a time, as the PBS server does."""
        fcntl.flock(self._lock, fcntl.LOCK_EX)

    def unlock(self) -> None:
        self._loaded.clear()
        fcntl.flock(self._lock, fcntl.LOCK_UN)

    def load(self, name: str) -> dict[str, Any]:
        if name not in self._loaded:
            try:
                with open(self.path("state", f"{name}.json"), encoding="utf-8") as file:
                    self._loaded[name] = json.load(file)
            except FileNotFoundError:
                self._loaded[name] = {}
        loaded: dict[str, Any] = self._loaded[name]
        return loaded

    def save(self, *names: str) -> None:
        for name in names or list(self._loaded):
            target = self.path("state", f"{name}.json")
            self.write(json.dumps(self.load(name)), f"{target}.{os.getpid()}")
            os.replace(f"{target}.{os.getpid()}", target)

    def write(self, text: str, *parts: str) -> None:
        os.makedirs(os.path.dirname(self.path(*parts)), exist_ok=True)
        with open(self.path(*parts), "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text)

    def read(self, *parts: str) -> str:
        if not os.path.exists(self.path(*parts)):
            return ""
        with open(self.path(*parts), encoding="utf-8", errors="surrogateescape", newline="") as file:
            return file.read()

    def log(self, name: str, line: str) -> None:
        with open(self.path(f"{name}.log"), "a", encoding="utf-8", errors="surrogateescape") as file:
            file.write(line + "\n")

    def fault(self, name: str) -> str:
        """The fault planted for `name`, if any. One that was given a count is used up by asking."""
        planted = self.load("faults").get(name)
        if not planted or planted["times"] == 0:
            return ""
        planted["times"] -= 1
        self.save("faults")
        return str(planted["kind"])

    @property
    def server(self) -> dict[str, Any]:
        return self.load("server")

    @property
    def vnodes(self) -> dict[str, Any]:
        """Name to {"mom": what the MoM reported, "set": what qmgr pinned, "state": [flags]}."""
        return self.load("vnodes")

    @property
    def cray(self) -> dict[str, Any]:
        return self.load("cray")

    @property
    def major(self) -> int:
        return int(self.server["version"].split(".")[0])

    @cached_property
    def has_moms(self) -> bool:
        return os.path.isdir(self.path("moms"))

    @cached_property
    def builtin(self) -> dict[str, list[str]]:
        return catalog.builtin_resources(self.major)

    def attributes(self, kind: str) -> tuple[dict[str, str], dict[str, str]]:
        """Each attribute's kind of value, and its spelling by its name in lower case."""
        if kind not in self._attributes:
            known = catalog.attributes(kind, self.major) | self.server.get("extra_attributes", {}).get(kind, {})
            self._attributes[kind] = known, {name.lower(): name for name in known}
        return self._attributes[kind]

    def custom(self) -> dict[str, list[str]]:
        return {name: row for name, row in self.server["resources"].items() if name not in self.builtin}

    def resource(self, name: str) -> tuple[str, str, str] | None:
        """(name as defined, type, flag) of a resource, whose name ignores case."""
        for table in (self.builtin, self.server["resources"]):
            for known in (name, *table) if name in table else table:
                if known.lower() == name.lower():
                    return known, table[known][0], table[known][1]
        return None

    def write_resourcedef(self) -> None:
        rows = self.server["resources"].items()
        text = "".join(f"{name} type={kind}{flag and ' flag=' + flag}\n" for name, (kind, flag) in rows)
        self.write(text, "pbs_home", "server_priv", "resourcedef")
