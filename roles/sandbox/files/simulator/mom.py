"""The vnodes that the MoM makes of the ALPS inventory."""

import glob
import re
from collections.abc import Iterator

from .cray import machine
from .store import Store


def _available(**resources: object) -> dict[str, str]:
    return {f"resources_available.{name}": str(value) for name, value in resources.items()}


def host_values(store: Store, name: str) -> dict[str, str]:
    """An ordinary host; on a Cray, a login node."""
    values = {"Mom": name, "pcpus": "2", "sharing": "default_shared"} | ({"license": "l"} if store.major >= 22 else {})
    values |= _available(arch="linux", host=name, mem="24681184kb", ncpus=2 if store.cray else 16, vnode=name)
    return values | (_available(PBScrayhost=store.cray["mpp_host"], vntype="cray_login") if store.cray else {})


def _vnodes_of_host(store: Store, name: str) -> dict[str, dict[str, str]]:
    """With several, it is laid out as the cgroups hook does: the natural vnode keeps no CPU and no memory."""
    values, count = host_values(store, name), store.server["options"].get("vnodes_per_host", 0)
    defined: dict[str, dict[str, str]] = {}
    for path in sorted(glob.glob(store.path("moms", name, "mom_priv", "config.d", "*"))) if store.has_moms else ():
        for vnode, key, text in re.findall(r"(?m)^\s*(\S+?)\s*:\s*(\S+)\s*=\s*(.*\S)", store.read(path)):
            defined.setdefault(vnode, {})[key] = text
    if defined.keys() - {name}:
        bare = {key: text for key, text in values.items() if not key.endswith((".mem", ".ncpus"))}
        others = {vnode: bare | _available(vnode=vnode) | own for vnode, own in defined.items() if vnode != name}
        return {name: values | defined.get(name, {})} | others
    if not count:
        return {name: values | defined.get(name, {})}
    values["in_multivnode_host"] = "1"
    share = _available(ncpus=16 // count, mem=f"{24681184 // count}kb")
    parts = {f"{name}[{number}]": values | share | _available(vnode=f"{name}[{number}]") for number in range(count)}
    return {name: values | _available(ncpus=0, mem="0kb")} | parts


def _compute_vnodes(store: Store, login: str) -> Iterator[tuple[str, dict[str, str]]]:
    major, mpp_host, options = store.major, store.cray["mpp_host"], store.server["options"]
    per_numa = major < 18 or "$vnode_per_numa_node true" in store.read("pbs_home", "mom_priv", "config")
    nodes = machine.nodes(store)
    order = {nid: position for position, nid in enumerate(nodes, 1)}
    nids = list(nodes)
    if major >= 18:
        # Xeon Phi nodes come from the SYSTEM query, after the others and group by group.
        nids = [nid for nid in nids if not nodes[nid]["mode"]]
        nids += [nid for node, group in machine.groups(store) if node["mode"] for nid in group]
    for nid in nids:
        node, host = nodes[nid], f"{mpp_host}_{nid}"
        if (node["role"], node["state"]) != ("batch", "up"):
            continue
        whole = bool(node["mode"]) and major != 14
        segments = machine.segments(node) if per_numa and not whole else 1
        cpus = node["cores"] * (node["threads"] if major < 18 else 1) // segments
        values = {"Mom": login, "sharing": "force_exclhost"} | ({"license": "l"} if not 18 <= major < 22 else {})
        values |= _available(arch="XT", host=host, mem=f"{node['mem_kb'] // segments}kb", ncpus=cpus)
        values |= _available(PBScrayhost=mpp_host, PBScraynid=nid, vntype="cray_compute")
        if major < 18 or not node["mode"]:
            values |= _available(PBScrayorder=order[nid])
        if major >= 18 and node["mode"]:
            values |= {"current_aoe": node["mode"]} | _available(hbmem=f"{node['hbm_mb']}mb")
        if major == 13 and node["mode"] and options["legacy_vntype"] == "mom":
            values |= _available(vntype="cray_compute_knl")
        if node["gpu"]:
            values |= _available(
                accelerator=True, accelerator_memory="6144mb", accelerator_model=node["gpu"], naccelerators=1
            )
        if segments > 1:
            values["in_multivnode_host"] = "1"
        suffixed = per_numa and (not whole or (major == 13 and options["xeon_phi_suffix"]))
        for segment in range(segments):
            name = f"{host}_{segment}" if suffixed else host
            own = _available(vnode=name) | (_available(PBScrayseg=segment) if per_numa else {})
            if node["gpu"] and segment:
                shared = _available(accelerator_memory=f"@{host}_0", naccelerators=f"@{host}_0")
                own |= shared | {key.replace("available", "assigned"): value for key, value in shared.items()}
            yield name, values | own


def inventory(store: Store) -> None:
    """What a MoM start or HUP does: new vnodes appear, unreported ones turn stale, pinned values stay."""
    reported: dict[str, dict[str, str]] = {}
    silent = set()
    for name, vnode in store.vnodes.items():
        if "from_snapshot" in vnode:
            reported[name] = dict(vnode["from_snapshot"])
        elif "state-unknown" in vnode["state"] and store.load("faults").get("silent_moms"):
            silent.add(name)
        elif vnode["mom"]["Mom"] == name or "identity" in vnode:
            reported |= {
                each: values | vnode.get("identity", {}) for each, values in _vnodes_of_host(store, name).items()
            }
    if store.cray and reported:
        reported |= _compute_vnodes(store, next(iter(reported)))
        keys = {key for values in reported.values() for key in values}
        for name, kind in (
            ("PBScrayhost", "string"),
            ("PBScrayorder", "long"),
            ("PBScraynid", "string"),
            ("PBScrayseg", "string"),
        ):
            if f"resources_available.{name}" in keys:
                store.server["resources"].setdefault(name, [kind, "h"])
        store.write_resourcedef()
    for name, values in reported.items():
        vnode = store.vnodes.setdefault(name, {"set": {}, "state": []})
        vnode["mom"] = values
    for name, vnode in store.vnodes.items():
        if name not in silent:
            kept = [flag for flag in vnode["state"] if flag not in ("Stale", "down", "state-unknown")]
            vnode["state"] = kept + ([] if name in reported else ["Stale"])


def create_node(store: Store, name: str, identity: dict[str, str]) -> None:
    """Its MoM reports at once, but a Cray's compute nodes only at the next HUP. `identity` may have Mom and Port."""
    own: dict[str, object] = {"set": {}, "state": []}
    own |= {"identity": identity} if identity else {}
    if store.load("faults").get("silent_moms"):
        values = (
            {"Mom": name, "pcpus": "1", "sharing": "default_shared"}
            | _available(host=name, vnode=name, ncpus=1)
            | identity
        )
        store.vnodes[name] = own | {"mom": values, "state": ["down", "state-unknown"]}
        return
    for each, values in _vnodes_of_host(store, name).items():
        store.vnodes[each] = (own if each == name else {"set": {}, "state": []}) | {"mom": values | identity}
