"""Takes nodes out of service without ending a job, and returns them."""

import getpass
import time
from collections.abc import Callable
from dataclasses import replace

from ..context import Context
from ..errors import PbsError, blame
from ..findings import some
from ..ranges import fold_names
from ..request.names import vnodes_in
from ..restart_guard.wanted import want_guard_if_needed
from ..state.drained import Drained, drained
from ..state.model import HOST, State, Values, has_state, is_provisioning, is_stale, is_suspended, items
from ..state.values import check_text
from ..want import fields
from ..want.model import Changes, Wanted
from ..want.selection import SELECTORS, read_nids, select
from .cycles import may_be_in_cycle

_SECONDS_BETWEEN_REPORTS = 30


def selected_vnodes(context: Context) -> list[str]:
    """All vnodes of the selected nodes."""
    spec = fields.mapping("pbs_select", context.options.get("select"), SELECTORS)

    def choose(have: State) -> list[str]:
        wanted = Wanted(have)
        names = select(wanted, "pbs_select", spec)
        if spec.keys() == {"nids"} and (alps := have.require_alps()):
            # A rule would skip a node that is down in ALPS, as one under repair is.
            names = [name for nid in read_nids(spec["nids"]) for name in alps.vnodes(have, nid)]
        else:
            context.converger.done.notes += wanted.notes
        hosts = {have.vnodes[name].get(HOST, name) for name in names}
        return [name for name, vnode in have.vnodes.items() if vnode.get(HOST, name) in hosts and not is_stale(vnode)]

    if not (names := context.source.supply(context.converger.state(), choose)):
        raise PbsError("pbs_select: it selects no vnode")
    return names


def _write(context: Context, names: list[str], changes_of: Callable[[Values], Changes]) -> None:
    def describe(have: State) -> Wanted:
        wanted = Wanted(have)
        for name in names:
            if name in have.vnodes and (changes := changes_of(have.vnodes[name])):
                wanted.set_vnodes([name], changes)
        want_guard_if_needed(wanted, context.guard)
        return wanted

    context.converger.converge(describe)


def _note_others(context: Context, names: list[str]) -> list[str]:
    """Returns those that are offline for another reason."""
    vnodes, by_comment = context.converger.state().vnodes, dict[str, list[str]]()
    for name in names:
        if has_state(vnodes.get(name, {}), "offline") and not drained(vnodes[name]):
            by_comment.setdefault(vnodes[name].get("comment", "no comment"), []).append(name)
    context.converger.done.notes += [
        f"{fold_names(each)}: offline for another reason ({comment}), and left so"
        for comment, each in by_comment.items()
    ]
    return [name for each in by_comment.values() for name in each]


def resume(context: Context, names: list[str]) -> list[str]:
    """Returns those that stay offline."""
    others = _note_others(context, names)

    def returned(vnode: Values) -> Changes:
        mark = drained(vnode)
        return {"state": "free", "comment": mark.earlier_comment} if mark else {}

    _write(context, names, returned)
    return others


class Drain:
    def __init__(self, context: Context, names: list[str], reason: str) -> None:
        self.context, self.converger, self.names = context, context.converger, names
        with blame("pbs_drain_reason"):
            if not reason.strip():
                raise ValueError("say why the nodes are taken out of service")
            reason = check_text(" ".join(reason.split()))
        when = f"{self.converger.state().now:%Y-%m-%d %H:%M}"
        self.mark = Drained(getpass.getuser(), when, reason.replace(" | ", " / "), None)
        # Until a scheduling cycle is known to have ended since.
        self._taken_at: float | None = None

    def _vnodes(self) -> dict[str, Values]:
        have = self.converger.state()
        return {name: have.vnodes[name] for name in self.names if name in have.vnodes}

    def _taken(self, vnode: Values) -> Changes:
        """PBS refuses to change a provisioning vnode, so that one is taken later."""
        mark, is_offline = drained(vnode), has_state(vnode, "offline")
        if is_provisioning(vnode) or (is_offline and (not mark or mark.reason == self.mark.reason)):
            return {}
        comment = str(replace(self.mark, earlier_comment=mark.earlier_comment if mark else vnode.get("comment")))
        try:
            return {"state": "offline", "comment": check_text(comment)}
        except ValueError as error:
            problem = f"a vnode's comment {vnode.get('comment', '')[:80]!r} cannot be kept beside the reason: {error}"
            raise PbsError(f"pbs_drain_reason: {problem}") from None

    def _take(self) -> None:
        steps = len(self.converger.done.steps)
        _write(self.context, self.names, self._taken)
        if len(self.converger.done.steps) > steps:
            self._taken_at = time.monotonic()
        if self._taken_at is not None and not may_be_in_cycle(self.converger.state(), self._taken_at):
            self._taken_at = None

    def run(self, wait_seconds: float) -> list[str]:
        """Returns what is still in the way."""
        _note_others(self.context, self.names)
        started, next_report = time.monotonic(), 0.0
        while True:
            self._take()
            obstacles, waited = self._in_the_way(), time.monotonic() - started
            if not obstacles or self.context.check or waited >= wait_seconds:
                return obstacles
            if waited >= next_report:
                self.context.controller.say(f"Waiting for {'; '.join(obstacles)}. It is safe to interrupt.")
                next_report = waited + _SECONDS_BETWEEN_REPORTS
            time.sleep(min(1 + waited / 10, _SECONDS_BETWEEN_REPORTS, wait_seconds - waited))
            self.converger.have = None

    def held_by(self, key: str) -> list[str]:
        """The `jobs` or the `resv` of these vnodes."""
        entries = (each for vnode in self._vnodes().values() for each in items(vnode.get(key)))
        return list(dict.fromkeys(each.partition("/")[0] for each in entries))

    def _in_the_way(self) -> list[str]:
        vnodes, obstacles = self._vnodes(), []
        if busy := [name for name, vnode in vnodes.items() if vnode.get("jobs")]:
            obstacles.append(f"the jobs {some(self.held_by('jobs'))} on {fold_names(busy)[:300]}")
        if provisioning := [name for name, vnode in vnodes.items() if is_provisioning(vnode)]:
            obstacles.append(f"the provisioning of {fold_names(provisioning)[:300]}")
        if not obstacles and (suspended := self.context.source.supply(self.converger.state(), self._suspended_jobs)):
            obstacles.append(f"the suspended jobs {some(suspended)}, which cannot go on while their nodes are offline")
        if not obstacles and self._taken_at is not None:
            obstacles.append("the end of a scheduling cycle, which can still start a job on them")
        return obstacles

    def _suspended_jobs(self, have: State) -> list[str]:
        """A vnode does not list them."""
        if "Running:0 " in have.server.get("state_count", ""):
            return []
        have.require_workload()
        ours = set(self.names)
        return [
            name
            for name, job in have.jobs.items()
            if is_suspended(job) and not ours.isdisjoint(vnodes_in(job.get("exec_vnode", "")))
        ]
