"""Tells the values that a site gave a vnode from those that the MoM reports. PBS itself does not show which is which."""

from functools import cache

from . import catalog
from .model import AOE, AVAILABLE, HBMEM, VNTYPE, Values, has_state, items

# From this version the MoM reports hbmem and current_aoe itself.
MOM_KNOWS_XEON_PHI = 17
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
_DEFAULTS = {(VNTYPE, "cray_compute"), (VNTYPE, "cray_login"), ("resv_enable", "True")}


def is_moms_resource(name: str) -> bool:
    """Those that the MoM defines by itself."""
    return name.startswith("PBScray")


@cache
def _is_sites(key: str, major: int) -> bool:
    reported = (
        key in IDENTITY or key in HARDWARE or key in ("state", "current_aoe") or key.startswith(AVAILABLE + "PBScray")
    )
    return (
        not reported
        and (key != HBMEM or major < MOM_KNOWS_XEON_PHI)
        and key.partition(".")[0] in catalog.attributes("vnode", major)
    )


@cache
def _site_keys(keys: tuple[str, ...], major: int) -> list[str]:
    return [key for key in keys if _is_sites(key, major)]


def own_comment(vnode: Values) -> str | None:
    """Not the one that PBS writes, and takes away again, when a MoM is down."""
    comment = vnode.get("comment")
    return None if comment and comment.startswith("node down") else comment


def site_values(vnode: Values, major: int) -> Values:
    values = {key: vnode[key] for key in _site_keys(tuple(vnode), major) if (key, vnode[key]) not in _DEFAULTS}
    if "comment" in values and not own_comment(vnode):
        del values["comment"]
    return values | {"state": "offline"} if has_state(vnode, "offline") else values


def lacks_running_mode(vnode: Values) -> bool:
    """PBS drops such a vnode, with all that is set on it, when the server restarts."""
    return "current_aoe" in vnode and vnode["current_aoe"] not in items(vnode.get(AOE))
