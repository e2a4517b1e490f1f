"""pbs_config, and the six modules that are thin fronts of it."""

from typing import Any

from ..context import Context
from ..features.site import Site
from ..state.model import State
from ..upgrade.latecomers import Latecomers
from ..want.model import Wanted


def pbs_config(context: Context) -> dict[str, Any]:
    latecomers = Latecomers(context.records_dir)

    def describe(have: State) -> Wanted:
        wanted = context.site(latecomers.want).describe(have)
        latecomers.check(wanted)
        return wanted

    with context.undoable(context.options["backup"]) as undo:
        context.converger.converge(describe)
    if not context.check:
        latecomers.mark_carried(context.converger.state())
    return context.converger.result() | undo


def _converge_only(context: Context, **variables: object) -> dict[str, Any]:
    site = Site(variables, context.source, context.controller.read_file, context.guard, whole=False)
    with context.undoable(saves_snapshot=False) as undo:
        context.converger.converge(site.describe)
    return context.converger.result() | undo


def _given(context: Context, *names: str) -> dict[str, Any]:
    return {name: context.options[name] for name in names if context.options.get(name) is not None}


def pbs_resource(context: Context) -> dict[str, Any]:
    return _converge_only(
        context, resources={context.options["name"]: _given(context, "type", "flag", "state", "force", "schedule")}
    )


def pbs_vnode(context: Context) -> dict[str, Any]:
    return _converge_only(
        context, vnodes=[_given(context, "names", "nids", "where", "resources", "attributes", "add", "remove")]
    )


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
