"""What the server does at submission: the collection's policies, routing, defaults and each queue's limits."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..errors import PbsError
from ..hooks.names import SUBMISSION_HOOK
from ..hooks.render import installed_settings
from ..policies.hook_code.all_rules import RulesInForce
from ..request import loose, routing
from ..request.chunks import Refused as RefusedByPolicy
from ..request.chunks import is_reservation
from ..state.model import State, Values, items, table
from ..state.schema import Schema
from ..state.values import amount, is_amount, spell_amount
from .job import Chunk, Job, Refused
from .qsub import Request, from_arguments
from .spelling import Spelling


def _excess(kind: str, asked: str, limit: str) -> float:
    """PBS holds a string to its limits by the alphabet, and sites route by that."""
    if kind == "string":
        return (asked > limit) - (asked < limit)
    return amount(kind, asked) - amount(kind, limit) if is_amount(kind) else 0


@dataclass
class Admission:
    have: State
    schema: Schema

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.have, self.schema)

    @cached_property
    def policies(self) -> RulesInForce:
        hook = self.have.hooks.get(SUBMISSION_HOOK)
        settings = installed_settings(self.have, SUBMISSION_HOOK) if hook and hook.enabled else {}
        return RulesInForce(settings, self.have.attributes_of)

    def admit(self, request: Request) -> Job:
        if defaults := self.have.server.get("default_qsub_arguments"):
            request = from_arguments(defaults).beneath(request)
        request = replace(request, queue=request.queue or self.have.server.get("default_queue", ""))
        request = replace(request, resources=self.spelling.checked(request.resources))
        if not request.queue:
            raise Refused("The server has no default queue, so the job must name one.", "queue")
        if is_reservation(request.queue) and request.queue not in self.have.queues:
            raise PbsError(f"{request.queue} is the queue of a reservation, and those are not modelled.")
        if self.have.queues.get(request.queue, {}).get("from_route_only") == "True":
            raise Refused(f"Queue {request.queue} takes jobs only from a routing queue.", "queue")
        self._open_queue(request.queue)
        request = self._with_policies(request)
        return self._enter(request.queue, request.resources, ())

    def _with_policies(self, request: Request) -> Request:
        policies = self.policies
        if not policies.rules:
            return request
        for rules in policies.rules:
            for name, choices in rules.choices().items():
                if request.resources.get(name, choices[0]) not in choices:
                    raise Refused(f"{name} is one of {', '.join(choices)}.", name, instead=choices)
        seen = policies.request_of(request.resources, request.queue)
        try:
            policies.apply(seen, True, request.resources)
        except RefusedByPolicy as refusal:
            instead = [refusal.better_queue] if refusal.better_queue else []
            raise Refused(f"The site's policy refuses it: {refusal}.", "queue", instead=instead) from None
        if loose.needs_select(policies.settings, seen):
            loose.give_select(policies.settings, seen, policies.route_of(seen, request.resources).defaults)
        return replace(request, queue=seen.queue).with_resources(seen.changes)

    def _open_queue(self, name: str) -> Values:
        queue = self.have.queues.get(name)
        if queue is None:
            raise Refused(f"Unknown queue {name}.", "queue")
        if queue.get("enabled") != "True":
            raise Refused(f"Queue {name} is not enabled.", "queue")
        return queue

    def _enter(self, name: str, resources: Values, passed: tuple[str, ...]) -> Job:
        queue = self._open_queue(name)
        job = self.in_queue(name, resources)
        self._check_limits(job, queue)
        if queue.get("queue_type") != "Route" or queue.get("started") != "True":
            return job
        reasons = []
        for destination in items(queue.get("route_destinations")):
            if "@" in destination or destination in passed:
                reasons.append(Refused(f"{destination} is not followed."))
                continue
            try:
                return self._enter(destination, resources, (*passed, name))
            except Refused as refusal:
                reasons.append(refusal)
        last = reasons[-1] if reasons else Refused("")
        raise Refused(
            f"Every destination of queue {name} rejects the job. " + " ".join(map(str, reasons)),
            last.resource,
            instead=last.instead,
        )

    def in_queue(self, name: str, given: Values) -> Job:
        """The job with the defaults of this queue and of the server."""
        queue, server = self.have.queues[name], self.have.server
        defaults: Values = routing.defaults_in(queue, server)
        unchunked = [each for each in given if self.schema.resource(each).per_host]
        if "select" in given or "nodes" in given or unchunked:
            defaults = {each: text for each, text in defaults.items() if each not in ("select", "nodes")}
        resources, warnings = defaults | given, []
        if "select" in resources:
            asked, place = (
                self.spelling.select_chunks(resources["select"], trusted=True),
                resources.get("place", "free"),
            )
        elif "nodes" in resources:
            asked, place = self.spelling.nodes_chunks({"nodes": resources["nodes"]} | given), "scatter"
            warnings = [f"-l {each} is ignored beside -l nodes" for each in unchunked if each not in ("ncpus", "mem")]
        else:
            per_host = {
                each: text for each, text in resources.items() if (found := self.schema.find(each)) and found.per_host
            }
            asked, place = [Chunk(1, per_host)], "pack"
        chunk_defaults = table(server, "default_chunk") | table(queue, "default_chunk")
        chunks = [
            Chunk(
                chunk.count,
                chunk.resources | {each: text for each, text in chunk_defaults.items() if each not in chunk.resources},
            )
            for chunk in asked
        ]
        self._check_chunks(chunks)
        return Job(name, chunks, asked, place, resources | self.sums(chunks), warnings)

    def _check_chunks(self, chunks: list[Chunk]) -> None:
        modes = [chunk.resources.get("aoe") for chunk in chunks]
        may_lack = self.have.version.allows_aoe_on_some_chunks
        if len(set(modes) - ({None} if may_lack else set())) > 1:
            first = next(mode for mode in modes if mode)
            odd = next(at for at, mode in enumerate(modes) if mode != first and (mode or not may_lack))
            raise Refused(
                "Invalid provisioning request: all chunks of a job must ask for the same aoe.", "aoe", odd, [first]
            )

    def sums(self, chunks: list[Chunk]) -> Values:
        sums: dict[str, float] = {"nodect": sum(chunk.count for chunk in chunks)}
        for chunk in chunks:
            for name, text in chunk.resources.items():
                resource = self.schema.resource(name)
                if is_amount(resource.type) and set(resource.flag) & set("qnf"):
                    sums[name] = sums.get(name, 0) + chunk.count * amount(resource.type, text.strip("'\""))
        return {name: spell_amount(self.schema.resource(name).type, total) for name, total in sums.items()}

    def _check_limits(self, job: Job, queue: Values) -> None:
        most = {name: ("the server", text) for name, text in table(self.have.server, "resources_max").items()}
        most |= {name: (f"queue {job.queue}", text) for name, text in table(queue, "resources_max").items()}
        least = {name: (f"queue {job.queue}", text) for name, text in table(queue, "resources_min").items()}
        for word, sign, limits in (("at most", 1, most), ("at least", -1, least)):
            for name, (owner, limit) in limits.items():
                kind, asked = self.schema.kind_of("queue", f"resources_max.{name}"), job.totals.get(name)
                if asked and sign * _excess(kind, asked, limit) > 0:
                    raise Refused(
                        f"The job asks for {name}={asked} in all, and {owner} allows {word} {limit}.",
                        name,
                        instead=[limit],
                    )
