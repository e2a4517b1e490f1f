"""Snapshots on the controller: directories in the layout of PBS's pbs_snapshot, or its tarballs."""

import gzip
import io
import re
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ..errors import PbsError, blame
from ..state.alps import Alps
from ..state.model import PRIV_FILES, SCRIPTS, State
from ..storage import keep_out_of_git, read_record, write_private, write_record
from . import layout, workload
from .parse import parse_state

# In MiB. ALPS's replies and the jobs are read as streams, and the other files whole.
_LARGEST = {layout.VNODES: 512, layout.JOBS: 512, layout.INVENTORY: 1 << 20}
_LARGEST_OTHER = 64
_FILTERED = {layout.JOBS: workload.JOBS_IN_DETAIL, layout.RESERVATIONS: workload.RESERVATIONS}
_FIXED: tuple[str, ...] = (
    layout.SERVER,
    layout.PRINTED,
    layout.QUEUE_STATUS,
    layout.RESOURCEDEF,
    layout.SCHEDS,
    layout.PRINTED_SCHEDS,
    layout.VNODES,
    layout.PRINTED_SAMPLE_VNODES,
    layout.HOOKS,
)
_FIXED += (layout.BUILTIN_HOOKS, layout.JOBS, layout.RESERVATIONS, layout.ABOUT)
_FIXED += (layout.LOCAL_TIME, layout.SCHEDULER_STOPPED)
_ALPS = (layout.ENGINE, layout.SYSTEM, layout.INVENTORY)
_PRIV = (*(f"sched_priv*/{name}" for name in PRIV_FILES), f"sched_priv/{SCRIPTS}*")
_MOMS = (f"{layout.MOMS}*.json",)
_PATTERNS = (*_FIXED, *_PRIV, f"{layout.HOOK_FILES}*.HK", f"{layout.HOOK_FILES}PBS*.CF")
_MEMBER = re.compile(
    "(?:^|/)(" + "|".join(re.escape(each).replace(r"\*", "[^/]*") for each in _PATTERNS + _ALPS + _MOMS) + ")$"
)


def save(
    target: Path,
    state: State,
    alps: Alps | None,
    inventory: bool = True,
    moms: dict[str, Any] | None = None,
    **about: object,
) -> None:
    """The directory appears whole or not at all, and replaces nothing but a snapshot of ours."""
    if target.exists() and not (target / layout.ABOUT).exists() and any(target.iterdir()):
        raise PbsError(f"{target} is not empty and is not a snapshot of this collection; name another directory.")
    target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        staged = Path(scratch, "new")
        write_record(staged / layout.ABOUT, {"version": state.version.text} | about)
        keep_out_of_git(staged)
        for path, data in state.files.items():
            if not path.startswith(layout.LIVE) and path != layout.ABOUT:
                write_private(staged / path, data)
        for host, mom in (moms or {}).items():
            write_record(staged / layout.MOMS / f"{host}.json", mom)
        replies = alps.replies if alps else {}
        for path in replies.keys() - ([] if inventory or layout.SYSTEM not in replies else [layout.INVENTORY]):
            write_private(staged / path, b"")
            with (staged / path).open("wb") as file:
                shutil.copyfileobj(gzip.GzipFile(fileobj=io.BytesIO(replies[path])), file)
        for directory in staged.glob("*/"):
            directory.chmod(0o700)
        if target.exists():
            target.rename(Path(scratch, "old"))
        staged.rename(target)


class Snapshot:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise PbsError(f"The snapshot {path} does not exist.")
        self.path = path

    @cached_property
    def _members(self) -> dict[str, tarfile.TarInfo]:
        with self._tarball() as tarball:
            found = []
            for member in tarball:
                if member.isfile() and (path := _MEMBER.search(member.name)):
                    self._check_size(path[1], member.size)
                    found.append((path[1], member))
            # The shallowest wins: pbs_snapshot nests the snapshots of other hosts.
            return dict(sorted(found, key=lambda each: -len(each[1].name)))

    def _check_size(self, path: str, size: int) -> None:
        if size >> 20 >= (limit := _LARGEST.get(path, _LARGEST_OTHER)):
            raise PbsError(
                f"{path} in the snapshot {self.path} has {size >> 20:,} MiB, and the limit is {limit} MiB. "
                "Take it out of the snapshot, or take one with the playbook hpcops.pbs.snapshot."
            )

    @contextmanager
    def _tarball(self) -> Iterator[tarfile.TarFile]:
        try:
            with tarfile.open(self.path) as tarball:
                yield tarball
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise PbsError(
                f"The snapshot {self.path} is neither a directory nor a whole tarball: {str(error).splitlines()[0]}"
            ) from None

    def _streams(self, patterns: tuple[str, ...]) -> Iterator[tuple[str, IO[bytes]]]:
        if self.path.is_dir():
            for file in (file for pattern in patterns for file in sorted(self.path.glob(pattern))):
                path = file.relative_to(self.path).as_posix()
                self._check_size(path, file.stat().st_size)
                with file.open("rb") as stream:
                    yield path, stream
            return
        with self._tarball() as tarball:
            for path, member in sorted(self._members.items(), key=lambda each: each[1].offset):
                if any(map(Path(path).match, patterns)) and (extracted := tarball.extractfile(member)):
                    yield path, extracted

    @cached_property
    def state(self) -> State:
        files = {
            path: workload.kept(stream, _FILTERED[path]) if path in _FILTERED else stream.read()
            for path, stream in self._streams(_PATTERNS)
        }
        if not files:
            raise PbsError(
                f"{self.path} is not a snapshot: it has none of {layout.SERVER}, {layout.PRINTED} and {layout.VNODES}."
            )
        if layout.ABOUT in files:
            read_record(files[layout.ABOUT], self.path / layout.ABOUT)
        return parse_state(files)

    @property
    def about(self) -> dict[str, Any]:
        data = self.state.files.get(layout.ABOUT)
        return read_record(data, self.path / layout.ABOUT) if data else {}

    def moms(self, host: str = "*") -> dict[str, dict[str, Any]]:
        """By host, as pbs_mom_info returned them."""
        found = self._streams((f"{layout.MOMS}{host}.json",))
        return {Path(path).stem: read_record(stream.read(), self.path / path) for path, stream in found}

    def engine(self) -> dict[str, str]:
        from .basil import parse_engine

        with blame(layout.ENGINE):
            return {
                key: value
                for _, stream in self._streams((layout.ENGINE,))
                for key, value in parse_engine(stream).items()
            }

    def alps(self, inventory: bool) -> Alps | None:
        from .basil import parse_inventory, parse_system

        alps = None
        for path, stream in self._streams((layout.SYSTEM,)):
            with blame(path):
                alps = parse_system(stream)
        for path, stream in self._streams((layout.INVENTORY,) if inventory or not alps else ()):
            with blame(path):
                alps = parse_inventory(stream, alps)
        return alps
