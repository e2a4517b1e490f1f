"""Makes one set of values of a node's several old vnodes."""

from ..state.model import VNTYPE, Values, items
from ..state.schema import Schema
from ..state.values import amount, is_list, meaning, spell_amount


def merge(schema: Schema, held: list[Values]) -> tuple[Values, dict[str, list[str]]]:
    """Amounts add up, lists unite, and a value that only some have stands. Also returns the values that conflict."""
    merged, conflicts = {}, {}
    for key in dict.fromkeys(key for values in held for key in values):
        kind = schema.kind_of("vnode", key)
        texts = [values.get(key, "cray_compute") for values in held if key in values or key == VNTYPE]
        # A reference counts on the vnode that it names.
        texts = [text for text in texts if not (text.startswith("@") and "." in key)]
        if len(texts) == 1:
            merged[key] = texts[0]
        elif is_list(kind) and texts:
            merged[key] = ",".join(dict.fromkeys(item for text in texts for item in items(text)))
        elif schema.is_consumable(key) and texts:
            merged[key] = spell_amount(kind, sum(amount(kind, text) for text in texts))
        elif len({meaning(kind, text) for text in texts}) > 1:
            conflicts[key] = list(dict.fromkeys(texts))
        elif texts:
            merged[key] = texts[0]
    return merged, conflicts


def shares(schema: Schema, values: Values, names: list[str]) -> dict[str, Values]:
    """Each new vnode gets every value, but an amount only once."""
    rest = {key: text for key, text in values.items() if not schema.is_consumable(key)} if names[1:] else {}
    return {name: rest if position else values for position, name in enumerate(names)}
