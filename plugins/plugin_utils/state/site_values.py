"""Tells the values that a site gave a vnode from those that the MoM reports. PBS itself does not show which is which."""

from functools import cache

from . import catalog
from .model import AOE, AVAILABLE, HBMEM, VNTYPE, State, Values, has_state, items
from .versions import Version

IDENTITY = frozenset(
    AVAILABLE + name for name in ["host", "vnode", "PBScrayhost", "PBScraynid", "PBScrayseg", "PBScrayorder"]
)
HARDWARE = frozenset(
    AVAILABLE + name
    for name in [
        "arch",
        "mem",
        "vmem",
        "ncpus",
        "netwins",
        "accelerator",
        "naccelerators",
        "accelerator_memory",
        "accelerator_model",
    ]
)
# Attributes that only a further scheduler can be given.
SCHED_PLACES = ("partition", "sched_priv", "sched_log")
_SET_BY_PBS = ("state", "current_aoe", "current_eoe", "in_multivnode_host", "pnames")
_DEFAULTS = {(VNTYPE, "cray_compute"), (VNTYPE, "cray_login"), ("resv_enable", "True")}


def is_moms_resource(name: str) -> bool:
    """Those that the MoM defines by itself."""
    return name.startswith("PBScray")


def _is_reported(key: str, version: Version) -> bool:
    if key == HBMEM:
        return version.knows_xeon_phi
    return key in IDENTITY or key in HARDWARE or key in _SET_BY_PBS or key.startswith(AVAILABLE + "PBScray")


@cache
def _site_keys(keys: tuple[str, ...], version: Version, extra: tuple[str, ...]) -> list[str]:
    settable = {*catalog.attributes("vnode", version), *extra} - catalog.ONLY_AT_CREATION
    return [key for key in keys if key.partition(".")[0] in settable and not _is_reported(key, version)]


def own_comment(vnode: Values) -> str | None:
    """Not the one that PBS writes, and takes away again, when a MoM is down."""
    comment = vnode.get("comment")
    return None if comment and comment.startswith("node down") else comment


def site_values(vnode: Values, state: State) -> Values:
    keys = _site_keys(tuple(vnode), state.version, tuple(state.extra_attributes.get("vnode", ())))
    values = {key: vnode[key] for key in keys if (key, vnode[key]) not in _DEFAULTS}
    if "comment" in values and not own_comment(vnode):
        del values["comment"]
    return values | {"state": "offline"} if has_state(vnode, "offline") else values


def lacks_running_mode(vnode: Values) -> bool:
    """PBS drops such a vnode, with all that is set on it, when the server restarts."""
    return "current_aoe" in vnode and vnode["current_aoe"] not in items(vnode.get(AOE))


def site_sched_values(state: State) -> Values:
    """Without the default scheduler's host where that is the server's, which a failover changes."""
    host = state.sched.get("sched_host", "").partition(".")[0]
    follows_server = host == state.server.get("server_host", host).partition(".")[0]
    return {key: text for key, text in state.sched.items() if key != "sched_host" or not follows_server}


def further_sched_values(state: State, name: str) -> Values:
    """What an admin can give it, without the directories that PBS would choose by itself."""
    settable = {*catalog.attributes("sched", state.version), *state.extra_attributes.get("sched", ()), *SCHED_PLACES}
    usual = {"sched_priv": f"/sched_priv_{name}", "sched_log": f"/sched_logs_{name}"}
    return {
        key: text
        for key, text in state.scheds[name].items()
        if key in settable and not (key in usual and text == state.home + usual[key])
    }


def creation_values(name: str, vnode: Values) -> Values:
    """What `create node` must be told, since PBS takes it at no other time."""
    usual = {"Mom": name, "Port": "15002"}
    values = {key: vnode[key] for key in ("Mom", "Port", *catalog.ONLY_AT_CREATION) if key in vnode}
    return {key: text for key, text in values.items() if text != usual.get(key)}


def chosen_cpus(vnode: Values) -> Values:
    """Of a host with one vnode: its ncpus, if that is not what its MoM has found."""
    key = AVAILABLE + "ncpus"
    is_chosen = vnode.get("sharing") != "force_exclhost" and vnode.get("pcpus") not in (None, vnode.get(key))
    return {key: vnode[key]} if is_chosen and key in vnode else {}
