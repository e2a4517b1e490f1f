"""Makes a sandbox directory."""

import json
import os
import re
import shutil
import sys
from itertools import product
from typing import Any

from . import catalog, commands, daemons, lifecycle, mom, snapshot
from .cray import machine
from .store import Store

_LAUNCHER = """#!/bin/sh
exec {python} -IS -c 'import sys; sys.path.insert(0, sys.argv[1] + "/lib"); from simulator.commands import main
sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3:]))' {root} {command} "$@"
"""
_CRAY_TOOLS = {"apbasil": "alps", "apstat": "alps", "capmc": "capmc", "cnselect": "sdb"}


def create(root: str, spec: dict[str, Any]) -> bool:
    """Whether it made one. A sandbox of the same description is kept as it is; another one is replaced."""
    if not re.fullmatch(r"[\w./+@,=-]+", root):
        raise ValueError(f"sandbox_dir {root!r} has characters that pbs.conf cannot hold")
    if spec["pbs"] and spec["pbs"] not in catalog.VERSIONS:
        raise ValueError(f"sandbox_pbs is {spec['pbs']}; it must be one of {', '.join(catalog.VERSIONS)}")
    # So that the description of a sandbox without them is as it always was.
    moms = spec.pop("moms", None)
    spec |= {"moms": moms} if moms else {}
    if sum(map(bool, (spec["xeon"] or spec["xeon_phi"], spec["hosts"] or moms, spec["from"]))) > 1:
        raise ValueError("give nid ranges, sandbox_hosts with sandbox_moms, or sandbox_from, but only one of these")
    spec["vnodes_per_host"] = int(spec["vnodes_per_host"])
    if not 0 <= spec["vnodes_per_host"] <= 16 or (spec["vnodes_per_host"] and not (spec["hosts"] or moms)):
        raise ValueError("sandbox_vnodes_per_host is a number up to 16, and needs sandbox_hosts")
    description = json.dumps(spec, sort_keys=True)
    if os.path.isdir(os.path.join(root, "state")):
        if Store(root).read("state", "description") == description:
            return False
        for part in ("state", "pbs_home", "opt", "bin", "lib", "moms"):
            shutil.rmtree(os.path.join(root, part), ignore_errors=True)
    elif any(
        os.path.exists(os.path.join(root, part))
        for part in ("bin", "lib", "opt", "moms", "pbs_home", "pbs.conf", "inventory.yml")
    ):
        raise ValueError(f"{root} is not a sandbox, and one would overwrite files in it")
    os.makedirs(os.path.join(root, "state"))
    os.chmod(os.path.join(root, "state"), 0o700)
    store = Store(root)
    _write_executables(store)
    if spec["from"]:
        snapshot.load(store, spec)
    else:
        _describe_machine(store, spec)
    store.save()
    store.write(description, "state", "description")
    return True


def _write_executables(store: Store) -> None:
    shutil.copytree(os.path.dirname(__file__), store.path("lib", "simulator"))
    python = "'" + os.path.realpath(sys.executable) + "'"
    scripts = {
        name: _LAUNCHER.format(python=python, root=store.root, command=name) for name in commands.PBS | commands.OTHERS
    }
    for name, text in (scripts | daemons.scripts(store)).items():
        store.write(text, "bin", name)
        os.chmod(store.path("bin", name), 0o755)
    for tool, package in _CRAY_TOOLS.items():
        os.makedirs(store.path("opt/cray", package, "default/bin"), exist_ok=True)
        os.symlink(store.path("bin", tool), store.path("opt/cray", package, "default/bin", tool))
    store.write(
        "---\npbs_server:\n  hosts:\n    sdb:\n      ansible_connection: local\n"
        f"      pbs_conf_file: {store.path('pbs.conf')}\n      pbs_cray_root: {store.path('opt/cray')}\n",
        "inventory.yml",
    )


def _host_names(hosts: str | list[str]) -> list[str]:
    names = []
    for pattern in re.findall(r"(?:\[[^\]]*\]|[^\s,])+", hosts if isinstance(hosts, str) else ",".join(hosts)):
        choices = []
        for position, part in enumerate(re.split(r"[\[\]]", pattern)):
            width = len(re.split("[-,]", part)[0])
            choices.append([f"{number:0{width}}" for number in machine.parse_nids(part)] if position % 2 else [part])
        names += ["".join(parts) for parts in product(*choices)]
    return names


def _add_moms(store: Store, names: list[str]) -> None:
    """Each has its own PBS_HOME, and is not yet a node."""
    for name in names:
        store.write("$clienthost sdb\n", "moms", name, "mom_priv", "config")
        os.mkdir(store.path("moms", name, "mom_logs"))
    if names:
        hosts = "".join(f"    {name}: {{pbs_conf_file: {store.path('moms', name, 'pbs.conf')}}}\n" for name in names)
        group = f"pbs_mom:\n  vars: {{ansible_connection: local}}\n  hosts:\n{hosts}"
        store.write(store.read("inventory.yml") + group, "inventory.yml")


def _describe_machine(store: Store, spec: dict[str, Any]) -> None:
    if not spec["hosts"] and "moms" not in spec:
        ranges = (spec["xeon"], spec["xeon_phi"]) if spec["xeon"] or spec["xeon_phi"] else ("8-11", "40-47")
        xeon, xeon_phi = (machine.parse_nids(str(nids)) for nids in ranges)
        if set(xeon) & set(xeon_phi):
            raise ValueError("sandbox_xeon and sandbox_xeon_phi overlap")
        machine.build(
            store,
            "cray1",
            dict.fromkeys(xeon, machine.XEON) | dict.fromkeys(xeon_phi, machine.XEON_PHI),
            spec["reboot_seconds"],
        )
    _add_moms(store, _host_names(spec.get("moms", [])))
    lifecycle.install(store, spec["pbs"] or catalog.VERSIONS[-1])
    store.server["options"] = {key: spec[key] for key in ("legacy_vntype", "xeon_phi_suffix", "vnodes_per_host")}
    for name in _host_names(["login1"] if store.cray else spec["hosts"]):
        store.vnodes[name] = {"mom": {"Mom": name}, "set": {}, "state": []}
    mom.inventory(store)
    if store.major == 13 and spec["legacy_vntype"] == "qmgr" and store.cray:
        nodes = machine.nodes(store)
        for vnode in store.vnodes.values():
            if nodes.get(int(vnode["mom"].get("resources_available.PBScraynid", -1)), {}).get("mode"):
                vnode["set"]["resources_available.vntype"] = "cray_compute_knl"
