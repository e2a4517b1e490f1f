"""What an upgrade does to hooks and scheduler settings, undone."""

from ..state import catalog, sched_config
from ..state.model import State
from ..state.values import same
from ..want.model import Wanted, WantedHook


def want_hooks_back(wanted: Wanted, before: State) -> None:
    have = wanted.have
    for name, hook in before.hooks.items():
        now = have.hooks.get(name)
        if now and now.builtin and now.enabled != hook.enabled:
            wanted.hooks[name] = WantedHook(
                "the upgrade", {"enabled": str(hook.enabled).lower()}, remark="as it was before the upgrade"
            )
        elif not now and not hook.builtin and name in have.hook_files:
            attributes = {key: text for key, text in hook.attributes.items() if key != "type"}
            wanted.hooks[name] = WantedHook(
                "the upgrade", dict(attributes), hook.body, hook.config, remark="the upgrade kept it from loading"
            )
        elif now and not hook.builtin and "provision" in now.events:
            # Wanting the event again has the planner take it out of a built-in's file, which could win at the next start.
            wanted.hooks[name] = WantedHook("the upgrade", {"event": "provision"})


def want_preemption_back(wanted: Wanted, before: State) -> None:
    """These keys of sched_config became attributes of the scheduler."""
    have = wanted.have
    fresh = catalog.fallbacks("sched", have.major)
    for key, settings in before.sched_config.settings.items():
        moved = sched_config.DROPPED.get(key) == key and key in fresh and key not in before.sched
        if moved and same(wanted.schema.kind_of("sched", key), have.sched.get(key), fresh[key]):
            wanted.sched[key] = settings[-1].value
