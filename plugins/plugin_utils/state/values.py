"""PBS's value types: how a variable is spelled for PBS, and when two spellings mean the same.

Beside the resource types there are `time`, `set` (an unordered list), `queue_type`, `state`, and
`limit:TYPE` for entries like [u:alice=8].
"""

import re
import struct
from collections.abc import Hashable, Iterable
from functools import lru_cache

from .model import items

_SIZE = re.compile(r"([0-9]{1,19})([kmgtp]?)([bw]?)")
_LONG = re.compile(r"[-+]?[0-9]{1,18}")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_TIME = re.compile(r"[0-9]{1,12}(:[0-5]?[0-9]){0,2}")
LIMIT_ENTRY = re.compile(r"\[\s*([ugpo])\s*:\s*([^\s=\[\],]+)\s*=\s*([^\s\]]+)\s*\]")
_BOOLEANS = dict.fromkeys(("true", "t", "y", "1"), "True") | dict.fromkeys(("false", "f", "n", "0"), "False")
_EXAMPLES = {
    "size": "a whole number and a unit, like 1536mb",
    "long": "a whole number",
    "float": "a number",
    "boolean": "true or false",
    "time": "seconds or HH:MM:SS",
    "queue_type": "execution or route",
    "state": "offline or free",
}
LONGEST_TEXT = 3000  # PBS 14 reads qmgr lines of 4095 bytes


def check_text(text: str) -> str:
    """Refuse what qmgr, which has no escapes, cannot carry unchanged."""
    if not (text.isascii() and text.isprintable()):
        raise ValueError(f"{text!r} has a character that qmgr cannot carry; use printable ASCII on one line")
    if "'" in text and '"' in text:
        raise ValueError(f"{text!r} has both kinds of quote, which qmgr cannot carry")
    if not text:
        raise ValueError("an empty value would unset it; write null for that")
    if text != text.strip():
        raise ValueError(f"{text!r} begins or ends with a blank, which PBS does not keep reliably")
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"the value is longer than the {LONGEST_TEXT} characters that qmgr can carry")
    return text


def as_carriable(text: str) -> str:
    text = re.sub(r"[^ -~]", "?", re.sub(r"\s", " ", text))
    return text.replace('"', "'") if "'" in text else text


def spell(kind: str, value: object) -> str:
    """The text that PBS would report after being given this value."""
    if is_list(kind):
        members = [
            item for each in (value if isinstance(value, list) else [value]) for item in items(_scalar("string", each))
        ]
        if not members:
            raise ValueError("an empty list would unset it; write null for that")
        if any(item.endswith("\\") for item in members):
            raise ValueError("a member of a list cannot end in a backslash")
        if kind.startswith("limit:"):
            members = [_limit(kind[6:], item) for item in members]
        for text in members + ["".join(set("".join(members)) - {" "})]:
            check_text(text)
        return ",".join(dict.fromkeys(members))
    text = _scalar(kind, value)
    if kind == "string":
        return check_text(text)
    if (spelled := _normal(kind, text.strip().lower())) is None:
        raise ValueError(f"{text!r} is not a valid {kind}; write {_EXAMPLES[kind]}")
    return spelled


def is_list(kind: str) -> bool:
    return kind in ("string_array", "set") or kind.startswith("limit:")


def _scalar(kind: str, value: object) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError(f"a {kind} is expected here, not {'a list' if isinstance(value, list) else repr(value)}")
    if kind == "string" and isinstance(value, bool | float):
        what = (
            'a boolean (as it does yes, no, on and off); quote it, like "yes"'
            if isinstance(value, bool)
            else "a number; quote it"
        )
        raise ValueError(f"text is expected, but YAML read {value} as {what}")
    return str(value)


def _normal(kind: str, text: str) -> str | None:
    if kind == "size" and (size := _SIZE.fullmatch(text)):
        return f"{int(size[1])}{size[2]}{size[3] or 'b'}"
    if kind == "long" and _LONG.fullmatch(text):
        return str(int(text))
    if kind == "float" and _FLOAT.fullmatch(text) and abs(float(text)) < 1e38:
        # PBS keeps single precision and shows four places.
        return f"{struct.unpack('f', struct.pack('f', float(text)))[0]:z.4f}".rstrip("0").rstrip(".")
    if kind == "time" and _TIME.fullmatch(text):
        seconds = sum(int(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if kind == "queue_type" and text:
        return next((name for name in ("Execution", "Route") if name.lower().startswith(text)), None)
    if kind == "state":
        return text if text in ("offline", "free") else None
    return _BOOLEANS.get(text) if kind == "boolean" else None


def _limit(kind: str, entry: str) -> str:
    found = LIMIT_ENTRY.fullmatch(entry)
    if not found:
        raise ValueError(f'{entry!r} is not a limit; write it in quotes, like "[u:PBS_GENERIC=4]"')
    return f"[{found[1]}:{found[2]}={spell(kind, found[3])}]"


def amount(kind: str, text: str) -> float:
    """A size in bytes, a time in seconds, or a number."""
    spelled = spell(kind, text)
    if size := kind == "size" and _SIZE.fullmatch(spelled):
        return int(size[1]) * (1 << 10 * " kmgtp".index(size[2] or " ")) * (8 if size[3] == "w" else 1)
    if kind == "time":
        return sum(int(part) * 60**power for power, part in enumerate(reversed(spelled.split(":"))))
    return int(spelled) if kind == "long" else float(spelled)


def spell_amount(kind: str, number: float) -> str:
    if kind != "size":
        return spell(kind, number if kind == "float" else int(number))
    size = int(number)
    power = next(power for power in (2, 1, 0) if size % 1024**power == 0)
    return f"{size // 1024**power}{('b', 'kb', 'mb')[power]}"


def is_amount(kind: str) -> bool:
    return kind in ("size", "long", "float", "time")


@lru_cache(maxsize=4096)
def meaning(kind: str, text: str | None) -> Hashable:
    if kind == "state":
        return "offline" in items(text)
    if text is None:
        return None
    try:
        if is_amount(kind):
            return amount(kind, text)
        if kind == "string_array":
            return tuple(dict.fromkeys(items(text)))
        if kind == "set":
            return frozenset(items(text))
        if kind.startswith("limit:"):
            return frozenset((who, name, meaning(kind[6:], value)) for who, name, value in LIMIT_ENTRY.findall(text))
        return text if kind == "string" else spell(kind, text)
    except ValueError:
        return text  # such as @cray1_20_0, a reference to another vnode


def same(kind: str, one: str | None, other: str | None) -> bool:
    return one == other or meaning(kind, one) == meaning(kind, other)


def typed(kind: str, text: str) -> object:
    """As modules return it. Sizes and times keep PBS's spelling."""
    if is_list(kind):
        return items(text)
    if kind in ("long", "float"):
        return meaning(kind, text)
    return {"True": True, "False": False}.get(str(meaning(kind, text)), text) if kind == "boolean" else text


def total(kind: str, texts: Iterable[str | None]) -> float:
    """The sum of amounts, in which unset values and references to other vnodes count for nothing."""
    return sum(each for text in texts if isinstance(each := meaning(kind, text), int | float))
