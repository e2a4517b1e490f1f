"""Stands in for PBS's inventory check, which HUPs the MoM for ever once a compute vnode has another vntype."""

from ..hooks.render import PREFIX, render
from ..state.model import VNTYPE
from ..want import fields
from ..want.model import Wanted, WantedHook

BUILTIN = "PBS_alps_inventory_check"
HOOK = PREFIX + "inventory_check"


def misjudged_vnodes(wanted: Wanted) -> list[str]:
    """The compute vnodes that the built-in check does not count."""
    compute = wanted.have.live([name for names in wanted.have.cray_nodes.values() for name in names])
    return [name for name in compute if wanted.vnode_value(name, VNTYPE) not in ("cray_compute", None)]


def want(wanted: Wanted, given: object, cray_root: str) -> None:
    hooks, source = wanted.have.hooks, "pbs_inventory_check"
    automatic = fields.choice(source, given, ("auto", "builtin")) == "auto"
    is_on = BUILTIN in hooks and wanted.hooks.get(BUILTIN, hooks[BUILTIN]).attributes.get("enabled") == "true"
    # A site that switched the built-in check off has chosen to have none.
    if (
        BUILTIN not in hooks
        or wanted.hooks.get(BUILTIN, WantedHook("")).source.startswith("pbs_hooks")
        or not (is_on or HOOK in hooks)
    ):
        return
    if automatic and misjudged_vnodes(wanted):
        attributes = {key: hooks[BUILTIN].attributes.get(key) for key in ("event", "freq", "alarm")} | {
            "enabled": "true"
        }
        wanted.hooks[HOOK] = WantedHook(
            source, attributes, render({"apstat": f"{cray_root}/alps/default/bin/apstat"}, "inventory_check")
        )
        remark = f"it would HUP the MoM for ever over other vntypes, so {HOOK} does its job; PBS calls disabling it unsupported"
        wanted.hooks[BUILTIN] = WantedHook(source, {"enabled": "false"}, remark=remark)
    elif HOOK in hooks:
        wanted.hooks[BUILTIN] = WantedHook(source, {"enabled": "true"})
        wanted.hooks[HOOK] = WantedHook(source, absent=True)
