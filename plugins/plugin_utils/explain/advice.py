"""Finds a request that works, as close as it can to one that does not. Every suggestion has been matched."""

import bisect
import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..ranges import fold_nids
from ..request.job import Chunk, spell_total
from ..request.obstacles import Obstacle, Refused
from ..request.spellings import chunks_of_nodes
from ..request.text import number, parse_select
from ..state.model import AVAILABLE, VNTYPE, State, items
from ..state.values import is_amount
from . import mpp
from .matcher import Answer, Matcher
from .qsub import Submission

_MOST_TRIES = 40


def select_text(chunks: list[Chunk]) -> str:
    return "+".join(map(str, chunks))


def chunks_of(select: str) -> list[Chunk]:
    return [Chunk(count, dict(pairs)) for count, pairs in parse_select(select)]


def request_for_nids(have: State, nids: list[int]) -> str:
    """A select for the whole of each of these Cray nodes."""
    by_nid = {nid: live for (_, nid), names in have.cray_nodes.items() if (live := have.live(names))}
    if missing := [nid for nid in nids if nid not in by_nid]:
        raise ValueError(f"no vnode in service has nids {fold_nids(missing)}")
    chunks = []
    for vnodes in ([have.vnodes[name] for name in by_nid[nid]] for nid in nids):
        values = {"ncpus": str(sum(int(vnode.get(AVAILABLE + "ncpus", 0)) for vnode in vnodes))}
        values |= {"vntype": items(vnodes[0][VNTYPE])[0]} if VNTYPE in vnodes[0] else {}
        chunks.append(Chunk(1, values | {"host": vnodes[0][AVAILABLE + "host"]}))
    return select_text(chunks)


def suggest(matcher: Matcher, request: Submission, answer: Answer) -> Submission | None:
    """Depth first, so that the smallest change is followed through before a larger one is tried."""
    seen = {str(request)}

    def search(request: Submission, answer: Answer) -> Submission | None:
        for candidate in _repairs(matcher, request, answer):
            if str(candidate) in seen or len(seen) > _MOST_TRIES:
                continue
            seen.add(str(candidate))
            result = matcher.answer(candidate)
            if not result.obstacle:
                return candidate
            if candidate.queue == request.queue and (found := search(candidate, result)):
                return found
        return None

    return search(request, answer)


def in_place_of_mpp(matcher: Matcher, request: Submission) -> Submission | None:
    """For a job that would run, but not as its mpp resources say."""
    plain = _as_select(matcher, request)
    answer = matcher.answer(plain)
    return suggest(matcher, plain, answer) if answer.obstacle else plain


def _repairs(matcher: Matcher, request: Submission, answer: Answer) -> Iterator[Submission]:
    obstacle = answer.obstacle
    assert obstacle
    plain = _as_select(matcher, request)
    if plain.resources != request.resources:
        yield plain
        return
    names = sorted(matcher.have.queues, key=lambda name: name not in obstacle.instead)
    other_queues = (replace(request, queue=name) for name in names if name != request.queue)
    chunks = chunks_of(request.resources["select"])
    if obstacle.resource == "queue":
        yield replace(request, queue="")
        yield from other_queues
    if obstacle.resource in request.resources and obstacle.resource != "select":
        yield from other_queues
        for value in [*obstacle.instead, None]:
            yield request.with_resources({obstacle.resource: value})
    elif obstacle.chunk is not None and obstacle.resource not in ("count", "queue") and obstacle.chunk < len(chunks):
        for resources in _chunk_repairs(matcher, chunks[obstacle.chunk].resources, obstacle):
            yield _with_chunk(request, chunks, obstacle.chunk, Chunk(chunks[obstacle.chunk].count, resources))
        yield from other_queues
    else:
        yield request.with_resources({"select": select_text(sorted(chunks, key=lambda chunk: -len(chunk.resources)))})
        yield from other_queues
        yield from _smaller(matcher, request, chunks, obstacle)


def _with_chunk(request: Submission, chunks: list[Chunk], at: int, chunk: Chunk | None) -> Submission:
    return request.with_resources(
        {"select": select_text([*chunks[:at], *([chunk] if chunk else []), *chunks[at + 1 :]]) or "1"}
    )


def _chunk_repairs(matcher: Matcher, resources: dict[str, str], obstacle: Obstacle) -> Iterator[dict[str, str]]:
    rest = {name: text for name, text in resources.items() if name.lower() != obstacle.resource.lower()}
    if resources.get("vntype") == "cray_compute_knl" and obstacle.resource == "vntype":
        yield resources | {"vntype": "cray_compute", "hbmem": "1mb"}
    if obstacle.resource == "vnode" and "host" not in resources:
        yield rest | {"host": re.sub(r"(_\d+)_\d$", r"\1", resources.get("vnode", ""))}
    for value in obstacle.instead:
        yield (resources if obstacle.resource in resources else rest) | {obstacle.resource: value}
    yield rest


def _smaller(matcher: Matcher, request: Submission, chunks: list[Chunk], obstacle: Obstacle) -> Iterator[Submission]:
    at = (
        obstacle.chunk
        if obstacle.chunk is not None and obstacle.chunk < len(chunks)
        else max(range(len(chunks)), key=lambda at: chunks[at].count)
    )
    chunk, kind = chunks[at], matcher.machine.kind(obstacle.resource)
    if "pack" in request.resources.get("place", ""):
        yield request.with_resources({"place": None})
    counts = [int(text) for text in obstacle.instead if obstacle.resource in ("count", "nodect") and text.isdigit()]
    if obstacle.instead and obstacle.resource in chunk.resources and is_amount(kind):
        counts.append(int((number(obstacle.instead[0]) or 0) // (number(chunk.resources[obstacle.resource]) or 1)))
    for count in [*counts, _most_that_run(matcher, request, chunks, at), chunk.count // 2]:
        if count:
            yield _with_chunk(request, chunks, at, Chunk(count, chunk.resources))
    if obstacle.instead and is_amount(kind) and obstacle.resource != "nodect":
        share = spell_total(kind, (number(obstacle.instead[0]) or 0) // sum(each.count for each in chunks))
        yield request.with_resources(
            {"select": select_text([Chunk(each.count, each.resources | {obstacle.resource: share}) for each in chunks])}
        )
    for name in reversed(chunk.resources):
        yield _with_chunk(
            request,
            chunks,
            at,
            Chunk(chunk.count, {each: text for each, text in chunk.resources.items() if each != name}),
        )
    yield request.with_resources({"place": None})
    yield _with_chunk(request, chunks, at, None)


def _most_that_run(matcher: Matcher, request: Submission, chunks: list[Chunk], at: int) -> int:
    """Of one chunk, with the others as they are."""

    def fails(count: int) -> bool:
        return bool(matcher.answer(_with_chunk(request, chunks, at, Chunk(count, chunks[at].resources))).obstacle)

    return 0 if fails(1) else bisect.bisect_left(range(1, chunks[at].count), True, key=fails)


def _without_mpp(request: Submission) -> Submission:
    try:
        changes = mpp.as_select({name: text for name, text in request.resources.items() if name != "place"})
    except Refused:
        changes = {}
    return request.with_resources(changes | dict.fromkeys(mpp.MPP_RESOURCES))


def _as_select(matcher: Matcher, request: Submission) -> Submission:
    """What the user meant, as a select with each resource in its right place."""
    given = {_known_name(matcher, name): text for name, text in _without_mpp(request).resources.items() if text}
    chunks = [
        Chunk(chunk.count or 1, {_known_name(matcher, name): text for name, text in chunk.resources.items()})
        for chunk in chunks_of(given.pop("select", ""))
    ]
    if "nodes" in given and not any(word in matcher.have.hosts for word in re.split("[:+]", given["nodes"])):
        given.setdefault("place", "scatter")
        with suppress(Refused):
            # Beside a valid nodes=, ncpus and mem are the whole job's.
            shared_out = chunks_of_nodes(matcher.admission.table, given)
            chunks = [Chunk(count, dict(pairs)) for count, pairs in shared_out]
            given = {name: text for name, text in given.items() if name not in ("nodes", "ncpus", "mem")}
    for name in ("exec_vnode", "exec_host", "nodes", "host", "vnode"):
        if name in given and (name not in ("host", "vnode") or re.search("[:+]", given[name])):
            template = chunks[0].resources if chunks else {}
            chunks = [
                Chunk(chunk.count, template | chunk.resources) for chunk in _named_chunks(matcher, given.pop(name))
            ]
    per_host = {name: text for name, text in given.items() if (found := matcher.schema.find(name)) and found.per_host}
    job_wide = {name: text for name, text in given.items() if name not in per_host}
    merged = []
    for chunk in chunks or [Chunk(1, {})]:
        job_wide |= {
            name: text
            for name, text in chunk.resources.items()
            if (found := matcher.schema.find(name)) and not found.per_host
        }
        values = {name: text for name, text in chunk.resources.items() if name not in job_wide}
        values |= {name: text for name, text in per_host.items() if name not in values}
        merged.append(Chunk(chunk.count, dict(sorted(values.items(), key=lambda item: item[0] in ("host", "vnode")))))
    return replace(request, resources={"select": select_text(merged)} | job_wide)


def _known_name(matcher: Matcher, name: str) -> str:
    if found := matcher.schema.find(name):
        return found.name
    return (
        name
        if name == "exec_host"
        else next(iter(difflib.get_close_matches(name, list(matcher.have.resources), n=1, cutoff=0.8)), name)
    )


def _named_chunks(matcher: Matcher, text: str) -> list[Chunk]:
    """Lists like a:ncpus=8+b:ncpus=8 or 2:ppn=4:big, with the vnodes of one host made into one chunk."""
    have, machine = matcher.have, matcher.machine
    chunks: list[Chunk] = []
    for count, words in parse_select(re.sub(r"[()]|#.*|/\d+(\*\d+)?", "", text)):
        values: dict[str, str] = {}
        for name, value in words:
            if name == "ppn":
                values |= {"ncpus": value, "mpiprocs": value}
            elif value:
                values["ncpus" if name == "cpp" else name] = value
            elif matcher.schema.find(name):
                values[name] = "True"
            else:
                values["host"] = machine.host(name) if name in have.vnodes else name
        if chunks and "host" in values and chunks[-1].resources.get("host") == values["host"]:
            for name, value in chunks.pop().resources.items():
                both = [value, values.get(name, "0")]
                values[name] = str(sum(map(int, both))) if all(each.isdecimal() for each in both) else value
        chunks.append(Chunk(count or 1, values))
    return chunks
