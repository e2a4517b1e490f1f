"""How PBS checks a value and spells it afterwards."""

import re

from .errors import Refused


def normalise(kind: str, text: str) -> str:
    if kind == "size" and (size := re.fullmatch(r"(\d+)([kmgtp]?)([bw]?)", text.lower())):
        return f"{int(size[1])}{size[2]}{size[3] or 'b'}"
    if kind == "long" and re.fullmatch(r"[-+]?\d+", text):
        return str(int(text))
    if kind == "float" and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return f"{float(text):.4f}".rstrip("0").rstrip(".")
    if kind == "boolean" and text.lower() in ("true", "t", "y", "1", "false", "f", "n", "0"):
        return str(text.lower() in ("true", "t", "y", "1"))
    if kind == "time" and re.fullmatch(r"\d+(:\d\d?){0,2}", text):
        seconds = sum(int(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if kind == "string":
        return text
    items = [item.strip() for item in text.split(",") if item.strip()]
    if kind == "string_array":
        return ",".join(items)
    if kind == "acl":
        return ",".join(sorted(items))
    if kind == "limit" and all(re.fullmatch(r"\[[ugpo]:[^=\]]+=\w+\]", item.replace(" ", "")) for item in items):
        return ",".join(item.replace(" ", "") for item in items)
    raise Refused(15014)


def combine(kind: str, old: str, operator: str, text: str) -> str:
    """The value after `=`, `+=` or `-=`; empty means unset."""
    if kind == "limit" and operator == "-=" and re.fullmatch(r"\[[ugpo]:[^=\]]+\]", text):
        return ",".join(item for item in old.split(",") if not item.startswith(text[:-1] + "="))
    new = normalise(kind, text) if text else ""
    if operator == "=":
        return new
    if kind == "long":
        return str(int(old or 0) + int(operator[0] + new))
    if kind not in ("string_array", "acl", "limit"):
        return old + new if operator == "+=" else old.replace(new, "")
    items = old.split(",") if old else []
    for item in new.split(","):
        if operator == "-=":
            if item in items:
                items.remove(item)
        elif kind == "acl" and item in items:
            raise Refused(15055)
        else:
            items.append(item)
    return normalise(kind, ",".join(items))
