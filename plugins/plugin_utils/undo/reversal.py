"""What is wanted when one run's changes are to be taken back. A value that someone has changed since is left and named."""

from ..hooks.names import NEW_NODES_HOOK
from ..nodes.changes import hold_back_new_nodes, why_it_stays, with_nodes_back
from ..plan.hooks import recorded_values
from ..plan.limits import clashes
from ..plan.model import EXISTS, content_of_text, text_of_content
from ..ranges import fold_names
from ..restart_guard.wanted import want_guard_if_needed
from ..state import catalog
from ..state.model import AOE, Resource, State, Values, items
from ..state.schema import Schema
from ..state.site_values import further_sched_values, own_comment, site_values
from ..state.values import same
from ..want.model import Changes, Wanted, WantedHook, WantedResource
from ..want.schedulers import drop_unless_serving
from ..want.uses import drop_unless_used, jobs_using, mentions, uses
from ..want.vnodes import keep_running_modes
from . import sched_files
from .policies import PolicyReversal
from .record import History, Trail

Trails = dict[str, Trail]
_QUEUE_KEYS = ("queue", "default_queue", "route_destinations")
_CHANGED = "has been changed since"


def describe(have: State, history: History, guard: str) -> Wanted:
    return _Reversal(have, history).describe(guard)


class _Reversal:
    def __init__(self, have: State, history: History) -> None:
        self.history, self.schema = history, Schema(have)
        # The names of the objects, by (kind, key, why it is left).
        self.left: dict[tuple[str, str, str], list[str]] = {}
        self.unrestored_resources: set[str] = set()
        self.wanted = self._with_nodes_back(have)
        self.have, self.policies = self.wanted.have, PolicyReversal(self.wanted, history)

    def _with_nodes_back(self, have: State) -> Wanted:
        new, gone = {}, []
        for name, trails in self.history["node"].items():
            if trails[EXISTS].before and name not in have.vnodes:
                new[name] = {key: str(trail.before) for key, trail in trails.items() if key != EXISTS}
            elif not trails[EXISTS].before and name in have.nodes:
                edited = [key for each in have.nodes[name] for key in self._edited_keys(have, each)]
                if reason := why_it_stays(have, name) or (edited and f"someone has changed its {edited[0]} since"):
                    self._leave("node", name, "", f"cannot go, because {reason}")
                else:
                    gone.append(name)
        return with_nodes_back(have, new, gone)

    def _edited_keys(self, have: State, vnode: str) -> list[str]:
        values, trails = site_values(have.vnodes[vnode], have), self.history["vnode"].get(vnode, {})
        return [
            key
            for key, text in values.items()
            if key not in trails or not same(self.schema.kind_of("vnode", key), text, trails[key].afters[-1])
        ]

    def describe(self, guard: str) -> Wanted:
        wanted, history = self.wanted, self.history
        if history["resource"]:
            self.have.require_workload()
        new_resources = self._resources()
        self.policies.begin(guard)
        new_queues = self._queues()
        wanted.server |= self._values("server", "", self.have.server)
        wanted.sched |= self._values("sched", "", self.have.sched)
        new_scheds = self._schedulers()
        self._vnodes()
        self._hooks()
        for sched in history["sched_config"].keys() & self.have.sched_configs.keys():
            for key in sched_files.want_back(wanted, sched, history["sched_config"][sched]["file"], self.policies):
                self._leave("sched_config", "" if sched == "default" else sched, key, _CHANGED)
        if new_queues:
            self.have.require_workload()
            drop_unless_used(wanted, new_queues)
        drop_unless_serving(wanted, new_scheds)
        self._files()
        staying = self._drop_resources(new_resources) + self.policies.want()
        for queue, key, obstacle in list(clashes(wanted)):
            del (wanted.queues[queue] if queue else wanted.server)[key]
            self._leave("queue" if queue else "server", queue, key, f"cannot come back while {obstacle}")
        # Jobs that ask for a resource that is off the line would run anywhere.
        wanted.placed |= {name: True for name in staying if name in self.have.sched_config.placed(self.have.version)}
        hold_back_new_nodes(wanted, False, history["node"])
        want_guard_if_needed(wanted, guard)
        for (kind, key, why), names in self.left.items():
            subject = f"{kind} {fold_names(names)}".strip() + (key and f": {key}")
            wanted.notes.append(f"{subject} {why}, so it is left as it is")
        return wanted

    def _leave(self, kind: str, name: str, key: str, why: str) -> None:
        self.left.setdefault((kind, key, why), []).append(name)

    def _is_among(self, kind: str, key: str, now: str | None, texts: list[str | None]) -> bool:
        if now in texts:
            return True
        unset = catalog.unset_values(kind, self.have.version).get(key)
        return any(same(self.schema.kind_of(kind, key), now or unset, text or unset) for text in texts)

    def _changed_keys(self, kind: str, now: Values, trails: Trails) -> list[str]:
        """Of an object that the run made or deleted: what is neither as it was nor as the run left it."""
        untouched = Trail(None, ["120"] if kind == "hook" else [])  # the freq that PBS gives a periodic hook
        found = {key: trails.get(key, untouched) for key in now}
        return [key for key, trail in found.items() if not self._is_among(kind, key, now[key], trail.texts)]

    def _values(self, kind: str, name: str, now: Values) -> Changes:
        """The old values of those that are still as the run left them."""
        changes: Changes = {}
        for key, trail in self.history[kind].get(name, {}).items():
            own = self.policies.sites_trail(kind, name, key, trail)
            if key == EXISTS or not own:
                continue
            if not self._is_among(kind, key, now.get(key), [*trail.texts, own.before]):
                self._leave(kind, name, key, _CHANGED)
            elif obstacle := self._obstacle(key, own.before):
                self._leave(kind, name, key, obstacle)
            elif own is not trail or now.get(key) != own.before or "." in key:
                changes[key] = own.before
        return changes

    def _obstacle(self, key: str, before: str | None) -> str:
        resource = key.partition(".")[2]
        if resource in self.unrestored_resources or (resource and before and not self.wanted.schema.find(resource)):
            return f"needs the resource {resource} as it was"
        if key in _QUEUE_KEYS:
            known = self.have.queues.keys() | self.history["queue"].keys()
            if gone := [name for name in items(before) if name not in known and "@" not in name]:
                return f"needs the queue {gone[0]}, which has been deleted since"
        return ""

    def _resources(self) -> list[str]:
        """Wants old definitions back, and returns the resources that the run made."""
        new = []
        for name, trails in self.history["resource"].items():
            trail, found = trails[EXISTS], self.have.resources.get(name)
            now = found.definition if found else None
            if now == trail.before or name in self.policies.resources:
                continue
            kind, _, flag = (trail.before or "").partition(" ")
            if now not in trail.afters:
                why = _CHANGED
            elif not trail.before:
                new.append(name)
                continue
            elif found and jobs_using(self.have, name):
                why = "is asked for by jobs"
            elif found and found.type != kind and self._has_later_values(name):
                why = "has been given values since"
            else:
                self.wanted.define(WantedResource(Resource(name, kind, flag), "undo", force=True))
                continue
            self._leave("resource", name, "", why)
            if trail.before and (not found or found.type != kind):
                self.unrestored_resources.add(name)
        return new

    def _has_later_values(self, resource: str) -> bool:
        objects = {"server": {"": self.have.server}, "queue": self.have.queues, "vnode": self.have.vnodes}
        for kind, by_name in objects.items():
            for name, values in by_name.items():
                held = {key: values[key] for key in mentions(values, resource) if "." in key}
                if self._changed_keys(kind, held, self.history[kind].get(name, {})):
                    return True
        return False

    def _drop_resources(self, names: list[str]) -> list[str]:
        """Returns those that stay."""
        wanted, staying = self.wanted, []
        # The policies drop their queues only later.
        going = self.policies.new_queues - wanted.absent_queues
        wanted.absent_queues |= going
        for name in names:
            jobs = ["jobs, finished ones included"] if jobs_using(self.have, name) else []
            if users := jobs + uses(wanted, name, deleting=True):
                self._leave("resource", name, "", f"is in use by {'; '.join(users)}")
                staying.append(name)
            else:
                wanted.define(WantedResource(self.have.resources[name], "undo", absent=True, force=True))
        wanted.absent_queues -= going
        return staying

    def _is_edited(self, kind: str, name: str, now: Values) -> bool:
        """An object that the run made or deleted is taken back whole or not at all."""
        trails = self.history[kind][name]
        changed = self._changed_keys(kind, now, trails) if EXISTS in trails else []
        if changed:
            self._leave(kind, name, "", f"{_CHANGED} ({', '.join(changed)})")
        return bool(changed)

    def _queues(self) -> list[str]:
        """Returns those that the run made."""
        new = []
        for name, trails in self.history["queue"].items():
            now = self.schema.settable("queue", self.have.queues.get(name, {}))
            # PBS derives it from resources_default.nodes.
            now = {key: text for key, text in now.items() if key != "resources_default.nodect" or key in trails}
            is_edited = self._is_edited("queue", name, now)
            if is_edited and name in self.policies.new_queues:
                # It stays as the site's own. A routing queue cannot be open once the policy has taken its destinations.
                self.policies.new_queues.remove(name)
                self.wanted.queues[name] = {"enabled": "False"} if "route_destinations" in now else {}
            if is_edited or name in self.policies.new_queues:
                continue
            if EXISTS in trails and not trails[EXISTS].before:
                new += [name] if name in self.have.queues else []
            elif name not in self.have.queues and EXISTS not in trails:
                self._leave("queue", name, "", "has been deleted since")
            elif changes := self._values("queue", name, now):
                self.wanted.queues[name] = changes
        return new

    def _schedulers(self) -> list[str]:
        """Returns those that the run made."""
        new, have = [], self.have
        for name, trails in self.history["sched"].items():
            now = further_sched_values(have, name) if name in have.scheds else {}
            if not name or (now and EXISTS in trails and trails[EXISTS].before):
                continue
            if EXISTS in trails and not trails[EXISTS].before:
                edited = [
                    key
                    for key in trails
                    if key != EXISTS and not self._is_among("sched", key, now.get(key), trails[key].afters)
                ]
                if now and edited:
                    self._leave("sched", name, "", f"{_CHANGED} ({', '.join(edited)})")
                elif now:
                    new.append(name)
            elif not now and EXISTS not in trails:
                self._leave("sched", name, "", "has been deleted since")
            else:
                self.wanted.other_scheds[name] = self._values("sched", name, now)
                self.wanted.started_scheds |= {name} if not now else set()
        return new

    def _files(self) -> None:
        """Those of a scheduler that the run made go only with it."""
        wanted = self.wanted
        for sched, trails in self.history["file"].items():
            is_its_own = EXISTS in self.history["sched"].get(sched, {})
            for file, trail in trails.items() if not is_its_own or sched in wanted.absent_scheds else ():
                held = self.have.priv_files.get((sched, file))
                if (None if held is None else text_of_content(held)) in trail.texts:
                    wanted.priv_files[sched, file] = None if trail.before is None else content_of_text(trail.before)
                else:
                    self._leave("file", file if sched == "default" else f"sched_priv_{sched}/{file}", "", _CHANGED)

    def _vnodes(self) -> None:
        wanted, have = self.wanted, self.have
        # A node that the run made goes with all its vnodes, or stays whole.
        made = {name for name, trails in self.history["node"].items() if not trails[EXISTS].before}
        whole = {name for node in made & have.nodes.keys() for name in have.nodes[node]}
        for name, trails in self.history["vnode"].items():
            if name in whole or (name not in have.vnodes and name.partition("[")[0] in self.history["node"]):
                continue
            if name not in have.vnodes:
                self._leave("vnode", name, "", "no longer exists")
                continue
            now = have.vnodes[name]
            changes = self._values("vnode", name, now)
            if "state" in changes:
                changes["state"] = "offline" if "offline" in items(changes["state"]) else None
                comment = trails.get("comment")
                is_for_new_reason = comment and own_comment(now) not in (None, *comment.texts)
                if is_for_new_reason and not changes["state"] and "offline" in now["state"]:
                    del changes["state"]
                    self._leave("vnode", name, "state", "has been given another reason since")
            wanted.set_vnodes([name], changes)
        # Without its running mode in the list, PBS drops a vnode at a restart. That matters if it has something to lose.
        bare = {name: wanted.vnodes.pop(name) for name in list(wanted.vnodes) if self._has_nothing_to_lose(name)}
        keep_running_modes(wanted)
        wanted.vnodes |= bare

    def _has_nothing_to_lose(self, name: str) -> bool:
        if AOE not in self.wanted.vnodes[name]:
            return False
        values = site_values(self.have.vnodes[name], self.have)
        by_the_run = self.history["vnode"][name]
        return all(key in by_the_run and self._was_unset(name, key, by_the_run[key]) for key in values)

    def _was_unset(self, name: str, key: str, trail: Trail) -> bool:
        is_ours = self._is_among("vnode", key, self.have.vnodes[name].get(key), trail.afters)
        return is_ours and trail.before in (None, "free", "cray_compute")

    def _hooks(self) -> None:
        hooks = self.wanted.hooks
        for name, trails in self.history["hook"].items():
            now = recorded_values(name, self.have.hooks[name]) if name in self.have.hooks else {}
            if name == NEW_NODES_HOOK or self.policies.owns_hook(name) or self._is_edited("hook", name, now):
                continue
            if EXISTS in trails and not trails[EXISTS].before:
                hooks[name] = WantedHook("undo", absent=True)
            elif not now and EXISTS not in trails:
                self._leave("hook", name, "", "has been deleted since")
            elif changes := self._values("hook", name, now):
                body, config = (
                    content_of_text(changes.pop(key)) if key in changes else None for key in ("body", "config")
                )
                hooks[name] = WantedHook("undo", changes, body, config)
        self._keep_one_provision_hook()

    def _keep_one_provision_hook(self) -> None:
        wanted = self.wanted
        holders = [
            name
            for name, hook in self.have.hooks.items()
            if "provision" in hook.events and wanted.keeps_hook(name)
            if name not in wanted.hooks or "event" not in wanted.hooks[name].attributes
        ]
        for name, hook in wanted.hooks.items():
            if holders and hook.attributes.get("event") == "provision":
                del hook.attributes["event"]
                self._leave("hook", name, "event", f"is held by {holders[0]} now")
