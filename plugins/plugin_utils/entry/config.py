"""pbs_config, and the modules that are thin fronts of it."""

from typing import Any

from ..context import Context
from ..errors import PbsError
from ..site.description import Site
from ..state.model import State
from ..undo.recording import recorded
from ..upgrade.late_nodes import LateNodes
from ..want.declared import keys_of
from ..want.model import Wanted


def pbs_config(context: Context) -> dict[str, Any]:
    late_nodes = LateNodes(context.records_dir)

    def describe(have: State) -> Wanted:
        wanted = context.site(late_nodes.want).describe(have)
        late_nodes.check(wanted)
        return wanted

    with recorded(context, context.options["backup"]) as undo:
        context.converger.converge(describe)
    if not context.check:
        late_nodes.mark_carried(context.converger.state())
    have = context.converger.state()
    is_skipped = have.version.needs_vnode_license and any(
        vnode["state"] == "free" and "license" not in vnode for vnode in have.vnodes.values()
    )
    return context.converger.result() | undo | {"needs_mom_hup": have.is_cray and is_skipped and not context.snapshot}


def _converge_only(context: Context, **variables: object) -> dict[str, Any]:
    site = Site(variables | _given(context, "extra_attributes"), context.controller.read_file, context.guard)
    with recorded(context, saves_snapshot=False) as undo:
        context.converger.converge(site.describe_only_named)
    return context.converger.result() | undo


def _given(context: Context, *names: str) -> dict[str, Any]:
    return {name: context.options[name] for name in names if context.options.get(name) is not None}


def pbs_resource(context: Context) -> dict[str, Any]:
    return _converge_only(
        context, resources={context.options["name"]: _given(context, "type", "flag", "state", "force", "schedule")}
    )


def pbs_node(context: Context) -> dict[str, Any]:
    entry, values = _given(context, *keys_of("nodes")), _given(context, "resources", "attributes")
    if values and entry.get("state") == "absent":
        raise PbsError("A node that is absent cannot have resources or attributes.")
    rules = [_given(context, "names", "group") | values] if values else []
    return _converge_only(context, nodes=[entry], vnodes=rules)


def pbs_vnode(context: Context) -> dict[str, Any]:
    return _converge_only(context, vnodes=[_given(context, *keys_of("vnodes"))])


def pbs_queue(context: Context) -> dict[str, Any]:
    return _converge_only(
        context, queues={context.options["name"]: (context.options.get("attributes") or {}) | _given(context, "state")}
    )


def pbs_server(context: Context) -> dict[str, Any]:
    return _converge_only(
        context, server_attributes=context.options.get("attributes"), **_given(context, "sched_attributes")
    )


def pbs_sched_config(context: Context) -> dict[str, Any]:
    return _converge_only(context, sched_config=context.options["settings"])


def pbs_hook(context: Context) -> dict[str, Any]:
    content = _given(context, "state", "src", "content", "config_src", "config", "config_keys")
    attributes = _given(context, "event", "enabled", "user", "alarm", "freq", "order", "debug", "fail_action")
    return _converge_only(context, hooks={context.options["name"]: content | attributes})
