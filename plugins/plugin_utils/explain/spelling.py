"""Checks a request's resources as the server does, and turns its older spellings into chunks."""

import re
from dataclasses import dataclass

from ..errors import did_you_mean
from ..request.chunks import parse_select
from ..state.model import Resource, State
from ..state.schema import Schema
from ..state.values import amount, is_amount, spell
from .job import ARRANGEMENTS, Chunk, Refused

_SHARINGS = ("excl", "exclhost", "shared")


@dataclass
class Spelling:
    have: State
    schema: Schema

    def checked(self, given: dict[str, str]) -> dict[str, str]:
        """The job-wide resources by their defined names. All that is wrong with them is named at once."""
        resources, problems = {}, []
        for name, value in given.items():
            try:
                resource = self._resource(name, value)
                resources[resource.name] = value
                self._check_companions(resource, {each.lower() for each in given})
                if resource.name == "place":
                    self._check_place(value)
                elif resource.name == "select":
                    self.select_chunks(value)
            except Refused as problem:
                problems.append(problem)
        if problems:
            raise Refused(" ".join(map(str, problems)), problems[0].resource, problems[0].chunk, problems[0].instead)
        return resources

    def _resource(self, name: str, value: str, chunk: int | None = None, trusted: bool = False) -> Resource:
        resource = self.schema.find(name)
        if not resource:
            hint = did_you_mean(name, self.have.resources)
            raise Refused(f"Unknown resource: {name}{hint or '.'}", name, chunk)
        if set(resource.flag) & set("ri") and not trusted:
            raise Refused(f"{name} is read-only: only PBS or an admin sets it.", name, chunk)
        try:
            text = value.strip("'\"")
            if not text or (is_amount(resource.type) and amount(resource.type, text) < 0):
                raise ValueError("it is empty or negative")
            if resource.type == "boolean":
                spell("boolean", text)
        except ValueError as error:
            raise Refused(f"Illegal value for {name}: {error}.", name, chunk) from None
        if resource.per_host and chunk is None and re.search(r"[:=+]", value) and value[0] not in "'\"":
            raise Refused(f"Illegal value for {name}: it takes one value, not the chunks {value}.", name)
        return resource

    def _check_companions(self, resource: Resource, given: set[str]) -> None:
        if resource.name == "nodes" and given & {"select", "place"}:
            raise Refused("-l nodes cannot be used with select or place.", "nodes")
        if resource.per_host and given & {"select", "place"}:
            raise Refused(
                f'-l {resource.name}= cannot be used with "select" or "place": it belongs inside each chunk.',
                resource.name,
            )
        if resource.name == "place" and not given & {"select", "nodes"}:
            raise Refused('A job cannot have "place" without "select".', "place")

    def _check_place(self, place: str) -> None:
        words = place.split(":")
        groups = [word[6:] for word in words if word.lower().startswith("group=")]
        counts = [sum(word.lower() in choices for word in words) for choices in (ARRANGEMENTS, _SHARINGS)] + [
            len(groups)
        ]
        if max(counts) > 1 or sum(counts) != len(words):
            raise Refused(
                f"Illegal value for place: {place} is not one each of {'|'.join(ARRANGEMENTS)}, {'|'.join(_SHARINGS)} and group=.",
                "place",
            )
        for name in groups:
            resource = self.schema.find(name)
            if not resource or not resource.type.startswith("string"):
                raise Refused(f"place=group={name} needs a resource of type string or string_array.", "place")

    def select_chunks(self, select: str, trusted: bool = False) -> list[Chunk]:
        """A `trusted` one comes from PBS, and so may hold what users cannot set."""
        if re.search(r"^[+:]|[+:]$|[+:][+:]", select) or not select:
            raise Refused(f"Illegal value for select: {select} has an empty part.", "select")
        chunks = []
        for position, (count, pairs) in enumerate(parse_select(select)):
            values: dict[str, str] = {}
            for name, value in pairs:
                resource = self._resource(name, value, position, trusted)
                if not resource.per_host:
                    raise Refused(
                        f'{name} is job-wide, so it is invalid in "select": give it its own -l.', name, position
                    )
                if resource.name in values:
                    raise Refused(f"{name} stands twice in one chunk.", "select")
                values[resource.name] = value
            if count < 1:
                raise Refused("Illegal value for select: a chunk's count is at least 1.", "select")
            chunks.append(Chunk(count, values))
        return chunks

    def nodes_chunks(self, resources: dict[str, str]) -> list[Chunk]:
        """-l nodes=2:ppn=4:prop, in which a word is a vnode's name or else a boolean resource."""
        specs, *common = resources["nodes"].split("#")
        vnodes = {name.lower() for name in self.have.vnodes}
        chunks: list[Chunk] = []
        for spec in specs.split("+"):
            words = spec.split(":") + [word for word in common if word not in ("excl", "shared")]
            count = int(words.pop(0)) if re.fullmatch(r"[0-9]{1,9}", words[0]) else 1
            numbers, values = {}, {}
            for name, equals, value in (word.partition("=") for word in words):
                if equals and name in ("ppn", "cpp", "ncpus") and re.fullmatch(r"[0-9]{1,9}", value):
                    numbers["ppn" if name == "ppn" else "cpp"] = int(value)
                elif equals or not name or not count:
                    raise Refused(f"Illegal value for nodes: {spec}.", "nodes")
                elif name.lower() in vnodes:
                    values["host"] = name
                elif name in self.have.hosts:
                    raise Refused(
                        f"Unknown resource: {name}. -l nodes= takes a vnode's name, and {name} is a host of several vnodes.",
                        "nodes",
                    )
                else:
                    values[self._resource(name, "True", len(chunks)).name] = "True"
            ppn = numbers.get("ppn", 1)
            cpus = {"ncpus": str(ppn * numbers.get("cpp", 1))}
            chunks.append(Chunk(count, cpus | values | ({"mpiprocs": str(ppn)} if ppn != 1 else {})))
        return self._share_out(resources, chunks)

    def _share_out(self, resources: dict[str, str], chunks: list[Chunk]) -> list[Chunk]:
        """Beside nodes=, ncpus and mem are the job's totals."""
        cpus = sum(chunk.count * int(chunk.resources["ncpus"]) for chunk in chunks)
        factor, rest = divmod(int(resources.get("ncpus", cpus)), cpus or 1)
        if rest or (factor != 1 and re.search("cpp=|ncpus=", resources["nodes"])):
            raise Refused(f"-l ncpus={resources['ncpus']} does not agree with the {cpus} CPUs of -l nodes.", "ncpus")
        for chunk in chunks:
            chunk.resources["ncpus"] = str(int(chunk.resources["ncpus"]) * max(factor, 1))
            if "mem" in resources:
                chunk.resources["mem"] = (
                    f"{int(amount('size', resources['mem'])) // 1024 // sum(each.count for each in chunks)}kb"
                )
        return chunks
