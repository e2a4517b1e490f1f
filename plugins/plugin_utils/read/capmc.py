"""Read-only questions to capmc and cnselect, asked where the provision hook will ask them."""

import json
from collections.abc import Iterable
from functools import cache

from ..ranges import fold_nids, parse_nids
from ..shell import Reply, Shell, emit
from ..state.xeon_phi_modes import CACHE_PERCENTS, MODES, Capabilities


def probe(shell: Shell, capmc: str, cnselect: str, running: dict[int, str]) -> Capabilities:
    """`running` has the mode that ALPS gives for each Xeon Phi nid in question."""
    nids = fold_nids(running)
    numa, percent = next(iter(running.values())).split("_")
    replies = shell.run(
        emit("get_numa_capabilities", capmc, "get_numa_capabilities", "--nids", nids),
        emit("get_mcdram_capabilities", capmc, "get_mcdram_capabilities", "--nids", nids),
        emit("numa_cfg", cnselect, "-e", f"numa_cfg.eq.{numa}"),
        emit("hbmcachepct", cnselect, "-e", f"hbmcachepct.eq.{percent}"),
    )
    try:
        numas = _capabilities(capmc, "numa", replies, running)
        percents = _capabilities(capmc, "mcdram", replies, running)
        for name in ("numa_cfg", "hbmcachepct"):
            _check_running_mode(cnselect, replies[name], running)
    except ValueError as error:
        return Capabilities({}, str(error))
    return Capabilities({nid: _modes(numas[nid], percents[nid]) for nid in running})


@cache
def _modes(numas: str, mcdrams: str) -> tuple[str, ...]:
    percents = {CACHE_PERCENTS.get(word, word) for word in mcdrams.split(",")}
    return tuple(mode for mode in MODES if mode.split("_")[0] in numas.split(",") and mode.split("_")[1] in percents)


def _capabilities(capmc: str, subject: str, replies: dict[str, Reply], nids: Iterable[int]) -> dict[int, str]:
    command = f"get_{subject}_capabilities"
    reply, failed = replies[command], f"{capmc} {command} does not work on the server's host"
    if reply.status:
        raise ValueError(f"{failed}: {reply.problem}")
    try:
        answer = json.loads(reply.output)
        rows = answer.get("nids", [])
        errors = [f"e={row['e']} {row.get('err_msg', '')}" for row in (answer, *rows) if row.get("e", 0) != 0]
        found = {} if errors else {int(row["nid"]): str(row[f"{subject}_cfg"]) for row in rows}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ValueError(f"{failed}: its answer is not the JSON expected: {reply.output[:200]!r}") from None
    if errors:
        raise ValueError(f"{failed}: {errors[0]}")
    if missing := set(nids) - found.keys():
        raise ValueError(f"{failed}: it does not know nids {fold_nids(missing)} as Xeon Phi nodes")
    return found


def _check_running_mode(cnselect: str, reply: Reply, running: dict[int, str]) -> None:
    failed = f"the running mode cannot be read on the server's host with {cnselect}"
    if reply.status:
        raise ValueError(f"{failed}: {reply.problem}")
    text = reply.output.decode(errors="replace").strip()
    try:
        listed = parse_nids(text)
    except ValueError:
        listed = []
    if running.keys().isdisjoint(listed):
        raise ValueError(f"{failed}: it answered {text[:80]!r}, not the nids that ALPS names")
