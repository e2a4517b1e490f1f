"""pbs.conf, edited without disturbing its other lines."""

import re

from ..errors import PbsError
from ..want import fields

DAEMONS = {"server": ("SERVER", "SCHED", "COMM"), "mom": ("MOM",)}
_LINE = re.compile(rb"^[ \t]*(\w+)=(.*?)[ \t\r]*$", re.M)
_PLACEHOLDER = "CHANGE_THIS_TO_"


def values_in(data: bytes) -> dict[str, str]:
    return {key.decode(): value.decode(errors="replace") for key, value in _LINE.findall(data)}


def checked(given: object) -> dict[str, str | None]:
    """The shell reads this file as root, and PBS's own programs know no quotes."""
    values: dict[str, str | None] = {}
    for key, value in fields.mapping("pbs_conf", given).items():
        text = values[key] = None if value is None else str(int(value) if isinstance(value, bool) else value)
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", key):
            raise PbsError(f"pbs_conf.{key}: a key is in capitals, like PBS_SERVER")
        if text is not None and not re.fullmatch(r"[\w./:,@+=%-]+", text, re.A):
            raise PbsError(f"pbs_conf.{key}: {text!r} can have only letters, digits and . / : , @ + = % - _")
    return values


def wanted_conf(data: bytes, given: dict[str, str | None], roles: list[str], server: str) -> bytes:
    """A role turns its daemons on. Every other default yields to what the file has."""
    held = {key: text for key, text in values_in(data).items() if not text.startswith(_PLACEHOLDER)}
    defaults = {"PBS_SERVER": server, "PBS_EXEC": "/opt/pbs", "PBS_HOME": "/var/spool/pbs"}
    defaults |= {f"PBS_START_{name}": "0" for names in DAEMONS.values() for name in names}
    started = {f"PBS_START_{name}": "1" for role in roles for name in DAEMONS.get(role, ())}
    # A server may leave its scheduler or its comm to another host.
    started = {
        key: held.get(key, "1") if held.get("PBS_START_SERVER") == "1" and key != "PBS_START_MOM" else "1"
        for key in started
    }
    values = defaults | held | started | given
    if not values.get("PBS_SERVER"):
        raise PbsError("pbs_conf: give PBS_SERVER, since the inventory has no host in pbs_server")
    for key, text in values.items():
        if text != values_in(data).get(key):
            line = b"" if text is None else f"{key}={text}\n".encode()
            data, count = re.subn(rb"(?m)^[ \t]*" + key.encode() + rb"=.*\n?", line, data)
            data += b"" if count or not line else b"\n" * (data[-1:] not in (b"", b"\n")) + line
    return data
