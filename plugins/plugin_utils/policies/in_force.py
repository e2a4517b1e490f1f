"""All policies together: one record of what they changed, one submission hook, and their own hooks."""

from importlib import import_module
from typing import Any

from ..cray.xeon_phi import XeonPhi
from ..errors import PbsError
from ..hooks.names import POLICIES_HOOK, SUBMISSION_HOOK
from ..hooks.render import render
from ..restart_guard.wanted import is_guard_possible
from ..state.model import table
from ..want.model import Changes, Wanted, WantedHook
from .hook_code.all_rules import ALL_RULES
from .interface import Policy, Surroundings, Variables
from .ledger import SOURCE, Ledger
from .waiting_jobs import WaitingJobs

POLICIES: list[type[Policy]] = [import_module(f"{__package__}.{rules.key}.policy").POLICY for rules in ALL_RULES]
HOOKS = (POLICIES_HOOK, SUBMISSION_HOOK, *(name for policy in POLICIES for name in policy.hook_names))
# Last but for PBS's own, so that it sees what the site's hooks made of a request.
_SUBMISSION: Changes = {"event": "queuejob,modifyjob,resvsub,movejob", "order": "999", "enabled": "true"}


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
        self.ledger.close(self.variables, must_alter_jobs)
        hooks = {}
        if any(policy.needs_submission_hook() for policy in self.policies):
            settings |= self._request_forms()
            body = render(settings, "policies/hook_code/submission.py")
            hooks[SUBMISSION_HOOK] = WantedHook(SOURCE, dict(_SUBMISSION), body)
        if must_alter_jobs:
            wanted.have.require_workload()
            WaitingJobs(settings, wanted, repeated=repeated).want()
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

    def _request_forms(self) -> dict[str, Any]:
        """What the hook must know to read a request, however it is spelled."""
        wanted = self.wanted
        server_defaults = table(wanted.server_values(), "resources_default")
        requests = {}
        for queue in sorted(wanted.queue_names()):
            defaults = server_defaults | table(wanted.queue(queue), "resources_default")
            if request := {key: defaults[key] for key in ("select", "nodes") if key in defaults}:
                requests[queue] = request
        return {
            "host_resources": [
                each.name for each in wanted.remaining_resources() if each.per_host and not set("ri") & set(each.flag)
            ],
            "marks": [name for policy in self.policies for name in policy.marks()],
            "job_wide_booleans": wanted.have.version.matches_job_wide_booleans,
            "default_requests": requests,
        }
