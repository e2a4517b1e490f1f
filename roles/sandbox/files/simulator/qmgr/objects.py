"""Creating, changing and deleting vnodes, queues, schedulers and the server's attributes."""

import re

from .. import catalog, mom, views
from ..errors import Refused
from ..store import Store
from ..values import combine
from .syntax import Command

Items = list[tuple[str, str, str]]
_FORMULA_WORDS = """queue_priority job_priority eligible_time fairshare_perc fair_share_perc fairshare_factor
    fairshare_tree_usage accrue_type e pi if else and or not""".split()


def run(store: Store, command: Command, name: str) -> None:
    if command.kind == "node":
        _node(store, command, name)
    elif command.kind == "queue":
        _queue(store, command, name)
    elif command.kind == "server":
        _server(store, command.items)
    else:
        _sched(store, command, name or "default")


def _updated(store: Store, kind: str, current: dict[str, str], items: Items) -> dict[str, str]:
    """The keys that `items` touch, with their new values; empty means unset."""
    changes: dict[str, str] = {}
    known, spellings = store.attributes(kind)
    for given, operator, text in items:
        attribute, _, resource = given.partition(".")
        attribute = spellings.get(attribute.lower(), "")
        if not attribute:
            raise Refused(15002)
        key, value_kind = attribute, known[attribute]
        if value_kind == "fixed":
            raise Refused(15003)
        if value_kind in ("resources", "limits"):
            found = store.resource(resource)
            if not found:
                raise Refused(15035, f"Unknown resource {given}" if store.major >= 18 else None)
            if attribute == "default_chunk" and "h" not in found[2]:
                raise Refused(15109, f'"-lresource=" cannot be used with "select" or "place", resource is: {resource}')
            key, value_kind = f"{attribute}.{found[0]}", "limit" if value_kind == "limits" else found[1]
        if kind == "node" and resource and text.startswith("@"):
            if key not in store.vnodes.get(text[1:], {}).get("set", {}):
                raise Refused(15113, f"indirect target undefined on node for resource: {resource}")
            value_kind = "string"
        try:
            changes[key] = combine(value_kind, changes.get(key, current.get(key, "")), operator, text)
        except Refused as error:
            raise Refused(15055, f"{error.message} {key}") if error.code == 15055 else error from None
    return changes


def _merged(current: dict[str, str], changes: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in (current | changes).items() if value}


def set_on_vnode(store: Store, name: str, items: Items) -> None:
    vnode = store.vnodes[name]
    current = vnode["mom"] | vnode["set"]
    states = [(operator, text) for key, operator, text in items if key == "state"]
    changes = _updated(store, "node", current, [item for item in items if item[0] != "state"])
    if "provisioning" in vnode["state"] and (states or {"current_aoe", "resources_available.aoe"} & set(changes)):
        raise Refused(15147 if states else 15146)
    if not -1024 <= int(changes.get("Priority") or 0) <= 1023 or any(
        set(text.split(",")) - {"offline", "free", "down"} for _, text in states
    ):
        raise Refused(15014)
    if changes.get("queue") and changes["queue"] not in store.server["queues"]:
        raise Refused(15018)
    if changes.get("current_aoe") and changes["current_aoe"] not in (current | changes).get(
        "resources_available.aoe", ""
    ).split(","):
        raise Refused(15149)
    vnode.pop("unsaved", None)
    if "resv_enable" in changes:
        vnode["lacks_resv_enable"] = not changes["resv_enable"]
    vnode["set"] = _merged(vnode["set"], changes)
    vnode["mom"] = {key: value for key, value in vnode["mom"].items() if key not in changes}
    for operator, text in states:
        change_state(store, vnode, operator, text)


def change_state(store: Store, vnode: dict[str, list[str]], operator: str, text: str) -> None:
    given, settable = set(text.split(",")) - {"free"}, {"offline", "down"}
    held = settable.intersection(vnode["state"])
    flags = {"=": given, "+=": held | given, "-=": held - given}[operator]
    vnode["state"] = [flag for flag in vnode["state"] if flag not in settable] + sorted(flags)
    # PBS copies the new state to the vnode's MoM, and then starts no job through a MoM that it takes for down.
    store.server["moms_taken_for_down"] = "down" in flags and bool(store.cray)


def _node(store: Store, command: Command, name: str) -> None:
    items = command.items
    if command.verb == "create":
        if name in store.vnodes:
            raise Refused(15063, "Node name already exists")
        identity = {key.capitalize(): text for key, _, text in items if key.lower() in ("mom", "port")}
        if store.load("faults").get("unknown_host", {}).get("kind") == identity.get("Mom", name):
            raise Refused(15062)
        mom.create_node(store, name, identity)
        items = [item for item in items if item[0].lower() not in ("mom", "port")]
    if name not in store.vnodes:
        raise Refused(15062)
    if command.verb == "delete":
        if name in views.jobs_by_vnode(store) and command.names != ["@default"]:
            raise Refused(15027)
        del store.vnodes[name]
    elif command.verb != "create" and any(key == "vnode_pool" for key, _, _ in items):
        raise Refused(15004)
    else:
        set_on_vnode(store, name, items)


def _queue(store: Store, command: Command, name: str) -> None:
    queues = store.server["queues"]
    if command.verb == "create":
        if name in queues:
            raise Refused(15025)
        if len(name) > 15:
            raise Refused(15028)
    elif name not in queues:
        raise Refused(15018)
    if command.verb == "delete":
        tied = any(vnode["set"].get("queue") == name for vnode in store.vnodes.values())
        if tied or any(job["queue"] == name for job in store.server["jobs"].values()):
            raise Refused(15027)
        del queues[name]
        return
    changes = _updated(store, "queue", queues.get(name, {}), command.items)
    if given := changes.get("queue_type"):
        changes["queue_type"] = next(
            (kind for kind in ("Execution", "Route") if kind.lower().startswith(given.lower())), ""
        )
        if not changes["queue_type"]:
            raise Refused(15014)
    values = _merged(queues.get(name, {}), changes)
    attributes = {key.partition(".")[0] for key in values}
    kind = values.get("queue_type")
    touched = attributes if "queue_type" in changes else attributes & {key.partition(".")[0] for key in changes}
    if misplaced := touched & {"Execution": catalog.ROUTE_ONLY, "Route": catalog.EXECUTION_ONLY}.get(kind or "", set()):
        # PBS keeps the attribute that it refuses.
        if name in queues and "queue_type" not in changes:
            queues[name] = values
        raise Refused(15026, f"Warning: type of queue {name} incompatible with attribute {min(misplaced)}")
    if changes.get("enabled") == "True" and (not kind or (kind == "Route" and "route_destinations" not in values)):
        raise Refused(15030)
    _refuse_mixed_limits(store, changes, values)
    queues[name] = values
    _note_saved(store, name, changes)


def _refuse_mixed_limits(store: Store, changes: dict[str, str], own: dict[str, str]) -> None:
    """One style must do for the server and all queues."""
    kinds = catalog.ATTRIBUTES["queue"]
    given = {key.partition(".")[0] for key, text in changes.items() if text}
    in_queues = {key.partition(".")[0] for values in (own, *store.server["queues"].values()) for key in values}
    held = in_queues | {key.partition(".")[0] for key in store.server["attributes"]}
    has_new = any(name.startswith("max_run_") or name == "max_run" for name in held) or in_queues & {
        "max_queued",
        "queued_jobs_threshold",
    }
    sets_new = any(kinds.get(name, "").startswith("limit") for name in given)
    if (given & catalog.OLD_LIMITS and has_new) or (sets_new and held & catalog.OLD_LIMITS):
        raise Refused(15141)


def _note_saved(store: Store, owner: str, changes: dict[str, str]) -> None:
    saved = [[owner, key.partition(".")[0]] for key in changes]
    store.server["unsaved"] = [row for row in store.server.get("unsaved", []) if row not in saved]


def _server(store: Store, items: Items) -> None:
    changes = _updated(store, "server", store.server["attributes"], items)
    if changes.get("default_queue") and changes["default_queue"] not in store.server["queues"]:
        raise Refused(15018)
    for name in filter(None, changes.get("node_group_key", "").split(",")):
        found = store.resource(name)
        if not found or not found[1].startswith("string"):
            raise Refused(15100 if found else 15035)
    for entry in filter(None, changes.get("managers", "").split(",")):
        if entry.partition("@")[2] == store.load("faults").get("unknown_host", {}).get("kind"):
            raise Refused(15008)
    for word in re.findall(r"(?<![\w.])[A-Za-z_]\w*(?!\w|\s*\()", changes.get("job_sort_formula", "")):
        if not store.resource(word) and word not in _FORMULA_WORDS:
            raise Refused(15124)
    _refuse_mixed_limits(store, changes, {})
    if nodes := changes.get("resources_default.nodes"):
        changes["resources_default.nodect"] = nodes.partition(":")[0]
    changes |= {key: text for key, text in catalog.server_fallbacks(store.major).items() if changes.get(key) == ""}
    store.server["attributes"] = _merged(store.server["attributes"], changes)
    if changes.get("scheduler_iteration") and store.major >= 18:
        store.server["scheds"]["default"]["scheduler_iteration"] = changes["scheduler_iteration"]
    _note_saved(store, "", changes)


def _sched(store: Store, command: Command, name: str) -> None:
    scheds = store.server["scheds"]
    if command.verb == "create":
        scheds[name] = catalog.sched_defaults(store.major) | {"scheduling": "False", "state": "down"}
        scheds[name].pop("partition", None)
    if name not in scheds:
        raise Refused(15211, "Unknown Scheduler")
    if command.verb == "delete":
        del scheds[name]
        return
    changes = _updated(store, "sched", scheds[name], command.items)
    if name == "default" and changes.keys() & {"partition", "sched_priv", "sched_log"}:
        raise Refused(15223, "Operation is not permitted on default scheduler")
    kinds_of_job = {"express_queue", "normal_jobs", "fairshare", "queue_softlimits", "server_softlimits"}
    if store.major < 22:
        kinds_of_job.add("starving_jobs")
    if set(re.findall(r"\w+", changes.get("preempt_prio", ""))) - kinds_of_job:
        raise Refused(15014)
    if name == "default" and changes.get("scheduler_iteration"):
        store.server["attributes"]["scheduler_iteration"] = changes["scheduler_iteration"]
    scheds[name] = catalog.sched_fallbacks(store.major) | _merged(scheds[name], changes)
