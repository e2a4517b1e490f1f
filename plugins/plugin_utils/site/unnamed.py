"""What a complex has that its variables do not name, and the variable pbs_exclusive, which removes that."""

from ..errors import PbsError
from ..hooks.names import PREFIX
from ..policies.record import Record
from ..request.names import is_reservation
from ..state.model import AVAILABLE, HBMEM, Values
from ..state.site_values import is_moms_resource
from ..want import fields
from ..want.model import Changes, Wanted, WantedHook, WantedResource
from ..want.schedulers import drop_unless_serving
from ..want.uses import drop_unless_used, jobs_using, uses

KINDS = ("queues", "hooks", "resources", "managers", "access_lists", "schedulers", "nodes")


def read_kinds(given: object) -> list[str]:
    if not isinstance(given or [], list):
        raise PbsError(f"pbs_exclusive: a list is expected here, of {', '.join(KINDS)}")
    return [fields.choice("pbs_exclusive", kind, KINDS) for kind in (given if isinstance(given, list) else [])]


def _access_lists(values: Values, named: Changes) -> list[str]:
    """A list and its switch go together, so naming one names both."""

    def stem(key: str) -> str:
        return key.removesuffix("_enable").removesuffix("_moms").removesuffix("s")

    stems = {stem(key) for key in named}
    return [
        key for key, text in values.items() if key.startswith("acl_") and text != "False" and stem(key) not in stems
    ]


class Unnamed:
    """PBS's own objects and the collection's are in none of these lists."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted, have, policies = wanted, wanted.have, Record.installed(wanted.have)
        named_queues = {*wanted.queues, *wanted.absent_queues, *policies.queues}
        own_queues = [name for name in have.queues if not is_reservation(name)]
        self.queues = [name for name in own_queues if name not in named_queues]
        self.hooks = [
            name
            for name, hook in have.hooks.items()
            if not (hook.builtin or name == "pbs_cgroups" or name.startswith(PREFIX) or name in wanted.hooks)
        ]
        self.resources = [
            name
            for name, resource in have.resources.items()
            if not (
                resource.builtin
                or is_moms_resource(name)
                or name.startswith(PREFIX)
                or name == HBMEM.removeprefix(AVAILABLE)
            )
            if name not in wanted.resources and name not in policies.resources
        ]
        self.schedulers = [name for name in wanted.sched_names()[1:] if name not in wanted.other_scheds]
        self.managers = [key for key in ("managers", "operators") if key in have.server and key not in wanted.server]
        # By queue, and under "" the server's.
        lists = {name: _access_lists(have.queues[name], wanted.queues.get(name, {})) for name in own_queues}
        lists[""] = _access_lists(have.server, wanted.server)
        self.access_lists = {name: keys for name, keys in lists.items() if keys and name not in wanted.absent_queues}

    def remove(self, kinds: list[str]) -> None:
        wanted = self.wanted
        if "queues" in kinds and not wanted.queues:
            raise PbsError("pbs_exclusive: it lists queues, and pbs_queues names none to keep")
        if ("queues" in kinds and self.queues) or ("resources" in kinds and self.resources):
            wanted.have.require_workload()
        if "queues" in kinds:
            drop_unless_used(wanted, self.queues)
        if "schedulers" in kinds:
            drop_unless_serving(wanted, self.schedulers)
        if "hooks" in kinds:
            self._remove_hooks()
        if "managers" in kinds:
            wanted.server |= dict.fromkeys(self.managers)
        if "access_lists" in kinds:
            self._remove_access_lists()
        if "resources" in kinds:
            self._remove_resources()

    def _remove_hooks(self) -> None:
        wanted, have = self.wanted, self.wanted.have
        for name in self.hooks:
            provisions = have.hooks[name].enabled and "provision" in have.hooks[name].events
            if provisions and any(wanted.vnode_value(each, "provision_enable") == "True" for each in have.vnodes):
                wanted.notes.append(f"Hook {name} stays while vnodes are provisioned by it")
            else:
                wanted.hooks[name] = WantedHook("pbs_exclusive", absent=True)

    def _remove_access_lists(self) -> None:
        wanted = self.wanted
        for name, keys in self.access_lists.items():
            # The switch goes first, or for a moment the empty list would let no one in.
            unset = dict.fromkeys(sorted(keys, key=lambda key: not key.endswith("_enable")))
            if not name:
                wanted.server |= unset
            elif name not in self.queues:
                wanted.queues[name] = wanted.queues.get(name, {}) | unset
            elif name not in wanted.absent_queues:
                wanted.notes.append(f"Queue {name} keeps its access lists, since the variables do not name it")

    def _remove_resources(self) -> None:
        wanted = self.wanted
        for name in self.resources:
            jobs = ["jobs, finished ones included"] if jobs_using(wanted.have, name) else []
            if users := jobs + uses(wanted, name, deleting=True):
                wanted.notes.append(f"Resource {name} stays while it is in use by {'; '.join(users)}")
            else:
                wanted.define(WantedResource(wanted.have.resources[name], "pbs_exclusive", absent=True))
                wanted.placed[name] = False
