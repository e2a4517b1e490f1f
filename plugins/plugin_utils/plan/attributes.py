"""Compares an object's attributes by what they mean."""

from collections.abc import Collection

from ..state import catalog
from ..state.model import Values
from ..state.values import as_carriable, same
from ..want.model import Changes, Wanted
from .model import Plan, assignments, change_text


def _is_uncarriable(old: str | None, text: str) -> bool:
    return text != old and text != as_carriable(text)


def differing(wanted: Wanted, kind: str, have: Values, changes: Changes, wiped: Collection[str] = ()) -> Changes:
    """`wiped` names the resources whose values an earlier step of the plan removes."""
    fallbacks = catalog.unset_values(kind, wanted.have.version)
    found = {}
    for key, text in changes.items():
        value_kind = wanted.schema.kind_of(kind, key)
        old = None if key.partition(".")[2] in wiped else have.get(key)
        if text and _is_uncarriable(old, text):
            text = as_carriable(text) if key == "comment" else old
        if not same(value_kind, old, text) and not (text is None and same(value_kind, old, fallbacks.get(key))):
            found[key] = text
    return found


def uncarriable(have: Values, changes: Changes) -> list[str]:
    """Notes on the values that `differing` respells or leaves out. They are PBS's own, from a snapshot or an old vnode."""
    return [
        f"qmgr cannot carry {key} = {text!r}, so it is " + ("respelled" if key == "comment" else "left out")
        for key, text in changes.items()
        if text and _is_uncarriable(have.get(key), text)
    ]


def plan_attributes(
    plan: Plan, wanted: Wanted, kind: str, name: str, have: Values, changes: Changes, wiped: Collection[str] = ()
) -> None:
    """The server's and the default scheduler's `name` is empty."""
    target, found = f"{kind} {name}".strip(), differing(wanted, kind, have, changes, wiped)
    plan.notes += uncarriable(have, changes)
    plan.record(kind, [name], have, found)
    # Unsetting first lets a queue change its type or its style of limits.
    for key, text in sorted(found.items(), key=lambda change: (change[1] is not None, change[0] != "queue_type")):
        lines = assignments(target, {key: text}, {key: wanted.schema.kind_of(kind, key)})
        plan.add(f"~ {target}: {change_text(key, have.get(key), text)}", *lines)
