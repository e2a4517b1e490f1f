"""What Xeon Phi nodes need: aoe lists, hbmem, and the provision hook where jobs may reboot them."""

from typing import Any

from ..errors import PbsError, blame, did_you_mean
from ..hooks.names import AFTERCARE_HOOK, BOOT_GUARD_HOOK, PROVISION_HOOK
from ..hooks.render import installed_settings, render
from ..ranges import fold_names, fold_nids
from ..restart_guard.wanted import tick_seconds
from ..state.alps import Node
from ..state.model import AOE, HBMEM, Resource, State, is_provisioning, items
from ..state.on_demand import CrayTools
from ..state.values import amount, spell, spell_amount
from ..state.xeon_phi_modes import MODES, Capabilities
from ..want import fields
from ..want.declared import keys_of
from ..want.model import Changes, Wanted, WantedHook, WantedResource

HOOK = PROVISION_HOOK
HOOK_SETTINGS = ("capmc", "cnselect", "poll_seconds", "timeout_seconds")
_ALARM_MARGIN = 60


def default_settings(cray_root: str) -> dict[str, Any]:
    tools = {"capmc": f"{cray_root}/capmc/default/bin/capmc", "cnselect": f"{cray_root}/sdb/default/bin/cnselect"}
    return tools | {"poll_seconds": 5, "timeout_seconds": 2400}


def hook_settings(have: State, given: object) -> dict[str, Any]:
    """A task that leaves the option out says nothing about an installed hook."""
    if given is None:
        return default_settings(have.cray.root) | installed_settings(have, HOOK)
    return default_settings(have.cray.root) | _checked_settings(
        fields.mapping("pbs_xeon_phi", given, keys_of("xeon_phi"))
    )


class XeonPhi:
    def __init__(self, wanted: Wanted, given: object) -> None:
        self.wanted, self.have = wanted, wanted.have
        spec = fields.mapping("pbs_xeon_phi", given, keys_of("xeon_phi"))
        self.modes = _checked_modes(spec.get("modes"))
        self.replace_hook = fields.flag("pbs_xeon_phi.replace_hook", spec.get("replace_hook"))
        self.settings = hook_settings(self.have, given)
        self.alps = self.have.require_alps()
        self.nodes = list(self.alps.xeon_phi_nodes(self.have)) if self.alps else []
        # PBS provisions only a host that is one vnode.
        self.single = {nid: live[0] for nid, _, names in self.nodes if len(live := self.have.live(names)) == 1}
        is_provisioned = any(self.have.vnodes[name].get("provision_enable") == "True" for name in self.single.values())
        if self.single and (self.modes or (is_provisioned and HOOK in self.have.hooks)):
            self._capabilities()  # asked for now, while little work would have to be done again

    def _capabilities(self) -> Capabilities:
        running = {nid: str(node.mode) for nid, node, _ in self.nodes if nid in self.single}
        return self.have.cray.require_capabilities(
            CrayTools(self.settings["capmc"], self.settings["cnselect"]), running
        )

    def _allowed_modes(self) -> dict[int, tuple[str, ...]]:
        if not self.modes or not self.single:
            return {}
        found = self._capabilities()
        if found.problem:
            raise PbsError(f"pbs_xeon_phi.modes: jobs cannot be allowed to reboot nodes, because {found.problem}")
        if self.modes == "all":
            return found.modes
        for mode in self.modes:
            if unable := [nid for nid in self.single if mode not in found.modes[nid]]:
                raise PbsError(f"pbs_xeon_phi.modes: capmc says that nids {fold_nids(unable)} do not support {mode}")
        return dict.fromkeys(self.single, tuple(self.modes))

    def want_vnode_values(self) -> None:
        wanted, allowed = self.wanted, self._allowed_modes()
        sets_hbmem = bool(self.nodes) and not self.have.version.knows_xeon_phi and self._want_hbmem_resource()
        split = []
        for nid, node, names in self.nodes:
            live = self.have.live(names)
            split += live if len(live) > 1 else []
            for name in names:
                values = self._mode_values(name, node, allowed.get(nid) if name in live else None)
                if sets_hbmem and name in live and wanted.vnode_value(name, HBMEM) is None:
                    values[HBMEM] = spell_amount("size", amount("size", str(node.hbmem)) // len(live))
                wanted.set_vnodes([name], values)
        wanted.note_vnodes(
            split, "these Xeon Phi hosts have several vnodes each, which PBS cannot provision; they keep their mode"
        )
        if self.modes and not self.nodes:
            wanted.notes.append("pbs_xeon_phi.modes is set, but no vnode is a Xeon Phi node")

    def _mode_values(self, name: str, node: Node, allowed: tuple[str, ...] | None) -> Changes:
        values: Changes = {}
        current, listed = self.wanted.vnode_value(name, "current_aoe"), items(self.wanted.vnode_value(name, AOE))
        if not self.have.version.knows_xeon_phi and node.state == "up" and not is_provisioning(self.have.vnodes[name]):
            current = values["current_aoe"] = node.mode
        modes = list(dict.fromkeys(filter(None, [*(allowed or listed), node.mode, current])))
        if set(modes) != set(listed):
            values[AOE] = ",".join(modes)
        if allowed and self.wanted.vnode_value(name, "provision_enable") is None:
            values["provision_enable"] = "True"
        return values

    def _want_hbmem_resource(self) -> bool:
        resource = self.wanted.schema.find("hbmem")
        if not resource:
            self.wanted.define(WantedResource(Resource("hbmem", "size", "hn"), "the Xeon Phi set-up"))
        elif resource.type != "size" or resource.name != "hbmem":
            self.wanted.notes.append(
                f"{resource.name} is a {resource.type} here, not the size hbmem that later versions build in; it is left alone"
            )
            return False
        return not ("hbmem" in self.wanted.resources and self.wanted.resources["hbmem"].absent)

    def want_hook(self) -> None:
        wanted = self.wanted
        provisionable = [
            name for name in self.single.values() if wanted.vnode_value(name, "provision_enable") == "True"
        ]
        if not self.alps or not (provisionable or HOOK in self.have.hooks):
            return
        if not self.have.version.runs_our_hooks:
            wanted.notes.append("PBS Pro 13 provisions Xeon Phi nodes with its own hook; none of ours is installed")
            return
        if not self._clear_the_way():
            return
        if provisionable and (problem := self._capabilities().problem):
            wanted.notes.append(
                f"Jobs that ask {fold_names(provisionable)} for another mode will fail, because {problem}"
            )
        alarm = str(int(self.settings["timeout_seconds"]) + _ALARM_MARGIN)
        settings = self.settings | {"mpp_host": self.alps.mpp_host}
        # Without these, the provision hook learns of no other vnode than its own, and reboots one at a time.
        if self.have.version.has_periodic_server_hooks:
            ticks: Changes = {"event": "periodic", "freq": str(tick_seconds(self.have)), "alarm": "900"}
            body = render(settings, "cray/hook_code/aftercare.py")
            wanted.hooks[AFTERCARE_HOOK] = WantedHook("pbs_xeon_phi", ticks | {"enabled": "true"}, body)
            body = render({}, "cray/hook_code/boot_guard.py")
            wanted.hooks[BOOT_GUARD_HOOK] = WantedHook("pbs_xeon_phi", {"event": "runjob", "enabled": "true"}, body)
        body = render(settings, "cray/hook_code/provision.py")
        wanted.hooks[HOOK] = WantedHook("pbs_xeon_phi", {"event": "provision", "enabled": "true", "alarm": alarm}, body)

    def _clear_the_way(self) -> bool:
        """Whether ours may be the provision hook. The planner has the built-in one yield by itself."""
        wanted = self.wanted
        holders = {name for name, hook in self.have.hooks.items() if "provision" in hook.events} | set(
            self.have.provision_hook_files()
        )
        for name, hook in wanted.hooks.items():
            if hook.absent or "event" in hook.attributes:
                holders = holders | {name} if hook.attributes.get("event") == "provision" else holders - {name}
        others = sorted(name for name in holders if name != HOOK and not name.startswith("PBS"))
        if others and not self.replace_hook:
            wanted.notes.append(
                f"The site's provision hook {others[0]} stays, so ours is not installed. To move to ours, set pbs_xeon_phi.replace_hook."
            )
            if HOOK in holders:
                wanted.hooks[HOOK] = WantedHook("pbs_xeon_phi", absent=True)
            for name in (BOOT_GUARD_HOOK, AFTERCARE_HOOK):
                wanted.hooks[name] = WantedHook("pbs_xeon_phi", absent=True)
            return False
        for name in others:
            named = wanted.hooks.get(name, WantedHook(""))
            if "event" in named.attributes and named.is_named_by_site:
                raise PbsError(
                    f"pbs_xeon_phi.replace_hook: pbs_hooks.{name} has the provision event too, and PBS allows one such hook"
                )
            if name in self.have.hooks:
                wanted.hooks[name] = WantedHook("pbs_xeon_phi.replace_hook", {"event": None, "enabled": "false"})
            elif name in wanted.hooks:
                named.attributes |= {"event": None, "enabled": "false"}
        return True


def _checked_modes(given: object) -> list[str] | str:
    if given is None or given == []:
        return []
    with blame("pbs_xeon_phi.modes"):
        modes = items(spell("string_array", given))
        if modes == ["all"]:
            return "all"
        for mode in modes:
            if mode not in MODES:
                raise ValueError(f"{mode!r} is not a Xeon Phi mode like quad_100 or snc4_0{did_you_mean(mode, MODES)}")
    return modes


def _checked_settings(spec: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key in (key for key in HOOK_SETTINGS if spec.get(key) is not None):
        with blame(f"pbs_xeon_phi.{key}"):
            if key.endswith("_seconds"):
                settings[key] = amount("float" if key == "poll_seconds" else "long", str(spec[key]))
                if settings[key] <= 0:
                    raise ValueError("it must be more than 0")
            else:
                settings[key] = spell("string", spec[key])
                if not settings[key].startswith("/"):
                    raise ValueError("it must be an absolute path on the server's host")
    return settings
