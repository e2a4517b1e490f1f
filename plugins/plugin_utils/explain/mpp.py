"""The mpp resources of older Cray scripts. The built-in hook PBS_translate_mpp turns them into a select."""

from ..hooks.names import MPP_HOOK
from ..ranges import parse_nids
from ..request.obstacles import Refused
from ..request.text import number
from ..state.model import CRAY_HOST, NID, State, items

_AS_THEY_ARE = {"mpparch": "arch", "mpphost": "PBScrayhost", "mppmem": "mem"}
MPP_RESOURCES = ("mppwidth", "mppnppn", "mppdepth", "mpplabels", "mppnodes", *_AS_THEY_ARE)


def is_translated(have: State) -> bool:
    """A snapshot without hooks is taken to have PBS's default."""
    if not have.hooks:
        return have.is_cray and not have.version.knows_xeon_phi
    return MPP_HOOK in have.hooks and have.hooks[MPP_HOOK].enabled


def as_select(resources: dict[str, str]) -> dict[str, str | None]:
    """The changes to the resources. A host or vnode beside them names the login node that starts the job."""
    given = {name: resources[name] for name in MPP_RESOURCES if resources.get(name)}
    if not given:
        return {}
    if "select" in resources or "place" in resources:
        raise Refused("mpp resources cannot be used with select or place.", next(iter(given)))
    width, on_node, depth = (int(number(given.get(name, "1")) or 0) for name in MPP_RESOURCES[:3])
    if min(width, on_node) < 1:
        raise Refused("mppwidth and mppnppn are at least 1.", "mppwidth" if width < 1 else "mppnppn")
    words = [str(-(-width // on_node))] if "mppwidth" in given else []
    words += [f"ncpus={on_node * depth}"] if given.keys() & {"mppnppn", "mppdepth"} else []
    words += [f"mpiprocs={on_node}"] if "mppnppn" in given else []
    words += [f"{new}={given[old]}" for old, new in _AS_THEY_ARE.items() if old in given]
    words += [f"PBScraylabel_{label}=True" for label in items(given.get("mpplabels"))]
    chunks = [":".join([*words, "vntype=cray_compute"])]
    if login := [f"{name}={resources[name]}" for name in ("vnode", "host") if name in resources]:
        chunks.insert(0, ":".join(["1:ncpus=1", *login]))
    changes: dict[str, str | None] = {"select": "+".join(chunks), "host": None, "vnode": None}
    return changes | ({"place": "scatter"} if "mppnppn" in given else {})


def named_vnodes(have: State, resources: dict[str, str]) -> set[str] | None:
    """The only ones that the job may have, if mppnodes says so."""
    if not resources.get("mppnodes"):
        return None
    try:
        nids = set(map(str, parse_nids(resources["mppnodes"])))
    except ValueError as error:
        raise Refused(f"Illegal value for mppnodes: {error}.", "mppnodes") from None
    names = {
        name
        for name, vnode in have.vnodes.items()
        if vnode.get(NID) in nids and resources.get("mpphost") in (None, vnode.get(CRAY_HOST))
    }
    if not names:
        raise Refused(f"No vnode has one of the nids of mppnodes={resources['mppnodes']}.", "mppnodes")
    return names
