"""Read, plan, apply, and read again until nothing is left to plan."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import PbsError
from ..hooks.render import BULK_HOOK
from ..plan.model import Plan
from ..plan.planner import make_plan, needs_workload
from ..read.source import LiveSource, Source
from ..state.model import State
from ..want.model import Wanted

if TYPE_CHECKING:
    from .writer import Writer

METHODS = ("auto", "qmgr", "bulk")
Describe = Callable[[State], Wanted]


@dataclass
class Converger:
    """Gathers the outcome of one or more convergences. `have` is the complex as it was last read."""

    source: Source
    check: bool
    say: Callable[[str], None]
    method: str = "auto"
    # Each is told of a plan that has steps, in a check too.
    before_write: list[Callable[[Wanted, Plan], None]] = field(default_factory=list)
    done: Plan = field(default_factory=Plan)
    have: State | None = None

    def state(self) -> State:
        self.have = self.have or self.source.read()
        return self.have

    def reread_settings(self) -> None:
        """Cheaper than reading again, after a write that touched no vnode and no hook."""
        have, fresh = self.state(), self.source.read(("server", "sched"))
        have.server, have.scheds = fresh.server, fresh.scheds
        have.files |= fresh.files

    def plan(self, describe: Describe) -> tuple[Wanted, Plan]:
        wanted = describe(self.state())
        if needs_workload(wanted):
            self.source.add_workload(wanted.have)
        return wanted, make_plan(wanted)

    def converge(self, describe: Describe) -> None:
        wanted, plan = self.plan(describe)
        self.done.notes += plan.notes
        writer = self.writer() if plan.steps and not self.check else None
        for listener in self.before_write if plan.steps else []:
            listener(wanted, plan)
        if writer:
            problem, used_bulk = self._write(writer, plan)
            # Two readings of a large complex need not be in memory at once.
            del wanted, writer
            self.have = None
            self._read_back(describe, plan, problem, used_bulk)
        self.done.steps += plan.steps
        self.done.diff += plan.diff

    def writer(self) -> "Writer":
        from . import bulk
        from .writer import Writer

        if not isinstance(self.source, LiveSource):
            raise PbsError("A snapshot cannot be changed: run with --check, or without pbs_snapshot.")
        if self.method == "bulk" and self.state().major < bulk.FIRST_VERSION:
            raise PbsError(
                f"pbs_write_method: bulk needs periodic server hooks, which PBS has from {bulk.FIRST_VERSION}.1"
            )
        return Writer(self.source.server, self.state(), self.say, self.method)

    def _write(self, writer: "Writer", plan: Plan) -> tuple[str, bool]:
        """What went wrong, if anything, and whether the bulk hook was used."""
        problem = ""
        try:
            writer.write(plan.steps)
        except PbsError as error:
            problem = str(error)
        self.done.notes += writer.notes
        return problem, writer.used_bulk

    def _read_back(self, describe: Describe, plan: Plan, problem: str, used_bulk: bool) -> None:
        try:
            _, left = self.plan(describe)
        except PbsError as error:
            raise PbsError(
                f"{problem} What was applied is unknown, since reading back failed: {error} Run again to finish.".strip(),
                changed=True,
            ) from None
        self.done.notes += left.notes
        if left.steps:
            if not problem and used_bulk:
                problem = f"The server's log may say why the hook {BULK_HOOK} was refused; pbs_write_method: qmgr does without it."
            raise _incomplete(
                problem or "PBS took the commands, but does not show all that they asked for.",
                self.done.diff + plan.diff,
                left.diff,
            )

    def result(self) -> dict[str, Any]:
        text = "".join(f"{line}\n" for line in self.done.diff)
        result = {
            "changed": bool(self.done.steps),
            "commands": self.done.commands(),
            "notes": list(dict.fromkeys(self.done.notes)),
        }
        return result | ({"diff": {"prepared": text}} if text else {})


def _incomplete(problem: str, planned: list[str], left: list[str]) -> PbsError:
    remaining = set(left)
    applied = [line for line in planned if line not in remaining]
    parts = (
        f"{title}:\n  " + "\n  ".join(lines or ["nothing"])
        for title, lines in (("Applied", applied), ("Not applied", left))
    )
    return PbsError(
        "\n".join([problem, *parts, "Running again finishes the job."]),
        changed=bool(applied),
        applied=applied,
        not_applied=left,
    )
