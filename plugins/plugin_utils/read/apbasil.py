"""Asks ALPS through apbasil."""

import gzip
import io
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, TypeVar

from ..errors import PbsError
from ..shell import Shell
from ..state.alps import Alps
from . import layout
from .basil import AlpsRefusal, parse_engine, parse_inventory, parse_system

Parsed = TypeVar("Parsed")
RETRY_PAUSES = (0.5, 1, 2, 4)


def unpacked(reply: bytes) -> IO[bytes]:
    return gzip.GzipFile(fileobj=io.BytesIO(reply))  # type: ignore[return-value]


@dataclass
class Apbasil:
    shell: Shell
    conf_file: str
    cray_root: str
    path: str | None = None
    replies: dict[str, bytes] = field(default_factory=dict)

    def engine(self) -> dict[str, str]:
        if layout.ENGINE in self.replies:
            return parse_engine(unpacked(self.replies[layout.ENGINE]))
        return self._ask(layout.ENGINE, "ENGINE", "1.0", parse_engine)

    def read(self, inventory: bool) -> Alps:
        """INVENTORY is large, so it is asked only when wanted or when ALPS is too old for SYSTEM."""
        alps, refusal = None, None
        try:
            alps = self._ask(layout.SYSTEM, "SYSTEM", "1.7", parse_system)
        except AlpsRefusal as error:
            if error.transient:
                raise
            refusal = error
        if inventory or not alps:
            protocols = self.engine()["basil_support"].replace(" ", "").split(",")
            if refusal and "1.7" in protocols:
                raise refusal
            protocol = max([each for each in protocols if "1.0" < each <= "1.4"], default="1.0")
            system = alps
            alps = self._ask(layout.INVENTORY, "INVENTORY", protocol, lambda stream: parse_inventory(stream, system))
        alps.replies = self.replies
        return alps

    def _ask(self, path: str, query: str, protocol: str, parse: Callable[[IO[bytes]], Parsed]) -> Parsed:
        request = f'<?xml version="1.0"?><BasilRequest protocol="{protocol}" method="QUERY" type="{query}"/>'
        pauses = list(RETRY_PAUSES)
        while True:
            reply = self.shell.run(
                *self._locate(),
                f'ask() {{ {{ echo {shlex.quote(request)} | limited "$apbasil" || echo "$apbasil ended with status $?" >&2; }} | gzip -1; }}',
                "emit reply ask",
            )["reply"]
            try:
                parsed = parse(unpacked(reply.output))
            except AlpsRefusal as refusal:
                if not (refusal.transient and pauses):
                    raise
                time.sleep(pauses.pop(0))
            except ValueError as error:
                cause = (
                    reply.problem.replace("ended with status 124", "did not answer within pbs_timeout")
                    if reply.errors
                    else error
                )
                raise PbsError(
                    f"ALPS did not answer the {query} query: {cause}. If it answers on another host, set pbs_alps_host."
                ) from None
            else:
                self.replies[path] = reply.output
                return parsed

    def _locate(self) -> list[str]:
        if self.path:
            return [f"apbasil={shlex.quote(self.path)}"]
        return [
            f"conf={shlex.quote(self.conf_file)}",
            '[ -r "$conf" ] && . "$conf"',
            """apbasil=$(sed -n 's/^$alps_client[[:space:]]*//p' "${PBS_MOM_HOME:-$PBS_HOME}/mom_priv/config" 2>/dev/null)""",
            f'[ -x "$apbasil" ] || apbasil={shlex.quote(self.cray_root + "/alps/default/bin/apbasil")}',
        ]
