"""Carries what a site set on its vnodes to their successors."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from ..cray.merging import merge, shares
from ..cray.successors import Succession, successions
from ..errors import PbsError
from ..ranges import fold_names
from ..state.model import AVAILABLE, HBMEM, NID, VNTYPE, State, Values, is_provisioning, is_stale, items
from ..state.site_values import HARDWARE, lacks_running_mode, site_values
from ..state.values import is_list, same
from ..want.model import Wanted

# What a stale vnode shows after a restart although no one set it.
_PLACEHOLDERS = {(AVAILABLE + "arch", "linux"), (AVAILABLE + "ncpus", "1")}


@dataclass
class Carry:
    """`hosts` limits it to those nodes. The other fields describe the last call of `want`."""

    before: State
    hosts: Collection[str] | None = None
    nodes: list[Succession] = field(default_factory=list)
    carried: dict[str, Values] = field(default_factory=dict)
    conflicts: dict[tuple[str, tuple[str, ...]], list[Succession]] = field(default_factory=dict)

    def held(self, have: State, name: str) -> Values:
        """What the site had set on an old vnode when PBS was replaced, as far as a successor would lack it."""
        saved, now = self.before.vnodes[name], have.vnodes.get(name)
        values = site_values(saved, self.before)
        if now is None or (not is_stale(now) and lacks_running_mode(saved)):
            return values  # PBS dropped the vnode
        forgotten: Values = {
            key: values[key] for key in ("state", "comment") if key in values and have.version.forgets_offline
        }
        if not self.before.version.knows_xeon_phi and "cray_compute_knl" in values.get(VNTYPE, ""):
            forgotten[VNTYPE] = values[VNTYPE]  # the old MoM may have reported it
        if not is_stale(now):
            return forgotten
        # A stale vnode holds exactly what qmgr set, an admin's changes since the snapshot included.
        pinned = {
            key: now[key]
            for key in (*HARDWARE, HBMEM)
            if key in now
            and NID not in now
            and ((key, now[key]) not in _PLACEHOLDERS or (NID in saved and now[key] == saved.get(key)))
        }
        return forgotten | site_values(now, have) | pinned

    def want(self, wanted: Wanted) -> None:
        have = wanted.have
        self.nodes = [node for node in successions(self.before, have) if self.hosts is None or node.host in self.hosts]
        self.carried, self.conflicts = {}, {}
        for node in self.nodes:
            if node.old == node.new:
                given = {name: self.held(have, name) for name in node.new}
            else:
                given = shares(wanted.schema, self._merged(wanted, node), node.new) if node.new else {}
            for name, values in given.items():
                if values := self._beneath_successors(wanted, name, values):
                    self.carried[name] = values
                    wanted.set_vnodes([name], dict(values))

    def _merged(self, wanted: Wanted, node: Succession) -> Values:
        held = [self.held(wanted.have, name) for name in node.old]
        for key in HARDWARE.intersection(key for values in held for key in values):
            # What is set on only some vnodes cannot be added to what the old MoM reported for the rest.
            if wanted.schema.is_consumable(key) and not all(key in values for values in held):
                given = tuple(dict.fromkeys(values.pop(key, "unset") for values in held))
                self.conflicts.setdefault((key, given), []).append(node)
        if self._lost_legacy_vntype(wanted.have, node):
            held[0].setdefault(VNTYPE, "cray_compute_knl")
        reported = wanted.have.vnodes[node.new[0]].get(HBMEM)
        old_hbmem = self.before.resources.get("hbmem")
        if (old_hbmem and old_hbmem.type != "size") or all(
            same("size", values.get(HBMEM, reported), reported) for values in held
        ):
            held = [{key: text for key, text in values.items() if key != HBMEM} for values in held]
        merged, conflicts = merge(wanted.schema, held)
        for key, texts in conflicts.items():
            self.conflicts.setdefault((key, tuple(texts)), []).append(node)
        return merged

    def _lost_legacy_vntype(self, have: State, node: Succession) -> bool:
        """A 13.x MoM reports it for every Xeon Phi, but a vnode that was stale over a restart no longer shows that."""
        return (
            self._had_legacy_vntype and NID not in self.before.vnodes[node.old[0]] and HBMEM in have.vnodes[node.new[0]]
        )

    @cached_property
    def _had_legacy_vntype(self) -> bool:
        return self.before.version.reports_legacy_vntype and any(
            "cray_compute_knl" in vnode.get(VNTYPE, "") for vnode in self.before.vnodes.values()
        )

    def _beneath_successors(self, wanted: Wanted, name: str, values: Values) -> Values:
        """What an admin has set on the new vnode stays."""
        own = site_values(wanted.have.vnodes[name], wanted.have) if values else {}
        result = {}
        for key, text in values.items():
            if ("." in key and not wanted.schema.find(key.partition(".")[2])) or (
                key == "queue" and text not in wanted.have.queues
            ):
                continue
            if key in own and is_list(wanted.schema.kind_of("vnode", key)):
                united = dict.fromkeys(items(text) + [item for item in items(own[key]) if item != "cray_compute"])
                text = own[key] if key != VNTYPE and united.keys() == set(items(own[key])) else ",".join(united)
            elif key in own:
                text = own[key]
            result[key] = text
        return result

    def refuse_conflicts(self, wanted: Wanted) -> None:
        """A value on the successor, or a rule in the variables, settles one."""
        lines = []
        for (key, texts), nodes in self.conflicts.items():
            open_ = [
                node
                for node in nodes
                if key not in wanted.vnodes.get(node.new[0], {})
                and key not in site_values(wanted.have.vnodes[node.new[0]], wanted.have)
            ]
            lines += (
                [f"{fold_names(name for node in open_ for name in node.old)} disagree on {key}: {' or '.join(texts)}"]
                if open_
                else []
            )
        if lines:
            raise PbsError(
                "Nothing was carried over: "
                + "; ".join(lines)
                + ". Make the old vnodes agree, or give the right value in pbs_vnodes, and run again."
            )

    def outcome(self, have: State) -> tuple[list[str], list[str]]:
        """The Cray hosts that must wait, and the old vnodes whose values are now on their successors."""
        cray = [node for node in self.nodes if node.nid is not None]
        waiting = {
            node.host for node in cray if not node.new or any(is_provisioning(have.vnodes[name]) for name in node.new)
        }
        old = (name for node in cray if node.host not in waiting for name in node.old if name not in node.new)
        return list(waiting), [name for name in old if name in have.vnodes]
