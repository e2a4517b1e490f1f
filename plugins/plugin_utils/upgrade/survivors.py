"""What an upgrade does to hooks and scheduler settings, undone."""

from ..state import catalog, sched_config
from ..state.model import State
from ..state.values import same
from ..want.model import Wanted, WantedHook

_ALL_LOG_EVENTS = 4095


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


def want_sched_settings_back(wanted: Wanted, before: State) -> None:
    """Some keys of sched_config became attributes of the scheduler."""
    have = wanted.have
    fresh = catalog.fallbacks("sched", have.major)
    for key, settings in before.sched_config.settings.items():
        attribute, text = sched_config.DROPPED.get(key, ""), settings[-1].value
        if key == "log_filter" and text.isdecimal():
            text = str(_ALL_LOG_EVENTS & ~int(text))  # it named what not to log
        is_untouched = attribute in fresh and same(
            wanted.schema.kind_of("sched", attribute), have.sched.get(attribute), fresh[attribute]
        )
        if is_untouched and attribute not in before.sched:
            wanted.sched[attribute] = text
