"""The variables for the nodes and their MoMs."""

from typing import Any

from ..moms.keys import REPEATABLE
from ..moms.mom import CONFIG, Mom, is_the_sites
from ..ranges import fold_list
from ..state.inventory import short_name
from ..state.model import State, is_stale
from ..state.site_values import creation_values


def _names(names: list[str]) -> str | list[str]:
    folded = fold_list(names)
    return folded[0] if len(folded) == 1 else folded


def node_entries(have: State) -> list[dict[str, Any]]:
    alike: dict[tuple[tuple[str, object], ...], list[str]] = {}
    for name in (name for name in have.nodes if "Mom" in have.vnodes[name] and not is_stale(have.vnodes[name])):
        values = creation_values(name, have.vnodes[name])
        entry: dict[str, object] = {"port": int(values["Port"])} if values.get("Port", "").isdecimal() else {}
        if short_name(values.get("Mom", name)).lower() != short_name(name).lower():
            entry["mom"] = values["Mom"]
        alike.setdefault(tuple(entry.items()), []).append(name)
    entries: list[dict[str, Any]] = []
    for pairs, names in alike.items():
        entries += [{"names": each} | dict(pairs) for each in (names if "mom" in dict(pairs) else [_names(names)])]
    return entries


def mom_variables(moms: dict[str, Mom], files: dict[str, bytes], files_at: str) -> dict[str, Any]:
    """What all MoMs have is pbs_mom_config and pbs_mom_files, and the rest are overrides. `files` gets the contents."""
    holders: dict[tuple[str, str, tuple[str, ...] | bytes], list[str]] = {}
    for host, mom in sorted(moms.items()):
        for key, values in mom.config.settings.items():
            holders.setdefault(("config", key, tuple(values if key in REPEATABLE else values[-1:])), []).append(host)
        for path, data in mom.files.items():
            if path != CONFIG and is_the_sites(path) and path not in mom.refused:
                holders.setdefault(("files", path, data), []).append(host)
    parts: dict[tuple[str, ...], dict[str, dict[str, object]]] = {}
    for (part, key, content), hosts in holders.items():
        value: object = content[0] if len(content) == 1 else list(content)
        if isinstance(content, bytes):
            path = f"moms/{key}" if len(hosts) == len(moms) else f"moms/{hosts[0]}/{key}"
            files[path], value = content, {"src": files_at + path}
        parts.setdefault(tuple(hosts), {}).setdefault(part, {})[key] = value
    common = parts.pop(tuple(sorted(moms)), {})
    overrides = [{"names": _names(list(hosts))} | own for hosts, own in parts.items()]
    return {"mom_config": common.get("config"), "mom_files": common.get("files"), "mom_overrides": overrides}
