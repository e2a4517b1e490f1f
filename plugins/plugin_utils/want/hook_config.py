"""A hook's configuration. It may hold secrets, so no message quotes a value."""

import codecs
import json
from collections.abc import Mapping
from typing import Any

# PBS ships its configuration, and the hook fails on every job without any part of it.
_CGROUPS = "pbs_cgroups"


def as_json(data: object) -> bytes:
    return json.dumps(data, indent=2, default=str).encode() + b"\n"


def wanted_config(name: str, spec: dict[str, Any], whole: bytes | None, held: bytes) -> bytes | None:
    """`whole` is the content of `config` or `config_src`, on which `config_keys` is laid if both are given."""
    if whole and whole != held and _must_be_json(name, spec, whole, held):
        # The hook's own reader would stumble over it.
        whole = whole.removeprefix(codecs.BOM_UTF8)
        _parsed(whole, "the configuration")
    if name == _CGROUPS and isinstance(spec.get("config"), Mapping) and _is_json_object(held):
        lost = sorted(json.loads(held).keys() - spec["config"].keys())
        if lost:
            raise ValueError(
                f"config is the whole configuration, so {', '.join(lost)} would be lost. "
                "Use config_keys to change only some keys, or config_src to replace it all"
            )
    if spec.get("config_keys") is None:
        return whole
    base = _parsed((held if whole is None else whole) or b"{}", "the configuration that config_keys is to change")
    if not isinstance(base, dict) or not isinstance(spec["config_keys"], Mapping):
        raise ValueError("config_keys needs a dictionary, and a configuration that is a JSON object")
    return as_json(_merged(base, spec["config_keys"]))


def _must_be_json(name: str, spec: dict[str, Any], whole: bytes, held: bytes) -> bool:
    path = str(spec.get("config_src") or "")
    opens_object = whole.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    return name == _CGROUPS or path.lower().endswith(".json") or (opens_object and (not path or _is_json_object(held)))


def _is_json_object(data: bytes) -> bool:
    try:
        return isinstance(json.loads(data), dict)
    except ValueError:
        return False


def _parsed(data: bytes, what: str) -> object:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        raise ValueError(f"{what} is not valid JSON: {error}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{what} is not valid JSON: it is not in UTF-8") from None


def _merged(base: dict[str, Any], keys: Mapping[Any, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in keys.items():
        old = merged.get(str(key))
        if value is None:
            merged.pop(str(key), None)
        else:
            merged[str(key)] = (
                _merged(old if isinstance(old, dict) else {}, value) if isinstance(value, Mapping) else value
            )
    return merged
