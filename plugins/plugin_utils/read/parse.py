"""Makes a State of PBS's replies, whether they came from a server or from a snapshot."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from ..errors import PbsError, blame
from ..state import catalog
from ..state.model import CutDeletion, Hook, Resource, State, Values
from ..state.sched_config import SchedConfig
from ..state.versions import NEWEST, Version
from . import extra_attributes, layout, workload
from .listings import parse_blocks, parse_printed, parse_vnodes, with_comments_on_one_line


def parse_state(files: dict[str, bytes]) -> State:
    state = State(files)
    for path in (layout.PRINTED, layout.VNODES):
        if path in files and not files[path].strip():
            raise PbsError(f"{path} is empty")
    with blame(layout.PRINTED):
        printed, _ = parse_printed(files.get(layout.PRINTED, b""))
        if files.get(layout.PRINTED) and not printed["server"]:
            raise ValueError("it is cut short before the server's attributes")
    with blame(layout.VNODES):
        state.vnodes = parse_vnodes(files.get(layout.VNODES, b""))
    # qstat garbles some strings and `print server` omits some attributes; together they are right.
    status = _blocks(files, layout.SERVER, "Server", printed["server"].values())
    state.server = next(iter(status.values()), {}) | printed["server"].get("", {})
    state.version = _version(state)
    status = _blocks(files, layout.QUEUE_STATUS, "Queue", printed["queue"].values())
    state.queues = {name: status.get(name, {}) | values for name, values in printed["queue"].items()}
    with blame(layout.PRINTED_SCHEDS):
        printed_scheds = parse_printed(files.get(layout.PRINTED_SCHEDS, b""))[0]["sched"]
    scheds = _blocks(files, layout.SCHEDS, "Sched", printed_scheds.values())
    state.scheds = {"default" if "@" in name else name: values for name, values in scheds.items()}
    for name in ("default", *state.scheds):
        if layout.sched_config(name) in files:
            state.sched_configs[name] = SchedConfig(files[layout.sched_config(name)])
    _add_host_facts(state)
    state.resources = _resources(state, printed["resource"])
    state.extra_attributes = extra_attributes.found_in(state)
    _add_hooks(state)
    add_workload(state, files)
    leftovers = files.get(layout.LIVE + "markers", b"").decode(errors="replace").split()
    state.unsignalled = [name[4:] for name in leftovers if name.startswith("hup-") and name[4:] in state.sched_configs]
    state.held_vnodes = [name[5:] for name in leftovers if name.startswith("held-")]
    state.cut_deletion = _cut_deletion(files)
    return state


def _add_host_facts(state: State) -> None:
    for path, data in state.files.items():
        if found := re.fullmatch(r"sched_priv(?:_([\w-]+))?/(.+)", path):
            state.priv_files[found[1] or "default", found[2]] = data
        elif path.startswith(layout.UNSTARTED):
            state.unstarted_scheds.add(path.removeprefix(layout.UNSTARTED))
    state.home = state.files.get(layout.HOME, b"").decode(errors="replace")
    state.home = state.home or state.sched.get("sched_priv", "/var/spool/pbs/").rpartition("/")[0]
    with suppress(ValueError):
        state.now = datetime.fromisoformat(state.files.get(layout.LOCAL_TIME, b"").decode(errors="replace").strip())


def _cut_deletion(files: dict[str, bytes]) -> CutDeletion | None:
    if layout.DELETION not in files:
        return None
    resource, _, before = files[layout.DELETION].partition(b"\n")
    with blame("PBS_HOME/hpcops/deletion"):
        printed, _ = parse_printed(before)
    server = printed["server"].get("", {})
    return CutDeletion(resource.decode(errors="replace"), server, printed["queue"], layout.RESTARTED in files)


def add_workload(state: State, files: dict[str, bytes]) -> None:
    state.files |= files
    state.has_workload = layout.JOBS in state.files
    state.jobs = workload.parse_kept(files.get(layout.JOBS, b""), workload.JOBS)
    state.reservations = workload.parse_kept(files.get(layout.RESERVATIONS, b""), workload.RESERVATIONS)


def _blocks(files: dict[str, bytes], path: str, title: str, printed: Iterable[Values] = ()) -> dict[str, Values]:
    with blame(path):
        return parse_blocks(with_comments_on_one_line(files.get(path, b""), printed), title)


def _version(state: State) -> Version:
    if layout.SERVER in state.files and "pbs_version" not in state.server:
        raise PbsError(f"{layout.SERVER}: it is cut short before pbs_version")
    versions = (each.get("pbs_version", "") for each in (state.server, *state.vnodes.values()))
    text = next((version for version in versions if re.search(r"[0-9]", version)), "")
    return Version.of(text, has_mailer="mailer" in state.server) if text else Version()


def is_torque(state: State) -> bool:
    return (
        state.version.is_torque
        or "next_job_number" in state.server
        or any("np" in vnode for vnode in state.vnodes.values())
    )


def _resources(state: State, printed: dict[str, Values]) -> dict[str, Resource]:
    # PBS Pro 12 keeps its custom resources in resourcedef alone.
    defined: dict[str, Values] = {}
    for line in state.files.get(layout.RESOURCEDEF, b"").decode(errors="replace").splitlines():
        if words := line.partition("#")[0].split():
            defined[words[0]] = dict(re.findall(r"(type|flag)\s*=\s*(\w+)", line.partition("#")[0]))
    resources = dict(catalog.builtin_resources(state.version))
    builtin = {name.lower() for name in resources}
    for name, values in (defined | printed).items():
        if name.lower() not in builtin:
            resources[name] = Resource(
                name, values.get("type", "string" if name in printed else "long"), values.get("flag", "")
            )
    # Vendor builds may have it earlier; every vnode shows what is assigned of a built-in consumable.
    if "hbmem" not in resources and "resources_assigned.hbmem" in next(iter(state.vnodes.values()), {}):
        resources["hbmem"] = catalog.builtin_resources(NEWEST)["hbmem"]
    return resources


def _add_hooks(state: State) -> None:
    with blame(layout.HOOKS):
        printed, contents = parse_printed(state.files.get(layout.HOOKS, b""))
    for name, values in (printed["hook"] | _blocks(state.files, layout.BUILTIN_HOOKS, "Hook")).items():
        attributes = {key: value for key, value in values.items() if value.strip('"')}
        # qmgr prints no built-in hook.
        config = contents.get((name, "config")) or state.files.get(f"{layout.HOOK_FILES}{name}.CF", b"")
        state.hooks[name] = Hook(attributes, contents.get((name, "python"), b""), config)
    for path, data in state.files.items():
        if path.startswith(layout.HOOK_FILES) and path.endswith(".HK"):
            state.hook_files[path[len(layout.HOOK_FILES) : -3]] = data
