"""The site's packages, through the host's own package manager."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from ..errors import PbsError
from ..shell import Reply, feeding

# A package says what it is in its first bytes.
_HEAD_BYTES = 2 << 20
# Sets $kind to deb or rpm. `describe` prints a file's name and version, `installed` and `offered` a name's version.
FUNCTIONS = r"""
if dpkg-query -W dpkg >/dev/null 2>&1; then kind=deb; else kind=rpm; fi
describe() {
    file=$(mktemp) && cat > "$file" || return
    if [ "$1" = deb ]; then dpkg-deb -W --showformat '${Package} ${Version}' "$file"
    else rpm -qp --nodigest --nosignature --qf '%{NAME} %{VERSION}-%{RELEASE}' "$file"; fi
    result=$?; rm -f "$file"; return $result
}
installed() {
    if [ $kind = deb ]; then dpkg-query -W -f '${db:Status-Status} ${Version}' "$1" 2>/dev/null | sed -n 's/^installed //p'
    elif rpm -q --quiet "$1"; then rpm -q --qf '%{VERSION}-%{RELEASE}' "$1"; fi
}
offered() {
    if [ $kind = deb ]; then apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n 's/^Version: //p' | head -n 1
    elif command -v zypper >/dev/null; then zypper -n -q info "$1" 2>/dev/null | sed -n 's/^Version *: *//p'
    else $(command -v dnf || echo yum) -q list available "$1" 2>/dev/null | awk 'NF == 3 {found = $2} END {print found}'; fi
}
add() {
    if [ $kind = deb ]; then
        apt-get update -q >/dev/null 2>&1
        DEBIAN_FRONTEND=noninteractive apt-get install -q -y -o Dpkg::Options::=--force-confold "$@"
    elif command -v zypper >/dev/null; then zypper -n install "$@"
    elif manager=$(command -v dnf || command -v yum); then $manager install -y "$@"
    else rpm -U "$@"; fi
} >&2
"""


@dataclass
class Package:
    """`given` is as the variable has it. An empty version is unknown, or not installed."""

    given: str
    file: Path | None = None
    name: str = ""
    version: str = ""
    installed: str = ""

    @property
    def is_pbs(self) -> bool:
        return "pbs" in self.name.lower()

    @property
    def is_needed(self) -> bool:
        """A name without a version is content with the one that is installed."""
        return not self.installed or (self.installed != self.version and bool(self.file or "=" in self.given))

    def questions(self, number: int) -> list[str]:
        if self.file:
            with self.file.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            ask = f'{{ about=$(describe {self.file.suffix[1:]} 2>&1); emit about-{number} echo "$?" "$about"; '
            return [feeding(head, ask + f'emit installed-{number} installed "${{about%% *}}"; }}')]
        name = shlex.quote(self.given.partition("=")[0])
        return [
            f'emit installed-{number} installed {name}; [ -n "$(installed {name})" ] || emit offered-{number} offered {shlex.quote(self.given)}'
        ]

    def take_answers(self, number: int, replies: dict[str, Reply], kind: str) -> None:
        def answer(question: str) -> str:
            reply = replies.get(f"{question}-{number}")
            return reply.output.decode(errors="replace").strip() if reply else ""

        self.installed = answer("installed")
        if not self.file:
            self.name, _, pinned = self.given.partition("=")
            is_met = pinned in ("", release_of(self.installed))
            self.version = (self.installed if is_met else "") or pinned or answer("offered")
            return
        if self.file.suffix != f".{kind}":
            raise PbsError(f"pbs_packages: {self.given} is not for this host, whose packages are .{kind} files")
        status, _, about = answer("about").partition(" ")
        if status != "0":
            raise PbsError(f"pbs_packages: {self.given} is not a package: {about}")
        self.name, _, self.version = about.partition(" ")


def release_of(version: str) -> str:
    """PBS's own version within a package's: 23.06.06 of 1:23.06.06-1.el8."""
    return re.sub(r"^[0-9]+:|-[^-]*$", "", version)
