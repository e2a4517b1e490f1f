"""A plan: the steps that turn what a complex has into what is wanted, each with its line for people."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..ranges import fold_names
from ..request.text import for_qsub
from ..state.model import Values
from ..state.values import LONGEST_TEXT, is_list
from ..want.model import QUEUE, Changes, JobChanges


@dataclass(frozen=True)
class Command:
    """One line for qmgr. An import's content follows it, and is never shown."""

    line: str
    content: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class VnodeWrite:
    names: list[str]
    values: Changes
    kinds: dict[str, str]
    # PBS copies a vnode's new state to its MoM. A `down` that is left in it stops every job of that MoM.
    clears_down: bool = False

    def lines(self, name: str) -> list[str]:
        return assignments(f"node {name}", self.values, self.kinds, self.clears_down)


@dataclass(frozen=True)
class VnodeDeletion:
    names: list[str]


@dataclass(frozen=True)
class ResourceDeletion:
    """PBS takes unrelated settings out of its database with a resource, so they are saved again at once.

    Without a `name`, this only saves them again. Unsetting `spare_key`, which no vnode has, saves the vnodes.
    """

    name: str
    spare_key: str


@dataclass(frozen=True)
class FileWrite:
    """`path` is absolute, or starts at PBS_HOME. None stands for no file. `sched` names the scheduler that reads it."""

    path: str
    old: bytes | None = field(repr=False)
    new: bytes | None = field(repr=False)
    sched: str = ""
    mode: str = ""


@dataclass(frozen=True)
class SchedulerStep:
    """`action` is hup, prepare, start or stop. The first of the `directories` is its sched_priv."""

    action: str
    name: str
    directories: tuple[str, ...]
    port: str = ""


@dataclass(frozen=True)
class NodeCreation:
    """`identity` is what PBS takes only at creation, where each of the `names` has its own Mom."""

    names: list[str]
    identity: dict[str, Values]
    values: Changes
    kinds: dict[str, str]

    def lines(self, name: str) -> list[str]:
        """One request, so that the node is never there without its values."""
        first, *rest = assignments(f"node {name}", self.identity.get(name, {}) | self.values, self.kinds) or [
            f"set node {name}"
        ]
        return [first.replace("set", "create", 1).replace("state += offline", "state = offline"), *rest]


@dataclass(frozen=True)
class JobWrite:
    """Jobs come and go, so `changes_of` is asked again when its turn comes. `planned` is what it said to the planner."""

    changes_of: JobChanges
    planned: list[list[str]]


Step = Command | VnodeWrite | NodeCreation | VnodeDeletion | ResourceDeletion | FileWrite | SchedulerStep | JobWrite
# Few enough for one pbs_timeout: qalter connects anew for each job, and OpenPBS 23 takes 500 connections a minute.
_JOBS_IN_A_CALL = 200


# The key of a Change to whether an object exists. Its value is "yes", or a resource's type and flag.
EXISTS = "exists"


@dataclass(frozen=True)
class Change:
    """One value, from and to. `kind` is resource, queue, server, sched, sched_config, file, node, vnode or hook."""

    kind: str
    names: list[str]
    key: str
    before: str | None = field(repr=False)
    after: str | None = field(repr=False)


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    diff: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    def record(self, kind: str, names: list[str], before: Mapping[str, str | None], after: Changes) -> None:
        self.changes += [Change(kind, names, key, before.get(key), text) for key, text in after.items()]

    def add(self, text: str, *steps: Step | str) -> None:
        self.diff += [text] if text else []
        self.steps += [Command(step) if isinstance(step, str) else step for step in steps]

    def extend(self, other: "Plan") -> None:
        self.steps += other.steps
        self.diff += other.diff
        self.notes += other.notes
        self.changes += other.changes

    @property
    def sets_only_server_and_scheds(self) -> bool:
        return len(self.steps) == len(self.changes) and all(each.kind in ("server", "sched") for each in self.changes)

    def commands(self) -> list[str]:
        """The qmgr and qalter commands, with a range in place of a command for each vnode."""
        lines = []
        for step in self.steps:
            if isinstance(step, Command):
                lines.append(step.line)
            elif isinstance(step, VnodeWrite | NodeCreation):
                lines += step.lines(fold_names(step.names))
            elif isinstance(step, VnodeDeletion):
                lines.append(f"delete node {fold_names(step.names)}")
            elif isinstance(step, ResourceDeletion) and step.name:
                lines.append(f"delete resource {step.name}")
            elif isinstance(step, JobWrite):
                lines += [shlex.join(command) for command in step.planned]
        return lines


def job_commands(changes: dict[str, Values]) -> list[list[str]]:
    """One call serves all the jobs that are given the same."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, resources in changes.items():
        options = [word for resource, text in resources.items() for word in ("-l", f"{resource}={for_qsub(text)}")]
        command = ("qmove", resources[QUEUE]) if QUEUE in resources else ("qalter", *options)
        alike.setdefault(command, []).append(name)
    return [
        [*options, *names[start : start + _JOBS_IN_A_CALL]]
        for options, names in alike.items()
        for start in range(0, len(names), _JOBS_IN_A_CALL)
    ]


def quoted(text: str) -> str:
    if text.replace("_", "").replace(":", "").isalnum():
        return text
    return f"'{text}'" if '"' in text else f'"{text}"'


def assignments(target: str, values: Changes, kinds: dict[str, str], clears_down: bool = False) -> list[str]:
    """The fewest qmgr lines that give `target` these values, in their order."""
    unset = [key for key, text in values.items() if text is None and key != "state"]
    lines = [f"unset {target} {', '.join(unset)}"] if unset else []
    start = len(lines)
    for key, text in values.items():
        if key == "state" and clears_down:
            parts = ["state = offline" if text == "offline" else 'state -= "offline,down"']
        elif key == "state":
            # = would also wipe the states that PBS itself keeps.
            parts = ["state += offline" if text == "offline" else "state -= offline"]
        else:
            pieces = [] if text is None else _pieces(text) if is_list(kinds.get(key, "")) else [text]
            parts = [f"{key} {'+=' if position else '='} {quoted(piece)}" for position, piece in enumerate(pieces)]
        for part in parts:
            if len(lines) > start and len(parts) == 1 and len(lines[-1]) + len(part) < LONGEST_TEXT:
                lines[-1] += f", {part}"
            else:
                lines.append(f"set {target} {part}")
    return lines


def _pieces(text: str) -> list[str]:
    pieces = []
    while len(text) > LONGEST_TEXT and (cut := text.rfind(",", 0, LONGEST_TEXT + 1)) > 0:
        pieces.append(text[:cut])
        text = text[cut + 1 :]
    return [*pieces, text]


def text_of_content(data: bytes) -> str:
    """A file's bytes, whatever they are, as a Change holds them."""
    return data.decode(errors="surrogateescape")


def content_of_text(text: str | None) -> bytes:
    return (text or "").encode(errors="surrogateescape")


def change_text(key: str, old: str | None, new: str | None) -> str:
    if new is None:
        return f"{key} unset (was {old})"
    return f"{key} = {new}" + ("" if old is None else f" (was {old})")
