"""A run that changed the policies is taken back as if their variables were put back."""

from typing import Any

from ..features import ledger
from ..features.policies import HOOKS, Policies
from ..features.xeon_phi import XeonPhi
from ..hooks.render import POLICIES_HOOK
from ..plan.model import content_of_text
from ..read.source import Source
from ..want.model import Wanted
from .record import History, Trail


def _by_policy(variables: dict[str, Any]) -> dict[str, Any]:
    """Each part that can be taken back by itself, under its variable's name. The fabrics' order counts."""
    parts = {f"pbs_job_switches.{name}": switch for name, switch in variables.get("job_switches", {}).items()}
    if "fabrics" in variables:
        parts["pbs_fabrics"] = (list(variables["fabrics"].items()), variables["fabric_routing"])
    return parts | ({"pbs_xeon_phi.fence": variables["xeon_phi"]} if "xeon_phi" in variables else {})


def _as_options(parts: dict[str, Any]) -> dict[str, Any]:
    fabrics, routing = parts.get("pbs_fabrics", ([], {}))
    switches = {name.partition(".")[2]: part for name, part in parts.items() if name.startswith("pbs_job_switches.")}
    xeon_phi = {"legacy_vntype": False} | parts.get("pbs_xeon_phi.fence", {})
    return {"xeon_phi": xeon_phi, "fabrics": dict(fabrics), "fabric_routing": routing, "job_switches": switches}


class PolicyReversal:
    """If the run left the policies' variables as they were, this owns nothing and wants nothing."""

    def __init__(self, wanted: Wanted, history: History) -> None:
        self.wanted, self.history = wanted, history
        self.policies: Policies | None = None
        trail = history["hook"].get(POLICIES_HOOK, {}).get("body", Trail(None, [None]))
        records = [ledger.record_in(content_of_text(text)) for text in (trail.before, trail.afters[-1])]
        self.before, self.after = (_by_policy(record["variables"]) for record in records)
        self.is_changed = self.before != self.after
        records = records if self.is_changed else [ledger.record_in(b"")] * 2
        self.entries = [ledger.entries_in(record, wanted.have) for record in records]
        self.resources = {name for record in records for name in record["resources"]}
        self.new_queues = set(records[1]["queues"]) - set(records[0]["queues"])

    def owns_hook(self, name: str) -> bool:
        return self.is_changed and name in HOOKS

    def sites_trail(self, kind: str, name: str, key: str, trail: Trail) -> Trail | None:
        """The trail without what a policy put there; None if that was all."""
        texts = []
        for entries, text in zip(self.entries, (trail.before, trail.afters[-1]), strict=True):
            before, ours = entries.get((kind, name, key), (text, text))
            texts.append(before if text == ours else text)
        if texts == [trail.before, trail.afters[-1]]:
            return trail
        return None if texts[0] == texts[1] else Trail(texts[0], trail.afters)

    def begin(self, source: Source, guard: str) -> None:
        """Defines the resources of the policies that are to be in force."""
        if not self.is_changed:
            return
        parts = _by_policy(ledger.stored(self.wanted.have)["variables"])
        for name in self.before | self.after:
            before, after = self.before.get(name), self.after.get(name)
            if before != after and parts.get(name) not in (before, after):
                self.wanted.notes.append(f"{name} has been changed since, so it is left as it is")
            elif before != after:
                parts[name] = before
        options = _as_options({name: part for name, part in parts.items() if part is not None})
        self.policies = Policies(self.wanted, options, source, XeonPhi(self.wanted, None, source), guard)

    def want(self) -> list[str]:
        """Returns the policies' resources that stay."""
        if not self.policies:
            return []
        self.policies.want()
        self._leave_later_edits(self.policies.ledger)
        return self.policies.ledger.resources

    def _leave_later_edits(self, book: ledger.Ledger) -> None:
        """A policy that stays would put right what an admin has changed since. That is for `site` to do."""
        for kind, name, key in book.entries.keys() & book.old_entries.keys():
            is_touched = self.history[kind] if kind == "sched_config" else key in self.history[kind].get(name, {})
            if not is_touched and book.entries[kind, name, key][1] == book.old_entries[kind, name, key][1]:
                book.withdraw(kind, name, key)
        for name in HOOKS:
            hook, touched = self.wanted.hooks.get(name), self.history["hook"].get(name, {})
            if hook and name in self.wanted.have.hooks:
                hook.attributes = {key: text for key, text in hook.attributes.items() if key in touched}
