"""Where PBS disagrees with ALPS."""

from collections import Counter
from collections.abc import Iterator

from ..explain.matcher import Matcher
from ..explain.qsub import Submission
from ..findings import ADVICE, SERIOUS, WARNING, Finding
from ..policies.record import Record
from ..state.alps import Alps
from ..state.model import HBMEM, VNTYPE, State, is_provisioning, items
from ..state.values import meaning, total
from ..want.model import Wanted

_TEXTS = {
    "missing": (
        SERIOUS,
        "ALPS has these nodes up for batch, but they have no vnode in service",
        "No job runs on them",
        "HUP the MoM on a login node",
    ),
    "not_up": (
        WARNING,
        "PBS offers these vnodes, but ALPS does not have them up for batch",
        "Jobs placed there fail to start",
        "HUP the MoM on a login node",
    ),
    "taken_for_plain": (
        SERIOUS,
        "PBS takes these Xeon Phi nodes for plain ones",
        "Jobs that ask for hbmem or a mode never get them",
        "HUP the MoM",
    ),
    "current_aoe": (
        SERIOUS,
        "current_aoe is not the mode that the node runs",
        "Jobs start in the wrong mode, without a reboot",
        "unset current_aoe and HUP the MoM; before 18.1, run site",
    ),
    "hbmem": (
        WARNING,
        "hbmem is not what the node has",
        "Jobs are placed by the wrong amount",
        "unset it and HUP the MoM; before 18.1, unset it and run site",
    ),
    "vntype": (
        WARNING,
        "these vnodes' vntype differs from that of like nodes",
        "Requests by vntype miss them, or reach them by surprise",
        "set it in pbs_vnodes",
    ),
}


def findings(have: State, alps: Alps, wanted: Wanted) -> Iterator[Finding]:
    found: dict[str, list[str]] = {check: [] for check in _TEXTS}
    vntypes: dict[tuple[object, ...], dict[str, str]] = {}
    for nid, node in alps.nodes.items():
        names = have.live(alps.vnodes(have, nid))
        vnodes = [have.vnodes[name] for name in names]
        if any(map(is_provisioning, vnodes)):
            continue
        if node.serves_batch != bool(names):
            found["missing" if node.serves_batch else "not_up"] += names or [f"{alps.mpp_host}_{nid}"]
        elif names and node.xeon_phi:
            hbmem = total("size", (vnode.get(HBMEM) for vnode in vnodes))
            modes = {vnode["current_aoe"] for vnode in vnodes if "current_aoe" in vnode}
            found["taken_for_plain"] += names if have.version.knows_xeon_phi and not hbmem and not modes else []
            found["current_aoe"] += names if modes - {node.mode} else []
            is_chosen = HBMEM in wanted.vnodes.get(names[0], {}) and have.version.knows_xeon_phi
            found["hbmem"] += names if hbmem and hbmem != meaning("size", node.hbmem) and not is_chosen else []
        # A role that is added goes last, so like nodes share their first value.
        for name, vnode in zip(names, vnodes, strict=True):
            if VNTYPE not in wanted.vnodes.get(name, {}):
                vntypes.setdefault((node.xeon_phi, node.cores, node.mem, node.accelerators), {})[name] = "".join(
                    items(vnode.get(VNTYPE))[:1]
                )
    for alike in vntypes.values():
        usual = Counter(alike.values()).most_common(1)[0][0]
        found["vntype"] += [name for name, vntype in alike.items() if vntype != usual]
    yield from (Finding(check, *_TEXTS[check], names) for check, names in found.items() if names)
    yield from _fence(have, alps)


def _fence(have: State, alps: Alps) -> Iterator[Finding]:
    xeon_phi = {name for _, _, names in alps.xeon_phi_nodes(have) for name in names}
    has_others = any(node.serves_batch and not node.xeon_phi for node in alps.groups)
    if not xeon_phi or not have.queues:
        return
    matcher, fence = Matcher(have), Record.installed(have).variables.get("xeon_phi", {}).get("fence")
    plain = matcher.answer(Submission(resources={"select": "1"}))
    reached = [name for names in plain.vnodes for name in names if name in xeon_phi]
    if reached and has_others and fence not in ("priority", "sort_key"):
        is_hole = fence is not None
        fix = "run the playbook site" if is_hole else "set pbs_xeon_phi.fence"
        yield Finding(
            "fence",
            WARNING if is_hole else ADVICE,
            "plain jobs can reach Xeon Phi nodes",
            "They may run on slow cores",
            fix,
            reached,
        )
    elif plain.vnodes and not reached and not fence:
        asking = matcher.answer(Submission(resources={"select": "1:hbmem=1mb"}))
        if (
            asking.obstacle
            and asking.obstacle.resource not in ("queue", "aoe")
            and any(HBMEM in have.vnodes[name] for name in xeon_phi)
        ):
            consequence = "A job that asks for Xeon Phi by hbmem or aoe alone never runs"
            yield Finding(
                "fence",
                WARNING,
                "a default_chunk shuts all jobs out of Xeon Phi nodes",
                consequence,
                "use the strict fence instead",
                sorted(xeon_phi),
            )
