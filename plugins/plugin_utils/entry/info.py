"""The modules pbs_info and cray_info."""

import base64
from typing import Any

from ..context import Context
from ..errors import PbsError
from ..read import layout
from ..state.model import State
from ..state.schema import Schema

_PARTS = {
    "server": ["server"],
    "resources": ["server"],
    "queues": ["server", "counters"],
    "vnodes": ["server", "vnodes"],
}
_PARTS |= {"sched": ["sched"], "sched_config": ["sched"], "hooks": ["hooks"]}


def pbs_info(context: Context) -> dict[str, Any]:
    gather = context.options.get("gather") or list(_PARTS)
    have = context.source.read(list(dict.fromkeys(part for name in gather for part in _PARTS[name])))
    schema = Schema(have)
    hooks = {name: {"event": ""} | hook.attributes for name, hook in have.hooks.items()}
    found = {
        "server": lambda: schema.typed("server", have.server),
        "sched": lambda: schema.typed("sched", have.sched),
        "sched_config": lambda: _sched_config(have),
        "resources": lambda: {
            name: {"type": each.type, "flag": each.flag} for name, each in have.resources.items() if not each.builtin
        },
        "queues": lambda: {name: schema.typed("queue", values) for name, values in have.queues.items()},
        "vnodes": lambda: {name: schema.typed("vnode", values) for name, values in have.vnodes.items()},
        "hooks": lambda: {name: schema.typed("hook", values) for name, values in hooks.items()},
    }
    return {"version": have.version.text, "cray": have.is_cray} | {name: found[name]() for name in gather}


def _sched_config(have: State) -> dict[str, object]:
    """In the form that pbs_sched_config takes."""
    found: dict[str, object] = {}
    for key, settings in have.sched_config.settings.items():
        texts = [each.value if each.when == "all" else f"{each.value} {each.when}" for each in settings]
        found[key] = texts[0] if len(texts) == 1 else texts
    return found | ({"resources": have.sched_config.placed(have.version)} if "resources" in found else {})


def cray_info(context: Context) -> dict[str, Any]:
    from ..read.apbasil import Apbasil

    options = context.options
    inventory = options["nodes"] if options.get("inventory") is None else options["inventory"]
    if context.snapshot:
        alps, engine = context.snapshot.alps(inventory), context.snapshot.engine()
        if not alps:
            raise PbsError(f"The snapshot {context.snapshot.path} has neither {layout.SYSTEM} nor {layout.INVENTORY}.")
    else:
        apbasil = Apbasil(
            context.server.shell, context.server.conf_file, str(options["cray_root"]), options.get("apbasil")
        )
        alps = apbasil.read(inventory)
        engine = apbasil.engine() if inventory else {}
    result = alps.as_result() | ({"engine": engine} if engine else {})
    if options["nodes"]:
        alike = {node: node.as_result() for node in alps.groups}
        result["nodes"] = [
            {"nid": nid, "cname": alps.cnames.get(nid)} | alike[alps.nodes[nid]] for nid in sorted(alps.nodes)
        ]
    if options["replies"]:
        result["replies"] = {path: base64.b64encode(reply).decode() for path, reply in alps.replies.items()}
    return result
