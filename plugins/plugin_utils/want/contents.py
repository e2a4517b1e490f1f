"""The content of a file that a variable gives as `src` or `content`."""

import codecs
import re
from collections.abc import Callable, Mapping

from ..errors import PbsError, blame

ReadFile = Callable[[str], bytes]
_PROGRAM = b"\x7fELF"


def clean_text(data: bytes) -> bytes:
    """As Linux, and the Python 2 of older servers, can run it."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def content_of(source: str, spec: Mapping[str, object], read_file: ReadFile) -> bytes:
    path, text = spec.get("src"), spec.get("content")
    if (path is None) == (text is None):
        raise PbsError(f"{source}: give either src or content")
    if path is None and not isinstance(text, str):
        raise PbsError(f"{source}.content: text is expected here")
    with blame(f"{source}.src"):
        data = str(text).encode() if path is None else read_file(str(path))
    return data if data.startswith(_PROGRAM) else clean_text(data)


def script_of(source: str, spec: Mapping[str, object], read_file: ReadFile) -> bytes:
    data = content_of(source, spec, read_file)
    if not re.match(rb"#![^\r\n]+(\n|$)", data) and not data.startswith(_PROGRAM):
        raise PbsError(f"{source}: PBS runs it directly, so its first line must be like #!/bin/sh")
    return data
