"""The variable pbs_hooks."""

import re
import warnings

from ..errors import PbsError, blame, did_you_mean
from ..hooks.names import PREFIX
from ..state import catalog
from ..state.model import items
from ..state.versions import NEWEST
from . import fields, hook_config
from .contents import ReadFile, clean_text
from .model import Wanted, WantedHook

_CONTENT = ("src", "content", "config_src", "config", "config_keys")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_FAIL_ACTIONS = ("none", "offline_vnodes", "clear_vnodes_upon_recovery", "scheduler_restart_cycle")


def add_hooks(wanted: Wanted, given: object, read_file: ReadFile) -> None:
    for name, value in fields.mapping("pbs_hooks", given).items():
        source = f"pbs_hooks.{name}"
        name = fields.check_name(source, name, 200, _NAME)
        spec = fields.mapping(source, value, ("state", *_CONTENT, *catalog.attributes("hook", wanted.have.version)))
        have = wanted.have.hooks.get(name)
        hook = wanted.hooks[name] = WantedHook(source, absent=fields.is_absent(source, spec), is_named_by_site=True)
        if name.startswith(PREFIX):
            raise PbsError(f"{source}: hooks named {PREFIX}... are the collection's own")
        if name.startswith("PBS") and (not have or hook.absent or spec.keys() & {"src", "content"}):
            raise PbsError(
                f"{source}: names that begin with PBS are built-in hooks', which cannot be created, deleted or given a body"
            )
        if hook.absent:
            continue
        attributes = {key: each for key, each in spec.items() if key not in ("state", *_CONTENT)}
        hook.attributes = fields.attribute_changes(wanted, "hook", source, attributes, {})
        hook.attributes |= {key: text.lower() for key in ("enabled", "debug") if (text := hook.attributes.get(key))}
        hook.body = _content(source, spec, "src", "content", read_file)
        whole_config = _content(source, spec, "config_src", "config", read_file)
        with blame(source):
            hook.config = hook_config.wanted_config(name, spec, whole_config, have.config if have else b"")
            _check_attributes(wanted, name, hook)
            if hook.body is not None:
                hook.body = clean_text(hook.body)
                if wanted.have.version.runs_hooks_on_python_3 and (error := python3_error(hook.body)):
                    raise ValueError(f"its body does not compile: {error}")
            elif not have:
                raise ValueError("a new hook needs src or content")


def python3_error(body: bytes) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(body, "hook", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return str(error)
    return ""


def _content(source: str, spec: dict[str, object], file_key: str, text_key: str, read_file: ReadFile) -> bytes | None:
    path, text = spec.get(file_key), spec.get(text_key)
    if path is not None and text is not None:
        raise PbsError(f"{source}: give {file_key} or {text_key}, not both")
    if path is not None:
        with blame(f"{source}.{file_key}"):
            return read_file(str(path))
    if text is None:
        return b"" if text_key == "config" and text_key in spec else None
    return text.encode() if isinstance(text, str) else hook_config.as_json(text)


def _check_attributes(wanted: Wanted, name: str, hook: WantedHook) -> None:
    have, given = wanted.have.hooks.get(name), hook.attributes
    events = items(given["event"]) if "event" in given else have.events if have else []
    known = catalog.hook_events(wanted.have.version) + (have.events if have else [])
    for event in events:
        if event not in known:
            hint = "; a later version has it" if event in catalog.hook_events(NEWEST) else did_you_mean(event, known)
            raise ValueError(f"this PBS has no event {event!r}{hint}")
    if name in catalog.retired_hooks(wanted.have.version) and given.get("enabled") == "true":
        raise ValueError("it is left over from an older PBS, and on this one it would refuse every job")
    if "provision" in events and len(events) > 1:
        raise ValueError("a provision hook can have no other event")
    in_server = [event for event in events if event != "periodic" and not event.startswith("exec")]
    is_new = not have or set(events) != set(have.events)
    if "periodic" in events and in_server and is_new and wanted.have.version.confuses_periodic_with_other_events:
        raise ValueError(f"this PBS never runs a periodic hook at {in_server[0]}; make two hooks of it")
    if given.get("freq") and not {"periodic", "exechost_periodic"} & set(events):
        raise ValueError("freq needs the event periodic or exechost_periodic")
    if "periodic" in events and not given.get("freq", have and have.attributes.get("freq")):
        raise ValueError("a periodic hook needs freq")
    if not name.startswith("PBS") and not 1 <= int(given.get("order") or 1) <= 1000:
        raise ValueError("order is between 1 and 1000")
    if min(int(given.get(key) or 1) for key in ("alarm", "freq")) < 1:
        raise ValueError("alarm and freq are positive numbers of seconds")
    fields.choice(f"{hook.source}.user", given.get("user"), ("pbsadmin", "pbsuser"))
    for action in items(given.get("fail_action")):
        fields.choice(f"{hook.source}.fail_action", action, _FAIL_ACTIONS)
        if action != "none" and not {"execjob_begin", "exechost_startup", "execjob_prologue"} & set(events):
            raise ValueError("fail_action needs the event execjob_begin, execjob_prologue or exechost_startup")
