"""Boots selected Xeon Phi nodes into a mode, each as soon as it is idle."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from ..apply.writer import duration
from ..context import Context
from ..cray.hook_code.comments import failure_comment
from ..cray.hook_code.cray_commands import CrayCommands
from ..cray.hook_code.reboots import DOUBTFUL, Reboots, new_boot
from ..explain.prime_time import time_in
from ..findings import some
from ..ranges import fold_nids
from ..read import layout
from ..restart_guard.wanted import want_guard_if_needed
from ..state.model import AOE, State, Values, has_state, is_provisioning, items
from ..want.model import Changes, Wanted
from .cycles import may_be_in_cycle
from .marks import Mark, has_failed, mark_of, own_comment, with_own_comment

_SECONDS_BETWEEN_REPORTS = 30
# In polls: how long a node may read ready after a run was cut just as it ordered the reboot.
_DOUBT_POLLS = 12


@dataclass
class Outcome:
    """Lists of nids, and for those that are not in the mode the cause."""

    booted: list[int] = field(default_factory=list)
    returned: list[int] = field(default_factory=list)
    unchanged: list[int] = field(default_factory=list)
    failed: dict[int, str] = field(default_factory=dict)


def _running(mode: str, vnode: Values) -> Changes:
    """PBS drops a vnode whose aoe list lacks its current_aoe."""
    return {"current_aoe": mode, AOE: ",".join(dict.fromkeys([*items(vnode.get(AOE)), mode]))}


class ModeChange:
    """`nodes` has the vnodes of each nid. `settings` are the provision hook's."""

    def __init__(
        self, context: Context, nodes: dict[int, list[str]], mode: str, settings: dict[str, Any], commands: CrayCommands
    ) -> None:
        self.context, self.converger, self.nodes, self.mode = context, context.converger, nodes, mode
        self.settings, self.commands = settings, commands
        self.reboots = Reboots(settings, commands, {}, self._mark_as_booting)
        self.reboots.doubt_seconds = _DOUBT_POLLS * settings["poll_seconds"]
        self.outcome = Outcome()
        # The nids that are still to be rebooted.
        self.pending: set[int] = set()
        # Those whose provisioning had failed before this run.
        self.had_failed: list[int] = []
        # When those that wait for their jobs were taken offline, until a scheduling cycle is known to have ended since.
        self.taken_at: dict[int, float] = {}

    def _vnodes(self, nid: int) -> list[Values]:
        have = self.converger.state()
        return [have.vnodes[name] for name in self.nodes[nid] if name in have.vnodes]

    def _write(self, changes_of: Callable[[int, Values], Changes], nids: list[int]) -> None:
        def describe(have: State) -> Wanted:
            wanted = Wanted(have)
            for nid in nids:
                for name in have.vnodes.keys() & self.nodes[nid]:
                    wanted.set_vnodes([name], changes_of(nid, have.vnodes[name]))
            want_guard_if_needed(wanted, self.context.guard)
            return wanted

        if nids:
            self.converger.converge(describe)

    def sort_out(self) -> None:
        """Decides what each node needs. It raises Failure, and writes nothing, if the Cray cannot be asked."""
        running, failed = self.commands.running(self.mode), self.had_failed
        for nid in self.nodes:
            vnodes = self._vnodes(nid)
            mark = next(filter(None, map(mark_of, vnodes)), None)
            if mark and mark.since is not None:
                self.reboots.boots[str(nid)] = new_boot(nid, mark.mode, DOUBTFUL) | {
                    "since": mark.since,
                    "is_resumed": True,
                }
            elif any(map(has_failed, vnodes)):
                failed.append(nid)
            elif nid in running and not any(map(is_provisioning, vnodes)):
                (self.outcome.returned if mark else self.outcome.unchanged).append(nid)
            elif not mark and (out := next((each for each in vnodes if has_state(each, "offline")), None)):
                self.outcome.failed[nid] = f"it is offline for another reason ({out.get('comment', 'no comment')})"
            else:
                self.pending.add(nid)
        states = self.commands.states(failed) if failed else {}
        self.outcome.returned += [nid for nid in failed if nid in running and states.get(nid) == "ready"]
        self.pending.update(set(failed) - set(self.outcome.returned))
        for nid, cause in (self.commands.unable(sorted(self.pending), self.mode) if self.pending else {}).items():
            self.pending.remove(nid)
            self.outcome.failed[nid] = cause

    def preview(self) -> None:
        """For a check: shows how the vnodes would end up."""
        self.outcome.booted = sorted({*self.pending, *map(int, self.reboots.boots)})
        self._record(self.outcome.booted + self.outcome.returned + self.outcome.unchanged)

    def run(self, wait_seconds: float) -> None:
        self._record(self.outcome.returned + self.outcome.unchanged)
        limit, next_report = time.monotonic() + wait_seconds, 0.0
        while self.pending or self.reboots.boots:
            if self.pending:
                self._start_idle_nodes()
            if self.pending and time.monotonic() >= limit and not self._are_only_settling():
                self._give_up_on_busy_nodes()
            self.reboots.poll()
            self._settle_ended()
            if self.pending or self.reboots.boots:
                if time.monotonic() >= next_report:
                    self._report()
                    next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
                time.sleep(self.settings["poll_seconds"])

    def _why_busy(self, nid: int) -> str:
        vnodes = self._vnodes(nid)
        if any(map(is_provisioning, vnodes)):
            return "PBS is provisioning it"
        if jobs := dict.fromkeys(each.partition("/")[0] for vnode in vnodes for each in items(vnode.get("jobs"))):
            return f"it has the jobs {some(list(jobs))}"
        return f"it is in the reservations {some(names)}" if (names := self._reservations_in_the_way(nid)) else ""

    def _reservations_in_the_way(self, nid: int) -> list[str]:
        """Those that run, or begin before a reboot would have to be over."""
        names = [name for vnode in self._vnodes(nid) for name in items(vnode.get("resv"))]
        if not names:
            return []
        have = self.converger.state()
        if layout.RESERVATIONS not in have.files:
            more = self.context.source.read(("reservations",))
            have.reservations, have.files[layout.RESERVATIONS] = more.reservations, more.files[layout.RESERVATIONS]
        soon = have.now + timedelta(seconds=self.settings["timeout_seconds"])
        return [
            name for name in names if (time_in(have.reservations.get(name, {}).get("reserve_start")) or soon) <= soon
        ]

    def _can_be_taken(self, nid: int) -> bool:
        """PBS refuses to change a provisioning vnode, and a reservation that is about to begin needs its nodes."""
        return not any(map(is_provisioning, self._vnodes(nid))) and not self._reservations_in_the_way(nid)

    def _start_idle_nodes(self) -> None:
        self.converger.have = None
        waiting = Mark(self.mode)
        new = [
            nid
            for nid in self.pending
            if self._can_be_taken(nid) and any(mark_of(each) != waiting for each in self._vnodes(nid))
        ]
        if taken := [nid for nid in new if self._is_out_for_another_reason(nid)]:
            self.outcome.failed |= dict.fromkeys(taken, "someone else took it offline meanwhile")
            self.pending -= set(taken)
        new = [nid for nid in new if nid in self.pending]
        self._write(lambda _, vnode: {"state": "offline", "comment": with_own_comment(waiting, vnode)}, new)
        self.taken_at |= dict.fromkeys(new, time.monotonic())
        self._forget_settled()
        for nid in sorted(self.pending - self.taken_at.keys()):
            if not self._why_busy(nid) and all(mark_of(vnode) == waiting for vnode in self._vnodes(nid)):
                self.pending.remove(nid)
                self.reboots.boots[str(nid)] = new_boot(nid, self.mode)
        self.reboots.start()

    def _is_out_for_another_reason(self, nid: int) -> bool:
        return any(
            has_state(each, "offline") and not mark_of(each) and not has_failed(each) for each in self._vnodes(nid)
        )

    def _forget_settled(self) -> None:
        have = self.converger.state()
        self.taken_at = {nid: at for nid, at in self.taken_at.items() if may_be_in_cycle(have, at)}

    def _are_only_settling(self) -> bool:
        return all(nid in self.taken_at and not self._why_busy(nid) for nid in self.pending)

    def _mark_as_booting(self) -> None:
        boots = {int(name): boot for name, boot in self.reboots.boots.items() if boot["stage"] == DOUBTFUL}
        # The order follows this write, however long that takes.
        since = int(time.time())
        new = [nid for nid, boot in boots.items() if not boot.get("is_resumed") and not boot.get("is_marked")]
        self._write(lambda _, vnode: {"comment": with_own_comment(Mark(self.mode, since), vnode)}, new)
        for nid in new:
            boots[nid].update(is_marked=True, since=time.time(), seen=time.time())

    def _give_up_on_busy_nodes(self) -> None:
        busy = sorted(nid for nid in self.pending if self._why_busy(nid))
        self.outcome.failed |= {nid: f"{self._why_busy(nid)}, also after the time limit" for nid in busy}
        self.pending -= set(busy)
        self._put_back(busy)

    def _put_back(self, nids: list[int]) -> None:
        """In service as they were, without a reboot."""
        ours = [nid for nid in nids if any(map(mark_of, self._vnodes(nid)))]
        self._write(lambda _, vnode: {"state": "free", "comment": own_comment(vnode)}, ours)

    def _record(self, nids: list[int]) -> None:
        """These run the mode. That is written first, so that no job finds a node in service with the old one."""
        self._write(lambda _, vnode: _running(self.mode, vnode), nids)
        ours = [nid for nid in nids if any(mark_of(each) or has_failed(each) for each in self._vnodes(nid))]
        self._write(lambda _, vnode: {"state": "free", "comment": own_comment(vnode)}, ours)

    def _settle_ended(self) -> None:
        ended = {int(name): boot for name, boot in self.reboots.ended.items()}
        self.reboots.ended.clear()
        if not ended:
            return
        self.converger.have = None
        # An earlier run's order that was never sent, or was for another mode.
        again = {
            nid
            for nid, boot in ended.items()
            if boot.get("is_resumed") and (boot["is_untouched"] or (not boot["cause"] and boot["mode"] != self.mode))
        }
        self.pending |= again
        in_other_mode = [nid for nid in again if not ended[nid]["cause"]]
        self._write(lambda nid, vnode: _running(ended[nid]["mode"], vnode), in_other_mode)
        ended = {nid: boot for nid, boot in ended.items() if nid not in again}
        booted = [nid for nid, boot in ended.items() if not boot["cause"]]
        self.outcome.booted += booted
        self._record(booted)
        self.outcome.failed |= {nid: boot["cause"] for nid, boot in ended.items() if boot["cause"]}
        broken = [
            nid for nid, boot in ended.items() if boot["cause"] and (not boot["is_untouched"] or nid in self.had_failed)
        ]
        self._put_back([nid for nid, boot in ended.items() if boot["cause"] and nid not in broken])
        self._write(
            lambda nid, vnode: {
                "comment": with_own_comment(failure_comment(ended[nid]["cause"]), vnode),
                "current_aoe": None,
            },
            broken,
        )

    def _report(self) -> None:
        booting = sorted(map(int, self.reboots.boots))
        parts = [
            f"{len(self.outcome.booted) + len(self.outcome.returned) + len(self.outcome.unchanged)} run {self.mode}"
        ]
        if booting:
            since = min(boot["since"] for boot in self.reboots.boots.values())
            parts.append(
                f"{len(booting)} are booting, for {duration(time.time() - since)} (nids {fold_nids(booting)[:200]})"
            )
        if self.pending:
            first = min(self.pending)
            parts.append(
                f"{len(self.pending)} wait (nid {first}: {self._why_busy(first) or 'a scheduling cycle must end'})"
            )
        parts += [f"{len(self.outcome.failed)} are left out"] if self.outcome.failed else []
        self.context.controller.say(
            f"Of {len(self.nodes)} nodes, {'; '.join(parts)}. It is safe to interrupt, and to run again."
        )
