"""Refuses a job switch to those who may not use it, and sees that the MoM learns of it."""

from ....request.obstacles import Refused
from ...hook_code.rules import Rules
from .permission import is_switched_on, switch_problem
from .relay import RELAY, packed, relayed_text


class SwitchRules(Rules):
    key = "switches"

    def choices(self):
        return dict((name, switch["values"]) for name, switch in self.settings.items() if switch["values"])

    def judged_by_user(self):
        return [name for name, switch in self.settings.items() if switch["groups"]]

    def check(self, resources, user):
        for name, switch in self.settings.items():
            problem = is_switched_on(switch, resources.get(name)) and switch_problem(
                name, switch, user, resources[name]
            )
            if problem:
                raise Refused(problem)

    def on_submitted_job(self, job, request, router):
        if self.all_settings["relayed"]:
            self.relay(job, dict(router.likely_defaults(request), **request.resources))

    def on_altered_job(self, job, old_job, old, new):
        relayed = self.all_settings["relayed"]
        if relayed and (set(new) & set(relayed) or relayed_text(job) != relayed_text(old_job)):
            self.relay(job, dict(old, **new))

    def relay(self, job, resources):
        """It also replaces what the user has put in the variable, as qsub -V does from within another job."""
        values = dict((name, resources[name]) for name in self.all_settings["relayed"] if name in resources)
        if values or relayed_text(job):
            job.Variable_List[RELAY] = packed(values)
