"""What an upgrade does to hooks and scheduler settings, undone."""

from ..errors import PbsError
from ..state import catalog
from ..state.model import State, Values, items
from ..state.sched_config import SchedConfig
from ..state.values import same
from ..state.versions import Version
from ..want.fields import checked_value
from ..want.hooks import python3_error
from ..want.model import Changes, Wanted, WantedHook

_ALL_LOG_EVENTS = 4095


def want_hooks_back(wanted: Wanted, before: State) -> None:
    have = wanted.have
    for name, hook in before.hooks.items():
        now = have.hooks.get(name)
        if now and name in catalog.retired_hooks(have.version):
            remark = "it is left over from the old version, and would refuse every job"
            wanted.hooks[name] = WantedHook("the upgrade", {"enabled": "false"}, remark=remark)
        elif now and now.builtin and now.enabled != hook.enabled:
            wanted.hooks[name] = WantedHook(
                "the upgrade", {"enabled": str(hook.enabled).lower()}, remark="as it was before the upgrade"
            )
        elif not now and not hook.builtin and name in have.hook_files:
            if have.version.runs_hooks_on_python_3 and (error := python3_error(hook.body)):
                wanted.notes.append(f"The hook {name} did not load, and does not compile under Python 3: {error}")
                continue
            attributes = {key: text for key, text in hook.attributes.items() if key != "type"}
            wanted.hooks[name] = WantedHook(
                "the upgrade", dict(attributes), hook.body, hook.config, remark="the upgrade kept it from loading"
            )
        elif now and not hook.builtin and "provision" in now.events:
            # Wanting the event again has the planner take it out of a built-in's file, which could win at the next start.
            wanted.hooks[name] = WantedHook("the upgrade", {"event": "provision"})


def known_preempt_prio(text: str, version: Version) -> str:
    """Without the levels that name a kind of job which this version does not know."""
    known = catalog.choices("preempt_prio", version)
    levels = [level for level in items(text) if all(word.strip() in known for word in level.split("+"))]
    return text if levels == items(text) else ", ".join(levels)


def want_sched_settings_back(wanted: Wanted, before: State) -> None:
    """Some keys of sched_config became attributes of the scheduler. A value that PBS would refuse is left out."""
    have = wanted.have
    wanted.sched |= _moved_settings(wanted, before.sched_config, before.sched, have.sched)
    for name in before.sched_configs.keys() & have.scheds.keys() - {"default"}:
        if moved := _moved_settings(wanted, before.sched_configs[name], before.scheds[name], have.scheds[name]):
            wanted.other_scheds[name] = moved


def _moved_settings(wanted: Wanted, config: SchedConfig, before: Values, now: Values) -> Changes:
    have = wanted.have
    fresh = catalog.fallbacks("sched", have.version)
    values = {}
    for key, settings in config.settings.items():
        attribute, text = catalog.SCHED_ATTRIBUTE_FOR_KEY.get(key, ""), settings[-1].value
        if key == "log_filter" and text.isdecimal():
            text = str(_ALL_LOG_EVENTS & ~int(text))  # it named what not to log
        is_untouched = attribute in fresh and same(
            wanted.schema.kind_of("sched", attribute), now.get(attribute, fresh[attribute]), fresh[attribute]
        )
        if is_untouched and attribute not in before:
            values[attribute] = text
    levels = values.get("preempt_prio") or now.get("preempt_prio", "")
    if (known := known_preempt_prio(levels, have.version)) != levels:
        values["preempt_prio"] = known or fresh["preempt_prio"]
        wanted.notes.append(
            f"preempt_prio = {levels} becomes {values['preempt_prio']}, since PBS {have.version} refuses the rest"
        )
    changes: Changes = {}
    for attribute, text in values.items():
        try:
            changes[attribute] = checked_value(wanted, "sched", f"sched_config's {attribute}", attribute, text)
        except PbsError as error:
            wanted.notes.append(f"{error}; so it is not carried over")
    return changes
