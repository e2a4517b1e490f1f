"""Carries out a plan's steps on the server, in as few remote executions as showing progress allows."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from ..errors import Interrupted, PbsError
from ..findings import some
from ..plan.model import (
    Command,
    FileWrite,
    JobWrite,
    NodeCreation,
    ResourceDeletion,
    SchedulerStep,
    Step,
    VnodeDeletion,
    VnodeWrite,
    job_commands,
)
from ..read import layout, workload
from ..read.live import LAST_WRITER, Server
from ..state.model import State, Values
from ..want.model import QUEUE
from . import bulk, deletion, script
from .script import Task

_SECONDS_BETWEEN_REPORTS = 15
_JOBS_WORTH_A_WORD = 500


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


@dataclass
class Writer:
    server: Server
    have: State
    say: Callable[[str], None]
    method: str = "auto"

    def __post_init__(self) -> None:
        self._last_writer = self.have.files.get(LAST_WRITER, b"").decode(errors="replace").strip()
        self.notes: list[str] = []
        self.used_bulk = False
        # On average while the run writes.
        self._vnode_count = len(self.have.vnodes)

    def write(self, steps: list[Step]) -> None:
        tasks = [script.can_signal(step) for step in steps if isinstance(step, SchedulerStep) and step.action == "hup"]
        for kind, alike in groupby(steps, type):
            run = list(alike)
            if isinstance(run[0], JobWrite):
                self._run(tasks)
                self._alter_jobs(run[0])
                tasks = []
            if kind is VnodeWrite:
                tasks += self._vnode_tasks([step for step in run if isinstance(step, VnodeWrite)])
            tasks += self._qmgr_tasks([step for step in run if isinstance(step, Command)])
            created = [
                line
                for step in run
                if isinstance(step, NodeCreation)
                for name in step.names
                for line in step.lines(name)
            ]
            self._vnode_count += len(created) // 2
            tasks += self._qmgr_tasks(list(map(Command, created)))
            deleted = [name for step in run if isinstance(step, VnodeDeletion) for name in step.names]
            tasks += self._qmgr_tasks([Command(f"delete node {name}") for name in deleted])
            seconds = 0.0005 * len(self.have.vnodes)  # deleting a resource saves every vnode
            tasks += [deletion.task(step, seconds) for step in run if isinstance(step, ResourceDeletion)]
            tasks += [script.write_file(step) for step in run if isinstance(step, FileWrite)]
            tasks += [script.scheduler(step) for step in run if isinstance(step, SchedulerStep)]
        if any(isinstance(step, VnodeWrite) and step.values.get("state", "offline") != "offline" for step in steps):
            tasks.append(script.start_a_cycle())
        self._run(tasks)

    def _alter_jobs(self, step: JobWrite) -> None:
        def pending() -> dict[str, Values]:
            return step.changes_of(workload.parse_kept(self.server.read(("jobs",))[layout.JOBS], workload.JOBS))

        changes = pending()
        # A job that is moved is altered once it is in its new queue. One that cannot be moved stays, and runs there.
        if moves := {name: each for name, each in changes.items() if QUEUE in each}:
            self._run_on_jobs(moves)
            changes = {name: each for name, each in pending().items() if QUEUE not in each}
        if len(changes) > _JOBS_WORTH_A_WORD:
            self.say(
                f"Altering {len(changes):,} waiting jobs, which can take a minute for each 500. It is safe to interrupt."
            )
        problems = self._run_on_jobs(changes)
        # A job that has meanwhile begun or ended is not a failure.
        if problems and (left := list(pending())):
            raise PbsError(f"Jobs {some(left)} could not be altered; alter or delete them. {problems[0][:500]}")

    def _run_on_jobs(self, changes: dict[str, Values]) -> list[str]:
        """Returns what went wrong."""
        calls = [script.job_command(number, command) for number, command in enumerate(job_commands(changes))]
        return [reply.problem for reply in self.server.run(*calls).values() if reply.status] if calls else []

    def _qmgr_tasks(self, commands: list[Command]) -> list[Task]:
        tasks, start, seconds = [], 0, 0.0
        for end, command in enumerate(commands, 1):
            seconds += (
                bulk.request_seconds(self.have, self._vnode_count)
                if command.line.split(None, 2)[1] == "node"
                else 0.002
            )
            if seconds >= _SECONDS_BETWEEN_REPORTS or end == len(commands):
                tasks.append(script.qmgr(commands[start:end], seconds))
                start, seconds = end, 0.0
        return tasks

    def _vnode_tasks(self, writes: list[VnodeWrite]) -> list[Task]:
        in_bulk, rest = bulk.split(self.have, writes)
        saved_seconds = (_requests(writes) - _requests(rest)) * bulk.request_seconds(self.have, self._vnode_count)
        pays = self.method == "bulk" or (self.method == "auto" and saved_seconds > 1.5 * bulk.hook_seconds(self.have))
        self.used_bulk = bool(in_bulk) and pays and self.have.version.has_periodic_server_hooks
        commands = []
        for write in rest if self.used_bulk else writes:
            lines = [line.partition("\0") for line in write.lines("\0")]
            commands += [Command(head + name + tail) for name in write.names for head, _, tail in lines]
        return ([bulk.task(self.have, in_bulk)] if self.used_bulk else []) + self._qmgr_tasks(commands)

    def _run(self, tasks: list[Task]) -> None:
        total = sum(task.seconds for task in tasks)
        if total > _SECONDS_BETWEEN_REPORTS:
            self.say(
                f"Writing will take about {duration(total)}, and the server answers slowly meanwhile. It is safe to interrupt."
            )
        started, done = time.monotonic(), 0.0
        while tasks:
            batch: list[Task] = []
            while tasks and (sum(task.seconds for task in batch) < _SECONDS_BETWEEN_REPORTS or tasks[0].seconds < 1):
                batch.append(tasks.pop(0))
            self._execute([statement for task in batch for statement in task.statements])
            done += sum(task.seconds for task in batch)
            if tasks:
                self.say(
                    f"{done / total:.0%} written, about {duration((time.monotonic() - started) * (total - done) / done)} to go"
                )

    def _execute(self, statements: list[str]) -> None:
        writer = os.urandom(8).hex()
        replies = self.server.run(*script.claim(self._last_writer, writer), *statements)
        self._last_writer = writer
        for name, reply in replies.items():
            if name == "claim" and reply.status == script.ANOTHER_WRITER:
                raise Interrupted(
                    "Another run of this collection is writing to the complex, or has since this one read it."
                )
            if reply.status:
                is_transient = reply.was_interrupted or reply.status == script.ANOTHER_WRITER
                raise (Interrupted if is_transient else PbsError)(f"{name}: {reply.problem}")
            if reply.output.strip() == script.NOT_RUNNING:
                self.notes.append(
                    f"Scheduler {name[4:]} is not running on this host; it reads its new files at its next start or HUP"
                )


def _requests(writes: list[VnodeWrite]) -> int:
    return sum(len(write.names) * len(write.lines("")) for write in writes)
