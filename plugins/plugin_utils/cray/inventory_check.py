"""Stands in for PBS's inventory check, which HUPs the MoM for ever once a compute vnode has another vntype."""

from ..hooks.names import PREFIX
from ..hooks.render import render
from ..state.model import VNTYPE
from ..want import fields
from ..want.model import Wanted, WantedHook

BUILTIN = "PBS_alps_inventory_check"
HOOK = PREFIX + "inventory_check"


def misjudged_vnodes(wanted: Wanted) -> list[str]:
    """The compute vnodes that the built-in check does not count."""
    compute = wanted.have.live([name for names in wanted.have.cray_nodes.values() for name in names])
    return [name for name in compute if wanted.vnode_value(name, VNTYPE) not in ("cray_compute", None)]


def want(wanted: Wanted, given: object) -> None:
    hooks, source = wanted.have.hooks, "pbs_inventory_check"
    automatic = fields.choice(source, given, ("auto", "builtin")) == "auto"
    planned = wanted.hooks.get(BUILTIN)
    if BUILTIN not in hooks or (planned and planned.is_named_by_site):
        return
    is_on = (planned or hooks[BUILTIN]).attributes.get("enabled") == "true"
    # A site that switched the built-in check off has chosen to have none.
    if not is_on and HOOK not in hooks:
        return
    if automatic and misjudged_vnodes(wanted):
        attributes = {key: hooks[BUILTIN].attributes.get(key) for key in ("event", "freq", "alarm")} | {
            "enabled": "true"
        }
        wanted.hooks[HOOK] = WantedHook(
            source,
            attributes,
            render({"apstat": f"{wanted.have.cray.root}/alps/default/bin/apstat"}, "cray/hook_code/inventory_check.py"),
        )
        remark = f"it would HUP the MoM for ever over other vntypes, so {HOOK} does its job; PBS calls disabling it unsupported"
        wanted.hooks[BUILTIN] = WantedHook(source, {"enabled": "false"}, remark=remark)
    elif HOOK in hooks:
        wanted.hooks[BUILTIN] = WantedHook(source, {"enabled": "true"})
        wanted.hooks[HOOK] = WantedHook(source, absent=True)
