"""The picture of the machine by which the submission hook judges whether a job fits a fabric."""

from typing import Any

from ...request.hosts import VALUES_KIND, describe_hosts, merged, runs_of
from ...scheduler_view import in_scheduler_order, kind_for_fit, scheduler_options
from ...state.model import AVAILABLE, HOST, is_stale, items
from ...want.model import Wanted

# Beyond these the picture is made coarser, so that the hook stays small and quick.
_MOST_VALUES, _MOST_RUNS = 32, 64
# Amounts within these ratios of each other count as the largest of them.
_RATIOS = (None, 1.02, 1.25, 2)


def picture(wanted: Wanted, fabrics: list[str], ignored: set[str]) -> dict[str, Any]:
    """Of the machine as it will be. A node that is down or offline counts, since it may return."""
    vnodes = {name: wanted.vnode(name) for name, vnode in wanted.have.vnodes.items() if not is_stale(vnode)}
    placed = wanted.placed_resources()
    set_keys = {
        key for name in ("", *wanted.queue_names()) for key in items(wanted.attributes_of(name).get("node_group_key"))
    }
    kinds = _described_resources(wanted, vnodes, placed | set_keys, ignored)
    config = wanted.final_sched_config()
    hosts: dict[str, list[str]] = {}
    for name in in_scheduler_order(vnodes, config, wanted.schema, wanted.have.version):
        hosts.setdefault(vnodes[name].get(HOST, name), []).append(name)
    # Resources with the most values are left out first. The hook then takes any value of them to be there.
    optional = sorted(kinds.keys() - {"fabric", "ncpus", *fabrics}, key=lambda name: (_variety(vnodes, name), name))
    while True:
        runs = runs_of(describe_hosts(kinds, list(hosts.values()), vnodes))
        for ratio in _RATIOS:
            if len(runs) > _MOST_RUNS:
                runs = merged(runs, ratio)
        if len(runs) <= _MOST_RUNS or not optional:
            break
        del kinds[optional.pop()]
    options = scheduler_options(config, wanted.sched_values(), wanted.have.version)
    options["only_for_sets"] = sorted(set_keys - placed)
    return {"spellings": kinds, "scheduler": options, "hosts": runs}


def _variety(vnodes: dict[str, dict[str, str]], resource: str) -> int:
    return len({vnode.get(AVAILABLE + resource) for vnode in vnodes.values()})


def _described_resources(
    wanted: Wanted, vnodes: dict[str, dict[str, str]], placed: set[str], ignored: set[str]
) -> dict[str, str]:
    found = {}
    for resource in wanted.remaining_resources():
        name, kind = resource.name, kind_for_fit(resource)
        if not kind or name in ignored or name in ("host", "vnode"):
            continue
        is_looked_at = name in placed or (resource.type == "boolean" and resource.per_host)
        if is_looked_at and (kind != VALUES_KIND or name == "fabric" or _variety(vnodes, name) <= _MOST_VALUES):
            found[name] = kind
    return found
