"""The module pbs_request_info, asked why jobs are not running."""

import re
from typing import Any

from ..errors import PbsError
from ..explain import advice
from ..explain.cause import Cause
from ..explain.matcher import Answer, Matcher
from ..explain.qsub import Submission
from ..explain.waiting import Waiting, is_pending
from ..findings import some
from ..read import layout
from ..request.alteration import given_resources
from ..request.job import defaults_in
from ..state.model import UNREADABLE, State, Values, table
from .explain import chunk_results

_MOST_GROUPS_SHOWN = 40


def explain_job(have: State, given: str) -> dict[str, Any]:
    if layout.JOBS not in have.files:
        raise PbsError(f"The snapshot has no {layout.JOBS}, so it knows no jobs.")
    matcher = Matcher(have)
    return _all_jobs(matcher) if given == "all" else _one_job(matcher, _full_id(have, given))


def _full_id(have: State, given: str) -> str:
    """A subjob is answered for by its array."""
    number = re.split(r"[\[.@]", given)[0]
    for name in have.jobs:
        if name.partition(".")[0] in (number, f"{number}[]"):
            return name
    raise PbsError(f"job: no job {given} is queued or running. If it has finished, try: qstat -xf {given}")


def _described(matcher: Matcher, name: str, cause: Cause) -> dict[str, str]:
    reason, remedy = cause.describe()
    return {"cause": cause.kind, "reason": reason, "suggestion": remedy or _better_request(matcher, name, cause)}


def _better_request(matcher: Matcher, name: str, cause: Cause) -> str:
    if cause.kind != "never":
        return ""
    have, job = matcher.have, matcher.have.jobs[name]
    queue = job.get("queue", "")
    defaults = defaults_in(have.queues.get(queue, {}), have.server)
    given = given_resources(matcher.admission.table, table(job, "Resource_List"), defaults)
    submission = Submission(queue, {key: text for key, text in given.items() if (key, text) != ("place", "free")})
    answer = matcher.answer(submission)
    better = advice.suggest(matcher, submission, answer) if answer.obstacle else None
    return f"This request runs: qsub -l {better}" if better else "Change its request with qalter, or delete it."


def _one_job(matcher: Matcher, name: str) -> dict[str, Any]:
    values = matcher.have.jobs[name]
    causes = [_described(matcher, name, cause) for cause in Waiting(matcher).causes(name, values)]
    is_matched = is_pending(values) and UNREADABLE not in values and values.get("queue") in matcher.have.queues
    answer = matcher.schedule(matcher.queued_job(values)) if is_matched else Answer()
    chunks, chunk_lines = chunk_results(answer)
    first, scheduler = causes[0], _schedulers_word(values)
    summary = [f"{name}: {first['cause']}: {first['reason']}"]
    summary += [f"what would change it: {first['suggestion']}"] if first["suggestion"] else []
    summary += [f"after that, {each['cause']}: {each['reason']} {each['suggestion']}".strip() for each in causes[1:]]
    summary += [f"the scheduler's {key.replace('_', ' ')}: {text}" for key, text in scheduler.items() if text]
    never_runs = any(each["cause"] == "never" for each in causes)
    return {
        "job": name,
        "verdict": "never" if never_runs else answer.verdict,
        "queue": values.get("queue"),
        **first,
        **scheduler,
        "causes": causes,
        "chunks": chunks,
        "summary": summary + chunk_lines,
    }


def _schedulers_word(job: Values) -> dict[str, str]:
    return {"comment": job.get("comment", ""), "estimated_start": job.get("estimated.start_time", "")}


def _all_jobs(matcher: Matcher) -> dict[str, Any]:
    """Only the largest groups are described in full, since each description can search the whole machine."""
    groups: list[dict[str, Any]] = []
    summary = []
    for position, group in enumerate(Waiting(matcher).groups()):
        name, count = group.jobs[0], len(group.jobs)
        described = {"cause": group.cause.kind, "reason": "", "suggestion": ""}
        if position < _MOST_GROUPS_SHOWN:
            described = _described(matcher, name, group.cause)
            about = f"{name}: " if count == 1 else f"{some(group.jobs)}. For {name}: "
            summary.append(
                f"{count} job(s), {group.cause.kind}: {about}{described['reason']} {described['suggestion']}"
            )
        groups.append(described | {"count": count, "jobs": group.jobs} | _schedulers_word(matcher.have.jobs[name]))
    if rest := groups[_MOST_GROUPS_SHOWN:]:
        kinds = ", ".join(sorted({str(group["cause"]) for group in rest}))
        summary.append(
            f"{sum(len(group['jobs']) for group in rest)} more job(s) in {len(rest)} smaller groups: {kinds}"
        )
    return {"groups": groups, "summary": summary or ["No job waits."]}
