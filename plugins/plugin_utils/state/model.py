"""A PBS complex as it was read. Values are PBS's own text, under keys like resources_available.ncpus."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from .inventory import Inventory, short_name
from .on_demand import CrayFacts, NeedsAlps, NeedsWorkload
from .sched_config import SchedConfig
from .versions import Version

if TYPE_CHECKING:
    from .alps import Alps

Values = dict[str, str]

AVAILABLE = "resources_available."
AOE = AVAILABLE + "aoe"
CRAY_HOST = AVAILABLE + "PBScrayhost"
HBMEM = AVAILABLE + "hbmem"
HOST = AVAILABLE + "host"
NID = AVAILABLE + "PBScraynid"
VNTYPE = AVAILABLE + "vntype"
# Marks a job whose request cannot be told from its owner's text, on a PBS whose qstat has only the plain listing.
UNREADABLE = "request_is_unreadable"
# The files of a scheduler's sched_priv. The default scheduler's also has a folder with the dynamic resources' scripts.
SCHED_CONFIG, RESOURCE_GROUP, HOLIDAYS, DEDICATED_TIME = PRIV_FILES = (
    "sched_config",
    "resource_group",
    "holidays",
    "dedicated_time",
)
SCRIPTS = "dynamic_resources/"
# That of the default scheduler.
OWN_PARTITION = "pbs-default"


def items(text: str | None) -> list[str]:
    """The members of a string_array."""
    return [item.strip() for item in text.split(",") if item.strip()] if text else []


def has_state(vnode: Values, *flags: str) -> bool:
    state = vnode.get("state", "free")
    return state != "free" and any(flag in flags for flag in items(state))


def is_stale(vnode: Values) -> bool:
    return "Stale" in vnode.get("state", "")


def is_unreported(vnode: Values) -> bool:
    """Of a node's own vnode: its MoM has not yet said what the host has."""
    return has_state(vnode, "state-unknown", "initializing") or AVAILABLE + "mem" not in vnode


def is_provisioning(vnode: Values) -> bool:
    return has_state(vnode, "provisioning", "wait-provisioning")


@dataclass(frozen=True)
class Resource:
    name: str
    type: str
    flag: str = ""
    builtin: bool = False

    @property
    def definition(self) -> str:
        return f"{self.type} {''.join(sorted(self.flag))}".strip()

    @property
    def per_host(self) -> bool:
        return "h" in self.flag

    @property
    def consumable(self) -> bool:
        return "n" in self.flag or "f" in self.flag


@dataclass
class Hook:
    attributes: Values
    body: bytes = b""
    config: bytes = field(default=b"", repr=False)

    @property
    def builtin(self) -> bool:
        return self.attributes.get("type") == "pbs"

    @property
    def enabled(self) -> bool:
        return self.attributes.get("enabled") == "true"

    @property
    def events(self) -> list[str]:
        return items(self.attributes.get("event"))


@dataclass
class CutDeletion:
    """A `delete resource` after which no run saved the limits again. They are as they were before it."""

    resource: str
    server: Values
    queues: dict[str, Values]
    is_restarted: bool


@dataclass
class State:
    """Parts that were not read, or that a snapshot lacks, are empty; `files` shows which were."""

    files: dict[str, bytes] = field(repr=False)
    version: Version = field(default_factory=Version)
    server: Values = field(default_factory=dict)
    scheds: dict[str, Values] = field(default_factory=dict)
    sched_configs: dict[str, SchedConfig] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)
    queues: dict[str, Values] = field(default_factory=dict)
    vnodes: dict[str, Values] = field(default_factory=dict)
    hooks: dict[str, Hook] = field(default_factory=dict)
    hook_files: dict[str, bytes] = field(default_factory=dict)
    jobs: dict[str, Values] = field(default_factory=dict)
    reservations: dict[str, Values] = field(default_factory=dict)
    # Schedulers whose file an interrupted run wrote without telling them.
    unsignalled: list[str] = field(default_factory=list)
    cut_deletion: CutDeletion | None = None
    has_workload: bool = False
    cray: CrayFacts = field(default_factory=CrayFacts)
    # By kind of object, the settable attributes that it shows and that no OpenPBS has, with their types.
    extra_attributes: dict[str, dict[str, str]] = field(default_factory=dict)

    # By scheduler and name, also those that a deleted scheduler has left.
    priv_files: dict[tuple[str, str], bytes] = field(default_factory=dict)
    # The further schedulers that do not run, or would not start with PBS.
    unstarted_scheds: set[str] = field(default_factory=set)
    # The vnodes that the hook for new nodes has taken offline.
    held_vnodes: list[str] = field(default_factory=list)
    # PBS_HOME, and the clock of the server's host. A snapshot may know neither.
    home: str = ""
    now: datetime = field(default_factory=datetime.now)
    inventory: Inventory = field(default_factory=Inventory, compare=False)

    def scheduler_of(self, queue: str) -> str:
        """Empty if none serves the queue's partition."""
        partition = self.queues.get(queue, {}).get("partition", OWN_PARTITION)
        served = (name for name, values in self.scheds.items() if partition in items(values.get("partition")))
        return "default" if partition == OWN_PARTITION else next(served, "")

    def priv_directory(self, sched: str) -> str:
        """Absolute, or from PBS_HOME."""
        return self.scheds.get(sched, {}).get("sched_priv", "sched_priv" + ("" if sched == "default" else f"_{sched}"))

    def require_workload(self) -> None:
        if not self.has_workload:
            raise NeedsWorkload

    def require_alps(self, inventory: bool = False) -> "Alps | None":
        """None on a cluster that is not a Cray."""
        if not self.is_cray:
            return None
        if not self.cray.alps or (inventory and not self.cray.is_inventory_asked):
            raise NeedsAlps(inventory)
        self.cray.alps.check_against(self)
        return self.cray.alps

    def attributes_of(self, queue: str) -> Values:
        """A queue's, or for "" the server's."""
        return self.queues.get(queue, {}) if queue else self.server

    @property
    def sched(self) -> Values:
        return self.scheds.get("default", {})

    @property
    def sched_config(self) -> SchedConfig:
        return self.sched_configs.get("default") or SchedConfig(b"")

    @cached_property
    def cray_hosts(self) -> set[str]:
        return {vnode[CRAY_HOST] for vnode in self.vnodes.values() if CRAY_HOST in vnode}

    @property
    def is_cray(self) -> bool:
        return bool(self.cray_hosts) or "PBScraynid" in self.resources

    @cached_property
    def hosts(self) -> dict[str, list[str]]:
        """Each host's vnodes. A stale vnode's host is not to be believed."""
        hosts: dict[str, list[str]] = {}
        for name, vnode in self.vnodes.items():
            if not is_stale(vnode):
                hosts.setdefault(vnode.get(HOST, name), []).append(name)
        return hosts

    @cached_property
    def nodes(self) -> dict[str, list[str]]:
        """What `create node` made, each with the vnodes that only its MoM reports. Its own vnode is the first."""
        by_mom: dict[tuple[str, str], list[str]] = {}
        for name, vnode in self.vnodes.items():
            if "," not in (mom := vnode.get("Mom", name)):
                by_mom.setdefault((mom, vnode.get("Port", "")), []).append(name)
        found = {}
        for (mom, _), names in by_mom.items():
            own = next((name for name in names if short_name(name).lower() == short_name(mom).lower()), names[0])
            if NID not in self.vnodes[own] or "cray_login" in self.vnodes[own].get(VNTYPE, ""):
                found[own] = [own, *(name for name in names if name != own)]
        return found

    @cached_property
    def natural_vnodes(self) -> dict[str, list[str]]:
        """Of each host with several vnodes, the vnode that has the host's name, with the others."""
        found = {}
        for host, names in self.hosts.items():
            if len(names) > 1:
                for name in names:
                    if name == host or (name.partition(".")[0] == host and "[" not in name):
                        found[name] = [other for other in names if other != name]
        return found

    def vnodes_named(self, name: str) -> list[str]:
        """The vnode of this name, and all vnodes of the host of this name."""
        own = [name] if name in self.vnodes else []
        return list(dict.fromkeys(own + self.natural_vnodes.get(name, []) + self.hosts.get(name, [])))

    @cached_property
    def cray_nodes(self) -> dict[tuple[str, int], list[str]]:
        """The vnodes of each (Cray host, nid), stale ones too while they still say whose they are."""
        nodes: dict[tuple[str, int], list[str]] = {}
        for name, vnode in self.vnodes.items():
            if vnode.get(NID, "").isdecimal() and "cray_login" not in vnode.get(VNTYPE, ""):
                nodes.setdefault((vnode.get(CRAY_HOST, ""), int(vnode[NID])), []).append(name)
        return nodes

    @cached_property
    def down_by_themselves(self) -> set[str]:
        """The vnodes that are down although their MoM is up, as after a failed provision."""
        down = {name for name, vnode in self.vnodes.items() if has_state(vnode, "down")}
        if not down:
            return down
        texts = {self.vnodes[name].get("Mom") for name in self.live(list(self.vnodes)) if name not in down}
        up = {mom for text in texts for mom in items(text)}
        return {name for name in down if not up.isdisjoint(items(self.vnodes[name].get("Mom")))}

    def live(self, names: list[str]) -> list[str]:
        return [name for name in names if not is_stale(self.vnodes[name])]

    def provision_hook_files(self) -> list[str]:
        """The hooks that will claim the provision event at the next server start."""
        return [name for name, text in self.hook_files.items() if PROVISION_LINE.search(text)]


PROVISION_LINE = re.compile(rb"^event=provision\s*?(\n|\Z)", re.M)


def table(values: Values, name: str) -> Values:
    return {key.partition(".")[2]: text for key, text in values.items() if key.startswith(f"{name}.")}


def is_waiting(job: Values) -> bool:
    """An array that has begun still has subjobs to start."""
    return job.get("job_state") in ("Q", "H", "W", "B") and UNREADABLE not in job


def is_suspended(job: Values) -> bool:
    """The server's state_count has these among the running jobs."""
    return job.get("job_state") in ("S", "U")
