"""Plans hooks. A configuration may hold secrets, so only the fact that it changes is shown."""

import difflib
import json

from ..errors import PbsError
from ..hooks.harmful import MOVER_HOOK, with_safe_code
from ..hooks.names import BULK_HOOK, PREFIX
from ..read import layout
from ..state import catalog
from ..state.model import PROVISION_LINE, Hook, Values, items
from ..state.versions import NEWEST
from ..want.contents import clean_text
from ..want.model import Changes, Wanted, WantedHook
from .attributes import differing
from .model import EXISTS, Command, FileWrite, Plan, assignments, change_text, text_of_content

_NEW = catalog.fallbacks("hook", NEWEST)


def _target(name: str) -> str:
    return f"pbshook {name}" if name.startswith("PBS") else f"hook {name}"


def recorded_values(name: str, hook: Hook) -> Values:
    """A hook as Changes hold it."""
    contents = {"body": with_safe_code(name, hook.body), "config": hook.config}
    attributes = {key: text for key, text in hook.attributes.items() if key != "type"}
    return {EXISTS: "yes"} | attributes | {key: text_of_content(data) for key, data in contents.items() if data}


def _plan_deletion(plan: Plan, wanted: Wanted, name: str, hook: Hook) -> None:
    plan.add(f"- hook {name}", *_stray_timer_lines(wanted, name, hook.events), f"delete hook {name}")
    held = recorded_values(name, hook)
    plan.record("hook", [name], held, dict.fromkeys(held))


def plan_harmful(plan: Plan, wanted: Wanted) -> None:
    """Our own periodic hooks that may hang the server while the rest of the plan is carried out."""
    hooks = wanted.have.hooks
    if BULK_HOOK in hooks:
        plan.add(f"- hook {BULK_HOOK}, left by an interrupted run", f"delete hook {BULK_HOOK}")
    if MOVER_HOOK in hooks and (body := with_safe_code(MOVER_HOOK, hooks[MOVER_HOOK].body)) != hooks[MOVER_HOOK].body:
        step = Command(f"import hook {MOVER_HOOK} application/x-python base64 -", body)
        plan.add(f"~ hook {MOVER_HOOK}: its code is replaced by this version's", step)


def plan_with_any_change(plan: Plan, wanted: Wanted) -> None:
    for name, hook in wanted.with_any_change.items():
        _plan_hook(plan, wanted, name, None, hook)


def plan_journal(plan: Plan, wanted: Wanted) -> None:
    if wanted.journal:
        name, hook = wanted.journal
        _plan_hook(plan, wanted, name, wanted.have.hooks.get(name), hook)


def plan_journal_close(plan: Plan, wanted: Wanted) -> None:
    if wanted.journal:
        name, written = wanted.journal
        if wanted.hooks[name].absent:
            _plan_deletion(plan, wanted, name, Hook(_NEW, written.body or b""))
        else:
            _plan_hook(plan, wanted, name, Hook(_NEW, written.body or b""), wanted.hooks[name])


def _ordinary(wanted: Wanted) -> dict[str, WantedHook]:
    return {name: hook for name, hook in wanted.hooks.items() if not wanted.journal or name != wanted.journal[0]}


def plan_hooks(plan: Plan, wanted: Wanted) -> None:
    hooks = _ordinary(wanted)
    claimants = [name for name, hook in hooks.items() if hook.attributes.get("event") == "provision"]
    if len(claimants) > 1:
        raise PbsError(
            f"{hooks[claimants[1]].source}: {claimants[0]} has the provision event too, and PBS allows one such hook"
        )
    for name, hook in hooks.items():
        if not hook.absent and not hook.is_late and name not in claimants:
            _plan_hook(plan, wanted, name, wanted.have.hooks.get(name), hook)
    for name in claimants:
        _free_provision_event(plan, wanted, name)
        _plan_hook(plan, wanted, name, wanted.have.hooks.get(name), hooks[name])


def plan_late_hooks(plan: Plan, wanted: Wanted) -> None:
    for name, hook in wanted.hooks.items():
        if hook.is_late and not hook.absent:
            _plan_hook(plan, wanted, name, wanted.have.hooks.get(name), hook)


def _free_provision_event(plan: Plan, wanted: Wanted, claimant: str) -> None:
    """Only one hook can have it, now and when the server next loads the hook files."""
    have = wanted.have
    for name, hook in have.hooks.items():
        planned = wanted.hooks.get(name, WantedHook(""))
        if name == claimant or "provision" not in hook.events or "event" in planned.attributes:
            continue
        if not (hook.builtin or planned.absent):
            raise PbsError(
                f"{wanted.hooks[claimant].source}: the hook {name} has the provision event, and PBS allows one such hook"
            )
        plan.add(f"~ hook {name}: gives the provision event to {claimant}", f"unset {_target(name)} event")
        plan.record("hook", [name], hook.attributes, {"event": None})
    for name in have.provision_hook_files():
        is_rewritten = name in wanted.hooks and not wanted.hooks[name].absent
        if name != claimant and name not in have.hooks and not is_rewritten:
            old = have.hook_files[name]
            step = FileWrite(f"{layout.HOOK_FILES}{name}.HK", old, PROVISION_LINE.sub(b"", old))
            plan.add(f"~ hook {name}: did not load, and its file no longer claims the provision event", step)


def _plan_hook(plan: Plan, wanted: Wanted, name: str, have: Hook | None, hook: WantedHook) -> None:
    """The events come last, so that a new hook never runs half made."""
    target, old = _target(name), have or Hook(_NEW)
    steps: list[Command | str] = [] if have else [f"create hook {name}"]
    parts, body_diff = [], []
    written: Changes = {} if have else {EXISTS: "yes"}
    if hook.config is not None and _config_meaning(hook.config) != _config_meaning(old.config):
        parts.append("configuration (not shown)")
        written["config"] = text_of_content(hook.config) or None
        steps.append(Command(f"import {target} application/x-config base64 -", hook.config))
    old_body = with_safe_code(name, old.body)
    new_body = old_body if hook.body is None else with_safe_code(name, hook.body)
    if clean_text(new_body) != clean_text(old_body):
        parts.append("body")
        written["body"] = text_of_content(new_body) or None
        steps.append(Command(f"import {target} application/x-python base64 -", new_body))
        if old_body and not name.startswith(PREFIX):
            was, now = (body.decode(errors="replace").splitlines() for body in (old_body, new_body))
            body_diff = [f"    {line}" for line in list(difflib.unified_diff(was, now, n=1, lineterm=""))[2:]]
    found = differing(wanted, "hook", old.attributes, hook.attributes)
    parts += [change_text(key, old.attributes.get(key) if have else None, text) for key, text in found.items()]
    steps += _stray_timer_lines(wanted, name, old.events) if "event" in found else []
    steps += _attribute_lines(target, old, hook, found)
    steps += _stray_timer_lines(wanted, name, items(found.get("event")) or old.events) if found.get("freq") else []
    if steps:
        plan.add(
            f"{'~' if have else '+'} hook {name}: {', '.join(parts)}" + (hook.remark and f"; {hook.remark}"), *steps
        )
        plan.diff += body_diff
        # PBS drops these with the events that they belong to.
        written |= dict.fromkeys(("freq", "fail_action")) if have and "event" in found else {}
        plan.record("hook", [name], recorded_values(name, have) if have else {}, written | found)


def _stray_timer_lines(wanted: Wanted, name: str, events: list[str]) -> list[str]:
    """Setting the freq of a MoM's hook also starts a timer in the server, which outlives the hook or its event. The
    server then spins and fills its disk with its log. Taking away the event that the hook lacks stops the timer."""
    is_stray = "exechost_periodic" in events and "periodic" not in events and not name.startswith("PBS")
    return [f"set hook {name} event -= periodic"] if is_stray and wanted.have.version.starts_stray_timers else []


def _attribute_lines(target: str, old: Hook, hook: WantedHook, found: Changes) -> list[str]:
    """In an order that leaves a periodic hook's timer running, or stopped, as it should be."""
    triggers: Changes = {key: found[key] for key in ("event", "freq", "fail_action") if key in found}
    others = {key: text for key, text in found.items() if key not in triggers}
    if triggers and old.enabled and "periodic" in old.events:
        # PBS keeps the timer of a hook that loses its freq, and the server then spins for ever. Disabling stops the timer.
        others = {"enabled": "false"} | {key: text for key, text in others.items() if key != "enabled"}
        enable = hook.attributes.get("enabled") != "false"
    else:
        # PBS 18 starts a periodic hook's timer only when it is told that the hook is enabled.
        is_on = (hook.attributes.get("enabled") or old.attributes.get("enabled")) == "true"
        enable = is_on and "periodic" in items(triggers.get("event"))
    afterwards = [f"set {target} enabled = true"] if enable else []
    return assignments(target, others, {}) + assignments(target, triggers, {}) + afterwards


def _config_meaning(config: bytes) -> object:
    try:
        return json.dumps(json.loads(config), sort_keys=True)
    except ValueError:
        return config


def plan_deletions(plan: Plan, wanted: Wanted) -> None:
    have = wanted.have
    for name, hook in _ordinary(wanted).items():
        if hook.absent and name in have.hooks:
            _plan_deletion(plan, wanted, name, have.hooks[name])
        elif hook.absent and name in have.hook_files:
            # It did not load, so qmgr can remove its files only by way of a new hook of that name.
            plan.add(f"- hook {name}, which did not load", f"create hook {name}", f"delete hook {name}")
