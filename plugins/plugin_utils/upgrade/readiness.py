"""Everything known to go wrong on the way to a newer PBS. Serious findings stop the upgrade."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..cray.merging import merge
from ..findings import ADVICE, SERIOUS, WARNING, Finding, some
from ..hooks.names import PREFIX
from ..ranges import expand_names
from ..state import catalog
from ..state.alps import Alps
from ..state.model import AOE, AVAILABLE, HOST, Resource, State, is_suspended, is_waiting
from ..state.schema import Schema
from ..state.site_values import lacks_running_mode, site_values
from ..state.versions import Version
from ..want.hooks import python3_error
from ..want.model import Wanted, WantedResource
from ..want.uses import jobs_using, uses
from ..want.vnodes import keep_running_modes

CHECKS = (
    "resource_clash",
    "hook_python",
    "conflict",
    "queued_job",
    "reservation",
    "suspended_job",
    "variables",
    "mom_config",
)


@dataclass
class Readiness:
    have: State
    alps: Alps | None
    target: Version
    variables: dict[str, Any]

    @cached_property
    def vanishing(self) -> set[str]:
        """From 18.1 a node is one vnode, named as its host."""
        compute = (name for names in self.have.cray_nodes.values() for name in names)
        renamed = self.target.knows_xeon_phi and not self.have.version.knows_xeon_phi
        return {name for name in compute if renamed and name != self.have.vnodes[name].get(HOST)}

    def _vanishing_in(self, text: str) -> list[str]:
        return sorted(self.vanishing.intersection(re.findall(r"[\w-]+", text)))

    def _clashes(self) -> Iterator[tuple[Resource, Resource, list[str]]]:
        builtin = {name.lower(): resource for name, resource in catalog.builtin_resources(self.target).items()}
        for resource in self.have.resources.values():
            if not resource.builtin and (coming := builtin.get(resource.name.lower())):
                yield (
                    resource,
                    coming,
                    uses(Wanted(self.have), resource.name, False) + jobs_using(self.have, resource.name)[:10],
                )

    def mends(self, have: State) -> Wanted:
        """What is safe to put right without asking."""
        wanted = Wanted(have)
        for resource, coming, users in self._clashes():
            if resource.type != coming.type and not users and coming.type in catalog.CUSTOM_TYPES:
                wanted.define(
                    WantedResource(Resource(resource.name, coming.type, coming.flag.replace("q", "")), "the upgrade")
                )
        for name in (name for name, vnode in have.vnodes.items() if lacks_running_mode(vnode)):
            wanted.set_vnodes([name], {AOE: have.vnodes[name].get(AOE)})
        keep_running_modes(wanted)
        return wanted

    def findings(self) -> Iterator[Finding]:
        for check in (
            self._resources,
            self._dropped_resources,
            self._hooks,
            self._retired_hooks,
            self._sched_config,
            self._conflicts,
            self._workload,
            lambda: suspended_jobs(self.have),
            self._variables,
            self._amounts_in_rules,
            self._nodes,
        ):
            yield from check()

    def _resources(self) -> Iterator[Finding]:
        for resource, coming, users in self._clashes():
            if resource.type == coming.type:
                yield Finding(
                    "resource_clash", ADVICE, f"{resource.name} will be built in", "Its values stay", "nothing to do"
                )
            elif users or coming.type not in catalog.CUSTOM_TYPES:
                problem = f"{resource.name} is a {resource.type} here and will be built in as a {coming.type}; it is used by {'; '.join(users) or 'nothing'}"
                fix = f"retype it in pbs_resources with force, and set its values again as a {coming.type}"
                yield Finding(
                    "resource_clash",
                    SERIOUS,
                    problem,
                    "Its values would be misread, and vnodes with illegal ones dropped",
                    fix,
                )

    def _hooks(self) -> Iterator[Finding]:
        needs_porting = self.target.runs_hooks_on_python_3 and not self.have.version.runs_hooks_on_python_3
        for name, hook in self.have.hooks.items():
            if hook.builtin or name.startswith(PREFIX) or name == "pbs_cgroups":
                continue
            text = (hook.body + b"\n" + hook.config).decode(errors="replace")
            if needs_porting and (error := python3_error(hook.body)):
                severity = SERIOUS if hook.enabled else WARNING
                yield Finding(
                    "hook_python",
                    severity,
                    f"hook {name} does not compile under Python 3: {error}",
                    "It would fail at every event",
                    "port it",
                )
            if "cray_compute_knl" in text:
                consequence = "Today's nodes keep that vntype, but Xeon Phi nodes added later are plain cray_compute"
                yield Finding(
                    "hook_text", WARNING, f"hook {name} mentions cray_compute_knl", consequence, "have it look at hbmem"
                )
            if named := self._vanishing_in(text):
                yield Finding(
                    "hook_text",
                    WARNING,
                    f"hook {name} names vnodes that will vanish",
                    "It will not find them",
                    "use the hosts' names",
                    named,
                )
            if "provision" in hook.events and self.target.knows_xeon_phi and self.have.is_cray:
                problem = f"hook {name} and the built-in PBS_xeon_phi_provision will both claim the provision event"
                yield Finding(
                    "provision_hook",
                    ADVICE,
                    problem,
                    "Either may fail to load",
                    f"upgrade_finish keeps {name} in force",
                )

    def _retired_hooks(self) -> Iterator[Finding]:
        for name in catalog.retired_hooks(self.target):
            if name in self.have.hooks and self.have.hooks[name].enabled:
                yield Finding(
                    "retired_hook",
                    WARNING,
                    f"{self.target} cannot run the built-in hook {name}",
                    "upgrade_finish disables it, and until then qsub refuses every job",
                    "have users write select in place of mppwidth and its fellows",
                )

    def _dropped_resources(self) -> Iterator[Finding]:
        for name, resource in self.have.resources.items():
            if not resource.builtin or name in catalog.builtin_resources(self.target) or name == "netwins":
                continue
            if users := uses(Wanted(self.have), name, False) + jobs_using(self.have, name)[:10]:
                yield Finding(
                    "resource_clash",
                    SERIOUS,
                    f"{self.target} has no resource {name}, which is used by {'; '.join(users)}",
                    "The new server would not load those values",
                    "unset them, and let those jobs end",
                )

    def _sched_config(self) -> Iterator[Finding]:
        settings = self.have.sched_config.settings
        dropped = set(catalog.sched_config_keys(self.have.version)) - set(catalog.sched_config_keys(self.target))
        keys = [key for key in settings if key in dropped]
        if "help_starving_jobs" in keys and any(
            each.value.lower() == "true" for each in settings["help_starving_jobs"]
        ):
            yield Finding(
                "sched_config",
                WARNING,
                "the new scheduler ignores help_starving_jobs and max_starve",
                "A large job can then wait for ever behind small ones",
                "set eligible_time_enable, put eligible_time into job_sort_formula, and turn strict_ordering on",
            )
        if keys:
            moved = [key for key in keys if key in catalog.SCHED_ATTRIBUTE_FOR_KEY]
            fix = "remove the lines afterwards"
            if moved:
                fix = f"upgrade_finish moves {', '.join(moved)} to the scheduler's attributes; {fix}"
            problem = f"the new scheduler does not read {', '.join(keys)} from sched_config"
            yield Finding("sched_config", WARNING, problem, "It logs each and goes on", fix)

    def _conflicts(self) -> Iterator[Finding]:
        schema = Schema(self.have)
        found: dict[str, list[str]] = {}
        for names in self.have.cray_nodes.values():
            live = [name for name in self.have.live(names) if name in self.vanishing]
            for key in merge(schema, [site_values(self.have.vnodes[name], self.have) for name in live])[1]:
                found.setdefault(key, []).extend(live)
        for key, names in found.items():
            yield Finding(
                "conflict",
                SERIOUS,
                f"the vnodes of one node disagree on {key}",
                "They become one vnode, which can hold one value",
                "make them agree",
                names,
            )

    def _workload(self) -> Iterator[Finding]:
        waiting = {name: job for name, job in self.have.jobs.items() if is_waiting(job)}
        named = {name: self._vanishing_in(job.get("schedselect", "")) for name, job in waiting.items()}
        if stuck := [name for name, vnodes in named.items() if vnodes]:
            vnodes = [vnode for each in named.values() for vnode in each]
            yield Finding(
                "queued_job",
                SERIOUS,
                f"jobs {some(stuck)} name vnodes that will vanish",
                "They would never run",
                "qalter them to ask for host=",
                vnodes,
            )
        for name, reservation in self.have.reservations.items():
            vnodes = self._vanishing_in(reservation.get("resv_nodes", ""))
            consequence = (
                "It would be left holding stale vnodes" if vnodes else "Its jobs do not start while scheduling is off"
            )
            yield Finding(
                "reservation",
                SERIOUS if vnodes else WARNING,
                f"reservation {name} exists",
                consequence,
                "delete it, and make it again afterwards",
                vnodes,
            )

    def _variables(self) -> Iterator[Finding]:
        for option in ("vnodes", "fabrics", "queues", "server_attributes"):
            texts = re.findall(r'"((?:[^"\\]|\\.)*)"', json.dumps(self.variables.get(option), default=str))
            names = [
                name for text in texts if re.fullmatch(r"([\w., -]|\[[\d,-]+\])+", text) for name in _expanded(text)
            ]
            if named := self._vanishing_in(" ".join(texts + names)):
                fix = "select them by nids or by their hosts' names"
                yield Finding(
                    "variables",
                    SERIOUS,
                    f"pbs_{option} names vnodes that will vanish",
                    "It would no longer reach those nodes",
                    fix,
                    named,
                )

    def _amounts_in_rules(self) -> Iterator[Finding]:
        schema = Schema(self.have)
        named = {name for rule in self.variables.get("vnodes") or [] for name in rule.get("resources") or {}}
        for resource in filter(None, map(schema.find, sorted(named))):
            split = [
                name
                for name in self.vanishing
                if self.have.vnodes[name].keys() >= {AVAILABLE + resource.name, "in_multivnode_host"}
            ]
            if resource.consumable and split:
                problem = f"pbs_vnodes gives {resource.name} to each vnode of nodes that will be one vnode"
                yield Finding(
                    "variables",
                    WARNING,
                    problem,
                    "The node would have that amount only once",
                    "give the node's whole amount before upgrade_finish",
                    split,
                )

    def _nodes(self) -> Iterator[Finding]:
        if self.target.forgets_offline and not self.have.version.forgets_offline:
            yield Finding(
                "offline",
                ADVICE,
                "the new server forgets offline states and comments when it starts",
                "A node taken offline after this snapshot would come back into service",
                "run upgrade_prepare again just before installing",
            )
        if self.alps and self.vanishing:
            down = [
                name
                for nid, node in self.alps.nodes.items()
                if not node.serves_batch
                for name in self.alps.vnodes(self.have, nid)
            ]
            if down:
                yield Finding(
                    "down",
                    ADVICE,
                    "some nodes are down",
                    "They get new vnodes only when they come up",
                    "`site` then carries their values over",
                    down,
                )


def suspended_jobs(have: State) -> Iterator[Finding]:
    if jobs := [name for name, job in have.jobs.items() if is_suspended(job)]:
        yield Finding(
            "suspended_job",
            SERIOUS,
            f"jobs {some(jobs)} are suspended",
            "Only the scheduler resumes a preempted job, so they cannot end while scheduling is off",
            "run again once they have resumed, or requeue them with qrerun",
        )


def _expanded(text: str) -> list[str]:
    try:
        return expand_names(text)
    except ValueError:
        return []
