"""What a complex should become: plain values, already checked and in PBS's spelling. None unsets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..ranges import fold_names
from ..state.model import Resource, State, Values
from ..state.sched_config import SchedConfig, Setting
from ..state.schema import Schema

Changes = dict[str, str | None]
# From jobs by id to the resources that some of them are to be given.
JobChanges = Callable[[dict[str, Values]], dict[str, Values]]
# In place of a resource's name: the queue that a job is to be moved to.
QUEUE = ".queue"


@dataclass
class WantedResource:
    resource: Resource
    source: str
    absent: bool = False
    force: bool = False


@dataclass
class WantedHook:
    source: str
    attributes: Changes = field(default_factory=dict)
    body: bytes | None = None
    config: bytes | None = field(default=None, repr=False)
    absent: bool = False
    remark: str = ""
    # The site's variables name it, so no feature overrules them.
    is_named_by_site: bool = False
    # It is changed only once the vnodes have their values.
    is_late: bool = False


@dataclass
class Wanted:
    have: State
    resources: dict[str, WantedResource] = field(default_factory=dict)
    vnodes: dict[str, Changes] = field(default_factory=dict)
    absent_vnodes: list[str] = field(default_factory=list)
    # `have` already shows these nodes, which are to be created with these attributes, and lacks those that are to go.
    new_nodes: dict[str, Values] = field(default_factory=dict)
    deleted_nodes: dict[str, dict[str, Values]] = field(default_factory=dict)
    # The nodes that pbs_nodes says are absent, and those whose MoM has not yet said what vnodes it has.
    absent_hosts: set[str] = field(default_factory=set)
    unreported_nodes: set[str] = field(default_factory=set)
    # Of the vnodes that the hook for new nodes has held, those that it has done with.
    released_vnodes: list[str] = field(default_factory=list)
    queues: dict[str, Changes] = field(default_factory=dict)
    absent_queues: set[str] = field(default_factory=set)
    server: Changes = field(default_factory=dict)
    sched: Changes = field(default_factory=dict)
    # Each is created if need be. Only the `started_scheds` get their daemon started.
    other_scheds: dict[str, Changes] = field(default_factory=dict)
    started_scheds: set[str] = field(default_factory=set)
    absent_scheds: set[str] = field(default_factory=set)
    other_sched_configs: dict[str, dict[str, list[Setting]]] = field(default_factory=dict)
    # The files beside sched_config, by scheduler and name. None deletes one.
    priv_files: dict[tuple[str, str], bytes | None] = field(default_factory=dict)
    # The command of each dynamic resource, for every scheduler. None takes its line away.
    dynamic_resources: dict[str, str | None] = field(default_factory=dict)
    sched_config: dict[str, list[Setting]] = field(default_factory=dict)
    sched_files: dict[str, bytes] = field(default_factory=dict)
    # Resources that must be on the schedulers' resources lines, or must not.
    placed: dict[str, bool] = field(default_factory=dict)
    hooks: dict[str, WantedHook] = field(default_factory=dict)
    # A hook that records what is about to be done, and so is written before all else.
    journal: tuple[str, WantedHook] | None = None
    # New hooks that are no reason to write by themselves.
    with_any_change: dict[str, WantedHook] = field(default_factory=dict)
    job_changes: JobChanges | None = None
    # More than one where more can be done once this has been applied.
    most_passes: int = 1
    notes_on_what_stays: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    schema: Schema = field(init=False)

    def __post_init__(self) -> None:
        self.schema = Schema(self.have)

    def define(self, wanted: WantedResource) -> None:
        self.resources[wanted.resource.name] = wanted
        self.schema.add_resource(wanted.resource)

    def set_vnodes(self, names: Iterable[str], values: Changes) -> None:
        if values:
            for name in names:
                self.vnodes.setdefault(name, {}).update(values)

    def vnode_value(self, name: str, key: str) -> str | None:
        """What the vnode will hold once all that is wanted so far has been applied."""
        changes = self.vnodes.get(name)
        return changes[key] if changes and key in changes else self.have.vnodes[name].get(key)

    def vnode(self, name: str) -> dict[str, str]:
        have = self.have.vnodes[name]
        return _merged(have, self.vnodes[name]) if name in self.vnodes else have

    def queue(self, name: str) -> dict[str, str]:
        return _merged(self.have.queues.get(name, {}), self.queues.get(name, {}))

    def queue_names(self) -> list[str]:
        return [name for name in self.have.queues | self.queues if name not in self.absent_queues]

    def sched_names(self) -> list[str]:
        """The default scheduler, and the others that exist once all that is wanted so far has been applied."""
        names = dict.fromkeys(["default", *self.have.scheds, *self.other_scheds])
        return [name for name in names if name not in self.absent_scheds]

    def other_sched(self, name: str) -> dict[str, str]:
        return _merged(self.have.scheds.get(name, {}), self.other_scheds.get(name, {}))

    def server_values(self) -> dict[str, str]:
        return _merged(self.have.server, self.server)

    def sched_values(self) -> dict[str, str]:
        return _merged(self.have.sched, self.sched)

    def final_sched_config(self, sched: str = "default") -> SchedConfig:
        """But for its resources line."""
        held = self.have.sched_configs.get(sched, self.have.sched_config)
        config = SchedConfig(self.sched_files.get(sched, held.data))
        changes = self.sched_config if sched == "default" else self.other_sched_configs.get(sched, {})
        for key, settings in changes.items():
            config = config.with_settings(key, settings)
        return config

    def attributes_of(self, queue: str) -> dict[str, str]:
        """A queue's, or for "" the server's."""
        return self.queue(queue) if queue else self.server_values()

    def placed_resources(self) -> set[str]:
        """What the default scheduler's resources line will name."""
        config = SchedConfig(self.sched_files.get("default", self.have.sched_config.data))
        return {name for name in (*config.placed(self.have.version), *self.placed) if self.placed.get(name, True)}

    def remaining_resources(self) -> list[Resource]:
        """By name, those that exist once all that is wanted so far has been applied."""
        deleted = {name for name, each in self.resources.items() if each.absent}
        return [self.schema.resource(name) for name in sorted((self.have.resources.keys() | self.resources) - deleted)]

    def keeps_hook(self, name: str) -> bool:
        """Whether the hook exists once all that is wanted so far has been applied."""
        return not self.hooks[name].absent if name in self.hooks else name in self.have.hooks

    def withhold_scheduling(self) -> Values:
        """Leave `scheduling` alone, and return what was wanted of it, by qmgr's name for each scheduler."""
        wishes = {f"sched {name}": changes.pop("scheduling", None) for name, changes in self.other_scheds.items()}
        own = self.server.pop("scheduling", None), self.sched.pop("scheduling", None)
        return {target: text for target, text in (wishes | {"server": own[0] or own[1]}).items() if text}

    def note_vnodes(self, names: Iterable[str], text: str) -> None:
        if folded := fold_names(names):
            self.notes.append(f"{folded}: {text}")


def _merged(have: dict[str, str], changes: Changes) -> dict[str, str]:
    return {key: value for key, value in (have | changes).items() if value is not None}
