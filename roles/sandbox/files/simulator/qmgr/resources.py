"""Creating, changing and deleting custom resources."""

from ..catalog import ATTRIBUTES, TYPES
from ..errors import Refused
from ..store import Store
from .syntax import Command


def run(store: Store, command: Command, name: str) -> None:
    found = store.resource(name)
    if command.verb == "create":
        if found:
            raise Refused(15055)
        if "." in name:
            raise Refused(15014)
        found = (name, "string", "")
    elif not found:
        raise Refused(15035)
    elif found[0] in store.builtin:
        raise Refused(15004)
    name, kind, flag = found
    if command.verb == "delete":
        _refuse_if_requested(store, name)
        for _, values in _holders(store):
            for key in _keys(values, name):
                del values[key]
        del store.server["resources"][name]
        _drop_from_database(store)
    else:
        given = {key: value for key, _, value in command.items}
        new_kind, new_flag = given.get("type", kind), given.get("flag", flag)
        _check(name, new_kind, new_flag, "hqnfirm" if store.major >= 20 else "hqnfir")
        if command.verb != "create":
            _refuse_if_requested(store, name)
        if "type" in given and command.verb != "create":
            for where, values in _holders(store):
                if _keys(values, name):
                    raise Refused(15174, f"Resource busy on {where}")
        store.server["resources"][name] = [new_kind, "".join(sorted(set(new_flag), key="hqnfirm".index))]
    store.write_resourcedef()


def _drop_from_database(store: Store) -> None:
    """What PBS takes out of its database with any resource. It shows until the next restart."""
    if store.major < 22:
        for vnode in store.vnodes.values():
            vnode["unsaved"] = True
        return
    store.server["unsaved"] = [
        [owner, attribute]
        for owner, values in ({"": store.server["attributes"]} | store.server["queues"]).items()
        for attribute in {key.partition(".")[0] for key in values}
        if ATTRIBUTES["queue"].get(attribute, "").startswith("limit")
    ]


def _holders(store: Store) -> list[tuple[str, dict[str, str]]]:
    holders = [("server", store.server["attributes"])] + [("queue", queue) for queue in store.server["queues"].values()]
    return holders + [("node", vnode[source]) for vnode in store.vnodes.values() for source in ("mom", "set")]


def _keys(values: dict[str, str], name: str) -> list[str]:
    return [key for key in values if key.partition(".")[2] == name]


def _refuse_if_requested(store: Store, name: str) -> None:
    for job in store.server["jobs"].values():
        if _keys(job, name) or f":{name}=" in job.get("schedselect", ""):
            raise Refused(15174, "Resource busy on job")


def _check(name: str, kind: str, flag: str, letters: str) -> None:
    if kind not in TYPES or set(flag) - set(letters):
        raise Refused(15014)
    if set(flag) & set("nfq") and kind in ("string", "string_array", "boolean"):
        raise Refused(
            15014,
            f"Erroneous to have flag 'n', 'f', or 'q' on resource \"{name}\" which is type string, string_array, or boolean.",
        )
    for letter in "nf":
        if letter in flag and "h" not in flag:
            raise Refused(15014, f"Erroneous to have flag '{letter}' without 'h' on resource \"{name}\".")
    if "i" in flag and "r" in flag:
        raise Refused(15014, f"Erroneous to have flag 'i' and 'r' on resource \"{name}\".")
