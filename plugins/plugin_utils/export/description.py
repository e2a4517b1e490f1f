"""The variables that describe a complex, without what PBS, ALPS or this collection sets by itself."""

from dataclasses import dataclass, field
from typing import Any

from ..cray import inventory_check, xeon_phi
from ..hooks.names import PREFIX
from ..hooks.render import installed_settings
from ..moms.mom import Mom
from ..policies.record import Place, Record
from ..ranges import fold_names
from ..state import catalog, sched_config
from ..state.alps import Alps, Node
from ..state.drained import as_before_drain
from ..state.inventory import short_name
from ..state.model import AOE, AVAILABLE, HBMEM, VNTYPE, Hook, State, Values
from ..state.sched_config import SchedConfig, Setting
from ..state.schema import Schema
from ..state.site_values import (
    SCHED_PLACES,
    chosen_cpus,
    further_sched_values,
    is_moms_resource,
    site_sched_values,
    site_values,
)
from ..state.values import meaning, same, spell, total, typed
from ..want.model import Wanted
from .hosts import mom_variables, node_entries
from .rules import fold_rules
from .schedulers import file_variables, our_dynamic_resources

_STOCK = SchedConfig(
    b"""round_robin: false\nby_queue: true\nstrict_ordering: false\nnode_sort_key: "sort_priority HIGH"\nsmp_cluster_dist: pack
provision_policy: aggressive_provision\nfair_share: false\npreemptive_sched: true\ndedicated_prefix: ded\n"""
)
# Stock too, but they mean the same when they are left out.
_ALSO_STOCK = SchedConfig(
    b"""help_starving_jobs: true\nmax_starve: 24:00:00\nbackfill_prime: false\nprime_exempt_anytime_queues: false
primetime_prefix: p_\nnonprimetime_prefix: np_\nsort_queues: true\nload_balancing: false\nfairshare_usage_res: cput
fairshare_entity: euser\nfairshare_decay_time: 24:00:00\nfairshare_decay_factor: 0.5\npreempt_queue_prio: 150
preempt_prio: "express_queue, normal_jobs"\npreempt_order: SCR\npreempt_sort: min_time_since_start\nlog_filter: 3328\n"""
)
_ALWAYS_PLACED = {"ncpus", "mem", "arch", "host", "vnode", "aoe"}
# What every fresh server has, so that its absence is the site's doing.
_ALWAYS_FRESH = [
    "default_queue",
    "default_chunk.ncpus",
    "resources_default.ncpus",
    "node_fail_requeue",
    "max_array_size",
    "query_other_jobs",
    "resv_enable",
    "log_events",
    "mail_from",
]
_WORKQ = {"queue_type": "Execution", "enabled": "True", "started": "True"}


@dataclass
class Description:
    """`files` are the contents of hooks and scripts, by their paths beside the variables."""

    variables: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Export:
    def __init__(self, have: State, alps: Alps | None, files_at: str, moms: dict[str, Mom]) -> None:
        """`files_at` is how the variables reach their own directory."""
        self.have, self.alps, self.files_at = have, alps, files_at
        self.schema, self.result = Schema(have), Description()
        self.policies, self.moms, self.scripts = Record.installed(have), moms, our_dynamic_resources(have)

    def describe(self) -> Description:
        have = self.have
        keeps_builtin = (
            inventory_check.BUILTIN in have.hooks
            and have.hooks[inventory_check.BUILTIN].enabled
            and inventory_check.misjudged_vnodes(Wanted(have))
        )
        defaults = xeon_phi.default_settings(have.cray.root)
        settings = {
            key: value
            for key, value in installed_settings(have, xeon_phi.HOOK).items()
            if value != defaults.get(key, value)
        }
        server = self._attributes("server", "", have.server)
        missing = [key for key in _ALWAYS_FRESH if have.server and key not in have.server]
        sched = {
            key: text
            for key, text in site_sched_values(have).items()
            if key not in ("scheduling", "scheduler_iteration")
        }
        variables: dict[str, Any] = {
            "extra_attributes": have.extra_attributes,
            "resources": self._resources(),
            "dynamic_resources": self._dynamic_resources(),
            "nodes": node_entries(have),
            "vnodes": fold_rules(have, self._vnodes()),
            "xeon_phi": settings,
            "queues": self._queues(),
            "server_attributes": server | dict.fromkeys(missing),
            "sched_attributes": self._attributes("sched", "", sched),
            "sched_config": self._sched_config(),
            **file_variables(have, "default"),
            "schedulers": {name: self._scheduler(name) for name in have.scheds if name != "default"},
            "hooks": {name: spec for name, hook in have.hooks.items() if (spec := self._hook(name, hook))},
            "inventory_check": keeps_builtin and "builtin",
        }
        variables |= mom_variables(self.moms, self.result.files, self.files_at)
        if refusing := [host for host, mom in self.moms.items() if mom.refused]:
            self.result.notes.append(
                f"{fold_names(refusing)}: a prologue or epilogue that PBS refuses to run is not exported"
            )
        for name, recorded in self.policies.variables.items():
            variables[name] = recorded | variables.get(name, {})
        self.result.variables = {f"pbs_{name}": value for name, value in variables.items() if value}
        return self.result

    def _dynamic_resources(self) -> dict[str, Any]:
        found = {}
        for name, script in self.scripts.items():
            resource, path = self.have.resources[name], f"dynamic_resources/{name}"
            self.result.files[path] = script
            flag = {} if resource.flag == ("q" if resource.type == "long" else "") else {"flag": resource.flag}
            found[name] = {"type": resource.type, **flag, "src": self.files_at + path}
        return found

    def _scheduler(self, name: str) -> dict[str, Any]:
        have = self.have
        values = further_sched_values(have, name)
        if short_name(values.get("sched_host", "")) == short_name(have.server.get("server_host", "")):
            del values["sched_host"]
        values.pop("comment", None)
        places = {key: values.pop(key) for key in SCHED_PLACES if key in values}
        spec: dict[str, Any] = {"partition": places.pop("partition", None)}
        spec |= {"attributes": attributes} if (attributes := self._attributes("sched", name, values) | places) else {}
        if name not in have.sched_configs:
            self.result.notes.append(
                f"The files of scheduler {name} are not exported: they are not on the server's host"
            )
            return spec
        own, usual = (self._settings_of(each) for each in (have.sched_configs[name], have.sched_config))
        differing = [
            key
            for key in own | usual
            if sched_config.meaning(key, own.get(key, [])) != sched_config.meaning(key, usual.get(key, []))
        ]
        # A tree would otherwise turn it on.
        differing += ["fair_share"] if "fairshare" in (files := file_variables(have, name)) else []
        config = {key: _texts(own.get(key, [])) for key in differing if key != "resources"}
        if set(placed := have.sched_configs[name].placed(have.version)) != set(have.sched_config.placed(have.version)):
            config["resources"] = placed
        return spec | ({"config": config} if config else {}) | files

    def _settings_of(self, config: SchedConfig) -> dict[str, list[Setting]]:
        """Those that this version reads, without the lines of pbs_dynamic_resources."""
        keys = catalog.sched_config_keys(self.have.version)
        settings = {key: each for key, each in config.settings.items() if key in keys}
        if lines := [
            each for each in settings.pop("server_dyn_res", []) if each.value.partition(" ")[0] not in self.scripts
        ]:
            settings["server_dyn_res"] = lines
        return settings

    def _own(self, kind: str, name: str, values: Values) -> Values:
        """Without what a policy put there, and without what the variables cannot say."""
        own = {}
        for key, text in values.items():
            before, ours = self.policies.entries.get(Place(kind, name, key), (text, None))
            value = before if text == ours else text
            if value is None or not self.schema.is_settable(kind, key):
                continue
            try:
                if value.startswith("@") and kind == "vnode" and "." in key:
                    raise ValueError("it refers to another vnode")
                spell(self.schema.kind_of(kind, key), value)
                own[key] = value
            except ValueError as error:
                self.result.notes.append(f"{kind} {name} {key} is not exported: {error}")
        return own

    def _attributes(self, kind: str, name: str, values: Values) -> dict[str, object]:
        fresh = catalog.fresh_install(kind, self.have.version)
        own = self._own(kind, name, values)
        return self.schema.typed(
            kind,
            {key: text for key, text in own.items() if not same(self.schema.kind_of(kind, key), text, fresh.get(key))},
        )

    def _resources(self) -> dict[str, Any]:
        have, found = self.have, {}
        placed = have.sched_config.placed(have.version)
        for name, resource in have.resources.items():
            if not (
                resource.builtin or is_moms_resource(name) or name in self.policies.resources or name in self.scripts
            ):
                spec: dict[str, Any] = {"type": resource.type} | ({"flag": resource.flag} if resource.flag else {})
                found[name] = spec | (
                    {"schedule": name in placed} if placed and (name in placed) != resource.per_host else {}
                )
        if placed and "vntype" not in placed and any(VNTYPE in vnode for vnode in have.vnodes.values()):
            found["vntype"] = {"schedule": False}
        stock = _ALWAYS_PLACED | {"vntype", "hbmem", "eoe", "netwins"}
        given = [name for name, resource in have.resources.items() if resource.builtin or is_moms_resource(name)]
        return found | {name: {"schedule": True} for name in placed if name in given and name not in stock}

    def _vnodes(self) -> dict[str, dict[str, Any]]:
        have = self.have
        values = {name: as_before_drain(site_values(have.vnodes[name], have)) for name in have.live(list(have.vnodes))}
        for name, own in values.items():
            vnode = have.vnodes[name]
            own |= {key: vnode[key] for key in catalog.ONLY_AT_CREATION if key in vnode}
            own |= chosen_cpus(vnode) if len(have.hosts.get(name, ())) == 1 else {}
        if self.alps:
            for nid, node in self.alps.nodes.items():
                self._beside_alps(node, have.live(self.alps.vnodes(have, nid)), values)
        return {
            name: {
                key: typed(self.schema.kind_of("vnode", key), text)
                for key, text in self._own("vnode", name, own).items()
            }
            for name, own in values.items()
        }

    def _beside_alps(self, node: Node, names: list[str], values: dict[str, Values]) -> None:
        """Hardware counts as the site's where it is not what ALPS says."""
        implied: dict[str, list[object]] = {
            AVAILABLE + "ncpus": [node.cores, node.cpus],
            AVAILABLE + "mem": [meaning("size", node.mem)],
            HBMEM: [meaning("size", node.hbmem) or 0],
        }
        for key, totals in implied.items():
            texts = {name: self.have.vnodes[name][key] for name in names if key in self.have.vnodes[name]}
            held = total(self.schema.kind_of("vnode", key), texts.values())
            for name, text in texts.items():
                values[name].pop(key, None)
                values[name] |= {} if held in totals else {key: text}
        for name in names:
            if node.mode and values[name].get(AOE) == node.mode:
                del values[name][AOE]

    def _queues(self) -> dict[str, Any]:
        queues: dict[str, Any] = {}
        for name, values in self.have.queues.items():
            own = self._own("queue", name, values)
            if name in self.policies.queues:
                own = {key: text for key, text in own.items() if key != "queue_type" and _WORKQ.get(key) != text}
            if own and (name != "workq" or own != _WORKQ):
                queues[name] = self.schema.typed("queue", own) | dict.fromkeys(
                    sorted(_WORKQ.keys() - own.keys()) if name == "workq" else ()
                )
        return queues | (
            {"workq": {"state": "absent"}}
            if self.have.server and self.have.queues and "workq" not in self.have.queues
            else {}
        )

    def _sched_config(self) -> dict[str, Any]:
        config = self.have.sched_config
        found: dict[str, Any] = {}
        if not config.data:
            return found
        stock = _STOCK.settings | _ALSO_STOCK.settings
        held = self._settings_of(config)
        for key in _STOCK.settings | held:
            settings = held.get(key, [])
            before, ours = self.policies.entries.get(Place("sched_config", "", key), (None, None))
            settings = (
                sched_config.settings_of(before) if ours and sched_config.lines_of(settings) == ours else settings
            )
            is_read = key in catalog.sched_config_keys(self.have.version)
            if (
                is_read
                and key != "resources"
                and sched_config.meaning(key, settings) != sched_config.meaning(key, stock.get(key, []))
            ):
                found[key] = _texts(settings)
        # A tree would otherwise turn it on.
        if "fairshare" in file_variables(self.have, "default"):
            found.setdefault("fair_share", "false")
        self.result.notes += [
            f"The script of server_dyn_res {each.value} is not exported" for each in held.get("server_dyn_res", [])
        ]
        placed = [name for name in config.placed(self.have.version) if name not in self.policies.resources]
        return found | ({"resources": placed} if placed and _ALWAYS_PLACED - set(placed) else {})

    def _hook(self, name: str, hook: Hook) -> dict[str, Any]:
        if name.startswith(PREFIX) or (name == inventory_check.BUILTIN and inventory_check.HOOK in self.have.hooks):
            return {}
        if name in catalog.retired_hooks(self.have.version):
            return {}
        if hook.builtin:
            on_by_default = self.have.is_cray and name == (
                inventory_check.BUILTIN if self.have.version.knows_xeon_phi else "PBS_translate_mpp"
            )
            return {} if hook.enabled == on_by_default else {"enabled": hook.enabled}
        if name == "pbs_cgroups" and not hook.enabled:
            return {}
        spec = self._attributes("hook", name, hook.attributes)
        for key, suffix, content in (("src", "py", hook.body), ("config_src", "config", hook.config)):
            if content or key == "src":
                self.result.files[f"hooks/{name}.{suffix}"] = content
                spec[key] = f"{self.files_at}hooks/{name}.{suffix}"
        return spec


def _texts(settings: list[Setting]) -> object:
    texts = [str(each) if each.when != "all" or "#" in each.value else each.value for each in settings]
    return texts[0] if len(texts) == 1 else texts or None
