"""What is wanted when a snapshot's configuration is to come back."""

from dataclasses import dataclass
from typing import Any

from ..cray import inventory_check
from ..cray.merging import merge, shares
from ..cray.successors import successions
from ..errors import PbsError
from ..hooks.names import BULK_HOOK, NEW_NODES_HOOK
from ..nodes.changes import hold_back_new_nodes, why_it_stays, with_nodes_back
from ..read import layout
from ..state import catalog
from ..state.model import (
    AOE,
    AVAILABLE,
    HBMEM,
    RESOURCE_GROUP,
    SCHED_CONFIG,
    SCRIPTS,
    VNTYPE,
    State,
    Values,
    has_state,
    is_stale,
    is_unreported,
)
from ..state.site_values import (
    HARDWARE,
    SCHED_PLACES,
    chosen_cpus,
    creation_values,
    further_sched_values,
    is_moms_resource,
    lacks_running_mode,
    site_sched_values,
    site_values,
)
from ..want.hooks import python3_error
from ..want.model import Changes, Wanted, WantedHook, WantedResource
from ..want.schedulers import drop_unless_serving, new_scheduler
from ..want.uses import drop_unless_used, jobs_using
from ..want.vnodes import keep_running_modes

# These change by themselves, so they go back only when the run that saved the snapshot wrote them.
_CHANGE_BY_THEMSELVES = {AVAILABLE + "mem", AVAILABLE + "vmem", "current_aoe"}


@dataclass
class Restore:
    """`about` is the snapshot's own record. Parts that the snapshot lacks are left alone."""

    saved: State
    about: dict[str, Any]

    def describe(self, have: State) -> Wanted:
        saved = self.saved
        if saved.vnodes and have.vnodes and saved.vnodes.keys().isdisjoint(have.vnodes):
            raise PbsError("The snapshot has no vnode in common with this complex, so it is another complex's.")
        self.same_version = saved.version.is_same_major(have.version)
        wanted = self._with_nodes(have)
        have = wanted.have
        if self.same_version:
            for kind, value_kinds in saved.extra_attributes.items():
                wanted.schema.add_attributes(kind, value_kinds)
        if layout.PRINTED in saved.files:
            self._resources(wanted)
            wanted.server = self._attributes(wanted, "server", saved.server, have.server)
            wanted.queues = {
                name: self._attributes(wanted, "queue", values, have.queues.get(name, {}))
                for name, values in saved.queues.items()
            }
        if saved.sched:
            wanted.sched = self._attributes(wanted, "sched", site_sched_values(saved), site_sched_values(have))
            wanted.sched.pop("scheduling", None)
        wanted.sched_files = {name: config.data for name, config in saved.sched_configs.items()}
        self._schedulers(wanted)
        if layout.HOOKS in saved.files:
            self._hooks(wanted)
        self._vnodes(wanted)
        if layout.PRINTED in saved.files:
            self._remove_additions(wanted)
        if saved.sched:
            drop_unless_serving(wanted, [name for name in wanted.sched_names()[1:] if name not in saved.scheds])
        hold_back_new_nodes(wanted, False, saved.nodes)
        return wanted

    def _with_nodes(self, have: State) -> Wanted:
        """A pasted listing may show only some nodes, so only a snapshot of ours can say that one was added since."""
        saved = self.saved
        new = {name: creation_values(name, saved.vnodes[name]) for name in saved.nodes if name not in have.vnodes}
        added = {name: why_it_stays(have, name) for name in have.nodes if self.about and name not in saved.vnodes}
        new = {
            name: values
            for name, values in new.items()
            if "Mom" in saved.vnodes[name] and not is_stale(saved.vnodes[name])
        }
        wanted = with_nodes_back(have, new, [name for name, reason in added.items() if not reason])
        wanted.notes += [
            f"Node {name} is not in the snapshot, but stays, because {reason}"
            for name, reason in added.items()
            if reason
        ]
        return wanted

    def _schedulers(self, wanted: Wanted) -> None:
        saved, have = self.saved, wanted.have
        for name in (name for name in saved.scheds if name != "default" and have.version.has_several_schedulers):
            values, now = (
                further_sched_values(saved, name),
                further_sched_values(have, name) if name in have.scheds else {},
            )
            changes = self._attributes(wanted, "sched", values, now) | {"partition": values.get("partition")}
            if not now:
                changes = (
                    new_scheduler(wanted, name) | changes | {key: values[key] for key in SCHED_PLACES if key in values}
                )
                wanted.started_scheds.add(name)
            wanted.other_scheds[name] = changes
        files = {place: data for place, data in saved.priv_files.items() if place[1] != SCHED_CONFIG}
        # A snapshot without the fairshare tree is one that has no scripts either.
        if self.about and ("default", RESOURCE_GROUP) in files:
            wanted.priv_files |= {place: None for place in have.priv_files if place[1].startswith(SCRIPTS)}
        wanted.priv_files |= files

    def _resources(self, wanted: Wanted) -> None:
        for name, resource in self.saved.resources.items():
            found = wanted.schema.find(name)
            if not resource.builtin and not (found and found.builtin) and not is_moms_resource(name):
                wanted.define(WantedResource(resource, f"the snapshot's resource {name}", force=True))

    def _attributes(self, wanted: Wanted, kind: str, saved: Values, have: Values) -> Changes:
        # What a newer version brought with it is no addition of the site's.
        brought = {} if self.same_version else catalog.fresh_install(kind, wanted.have.version)
        changes: Changes = {key: None for key in have if key not in brought}
        known = {
            key: text for key, text in saved.items() if "." not in key or wanted.schema.find(key.partition(".")[2])
        }
        for key, text in list(known.items()):
            try:
                catalog.check_value(kind, key, text, wanted.have.version)
            except ValueError as error:
                if text != have.get(key):
                    wanted.notes.append(f"The snapshot's {kind} attribute {key} is left out: {error}")
                changes.pop(key, None)
                del known[key]
        return {key: text for key, text in (changes | known).items() if wanted.schema.is_settable(kind, key)}

    def _hooks(self, wanted: Wanted) -> None:
        have = wanted.have
        kept = (
            {BULK_HOOK, NEW_NODES_HOOK}
            if self.same_version
            else {BULK_HOOK, NEW_NODES_HOOK, "pbs_cgroups", inventory_check.HOOK, inventory_check.BUILTIN}
        )
        for name in have.hooks.keys() - self.saved.hooks.keys() - kept:
            if not have.hooks[name].builtin:
                wanted.hooks[name] = WantedHook("the snapshot", absent=True)
        for name, hook in self.saved.hooks.items():
            if name in (*kept, *catalog.retired_hooks(have.version)) or (hook.builtin and name not in have.hooks):
                continue
            needs_porting = have.version.runs_hooks_on_python_3 and not self.saved.version.runs_hooks_on_python_3
            if needs_porting and (error := python3_error(hook.body)):
                wanted.notes.append(
                    f"The snapshot's hook {name} is left out, since it does not compile under Python 3: {error}"
                )
                continue
            attributes = {key: hook.attributes.get(key) for key in catalog.attributes("hook", have.version)}
            if hook.builtin and not self.same_version:
                attributes = {"enabled": attributes["enabled"]}
            # A snapshot may leave a body out, and may lack a built-in hook's configuration.
            wanted.hooks[name] = WantedHook(
                f"the snapshot's hook {name}",
                attributes,
                hook.body or None,
                hook.config if hook.body or (hook.config and self.same_version) else None,
            )

    def _vnodes(self, wanted: Wanted) -> None:
        saved, have = self.saved, wanted.have
        missing = []
        for node in successions(saved, have):
            is_renamed = not set(node.new) <= set(node.old) or not all(name in have.vnodes for name in node.old)
            if self.same_version and not is_renamed:
                targets = {name: site_values(saved.vnodes[name], saved) for name in node.old}
            elif node.new:
                merged, conflicts = merge(wanted.schema, [site_values(saved.vnodes[name], saved) for name in node.old])
                if conflicts:
                    raise PbsError(
                        f"The snapshot's vnodes of {node.host} disagree on {', '.join(conflicts)}, and are one vnode now."
                    )
                targets = shares(wanted.schema, merged, node.new)
            else:
                missing.append(node.host)
                continue
            for name, values in targets.items():
                wanted.set_vnodes([name], self._vnode_changes(wanted, name, values))
        earlier_notes = len(wanted.notes)
        wanted.note_vnodes(missing, "these nodes of the snapshot have no vnode now, and are skipped")
        # The MoM of a node that is created again may yet report them.
        wanted.notes_on_what_stays += wanted.notes[earlier_notes:]
        for key in catalog.ONLY_AT_CREATION:
            made_anew = [
                name for name, vnode in have.vnodes.items() if saved.vnodes.get(name, vnode).get(key) != vnode.get(key)
            ]
            wanted.note_vnodes(made_anew, f"{key} is not as in the snapshot, and PBS takes it only with `create node`")
        self._keep_offline(wanted)
        as_saved = [
            name for name in wanted.vnodes if self.same_version and lacks_running_mode(saved.vnodes.get(name, {}))
        ]
        exact = {
            name: wanted.vnodes.pop(name)
            for name in as_saved
            if wanted.vnode_value(name, "current_aoe") == saved.vnodes[name]["current_aoe"]
        }
        keep_running_modes(wanted)
        wanted.vnodes |= exact
        wanted.note_vnodes(
            [name for name in exact if AOE in exact[name]],
            "as in the snapshot, the aoe list lacks the running mode, so a server restart may drop them; `site` mends that",
        )

    def _vnode_changes(self, wanted: Wanted, name: str, values: Values) -> Changes:
        have = wanted.have
        now, saved = have.vnodes[name], self.saved.vnodes.get(name, {})
        changes: Changes = {key: None if key != "resv_enable" else "True" for key in site_values(now, have)}
        if VNTYPE in changes:
            reported = "cray_login" if "cray_login" in now[VNTYPE] else "cray_compute"
            changes[VNTYPE] = saved.get(VNTYPE) if self.same_version and saved else reported
        if is_unreported(now):
            changes |= chosen_cpus(saved) if len(self.saved.nodes.get(name, ())) == 1 else {}
        elif self.same_version and saved and not is_stale(now) and not is_stale(saved) and not is_unreported(saved):
            keys = (HARDWARE | {HBMEM, "current_aoe"}) - (_CHANGE_BY_THEMSELVES - set(self.about.get("vnode_keys", [])))
            changes |= {key: saved.get(key) for key in keys if saved.get(key) != now.get(key)}
        return changes | {
            key: text for key, text in values.items() if "." not in key or wanted.schema.find(key.partition(".")[2])
        }

    def _keep_offline(self, wanted: Wanted) -> None:
        """A broken node must not come back into service as a side effect."""
        by_the_run = set(self.about.get("offlined", []))
        kept = [
            name
            for name, changes in wanted.vnodes.items()
            if changes.get("state", "") is None
            and name not in by_the_run
            and has_state(wanted.have.vnodes[name], "offline")
        ]
        for name in kept:
            wanted.vnodes[name] = {
                key: text for key, text in wanted.vnodes[name].items() if key not in ("state", "comment")
            }
        wanted.note_vnodes(kept, "taken offline since the snapshot, so they stay offline with their comment")

    def _remove_additions(self, wanted: Wanted) -> None:
        have = wanted.have
        queues = [name for name in have.queues if name not in self.saved.queues]
        known = {name.lower() for name in self.saved.resources}
        resources = [
            each
            for each in have.resources.values()
            if not each.builtin and each.name.lower() not in known and not is_moms_resource(each.name)
        ]
        if queues or resources:
            have.require_workload()
        drop_unless_used(wanted, queues)
        for resource in resources:
            if jobs_using(have, resource.name):
                wanted.notes.append(f"Resource {resource.name} is not in the snapshot, but stays while jobs ask for it")
            else:
                wanted.define(WantedResource(resource, "the snapshot", absent=True, force=True))
