"""Makes the usual listing of `pbsnodes -av -F dsv`, whose fields no comment can imitate if their separator is random."""

import io
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from .listings import NEWLINE

_TIMES = (b"last_state_change_time", b"last_used_time")


class _Lines(dict[bytes, bytes]):
    """Most fields recur on every vnode, so each is made into a line once."""

    def __init__(self, zone: tzinfo) -> None:
        self.zone = zone

    def __missing__(self, field: bytes) -> bytes:
        key, _, value = field.partition(b"=")
        if key in _TIMES and value.isdigit():
            value = datetime.fromtimestamp(int(value), self.zone).ctime().encode()
        elif key == b"jobs":
            value = value.replace(b",", b", ")
        line = self[field] = b"     %b = %b\n" % (key, value.replace(b"\n", NEWLINE.encode()))
        return line


def as_listing(data: bytes, separator: bytes, localtime: bytes) -> bytes:
    """`localtime` is the host's /etc/localtime, by which pbsnodes shows times."""
    line_of = _Lines(ZoneInfo.from_file(io.BytesIO(localtime)) if localtime else UTC).__getitem__
    # Only a vnode's real name is followed by the first attribute.
    start = data.index(separator)
    opening = data[start : data.index(b"=", start) + 1]
    heading, *records = data.split(opening)
    listing = io.BytesIO()
    name = heading.removeprefix(b"Name=")
    records[-1] += b"Name="
    for record in records:
        fields, _, next_name = record.rpartition(b"\nName=")
        listing.write(b"%b\n%b\n" % (name, b"".join(map(line_of, (opening + fields).split(separator)[1:]))))
        name = next_name
    return listing.getvalue()
