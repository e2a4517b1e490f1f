"""The known traps that can be seen in PBS alone."""

import re
from collections.abc import Iterator

from ..cray import inventory_check
from ..cray.successors import cray_name_pattern
from ..explain.matcher import Matcher
from ..findings import ADVICE, SERIOUS, WARNING, Finding, some
from ..hooks.names import BULK_HOOK, GUARD_HOOK
from ..read import layout
from ..state.catalog import retired_hooks, unset_first
from ..state.model import AVAILABLE, State, has_state, is_stale, items
from ..state.site_values import is_moms_resource, lacks_running_mode, site_values
from ..want.model import Wanted

RUN_SITE = "run the playbook site"


def findings(have: State, wanted: Wanted) -> Iterator[Finding]:
    """`wanted` shows what the variables have chosen, which is then no cause for alarm."""
    for check in (_stale, _restart, _provisioning, _resources, _settings, _jobs):
        yield from check(have, wanted)


def _stale(have: State, wanted: Wanted) -> Iterator[Finding]:
    pattern = cray_name_pattern(have)
    stranded: list[str] = []
    superseded: list[str] = []
    down: list[str] = []
    for name, vnode in have.vnodes.items():
        if is_stale(vnode):
            found = pattern.fullmatch(name)
            successors = have.live(have.cray_nodes.get((found[1], int(found[2])), [])) if found else []
            lost = site_values(vnode, have).keys() - {
                key for each in successors for key in site_values(have.vnodes[each], have)
            }
            (down if not successors else stranded if lost else superseded).append(name)
    if stranded:
        consequence = (
            "The vnodes that replaced them lack those values, so jobs land wrongly and broken nodes are in service"
        )
        yield Finding(
            "stranded_values",
            SERIOUS,
            "stale vnodes hold values that were never carried over",
            consequence,
            "run upgrade_finish, or restore a snapshot",
            stranded,
        )
    if superseded:
        yield Finding(
            "stale",
            ADVICE,
            "stale vnodes have been replaced",
            "They slow scheduling a little",
            "run upgrade_cleanup, or delete them",
            superseded,
        )
    if down:
        yield Finding(
            "stale",
            WARNING,
            "the MoM no longer reports these vnodes",
            "No job runs on them",
            "bring the nodes up, or delete the vnodes",
            down,
        )


def _restart(have: State, wanted: Wanted) -> Iterator[Finding]:
    # On 18 and 19 only a current_aoe that was set by hand does harm, and one without any list cannot have been.
    is_lenient = have.version.knows_xeon_phi and not have.version.drops_vnode_over_reported_aoe
    if doomed := [
        name
        for name, vnode in have.vnodes.items()
        if lacks_running_mode(vnode) and (not is_lenient or AVAILABLE + "aoe" in vnode)
    ]:
        consequence = "The next server restart drops them, with all that is set on them"
        yield Finding("aoe_list", SERIOUS, "current_aoe is not in the aoe list", consequence, RUN_SITE, doomed)
    offline = [name for name in have.live(list(have.vnodes)) if has_state(have.vnodes[name], "offline")]
    is_guarded = GUARD_HOOK in have.hooks and have.hooks[GUARD_HOOK].enabled
    if offline and have.version.forgets_offline and not is_guarded:
        yield Finding(
            "offline",
            WARNING,
            f"this server forgets offline states when it restarts, and the hook {GUARD_HOOK} is not in force",
            "These vnodes would come back into service",
            f"{RUN_SITE} once, which installs it",
            offline,
        )
    if have.version.needs_vnode_license and (
        unlicensed := [
            name for name, vnode in have.vnodes.items() if vnode["state"] == "free" and "license" not in vnode
        ]
    ):
        yield Finding(
            "unlicensed",
            SERIOUS,
            "vnodes have no license",
            "The scheduler skips them without a word",
            f"{RUN_SITE}, which HUPs their MoM" if have.is_cray else "HUP their MoM until they have one",
            unlicensed,
        )


def _provisioning(have: State, wanted: Wanted) -> Iterator[Finding]:
    provisionable = [
        name for name in have.live(list(have.vnodes)) if have.vnodes[name].get("provision_enable") == "True"
    ]
    in_force = [name for name, hook in have.hooks.items() if hook.enabled and "provision" in hook.events]
    if "PBS_xeon_phi_provision" in in_force:
        consequence = "When capmc fails, the job starts in the old mode"
        yield Finding(
            "provision_hook",
            SERIOUS,
            "the built-in provision hook is in force",
            consequence,
            f"{RUN_SITE}, which replaces it",
            provisionable,
        )
    elif provisionable and not in_force and layout.HOOKS in have.files and have.version.runs_our_hooks:
        yield Finding(
            "provision_hook",
            WARNING,
            "vnodes are provisionable, but no provision hook is enabled",
            "Jobs that ask for another aoe never start",
            RUN_SITE,
            provisionable,
        )
    if len(claimants := have.provision_hook_files()) > 1:
        consequence = "Only one loads at each server start, and the other vanishes from qmgr"
        yield Finding(
            "provision_clash",
            SERIOUS,
            f"the files of {' and '.join(claimants)} both claim the provision event",
            consequence,
            f"{RUN_SITE} with the hook that you want",
        )
    if split := [name for name in provisionable if "in_multivnode_host" in have.vnodes[name]]:
        yield Finding(
            "multi_vnode",
            WARNING,
            "provision_enable is set on hosts of several vnodes",
            "PBS never provisions those",
            "unset it, or run the nodes in a mode with one vnode",
            split,
        )
    builtin = have.hooks.get(inventory_check.BUILTIN)
    if builtin and builtin.enabled and (misjudged := inventory_check.misjudged_vnodes(Wanted(have))):
        fix = f"{RUN_SITE} with pbs_inventory_check: auto"
        yield Finding(
            "inventory_check",
            WARNING,
            "the built-in inventory check does not count vnodes with these vntypes",
            "It HUPs the MoM every five minutes, for ever",
            fix,
            misjudged,
        )


def _resources(have: State, wanted: Wanted) -> Iterator[Finding]:
    placed = have.sched_config.placed(have.version)
    holders: dict[str, list[str]] = {}
    for name in have.live(list(have.vnodes)):
        for key in site_values(have.vnodes[name], have).keys() | (
            have.vnodes[name].keys() & {AVAILABLE + "vntype", AVAILABLE + "hbmem"}
        ):
            holders.setdefault(key.removeprefix(AVAILABLE), []).append(name)
    for name, resource in have.resources.items():
        is_chosen = wanted.placed.get(name) is False or is_moms_resource(name) or resource.type == "boolean"
        if placed and name in holders and name not in placed and resource.per_host and not is_chosen:
            fix = f"name it in pbs_resources and {RUN_SITE}; or give it schedule: false"
            yield Finding(
                "not_placed",
                SERIOUS,
                f"{name} is not on sched_config's resources line",
                "Jobs that ask for it run anywhere",
                fix,
                holders[name],
            )
    for name in (name for name in items(have.server.get("node_group_key")) if name not in have.resources):
        yield Finding(
            "deleted_resource",
            WARNING,
            f"node_group_key names {name}, which is not defined",
            "Deleting it wiped its values, and jobs are no longer grouped",
            "restore a snapshot, or unset node_group_key",
        )
    if unknown := [
        name for name in placed if name not in have.resources and name != "netwins" and layout.PRINTED in have.files
    ]:
        yield Finding(
            "deleted_resource",
            WARNING,
            f"sched_config's resources line names {', '.join(unknown)}, which is not defined",
            "If it was deleted, its values are gone",
            "define it, or take it off the line",
        )
    defined = re.search(rb"^hbmem\s.*type\s*=\s*(\w+)", have.files.get(layout.RESOURCEDEF, b""), re.M)
    kind = defined[1].decode() if defined else have.resources["hbmem"].type if "hbmem" in have.resources else "size"
    if kind != "size":
        is_built_in = have.version.knows_xeon_phi
        consequence = "The built-in hbmem is a size, so 16384 is read as 16384 bytes, and a vnode with an illegal value is dropped"
        fix = "take the line out of resourcedef, and unset the values" if is_built_in else "retype it before upgrading"
        yield Finding(
            "hbmem_type",
            SERIOUS if is_built_in else WARNING,
            f"the site defines hbmem as a {kind}",
            consequence,
            fix,
            holders.get("hbmem", []),
        )


def _settings(have: State, wanted: Wanted) -> Iterator[Finding]:
    if have.queues and (default := have.server.get("default_queue")) and default not in have.queues:
        yield Finding(
            "default_queue",
            SERIOUS,
            f"the default queue {default} does not exist",
            "qsub refuses every job that names none",
            "set default_queue",
        )
    for name in retired_hooks(have.version):
        if name in have.hooks and have.hooks[name].enabled:
            yield Finding(
                "retired_hook",
                SERIOUS,
                f"the built-in hook {name} is left over from an older PBS, and is enabled",
                "It fails under Python 3, so qsub refuses every job",
                f"qmgr -c 'set pbshook {name} enabled = false'",
            )
    backwards = "LOW" if unset_first(have.version) == "HIGH" else "HIGH"
    if any(
        each.value.upper().split()[:2] == ["HBMEM", backwards]
        for each in have.sched_config.settings.get("node_sort_key", [])
    ):
        yield Finding(
            "sort_key",
            WARNING,
            f'node_sort_key has "hbmem {backwards}"',
            "This version then puts the nodes without hbmem last, so Xeon Phi nodes are used first",
            "use the sort_key fence",
        )
    if BULK_HOOK in have.hooks or have.unsignalled or have.cut_deletion:
        yield Finding(
            "interrupted",
            WARNING,
            "a run of this collection was interrupted",
            "A hook, a HUP of the scheduler or saving the limits is left over",
            RUN_SITE,
        )


def _jobs(have: State, wanted: Wanted) -> Iterator[Finding]:
    for reason, jobs in Matcher(have).stuck_jobs(have.jobs if have.vnodes else {}).items():
        yield Finding(
            "queued_job",
            WARNING,
            f"jobs {some(jobs)} can never run",
            reason,
            "the playbook explain suggests a request to qalter them to",
        )
