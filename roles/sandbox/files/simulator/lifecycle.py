"""Installing, restarting and upgrading the simulated PBS."""

import glob
import os

from . import catalog, hook_files, mom
from .errors import Refused
from .store import Store
from .values import normalise


def install(store: Store, version: str) -> None:
    """Lay a version's files over whatever is there, as its packages do."""
    server = store.server
    fresh = not server
    if fresh:
        server |= {
            "attributes": {},
            "scheds": {"default": {}},
            "resources": {},
            "jobs": {},
            "next_job": 0,
            "hooks": {},
            "hook_due": {},
        }
        server["queues"] = {"workq": {"queue_type": "Execution", "enabled": "True", "started": "True"}}
    had = {} if fresh else catalog.server_defaults(store.major)
    server["version"] = version
    store.__dict__.pop("builtin", None)
    major, cray = store.major, bool(store.cray)
    server["attributes"] = {
        key: value for key, value in catalog.server_defaults(major).items() if key not in had
    } | server["attributes"]
    for kind, values in (("server", server["attributes"]), ("sched", server["scheds"]["default"])):
        for name in catalog.ATTRIBUTES[kind].keys() - catalog.attributes(kind, major).keys():
            values.pop(name, None)
    server["scheds"]["default"] = catalog.sched_defaults(major) | server["scheds"]["default"]
    stock = catalog.stock_hooks(major, cray)
    # A built-in hook that the new version lacks stays as it is, like the site's own.
    site = {name: hook for name, hook in server["hooks"].items() if hook["type"] == "site" or name not in stock}
    for name in server["hooks"].keys() - site.keys():
        hook_files.remove(store, name)
    server["hooks"] = stock | site
    for name in stock.keys() - site.keys():
        hook_files.save(store, name, stock[name])
    if fresh:
        store.write(catalog.sched_config(major, cray), "pbs_home", "sched_priv", "sched_config")
        for name in ("resource_group", "holidays", "dedicated_time"):
            store.write("# Nothing is set here.\n", "pbs_home", "sched_priv", name)
        os.makedirs(store.path("pbs_home", "mom_logs"), exist_ok=True)
        alps = f"$vnodedef_additive 0\n$alps_client {store.path('bin', 'apbasil')}\n" if cray else ""
        store.write("$clienthost sdb\n" + alps, "pbs_home", "mom_priv", "config")
        store.write_resourcedef()
        store.write("1\n", "pbs_home", "server_priv", "server.lock")
    _point_conf_at_new_exec(store)


def _point_conf_at_new_exec(store: Store) -> None:
    old, new = store.path("opt/pbs/default"), store.path("opt/pbs")
    pbs_exec = old if store.major < 18 else new
    for link in (f"{directory}/{name}" for directory in (old, new) for name in ("bin", "sbin")):
        if os.path.islink(link):
            os.remove(link)
    store.write("", pbs_exec, "lib", "init.d", "limits.post_services")
    for name in ("bin", "sbin"):
        os.symlink(store.path("bin"), f"{pbs_exec}/{name}")
    homes = {"": store.path("pbs_home")} | {each: each for each in glob.glob(store.path("moms", "*"))}
    for directory, home in homes.items():
        store.write(f"PBS_SERVER=sdb\nPBS_EXEC={pbs_exec}\nPBS_HOME={home}\n", directory, "pbs.conf")


def restart(store: Store) -> None:
    """A server start: vnodes come back from the database, and the MoM then reports again."""
    hook_files.load(store)
    store.write(f"{os.getpid()}\n", "pbs_home", "server_priv", "server.lock")
    store.server.update(moms_taken_for_down=False, hook_due={})
    for owner, attribute in store.server.pop("unsaved", []):
        values = store.server["queues"].get(owner, {}) if owner else store.server["attributes"]
        for key in [key for key in values if key.partition(".")[0] == attribute]:
            del values[key]
    store.server["attributes"] = catalog.server_values_at_start(store.major) | store.server["attributes"]
    if store.major >= 22:
        for queue in store.server["queues"].values():
            queue.pop("comment", None)
    for name, vnode in list(store.vnodes.items()):
        pinned, reported = vnode["set"], vnode["mom"]
        running = (reported | pinned if store.major >= 20 else pinned).get("current_aoe")
        if running and running not in pinned.get("resources_available.aoe", "").split(","):
            del store.vnodes[name]
            continue
        vnode["state"] = [flag for flag in vnode["state"] if flag != "down"]
        if vnode.pop("unsaved", False) or store.major >= 22:
            vnode["state"] = []
            pinned.pop("comment", None)
        kept = {key: reported[key] for key in ("Mom", "sharing", "license") if key in reported}
        vnode["mom"] = kept | {
            "pcpus": "1",
            "resources_available.arch": "linux",
            "resources_available.host": reported["Mom"],
        }
        vnode["mom"]["resources_available.vnode"] = name
        if not any(key.startswith("resources_available.") for key in pinned):
            vnode["mom"]["resources_available.ncpus"] = "1"
    mom.inventory(store)


def upgrade(store: Store, version: str) -> None:
    if version == store.server["version"]:
        return
    install(store, version)
    # A custom hbmem's values are read again as the built-in size, or take their vnode with them.
    for name, vnode in list(store.vnodes.items()):
        if store.major >= 18 and (text := vnode["set"].get("resources_available.hbmem")):
            try:
                vnode["set"]["resources_available.hbmem"] = normalise("size", text)
            except Refused:
                del store.vnodes[name]
    restart(store)
