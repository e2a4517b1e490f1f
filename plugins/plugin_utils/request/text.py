"""The text in which PBS holds selects, amounts and lists."""

import re

UNITS = " kmgtp"
AMOUNT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)([kmgtp]?)([bw]?)\Z")
DURATION = re.compile(r"(\d+:){1,2}(\d+\.?\d*)?\Z")


def split_outside_quotes(text, separator):
    # type: (str, str) -> list[str]
    if '"' not in text and "'" not in text:
        return [part for part in text.split(separator) if part]
    return re.findall(r"""(?:"[^"]*"|'[^']*'|[^%s])+""" % separator, text)


def parse_select(text):
    """A [count, [(name, value), ...]] for each chunk. In the words of nodes=, a value may be empty."""
    chunks = []
    for chunk in split_outside_quotes(text, "+"):
        parts = split_outside_quotes(chunk, ":")
        count = int(parts.pop(0)) if parts and re.match(r" *[0-9]{1,9} *\Z", parts[0]) else 1
        chunks.append(
            [count, [(name.strip(), value.strip()) for name, _, value in (part.partition("=") for part in parts)]]
        )
    return chunks


def format_select(chunks):
    return "+".join(":".join(["%d" % count] + ["%s=%s" % pair for pair in pairs]) for count, pairs in chunks)


def quoted_for_select(value):
    # type: (str) -> str
    value = value.strip("'\"")
    if not set(value) & set("\"'+:=(), "):
        return value
    return ("'%s'" if '"' in value else '"%s"') % value


def for_qsub(value):
    # type: (str) -> str
    """As it must stand after -l NAME= for qsub or qalter to pass it on unchanged."""
    if not re.search(r"""[\s,"']""", value):
        return value
    return ("'%s'" if '"' in value else '"%s"') % value


def is_true(value):
    # type: (object) -> bool
    return str(value).lower() in ("true", "t", "y", "1")


def number(value):
    # type: (object) -> float | None
    """Bytes for a size and seconds for a time; None for what is not an amount."""
    text = str(value).strip("'\"").lower()
    found = AMOUNT.match(text)
    if found:
        digits, unit, word = found.groups()
        return float(float(digits) * 1024 ** UNITS.index(unit or " ") * (8 if word == "w" else 1))
    if DURATION.match(text):
        return float(sum(float(part or 0) * 60**power for power, part in enumerate(reversed(text.split(":")))))
    return None


def members_of(text):
    # type: (str | None) -> list[str]
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def table_in(values, name):
    # type: (dict[str, str], str) -> dict[str, str]
    """Of an object's attributes, those like default_chunk.ncpus, by resource."""
    return dict((key[len(name) + 1 :], text) for key, text in values.items() if key.startswith(name + "."))


def count_indices(text):
    # type: (str) -> int
    """The subjobs of an array like 1-10:2."""
    found = re.match(r"(\d+)-(\d+)(?::(0*[1-9]\d*))?", text)
    return (int(found.group(2)) - int(found.group(1))) // int(found.group(3) or 1) + 1 if found else 0
