"""A run that changed the policies is taken back as if their variables were put back."""

from typing import Any

from ..cray.xeon_phi import XeonPhi
from ..hooks.names import POLICIES_HOOK
from ..plan.model import content_of_text
from ..policies.in_force import HOOKS, POLICIES, Policies
from ..policies.ledger import Ledger
from ..policies.record import Place, Record
from ..want.model import Wanted
from .record import History, Trail


def _parts(record: Record) -> dict[str, Any]:
    return {name: part for policy in POLICIES for name, part in policy.parts(record.variables).items()}


def _as_options(parts: dict[str, Any]) -> dict[str, Any]:
    return {name: value for policy in POLICIES for name, value in policy.from_parts(parts).items()}


class PolicyReversal:
    """If the run left the policies' variables as they were, this owns nothing and wants nothing."""

    def __init__(self, wanted: Wanted, history: History) -> None:
        self.wanted, self.history = wanted, history
        self.policies: Policies | None = None
        trail = history["hook"].get(POLICIES_HOOK, {}).get("body", Trail(None, [None]))
        before, after = (
            Record.from_body(content_of_text(text), wanted.have) for text in (trail.before, trail.afters[-1])
        )
        self.before, self.after = _parts(before), _parts(after)
        self.is_changed = self.before != self.after
        if not self.is_changed:
            before = after = Record()
        self.entries = [before.entries, after.entries]
        self.resources = {*before.resources, *after.resources}
        self.new_queues = set(after.queues) - set(before.queues)

    def owns_hook(self, name: str) -> bool:
        return self.is_changed and name in HOOKS

    def sites_trail(self, kind: str, name: str, key: str, trail: Trail) -> Trail | None:
        """The trail without what a policy put there; None if that was all."""
        texts = []
        for entries, text in zip(self.entries, (trail.before, trail.afters[-1]), strict=True):
            before, ours = entries.get(Place(kind, name, key), (text, text))
            texts.append(before if text == ours else text)
        if texts == [trail.before, trail.afters[-1]]:
            return trail
        return None if texts[0] == texts[1] else Trail(texts[0], trail.afters)

    def begin(self, guard: str) -> None:
        """Defines the resources of the policies that are to be in force."""
        if not self.is_changed:
            return
        parts = _parts(Record.installed(self.wanted.have))
        for name in self.before | self.after:
            before, after = self.before.get(name), self.after.get(name)
            if before != after and parts.get(name) not in (before, after):
                self.wanted.notes.append(f"{name} has been changed since, so it is left as it is")
            elif before != after:
                parts[name] = before
        options = _as_options({name: part for name, part in parts.items() if part is not None})
        self.policies = Policies(self.wanted, options, XeonPhi(self.wanted, None), guard)

    def want(self) -> list[str]:
        """Returns the policies' resources that stay."""
        if not self.policies:
            return []
        self.policies.want()
        self._leave_later_edits(self.policies.ledger)
        return self.policies.ledger.new.resources

    def _leave_later_edits(self, ledger: Ledger) -> None:
        """A policy that stays would put right what an admin has changed since. That is for `site` to do."""
        for place in ledger.new.entries.keys() & ledger.old.entries.keys():
            kind, name, key = place
            is_touched = self.history[kind] if kind == "sched_config" else key in self.history[kind].get(name, {})
            if not is_touched and ledger.new.entries[place].ours == ledger.old.entries[place].ours:
                ledger.withdraw(place)
        for name in HOOKS:
            hook, touched = self.wanted.hooks.get(name), self.history["hook"].get(name, {})
            if hook and name in self.wanted.have.hooks:
                hook.attributes = {key: text for key, text in hook.attributes.items() if key in touched}
