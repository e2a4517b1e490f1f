"""Plans queues: defined first, opened to jobs once their vnodes are ready, deleted last."""

from ..errors import PbsError
from ..state import catalog
from ..state.model import Values, items
from ..want.model import Changes, Wanted
from ..want.uses import queue_uses
from .attributes import differing, plan_attributes
from .model import EXISTS, Plan


def check(wanted: Wanted) -> None:
    for name, changes in wanted.queues.items():
        values = wanted.queue(name)
        changed = differing(wanted, "queue", wanted.have.queues.get(name, {}), changes)
        _check_grouping(wanted, f"pbs_queues.{name}", changed)
        routes = values.get("queue_type") == "Route"
        present = _attributes(values) if "queue_type" in changed else _attributes(changed)
        if misplaced := present & (catalog.EXECUTION_ONLY if routes else catalog.ROUTE_ONLY):
            raise PbsError(
                f"pbs_queues.{name}: {'a routing' if routes else 'an execution'} queue cannot have {min(misplaced)}"
            )
        if routes and changed and values.get("enabled") == "True" and "route_destinations" not in values:
            raise PbsError(f"pbs_queues.{name}: a routing queue needs route_destinations before it is enabled")
        for destination in items(changed.get("route_destinations")):
            if "@" not in destination and destination not in wanted.queue_names():
                raise PbsError(f"pbs_queues.{name}.route_destinations: there is no queue {destination}")
    changed = differing(wanted, "server", wanted.have.server, wanted.server)
    _check_grouping(wanted, "pbs_server_attributes", changed)
    if changed.get("default_queue") and changed["default_queue"] not in wanted.queue_names():
        raise PbsError(f"pbs_server_attributes.default_queue: there is no queue {changed['default_queue']}")


def _attributes(values: Changes | Values) -> set[str]:
    return {key.partition(".")[0] for key, text in values.items() if text is not None}


def _check_grouping(wanted: Wanted, source: str, changed: Changes) -> None:
    for name in items(changed.get("node_group_key")):
        resource = wanted.schema.find(name)
        if not resource or not resource.type.startswith("string"):
            raise PbsError(f"{source}.node_group_key: {name} is not a resource of type string or string_array")


def _opens(key: str, text: str | None) -> bool:
    return key in ("enabled", "started") and text == "True"


def plan_definitions(plan: Plan, wanted: Wanted, wiped: set[str]) -> None:
    for name, changes in wanted.queues.items():
        if name not in wanted.have.queues:
            plan.add(f"+ queue {name}", f"create queue {name}")
            plan.record("queue", [name], {}, {EXISTS: "yes"})
        closed = {key: text for key, text in changes.items() if not _opens(key, text)}
        plan_attributes(plan, wanted, "queue", name, wanted.have.queues.get(name, {}), closed, wiped)


def plan_opening(plan: Plan, wanted: Wanted) -> None:
    for name, changes in wanted.queues.items():
        opening = {key: text for key, text in changes.items() if _opens(key, text)}
        plan_attributes(plan, wanted, "queue", name, wanted.have.queues.get(name, {}), opening)


def plan_deletions(plan: Plan, wanted: Wanted) -> None:
    for name in sorted(wanted.absent_queues & wanted.have.queues.keys()):
        if uses := queue_uses(wanted, name):
            raise PbsError(f"pbs_queues.{name}: the queue is not deleted, because it is in use by {'; '.join(uses)}")
        plan.add(f"- queue {name}", f"delete queue {name}")
        held = wanted.schema.settable("queue", wanted.have.queues[name]) | {EXISTS: "yes"}
        plan.record("queue", [name], held, dict.fromkeys(held))
