"""The doctor's page: the findings, and a map with a cell for each host."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from ..cray.successors import cray_name_pattern
from ..findings import Finding
from ..state.alps import Alps
from ..state.model import AVAILABLE, State, is_stale
from ..state.site_values import IDENTITY

_ATTRIBUTES = {
    "state": "state",
    "current_aoe": "memory mode",
    "queue": "queue",
    "Priority": "priority",
    "comment": "comment",
}


def render_page(title: str, have: State, alps: Alps | None, findings: list[Finding]) -> bytes:
    nids = {f"{alps.mpp_host}_{nid}": nid for nid in sorted(alps.nodes)} if alps else {}
    hosts: dict[str, list[str]] = {host: [] for host in nids} | have.hosts
    host_of, pattern = {name: host for host, names in have.hosts.items() for name in names}, cray_name_pattern(have)
    for name in (name for name, vnode in have.vnodes.items() if is_stale(vnode)):
        host_of[name] = host = f"{found[1]}_{found[2]}" if (found := pattern.fullmatch(name)) else name
        if host not in have.hosts:
            hosts.setdefault(host, []).append(name)
    keys = {key for vnode in have.vnodes.values() for key in vnode}
    labels = _ATTRIBUTES | {
        key: key.removeprefix(AVAILABLE) for key in sorted(keys - IDENTITY) if key.startswith(AVAILABLE)
    }
    columns = {
        label: [" + ".join(dict.fromkeys(have.vnodes[name].get(key, "") for name in names)) for names in hosts.values()]
        for key, label in labels.items()
        if key in keys or key == "current_aoe"
    }
    for position, (host, nid) in enumerate(nids.items()):
        assert alps
        node = alps.nodes[nid]
        columns["memory mode"][position] = node.mode or ""
        if not hosts[host] and "state" in columns:
            columns["state"][position] = f"no vnode ({node.state if node.role == 'batch' else node.role})"
    place = {host: position for position, host in enumerate(hosts)}
    data = {
        "hosts": list(hosts),
        "cnames": [alps.cnames.get(nid, "") for nid in nids.values()] if alps else [],
        "columns": [[label, *_encoded(texts)] for label, texts in columns.items()],
        "findings": [
            sorted({place[host] for name in finding.vnodes if (host := host_of.get(name, name)) in place})
            for finding in findings
        ],
    }
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent / "assets"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("page.html.j2").render(
        title=title, version=have.version, findings=[each.as_result() for each in findings], data=data
    )
    return page.encode(errors="replace")


def _encoded(texts: list[str]) -> tuple[list[str], list[Any]]:
    """Each distinct text once, and a number for each host."""
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    return list(codes), [codes[text] for text in texts]
