"""The module pbs_request_info."""

from typing import Any

from ..context import Context
from ..errors import PbsError, blame
from ..explain import advice
from ..explain.matcher import Answer, Matcher
from ..explain.qsub import Request, from_arguments, from_script
from ..ranges import fold_names
from ..read import layout
from ..read.live import CONFIGURATION
from ..want.selection import read_nids


def pbs_request_info(context: Context) -> dict[str, Any]:
    options = context.options
    if not any(options.get(name) for name in ("request", "script", "nids")):
        raise PbsError(
            "Give a request (qsub's arguments), a script or nids; to the playbook, as pbs_request, pbs_script or pbs_nids."
        )
    with blame("request"):
        given = options.get("request") or ""
        request = from_arguments(given if isinstance(given, list) else str(given))
    if options.get("script"):
        with blame("script"):
            request = from_script(
                context.controller.read_file(options["script"]), request.options.get("-C", "#PBS")
            ).beneath(request)
    have = context.source.read((*CONFIGURATION, "reservations"))
    for path in (layout.PRINTED, layout.VNODES):
        if path not in have.files:
            raise PbsError(f"The snapshot has no {path}, without which no request can be matched.")
    matcher = Matcher(have)
    if options.get("nids"):
        with blame("nids"):
            select = advice.request_for_nids(have, read_nids(options["nids"]))
        kept = {
            name: text
            for name, text in request.resources.items()
            if name != "nodes" and not ((found := matcher.schema.find(name)) and found.per_host)
        }
        request = Request(request.queue, kept | {"select": select})
    answer = matcher.answer(request)
    suggestion = (
        advice.suggest(matcher, request, answer) if answer.obstacle else request if options.get("nids") else None
    )
    return _result(matcher, answer, str(suggestion or ""))


def _result(matcher: Matcher, answer: Answer, suggestion: str) -> dict[str, Any]:
    job = answer.job
    chunks = [
        {"select": str(chunk), "count": chunk.count, "vnodes": vnodes, "reboot": reboots}
        for chunk, vnodes, reboots in zip(job.chunks if job else [], answer.vnodes, answer.reboots, strict=False)
    ]
    reason = str(answer.obstacle) if answer.obstacle else f"It runs in queue {job and job.queue} on an idle machine."
    warnings, not_modelled = matcher.warnings(job) if job else [], matcher.not_modelled(job)
    summary = [f"{answer.verdict}: {reason}"]
    for chunk, vnodes, reboots in zip(chunks, answer.vnodes, answer.reboots, strict=True):
        summary.append(
            f"chunk {chunk['select']}: {fold_names(vnodes) or 'no vnode'}"
            + (f" (after a reboot: {fold_names(reboots)})" if reboots else "")
        )
    summary += [f"this works: qsub -l {suggestion}"] if suggestion else []
    summary += [f"warning: {text}" for text in warnings] + [f"not modelled: {'; '.join(not_modelled)}"]
    result = {
        "verdict": answer.verdict,
        "reason": reason,
        "suggestion": suggestion,
        "queue": job.queue if job else None,
    }
    return result | {"chunks": chunks, "notes": warnings, "not_modelled": not_modelled, "summary": summary}
