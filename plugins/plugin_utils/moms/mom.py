"""One MoM as it was read: the files of its mom_priv, and whether it runs."""

from dataclasses import dataclass, field
from typing import Any

from ..errors import PbsError, blame
from ..shell import PbsHost
from ..state.versions import Version
from .config_file import MomConfig

CONFIG, SCRIPTS, DEFINITIONS = "config", ("prologue", "epilogue"), "config.d/"
# The lock file may be stale, so the process must prove to be a MoM. The marker outlives a run that is cut before its HUP.
FUNCTIONS = (
    'priv="${PBS_MOM_HOME:-$PBS_HOME}/mom_priv"; marker="$priv/hpcops-hup"; '
    'mom_pid() { read -r pid < "$priv/mom.lock"; read -r name < "/proc/${pid:-0}/comm"; '
    'case $name in pbs_mom*) grep -q . "/proc/$pid/cmdline" && echo "$pid";; *) return 1;; esac; } 2>/dev/null'
)
# By path in mom_priv. None stands for no file.
Files = dict[str, bytes | None]


def as_text(data: bytes | None) -> str | None:
    """Any bytes, in a form that Ansible and JSON pass on unchanged."""
    return None if data is None else data.hex()


def as_bytes(text: str | None) -> bytes | None:
    return None if text is None else bytes.fromhex(text)


@dataclass
class Mom:
    """`refused` has the scripts that PBS would not run, because of their mode or owner."""

    version: Version
    files: dict[str, bytes] = field(repr=False)
    refused: list[str]
    is_running: bool
    owes_hup: bool = False

    @property
    def config(self) -> MomConfig:
        return MomConfig(self.files.get(CONFIG, b""))

    def as_result(self) -> dict[str, Any]:
        files = {path: as_text(data) for path, data in self.files.items()}
        return {"version": self.version.text, "files": files, "refused": self.refused, "running": self.is_running}

    @classmethod
    def from_result(cls, result: dict[str, Any]) -> "Mom":
        try:
            files = {str(path): bytes.fromhex(text) for path, text in result["files"].items()}
            return cls(_version(result["version"]), files, list(result["refused"]), bool(result["running"]))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise PbsError(f"This is not what pbs_mom_info returned for a MoM: {error!r}") from None


def _version(text: str) -> Version:
    """There is no server to ask here, and no release but 22.05.11 calls itself 20.0.0 once 20.0.1 is out."""
    return Version.of(text, has_mailer=True)


def read_mom(host: PbsHost) -> Mom:
    """In one remote execution."""
    replies = host.run(
        FUNCTIONS,
        'emit priv cd "$priv" || exit',
        'cd "$priv"',
        'emit version limited "$PBS_EXEC"/bin/qstat --version',
        f'for file in {CONFIG} {" ".join(SCRIPTS)} {DEFINITIONS}*; do [ -f "$file" ] && emit "file/$file" cat "$file"; done',
        f'for file in {" ".join(SCRIPTS)}; do [ -f "$file" ] && '
        '[ -z "$(find -L "$file" -user "$(stat -c %u .)" -perm -500 \\( -perm /022 -o -print \\))" ] && emit "refused/$file" true; done',
        '[ -e "$marker" ] && emit marker true',
        "mom_pid >/dev/null && emit running true",
    )
    if replies["priv"].status:
        raise PbsError(
            f"No MoM's files can be read here: {replies['priv'].problem}. It needs root, and a PBS that has been "
            "started once with PBS_START_MOM=1."
        )
    for name, reply in replies.items():
        if reply.status:
            raise PbsError(f"Could not read the MoM's {name.removeprefix('file/')}: {reply.problem}")
    with blame("qstat --version"):
        version = _version(replies["version"].output.decode(errors="replace").rpartition("=")[2].strip())
    files = {name[5:]: reply.output for name, reply in replies.items() if name.startswith("file/")}
    refused = [name for name in SCRIPTS if f"refused/{name}" in replies]
    return Mom(version, files, refused, "running" in replies, "marker" in replies)


def is_the_sites(path: str) -> bool:
    """PBS keeps files of its own among the vnode definitions."""
    return not path.startswith(DEFINITIONS + "PBS")
