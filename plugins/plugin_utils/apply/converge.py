"""Read, plan, apply, and read again until nothing is left to plan."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..errors import Interrupted, PbsError
from ..hooks.names import BULK_HOOK
from ..plan.model import Plan
from ..plan.planner import make_plan
from ..ranges import fold_names
from ..read.source import LiveSource, Source
from ..state.inventory import short_name
from ..state.model import State, is_unreported
from ..want.model import Wanted

if TYPE_CHECKING:
    from .writer import Writer

METHODS = ("auto", "qmgr", "bulk")
_SECONDS_FOR_ANY_MOM, _MOST_SECONDS_FOR_A_MOM = 5, 150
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
    # The short names of the hosts on which a MoM is known to run.
    running_moms: set[str] = field(default_factory=set)

    def state(self) -> State:
        self.have = self.have or self.source.read()
        return self.have

    def reread_settings(self) -> None:
        """Cheaper than reading again, after a write that touched only the server's and the schedulers' attributes."""
        have, fresh = self.state(), self.source.read(("server", "sched"))
        self.have = replace(
            have,
            files=have.files | fresh.files,
            server=fresh.server,
            scheds=fresh.scheds,
            extra_attributes=have.extra_attributes | fresh.extra_attributes,
        )

    def plan(self, describe: Describe) -> tuple[Wanted, Plan]:
        def describe_and_plan(have: State) -> tuple[Wanted, Plan]:
            wanted = describe(have)
            return wanted, make_plan(wanted)

        return self.source.supply(self.state(), describe_and_plan)

    def converge(self, describe: Describe, pass_number: int = 1) -> None:
        wanted, plan = self.plan(describe)
        repeats = pass_number < wanted.most_passes and not self.check and bool(plan.steps)
        # A later pass knows better what stays.
        self.done.notes += [note for note in plan.notes if not (repeats and note in wanted.notes_on_what_stays)]
        if not plan.steps:
            return
        writer = None if self.check else self._writer()
        for listener in self.before_write:
            listener(wanted, plan)
        awaited, started = (list(wanted.new_nodes) if wanted.unreported_nodes else []), time.monotonic()
        if writer:
            failure, used_bulk = self._write(writer, plan)
            # Two readings of a large complex need not be in memory at once.
            del wanted, writer
            if failure or not repeats:
                self._read_back(describe, plan, failure, used_bulk)
        self.done.steps += plan.steps
        self.done.diff += plan.diff
        if repeats:
            self._wait_for_moms(awaited, started)
            self.converge(describe, pass_number + 1)

    def _wait_for_moms(self, nodes: list[str], started: float) -> None:
        """A MoM that has long been turned away calls the server only once a minute."""
        self.have, is_said = None, False
        while nodes := [name for name in nodes if is_unreported(self.state().vnodes.get(name, {}))]:
            is_expected = not self.running_moms.isdisjoint(map(short_name, nodes))
            if time.monotonic() - started > (_MOST_SECONDS_FOR_A_MOM if is_expected else _SECONDS_FOR_ANY_MOM):
                return
            if is_expected and not is_said:
                self.say(f"Waiting for the MoMs of {fold_names(nodes)[:300]} to report")
                is_said = True
            time.sleep(1)
            self.have = None

    def _writer(self) -> "Writer":
        from .writer import Writer

        if not isinstance(self.source, LiveSource):
            raise PbsError("A snapshot cannot be changed: run with --check, or without pbs_snapshot.")
        if self.method == "bulk" and not self.state().version.has_periodic_server_hooks:
            raise PbsError("pbs_write_method: bulk needs periodic server hooks, which PBS has from 18.1")
        return Writer(self.source.server, self.state(), self.say, self.method)

    def _write(self, writer: "Writer", plan: Plan) -> tuple[PbsError | None, bool]:
        """What went wrong, if anything, and whether the bulk hook was used."""
        failure = None
        try:
            writer.write(plan.steps)
        except PbsError as error:
            failure = error.with_traceback(None)
        self.done.notes += writer.notes
        return failure, writer.used_bulk

    def _read_back(self, describe: Describe, plan: Plan, failure: PbsError | None, used_bulk: bool) -> None:
        try:
            if plan.sets_only_server_and_scheds and not failure:
                self.reread_settings()
            else:
                self.have = None
            _, left = self.plan(describe)
        except PbsError as error:
            problem = f"{failure or ''} What was applied is unknown, since reading back failed: {error}"
            raise PbsError(f"{problem.strip()} {_advice(failure or error)}", changed=True) from None
        self.done.notes += left.notes
        if not left.steps:
            return
        if not failure and used_bulk:
            failure = PbsError(
                f"The server's log may say why the hook {BULK_HOOK} was refused; pbs_write_method: qmgr does without it."
            )
        failure = failure or PbsError(
            "PBS took the commands, but does not show all that they asked for. "
            "Either someone changed it meanwhile, or PBS keeps it in another form."
        )
        raise _incomplete(failure, self.done.diff + plan.diff, left.diff)

    def result(self) -> dict[str, Any]:
        text = "".join(f"{line}\n" for line in self.done.diff)
        result = {
            "changed": bool(self.done.steps),
            "commands": self.done.commands(),
            "notes": list(dict.fromkeys(self.done.notes)),
        }
        return result | ({"diff": {"prepared": text}} if text else {})


def _advice(failure: PbsError) -> str:
    if isinstance(failure, Interrupted):
        return "Running again finishes the job."
    return "Remove the cause before you run again; what was applied stays."


def _incomplete(failure: PbsError, planned: list[str], left: list[str]) -> PbsError:
    remaining = set(left)
    applied = [line for line in planned if line not in remaining]
    parts = (
        f"{title}:\n  " + "\n  ".join(lines or ["nothing"])
        for title, lines in (("Applied", applied), ("Not applied", left))
    )
    return PbsError(
        "\n".join([str(failure), *parts, _advice(failure)]),
        changed=bool(applied),
        applied=applied,
        not_applied=left,
    )
