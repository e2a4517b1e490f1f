"""Fills a new sandbox from a snapshot of a real complex."""

import glob
import os
import re
import textwrap
from typing import Any
from xml.etree import ElementTree

from . import catalog, hook_files, lifecycle, mom
from .cray import machine
from .store import Store

_PROMPT = re.compile(r"\s*(\[[^]]*@[^]]*\]|[\w.@-]+:\S*) ?[#$>]( |$)|\s*(\$|Qmgr:)( |$)|\s*# (pbsnodes|qmgr|qstat) ")
_NOT_STORED = re.compile(r"resources_assigned\.|Port|pbs_version|ntype|state|jobs|resv$|last_")


def load(store: Store, spec: dict[str, Any]) -> None:
    def read(path: str) -> str:
        return _as_printed(store.read(os.path.join(spec["from"], path)))

    described = read("server/qstat_Bf.out") + read("node/pbsnodes_va.out")
    if not described and not read("server/qmgr_ps.out"):
        raise ValueError(
            f"{spec['from']} is not a snapshot directory: it has neither server/qmgr_ps.out nor node/pbsnodes_va.out"
        )
    version = re.search(r"pbs_version = [^\d\n]*(\d+)", described)
    major = int(version[1]) % 2000 if version else 99
    if major == 20 and "mailer = " in described:
        major = 22  # built from source, it calls itself 20.0.0
    _machine(store, spec)
    nearest = [known for known in catalog.VERSIONS if int(known[:2]) <= major] or catalog.VERSIONS[:1]
    lifecycle.install(store, spec["pbs"] or nearest[-1])
    server = store.server
    server["options"] = {key: spec[key] for key in ("legacy_vntype", "xeon_phi_suffix")}
    printed = _printed(read("server/qmgr_ps.out") + read("hook/qmgr_ph_default.out"))
    server["resources"] = {
        name: [row.get("type", "string"), row.get("flag", "")] for name, row in printed["resource"].items()
    }
    unprinted = {key: value for key, value in server["attributes"].items() if key == "power_provisioning"}
    if printed["server"]:
        server["queues"], server["attributes"] = printed["queue"], unprinted | printed["server"][""]
    server["attributes"].pop("license_count", None)
    for name, values in _blocks(read("scheduler/qmgr_lsched.out")).items():
        kept = {key: value for key, value in values.items() if key not in ("sched_priv", "sched_log", "pbs_version")}
        server["scheds"]["default" if "@" in name else name] = kept
    server["jobs"] = _blocks(read("job/qstat_f.out"))
    server["next_job"] = 1 + max((int(re.split(r"\D", name)[0]) for name in server["jobs"]), default=-1)
    server["reservations"] = read("reservation/pbs_rstat_f.out")
    _hooks(store, _blocks(read("hook/qmgr_lpbshook.out")) | printed["hook"], read("hook/qmgr_ph_default.out"))
    for path in glob.glob(os.path.join(spec["from"], "sched_priv*", "**"), recursive=True):
        if os.path.isfile(path):
            store.write(store.read(path), "pbs_home", os.path.relpath(path, spec["from"]))
    _vnodes(store, _blocks(read("node/pbsnodes_va.out")))
    for values in store.vnodes.values():
        for key in values["set"]:
            # A dump of the vnodes alone does not say what their resources are.
            if key.startswith("resources_available.") and not store.resource(key.partition(".")[2]):
                server["resources"][key.partition(".")[2]] = ["string", "h"]
    store.write_resourcedef()


def _as_printed(text: str) -> str:
    """Without what pasting adds: a byte order mark, CRLF, prompts, blanks at the ends of lines, and indentation."""
    lines = [line.rstrip() for line in text.removeprefix("\ufeff").splitlines() if not _PROMPT.match(line)]
    return textwrap.dedent("".join(f"{line}\n" for line in lines))


def _blocks(text: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    values: dict[str, str] = {}
    key = ""
    for line in filter(str.strip, text.split("\n")):
        if pair := re.match(r"\s*([\w.-]+) = (.*)", line):
            key = pair[1]
            values[key] = pair[2]
        elif not line[0].isspace():
            values = found[line.split()[-1]] = {}
        elif values:
            values[key] += line[1:]
    return found


def _printed(text: str) -> dict[str, dict[str, dict[str, str]]]:
    found: dict[str, dict[str, dict[str, str]]] = {kind: {} for kind in ("resource", "queue", "server", "hook")}
    for kind, name, key, operator, _, value in re.findall(
        r"""^set (resource|queue|server|hook)(?: (\S+))? (\S+) (\+?=) (["']?)(.*)\5$""", text, re.M
    ):
        values = found[kind].setdefault(name, {})
        values[key] = f"{values[key]},{value}" if operator == "+=" else value
    return found


def _hooks(store: Store, hooks: dict[str, dict[str, str]], printed: str) -> None:
    if not hooks:
        return
    hooks = {
        name: catalog.HOOK_DEFAULTS | {key: value.strip('"') for key, value in hook.items()}
        for name, hook in hooks.items()
    }
    for name in store.server["hooks"].keys() - hooks.keys():
        if not name.startswith("PBS"):
            hook_files.remove(store, name)
    store.server["hooks"] = hooks
    for name, hook in hooks.items():
        hook_files.save(store, name, hook)
    for name, content, data in re.findall(
        r"^import hook (\S+) application/x-(\w+) base64 -\n((?:[\w+/=]+\n)*)", printed, re.M
    ):
        store.write(
            hook_files.decoded(data),
            hook_files.path(store, name, "PY" if content == "python" else "CF"),
        )


def _machine(store: Store, spec: dict[str, Any]) -> None:
    system, inventory = (os.path.join(spec["from"], "alps", name) for name in ("system.xml", "inventory.xml"))
    nodes: dict[int, dict[str, Any]] = {}
    mpp_host = ""
    if not os.path.exists(system) and not os.path.exists(inventory):
        if "PBScraynid" in store.read(os.path.join(spec["from"], "node/pbsnodes_va.out")):
            raise ValueError(
                f"{spec['from']} is a Cray's snapshot without alps/; take one with the playbook hpcops.pbs.snapshot"
            )
        return
    for _, element in ElementTree.iterparse(system if os.path.exists(system) else inventory):
        given = element.attrib
        mpp_host = given.get("mpp_host", mpp_host)
        if element.tag == "Nodes":
            numa = given.get("numa_cfg")
            node = {
                "role": given["role"],
                "state": given["state"],
                "cores": int(given["compute_units"]),
                "threads": int(given["cpus_per_cu"]),
            }
            node |= {
                "sockets": 1 if numa else int(given["numa_nodes"]),
                "mem_kb": int(given["page_size_kb"]) * int(given["page_count"]),
            }
            node |= {
                "mode": f"{numa}_{given['hbm_cache_pct']}" if numa else "",
                "hbm_mb": int(given.get("hbm_size_mb") or 0),
                "gpu": given.get("accels", ""),
            }
            nodes |= dict.fromkeys(machine.parse_nids(element.text or ""), node)
        elif element.tag == "Node":
            cpus = len(element.findall(".//Processor"))
            cores = len(element.findall(".//ComputeUnit")) or cpus
            node = {
                "role": given["role"].lower(),
                "state": given["state"].lower(),
                "cores": cores,
                "threads": cpus // cores,
            }
            node |= {"sockets": len(element.findall(".//Segment")) or 1}
            node |= {
                "mem_kb": sum(
                    int(part.attrib["page_size_kb"]) * int(part.attrib["page_count"]) for part in element.iter("Memory")
                )
            }
            nodes[int(given["node_id"])] = machine.XEON | node
            element.clear()
    machine.build(store, mpp_host, nodes, spec["reboot_seconds"])


def _vnodes(store: Store, listed: dict[str, dict[str, str]]) -> None:
    """No command shows what is pinned, so whatever the simulated MoM would not report counts as set through qmgr."""
    compute = {name: values for name, values in listed.items() if "resources_available.PBScraynid" in values}
    if store.major >= 18 and any(
        name.endswith("_1") and "in_multivnode_host" in values for name, values in compute.items()
    ):
        store.write(store.read("pbs_home/mom_priv/config") + "$vnode_per_numa_node true\n", "pbs_home/mom_priv/config")
    if store.major == 13 and store.cray:
        hosts = {values["resources_available.host"] for values in compute.values()}
        store.server["options"]["xeon_phi_suffix"] = not hosts & compute.keys()
    for name, values in listed.items():
        if name not in compute and "Stale" not in values.get("state", ""):
            store.vnodes[name] = {"mom": {"Mom": name}, "set": {}, "state": []}
    mom.inventory(store)
    reported = {name: vnode["mom"] for name, vnode in store.vnodes.items()}
    store.vnodes.clear()
    for name, values in listed.items():
        own = {key: value for key, value in values.items() if not _NOT_STORED.match(key) or value.startswith("@")}
        hardware = re.compile(
            r"Mom|pcpus|sharing|license|in_multi|resv_enable|.*\.(arch|host|vnode|mem|ncpus|PBScray\w+|n?accelerator\w*)$"
        )
        pinned = {
            key: value
            for key, value in own.items()
            if not hardware.match(key) and reported.get(name, {}).get(key) != value
        }
        if (
            store.major < 18
            and store.server["options"]["legacy_vntype"] == "qmgr"
            and "knl" in own.get("resources_available.vntype", "")
        ):
            pinned["resources_available.vntype"] = own["resources_available.vntype"]
        from_mom = {key: value for key, value in own.items() if key not in pinned}
        from_mom["Mom"] = name if name in reported and name not in compute else values.get("Mom", name).split(",")[0]
        flags = [flag for flag in values.get("state", "").split(",") if flag in ("offline", "Stale")]
        store.vnodes[name] = {"mom": from_mom, "set": pinned, "state": flags}
        if not store.cray and "Stale" not in flags:
            from_mom["Mom"] = values.get("Mom", name).split(",")[0]
            store.vnodes[name]["from_snapshot"] = dict(from_mom)
