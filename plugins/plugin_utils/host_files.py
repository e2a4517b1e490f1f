"""Replaces a file on a host, atomically and only if it is still as it was read."""

import difflib
import hashlib

from .shell import feeding

CHANGED_MEANWHILE = 75
# put PATH OLD NEW [MODE [SCRATCH]] takes the content on its standard input. A new file is its directory's owner's.
FUNCTIONS = (
    'digest() { if [ -e "$1" ]; then sha256sum < "$1" | cut -c1-64; else echo none; fi; }; '
    'folder() { [ -d "$1" ] || { mkdir -m 750 "$1" && chown --reference="${2:-${1%/*}}" "$1"; }; }; '
    'put() { file=$(readlink -m "$1"); new="${5:-$file}.hpcops"; [ "$(digest "$file")" = "$2" ] || '
    f'{{ echo "$file was changed since it was read" >&2; return {CHANGED_MEANWHILE}; }}; '
    'if [ "$3" = none ]; then rm -f "$1"; return; fi; '
    'if [ "$2" = none ]; then folder "${file%/*}" && touch "$new" && chown --reference="${file%/*}" "$new"; '
    'else cp -p "$file" "$new"; fi && { [ -z "$4" ] || chmod "$4" "$new"; } && cat > "$new" && '
    '[ "$(digest "$new")" = "$3" ] && mv -f "$new" "$file" && return; '
    'rm -f "$new"; echo "$file could not be written, and is as it was" >&2; return 1; }'
)


def put(path: str, old: bytes | None, new: bytes | None, mode: str = "", scratch: str = "") -> str:
    """A statement that stops the script if it fails. None stands for no file. The paths are words of the shell."""
    digests = " ".join("none" if data is None else hashlib.sha256(data).hexdigest() for data in (old, new))
    mode = mode or ("644" if old is None else "''")
    return feeding(new or b"", f"emit file put {path} {digests} {mode} {scratch}", " || exit")


def changed_lines(title: str, old: bytes | None, new: bytes | None) -> list[str]:
    """For a diff."""
    was, now = ((data or b"").decode(errors="replace").splitlines() for data in (old, new))
    lines = list(difflib.unified_diff(was, now, n=0, lineterm=""))[2:]
    return [f"{line[0]} {title}: {line[1:]}" for line in lines if line[0] in "+-" and line[1:].strip()] or [
        f"~ {title}: blank lines or line ends"
    ]
