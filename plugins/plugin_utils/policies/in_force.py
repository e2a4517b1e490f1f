"""All policies together: one record of what they changed, one submission hook, and their own hooks."""

from importlib import import_module
from typing import Any

from ..cray.xeon_phi import XeonPhi
from ..errors import PbsError
from ..hooks.names import MPP_HOOK, POLICIES_HOOK, SUBMISSION_HOOK
from ..hooks.render import render
from ..restart_guard.wanted import is_guard_possible
from ..scheduler_view import definitions
from ..state.catalog import hook_events
from ..want.model import Changes, Wanted, WantedHook
from .hook_code.all_rules import ALL_RULES
from .interface import Policy, Surroundings, Variables
from .ledger import SOURCE, Ledger
from .waiting_jobs import WaitingJobs

POLICIES: list[type[Policy]] = [import_module(f"{__package__}.{rules.key}.policy").POLICY for rules in ALL_RULES]
HOOKS = (POLICIES_HOOK, SUBMISSION_HOOK, *(name for policy in POLICIES for name in policy.hook_names))
_EVENTS = ("queuejob", "modifyjob", "resvsub", "movejob", "modifyresv")
# Ours is nearly last, so that it sees what the site's hooks made of a request.
_ORDER, _BEFORE_OURS, _LAST = "999", "998", "1000"


class Policies:
    """Creating it defines the policies' resources, which the site's other variables may then use."""

    def __init__(self, wanted: Wanted, given: Variables, xeon_phi: XeonPhi, guard: str) -> None:
        self.wanted, self.ledger = wanted, Ledger(wanted)
        # An option that a task leaves out keeps what is installed.
        chosen = self.ledger.old.variables | {key: value for key, value in given.items() if value is not None}
        self.variables: Variables = {}
        for policy in POLICIES:
            self.variables |= policy.read_variables(chosen, self.ledger)
        surroundings = Surroundings(self.ledger, xeon_phi, is_guard_possible(wanted.have, guard))
        self.policies = [policy(self.variables, surroundings) for policy in POLICIES]

    def want(self) -> None:
        wanted = self.wanted
        settings: dict[str, Any] = {}
        for policy in self.policies:
            settings |= policy.want()
        repeated = [name for policy in self.policies for name in policy.resources_to_repeat()]
        must_alter_jobs = bool(repeated) or any(map(self._is_new_to_waiting_jobs, self.policies))
        dropped = self.ledger.dropping()
        self.ledger.close(self.variables, must_alter_jobs)
        hooks = {}
        settings |= self._request_forms()
        if any(policy.needs_submission_hook() for policy in self.policies):
            events = ",".join(event for event in _EVENTS if event in hook_events(wanted.have.version))
            attributes: Changes = {"event": events, "order": _ORDER, "enabled": "true"}
            hooks[SUBMISSION_HOOK] = WantedHook(
                SOURCE, attributes, render(settings, "policies/hook_code/submission.py")
            )
        self._want_mpp_translated_first(bool(settings["marks"]))
        if must_alter_jobs or dropped:
            wanted.have.require_workload()
            jobs = WaitingJobs(settings, wanted, repeated=repeated, policies=self.policies, dropped=dropped)
            jobs.is_for_all = must_alter_jobs
            jobs.want()
        for policy in self.policies:
            hooks |= policy.hooks(settings)
        if hooks and not wanted.have.version.runs_our_hooks:
            raise PbsError(f"These policies need the hook {min(hooks)}, and none of ours is installed on PBS Pro 13")
        for name in HOOKS[1:]:
            wanted.hooks[name] = hooks.get(name) or WantedHook(SOURCE, absent=True)

    def _is_new_to_waiting_jobs(self, policy: Policy) -> bool:
        old = self.ledger.old
        were_altered = policy.changes_requests(old.variables) and not old.has_jobs_to_alter
        return policy.changes_requests(self.variables) and policy.needs_submission_hook() and not were_altered

    def _want_mpp_translated_first(self, must_see_chunks: bool) -> None:
        """PBS's hook makes a select of mppwidth. After ours, that job would escape the policies."""
        hook, named = self.wanted.have.hooks.get(MPP_HOOK), self.wanted.hooks.get(MPP_HOOK, WantedHook(SOURCE))
        if not hook or "order" in named.attributes:
            return
        order, is_enabled = hook.attributes.get("order"), (hook.attributes | named.attributes).get("enabled") == "true"
        if must_see_chunks and is_enabled and order in (_ORDER, _LAST):
            self.wanted.hooks.setdefault(MPP_HOOK, named).attributes["order"] = _BEFORE_OURS
        elif not must_see_chunks and order == _BEFORE_OURS and SUBMISSION_HOOK in self.wanted.have.hooks:
            self.wanted.hooks.setdefault(MPP_HOOK, named).attributes["order"] = _LAST

    def _request_forms(self) -> dict[str, Any]:
        """What the hook must know to read a request, however it is spelled."""
        wanted = self.wanted
        return {
            "resources": definitions(wanted.remaining_resources()),
            "marks": [name for policy in self.policies for name in policy.marks()],
            "job_wide_booleans": wanted.have.version.matches_job_wide_booleans,
        }
