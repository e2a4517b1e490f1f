"""The values that a node has in the inventory."""

import json
from typing import Any

from ..state.inventory import short_name
from ..state.model import State

OWN_VARIABLES = {"pbs_node_resources": "resources", "pbs_node_attributes": "attributes"}


def own_rules(have: State) -> dict[str, dict[str, Any]]:
    """Vnode rules for what nodes have in their host_vars or group_vars. Nodes with the same values share one."""
    alike: dict[str, tuple[dict[str, Any], list[str]]] = {}
    for host in have.inventory.groups.get("all", ()):
        name = next((each for each in (host, short_name(host)) if have.vnodes_named(each)), None)
        if name and (own := have.inventory.variables_of(host, tuple(OWN_VARIABLES))):
            rule = {OWN_VARIABLES[variable]: value for variable, value in own.items()}
            alike.setdefault(json.dumps(rule, default=repr), (rule, []))[1].append(str(name))
    return {f"the inventory's {names[0]}": rule | {"names": names} for rule, names in alike.values()}
