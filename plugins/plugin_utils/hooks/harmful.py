"""The fabrics' mover of the first release can hang the server, so one that is installed or comes back gets today's code."""

from .names import PREFIX
from .render import render, settings_in

MOVER_HOOK = PREFIX + "fabric_mover"
MOVER_CODE = "policies/fabrics/hook_code/mover.py"


def with_safe_code(name: str, body: bytes) -> bytes:
    settings = settings_in(body) if name == MOVER_HOOK else {}
    return render(settings, MOVER_CODE) if settings else body
