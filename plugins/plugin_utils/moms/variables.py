"""The variables pbs_mom_config, pbs_mom_files and pbs_mom_overrides, as the files that a MoM is to have."""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import PbsError, blame
from ..ranges import expand_names, fold_names
from ..state.inventory import MOM_GROUP, short_name
from ..state.values import check_text, spell
from ..want import fields
from ..want.contents import ReadFile, content_of, script_of
from ..want.selection import hosts_of_group, texts_of
from . import keys
from .config_file import MomConfig, meaning
from .mom import CONFIG, DEFINITIONS, SCRIPTS, Files, Mom

_HEADER = b"$configversion 2\n"
_DEFINITION = re.compile(rb"\s*[\w.@#^/\[\]\\-]+\s*:\s*[\w.-]+\s*=\s*\S.*")
_AMOUNT = re.compile(r"resources_available\.(ncpus|v?mem)\s*=\s*([^@\s]\S*)")
# The MoM reads lines of up to this many characters.
_LONGEST_LINE = 500


class MomVariables:
    """Each is held with its full name. Making it reads the files, and finds the mistakes that need no MoM."""

    def __init__(
        self,
        host: str,
        config: object,
        files: object,
        overrides: object,
        read_file: ReadFile,
        groups: Mapping[str, list[str]],
    ) -> None:
        self.config: dict[str, tuple[str, list[str]]] = {}
        self.files: Files = {}
        self._add("pbs_mom_config", config, "pbs_mom_files", files, read_file)
        if not isinstance(overrides or [], list):
            raise PbsError("pbs_mom_overrides: a list is expected here")
        for at, value in enumerate(overrides if isinstance(overrides, list) else []):
            source = f"pbs_mom_overrides[{at}]"
            rule = fields.mapping(source, value, ("names", "group", "config", "files"))
            with blame(source):
                hosts = _hosts_of(rule, groups)
            if short_name(host) in map(short_name, hosts):
                self._add(f"{source}.config", rule.get("config"), f"{source}.files", rule.get("files"), read_file)

    def __bool__(self) -> bool:
        return bool(self.config or self.files)

    def _add(self, config_source: str, config: object, files_source: str, files: object, read_file: ReadFile) -> None:
        for key, value in fields.mapping(config_source, config).items():
            with blame(source := f"{config_source}.{key}"):
                self.config[str(key)] = source, _values(key, value)
        for path, value in fields.mapping(files_source, files).items():
            source = f"{files_source}.{path}"
            spec = fields.mapping(source, value, ("src", "content", "state"))
            if path not in SCRIPTS and not re.fullmatch(rf"{DEFINITIONS}(?!PBS)\w[\w.-]*", path, re.A):
                raise PbsError(
                    f"{source}: name prologue, epilogue or {DEFINITIONS}NAME, where NAME does not begin with PBS"
                )
            if fields.is_absent(source, spec):
                self.files[str(path)] = None
            else:
                self.files[str(path)] = (script_of if path in SCRIPTS else _definitions)(source, spec, read_file)

    def wanted_files(self, mom: Mom) -> Files:
        config = mom.config
        for key, (source, values) in self.config.items():
            with blame(source):
                held = meaning(config.settings.get(key, []))
                for value in values:
                    if meaning([value])[0] not in held:
                        keys.check_value(key, value, mom.version, config)
            config = config.with_values(key, values)
        for path, data in self.files.items():
            if data and data != mom.files.get(path) and path not in SCRIPTS and not data.startswith(_HEADER):
                with blame(f"pbs_mom_files.{path}"):
                    for key, values in MomConfig(data).settings.items():
                        keys.check_value(key, values[0], mom.version, config)
        return self.files | ({CONFIG: config.data} if config.data != mom.config.data else {})


def _hosts_of(rule: Mapping[str, Any], groups: Mapping[str, list[str]]) -> list[str]:
    if (rule.get("names") is None) == (rule.get("group") is None):
        raise ValueError("give either names or group")
    if rule.get("group") is not None:
        return hosts_of_group(groups, rule["group"])
    hosts = expand_names(",".join(texts_of(rule["names"], '"node01"')))
    known = set(map(short_name, groups.get(MOM_GROUP, hosts)))
    if unknown := [host for host in hosts if short_name(host) not in known]:
        raise ValueError(f"the group {MOM_GROUP} has no host {fold_names(unknown)[:300]}")
    return hosts


def _values(key: str, value: Any) -> list[str]:
    if not re.fullmatch(r"\$?\w+", key, re.A):
        raise ValueError("a key is one word, like $usecp")
    given = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(each, str | int | float) for each in given):
        raise ValueError("text, a number, a boolean or a list of these is expected")
    texts = [
        check_text(str(each).lower() if isinstance(each, bool) else str(each).replace("\t", " ").strip())
        for each in given
    ]
    if key == "$restrict_user_exceptions":
        texts = [",".join(texts)] if texts else []
    if len(texts) > 1 and key not in keys.REPEATABLE:
        raise ValueError("this key takes one value")
    if any(len(key) + len(text) > _LONGEST_LINE for text in texts):
        raise ValueError(f"the MoM reads lines of up to {_LONGEST_LINE} characters")
    return texts


def _definitions(source: str, spec: Mapping[str, object], read_file: ReadFile) -> bytes:
    """The MoM exits over a comment or a last line without its end, so those are put right here."""
    data = content_of(source, spec, read_file)
    lines = [(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()[:1] not in (b"", b"#")]
    has_header = bool(lines) and lines[0][1].split() == _HEADER.split()
    if not has_header and not any(_DEFINITION.fullmatch(line) for _, line in lines):
        return data
    for number, line in lines[has_header:]:
        if not _DEFINITION.fullmatch(line):
            raise PbsError(f"{source}: line {number} is not like: node01[0]: resources_available.ncpus = 8")
        if amount := _AMOUNT.search(line.decode(errors="replace")):
            with blame(f"{source}: line {number}"):
                spell("long" if amount[1] == "ncpus" else "size", amount[2])
    is_clean = has_header and data.startswith(_HEADER) and data.endswith(b"\n") and not re.search(rb"^\s*#", data, re.M)
    return data if is_clean else _HEADER + b"".join(line + b"\n" for _, line in lines[has_header:])
