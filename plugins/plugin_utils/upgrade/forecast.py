"""Plans upgrade_finish before the upgrade, so that whatever it would be refused is found while the old PBS still runs."""

from collections.abc import Iterator
from dataclasses import replace

from ..context import Context
from ..errors import PbsError
from ..findings import SERIOUS, WARNING, Finding
from ..moms.keys import keys_it_lacks
from ..moms.replies import moms_in, unread
from ..plan.planner import make_plan
from ..state import catalog
from ..state.model import State
from ..state.versions import Version
from ..want.model import Wanted
from .lost_settings import want_sched_settings_back


def _after_upgrade(have: State, target: Version) -> State:
    """The vnodes keep their names here; readiness.py looks at what their renaming does."""
    builtin = catalog.builtin_resources(target)
    taken = {name.lower() for name in builtin}
    custom = {name: each for name, each in have.resources.items() if not each.builtin and name.lower() not in taken}
    return replace(
        have,
        version=target,
        resources=builtin | custom,
        server=catalog.fallbacks("server", target) | have.server,
        scheds=have.scheds | {"default": catalog.fallbacks("sched", target) | have.sched},
    )


def findings(context: Context, have: State, target: Version) -> Iterator[Finding]:
    after = _after_upgrade(have, target)
    carried = Wanted(after)
    want_sched_settings_back(carried, have)
    for note in carried.notes:
        fix = "nothing, or give another value in pbs_sched_attributes afterwards"
        yield Finding("sched_config", WARNING, note, "The new scheduler works without it", fix)
    site = context.site(lambda wanted: want_sched_settings_back(wanted, have))
    try:
        context.source.supply(after, lambda state: make_plan(site.describe(state)))
    except PbsError as error:
        yield Finding(
            "variables",
            SERIOUS,
            f"on {target}, {str(error).rstrip('.')}",
            "upgrade_finish would stop there, with scheduling off",
            "take it out of the variables, which changes nothing in PBS, and put its new form in after the upgrade",
        )


def mom_findings(context: Context, target: Version) -> Iterator[Finding]:
    hosts: dict[str, list[str]] = {}
    for host, mom in moms_in(context.moms).items():
        for key in keys_it_lacks(mom.config, target):
            hosts.setdefault(key, []).append(host)
    for key, names in hosts.items():
        fix = "set it to null in pbs_mom_config, run site, and then take it out of the variables"
        yield Finding(
            "mom_config", SERIOUS, f"the MoM of {target} does not have {key}", "It would not start", fix, names
        )
    for reason, names in unread(context.moms).items():
        yield Finding(
            "mom_config",
            WARNING,
            f"these MoMs were not checked: {reason}",
            "They may keep the old PBS",
            "bring the hosts back first",
            names,
        )
