"""Each object's attributes as PBS reports them, in its order."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import catalog
from .store import Store

Rows = list[tuple[str, str]]
STATE_CHANGED = "1767225600"
_JOB_KEYS = "Job_Name Job_Owner job_state queue Account_Name exec_vnode Resource_List schedselect Variable_List comment Submit_arguments"
_JOB_ORDER = {key: rank for rank, key in enumerate(_JOB_KEYS.split())}
_ORDER = {kind: {name: rank for rank, name in enumerate(names)} for kind, names in catalog.ATTRIBUTES.items()}


def _rank(kind: str, key: str) -> tuple[int, str]:
    attribute, _, resource = key.partition(".")
    return _ORDER[kind].get(attribute, 999), resource.lower()


def _rows(kind: str, values: dict[str, str]) -> Rows:
    rows = []
    for key in sorted(values, key=lambda key: _rank(kind, key)):
        is_limit = catalog.ATTRIBUTES[kind].get(key.partition(".")[0], "").startswith("limit")
        rows += [(key, value) for value in (values[key].split(",") if is_limit else [values[key]])]
    return rows


def _job_counts(store: Store, queue: str | None) -> dict[str, str]:
    # A suspended job counts as running.
    states = [
        job["job_state"].replace("S", "R") for job in store.server["jobs"].values() if queue in (None, job["queue"])
    ]
    names = ("Transit", "Queued", "Held", "Waiting", "Running", "Exiting", "Begun")
    return {
        "total_jobs": str(len(states)),
        "state_count": "".join(f"{name}:{states.count(name[0])} " for name in names),
    }


def server(store: Store) -> Rows:
    values = store.server["attributes"] | _job_counts(store, None)
    free = 10**7 if store.major == 18 else 10**6
    values["license_count"] = f"Avail_Global:{free} Avail_Local:{free} Used:0 High_Use:0"
    if store.major < 18:
        values["license_count"] += f" Avail_Sockets:{free} Unused_Sockets:{free}"
    if store.major < 22:
        values["FLicenses"] = str(2 * free)
    if any(hook["event"] == "provision" and hook["enabled"] == "true" for hook in store.server["hooks"].values()):
        values["provision_enable"] = "True"
    state = "Active" if values.get("scheduling") == "True" else "Idle"
    return _rows(
        "server", values | {"server_state": state, "server_host": "sdb", "pbs_version": store.server["version"]}
    )


def sched(store: Store, name: str) -> Rows:
    values = dict(store.server["scheds"][name])
    if store.major < 22:
        values["pbs_version"] = store.server["version"]
    if store.major >= 18:
        suffix = "" if name == "default" else f"_{name}"
        values.setdefault("sched_priv", store.path("pbs_home", f"sched_priv{suffix}"))
        if name != "default" and store.read(values["sched_priv"], "sched.lock"):
            values["state"] = "idle"
        values.setdefault("sched_log", store.path("pbs_home", f"sched_logs{suffix}"))
    return _rows("sched", values)


def queue(store: Store, name: str) -> Rows:
    return _rows("queue", store.server["queues"][name] | _job_counts(store, name))


def job(store: Store, name: str) -> Rows:
    values = store.server["jobs"][name]
    return sorted(values.items(), key=lambda row: _JOB_ORDER.get(row[0].partition(".")[0], _JOB_ORDER["schedselect"]))


def jobs_by_vnode(store: Store) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, values in store.server["jobs"].items():
        if values["job_state"] == "R":
            for vnode in re.findall(r"[(+]([^(+:)]+)", values.get("exec_vnode", "")):
                listed = found.setdefault(vnode, [])
                listed.append(f"{name}/{len(listed)}")
    return found


def vnodes(store: Store, names: list[str], changed_at: str = STATE_CHANGED) -> Iterator[tuple[str, Rows]]:
    assigned = {"accelerator_memory": "0kb", "mem": "0kb", "naccelerators": "0", "ncpus": "0", "vmem": "0kb"}
    assigned |= {"hbmem": "0kb"} if store.major >= 18 else {"netwins": "0"}
    common = {f"resources_assigned.{name}": value for name, value in assigned.items()}
    common |= {"Port": "15002", "pbs_version": store.server["version"], "ntype": "PBS", "resv_enable": "True"}
    if store.major >= 18:
        common["last_state_change_time"] = changed_at
    orders: dict[tuple[str, ...], list[str]] = {}
    jobs = jobs_by_vnode(store)
    for name in names:
        vnode = store.vnodes[name]
        values = common | vnode["mom"] | vnode["set"]
        if vnode.get("lacks_resv_enable"):
            del values["resv_enable"]
        values["state"] = ",".join(sorted(vnode["state"])) or "free"
        if name in jobs:
            values["jobs"] = ", ".join(jobs[name])
        keys = tuple(values)
        if keys not in orders:
            orders[keys] = sorted(keys, key=lambda key: _rank("node", key))
        yield name, [(key, values[key]) for key in orders[keys]]
