"""The module pbs_request_info."""

import re
from typing import Any

from ..context import Context
from ..errors import PbsError, blame
from ..explain import advice, mpp
from ..explain.admission import User
from ..explain.matcher import Answer, Matcher
from ..explain.qsub import Submission, from_arguments, from_script
from ..ranges import fold_names
from ..read import layout
from ..read.live import CONFIGURATION
from ..request.obstacles import Refused
from ..state.model import State
from ..want.selection import read_nids

_JOB_ID = re.compile(r"\d+(\[\d*\])?(\.[\w.-]+)?(@[\w.:-]+)?")


def pbs_request_info(context: Context) -> dict[str, Any]:
    options = context.options
    job, request = (str(options[name]).strip() if options.get(name) is not None else "" for name in ("job", "request"))
    # A script's name can look like a job's id with a server, but not like a bare number.
    if not job and re.fullmatch(r"\d+(\[\d*\])?", request):
        job, request = request, ""
    is_about_a_request = bool(request.strip("[]") or options.get("script") or options.get("nids"))
    if job and is_about_a_request:
        raise PbsError("Give either a job, or a request, script or nids; not both.")
    if job:
        from .explain_job import explain_job

        if job != "all" and not _JOB_ID.fullmatch(job):
            raise PbsError(f"job: {job!r} is not a job's id, like 12 or 12[].server, nor the word all")
        return explain_job(read(context, "scheduler_now", "jobs_in_detail"), job)
    if not is_about_a_request:
        raise PbsError(
            "Give a request (qsub's arguments), a script, nids or a job; "
            "to the playbook, as pbs_request, pbs_script, pbs_nids or pbs_job."
        )
    have = read(context)
    user = _user(context)
    return context.source.supply(have, lambda have: _explain_request(context, Matcher(have, user=user)))


def read(context: Context, *more: str) -> State:
    have = context.source.read((*CONFIGURATION, "reservations", *more))
    for path in (layout.PRINTED, layout.VNODES):
        if path not in have.files:
            raise PbsError(f"The snapshot has no {path}, without which no request can be matched.")
    return have


def _user(context: Context) -> User | None:
    name, _, host = str(context.options.get("user") or "").partition("@")
    return User(name, host or None, context.source.groups_of(name)) if name else None


def _submission(context: Context, matcher: Matcher) -> Submission:
    options = context.options
    with blame("request"):
        given = options.get("request") or ""
        submission = from_arguments(given if isinstance(given, list) else str(given))
    if options.get("script"):
        with blame("script"):
            data = context.controller.read_file(options["script"])
        submission = from_script(data, submission.options.get("-C", "#PBS"), matcher.have.version).beneath(submission)
    if not options.get("nids"):
        return submission
    with blame("nids"):
        select = advice.request_for_nids(matcher.have, read_nids(options["nids"]))
    table = matcher.admission.table
    replaced = [name for name in submission.resources if name == "nodes" or table.is_per_host(table.spelled(name))]
    return submission.with_resources(dict.fromkeys(replaced) | {"select": select})


def _explain_request(context: Context, matcher: Matcher) -> dict[str, Any]:
    try:
        submission = _submission(context, matcher)
    except Refused as refusal:
        return request_result(matcher, Answer(obstacle=refusal), "")
    answer, suggestion = matcher.answer(submission), None
    if answer.obstacle:
        suggestion = advice.suggest(matcher, submission, answer)
    elif context.options.get("nids"):
        suggestion = submission
    elif not mpp.is_translated(matcher.have) and submission.resources.keys() & set(mpp.MPP_RESOURCES):
        suggestion = advice.in_place_of_mpp(matcher, submission)
    return request_result(matcher, answer, str(suggestion or ""), _line_at_fault(submission, answer))


def _line_at_fault(submission: Submission, answer: Answer) -> int | None:
    obstacle = answer.obstacle
    if not isinstance(obstacle, Refused):
        return None
    lines = {name.lower() if name[0] != "-" else name: line for name, line in submission.lines.items()}
    in_chunks = lines.get("select") or lines.get("nodes")
    if obstacle.chunk is not None:
        return in_chunks
    return lines.get(obstacle.resource) or lines.get(obstacle.resource.lower())


def chunk_results(answer: Answer) -> tuple[list[dict[str, Any]], list[str]]:
    """For the module's result, and as lines for people."""
    chunks, lines = [], []
    for chunk, vnodes, reboots in zip(
        answer.job.chunks if answer.job else [], answer.vnodes, answer.reboots, strict=False
    ):
        chunks.append({"select": str(chunk), "count": chunk.count, "vnodes": vnodes, "reboot": reboots})
        after_reboot = f" (after a reboot: {fold_names(reboots)})" if reboots else ""
        lines.append(f"chunk {chunk}: {fold_names(vnodes) or 'no vnode'}{after_reboot}")
    return chunks, lines


def request_result(matcher: Matcher, answer: Answer, suggestion: str, line: int | None = None) -> dict[str, Any]:
    job, (chunks, chunk_lines) = answer.job, chunk_results(answer)
    reason = str(answer.obstacle) if answer.obstacle else f"It runs in queue {job and job.queue} on an idle machine."
    reason = f"In line {line}: {reason}" if line else reason
    warnings, not_modelled = answer.warnings + (matcher.warnings(job) if job else []), matcher.not_modelled(job)
    summary = [f"{answer.verdict}: {reason}", *chunk_lines]
    summary += [f"this works: qsub -l {suggestion}"] if suggestion else []
    summary += [f"warning: {text}" for text in warnings] + [f"not modelled: {'; '.join(not_modelled)}"]
    result = {
        "verdict": answer.verdict,
        "reason": reason,
        "suggestion": suggestion,
        "queue": job.queue if job else None,
    }
    return result | {"chunks": chunks, "notes": warnings, "not_modelled": not_modelled, "summary": summary}
