"""Files on the controller, which can hold user names and hook secrets."""

import json
import tempfile
from pathlib import Path
from typing import Any

from .errors import blame

FORMAT = 1
# In the record of a run: what it changed on each MoM.
MOMS_FOLDER = "moms"


def read_record(data: bytes, source: object) -> dict[str, Any]:
    """One of our JSON records, which all carry a format version."""
    with blame(str(source)):
        record = json.loads(data)
        if not isinstance(record, dict) or not isinstance(record.get("format"), int):
            raise ValueError("it is not a record of this collection")
        if record["format"] > FORMAT:
            raise ValueError(f"it has format {record['format']}, from a newer version of this collection")
    return record


def write_private(path: Path, data: bytes) -> None:
    """Readable by its owner only, and never seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        file.write(data)
    Path(file.name).replace(path)


def write_record(path: Path, record: dict[str, Any]) -> None:
    write_private(path, json.dumps({"format": FORMAT} | record, indent=2).encode() + b"\n")


def keep_out_of_git(directory: Path, pattern: str = "*") -> None:
    """These files lie beside an inventory, which is often a repository."""
    if not (directory / ".gitignore").exists():
        write_private(directory / ".gitignore", f"{pattern}\n".encode())
