"""What a user gave to qsub, on its command line or in a script."""

import getopt
import re
import shlex
from dataclasses import dataclass, field, replace

from ..read.listings import text_of
from ..request.chunks import split_outside_quotes

_OPTIONS = "a:A:c:C:e:fGhIj:J:k:l:m:M:N:o:p:P:q:r:R:S:u:v:VW:Xz"


@dataclass(frozen=True)
class Request:
    """`options` are qsub's other options, which do not bear on placement."""

    queue: str = ""
    resources: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)

    def beneath(self, other: "Request") -> "Request":
        return Request(other.queue or self.queue, self.resources | other.resources, self.options | other.options)

    def with_resources(self, changes: dict[str, str | None]) -> "Request":
        merged: dict[str, str | None] = {**self.resources, **changes}
        return replace(self, resources={name: value for name, value in merged.items() if value is not None})

    def __str__(self) -> str:
        """What follows `qsub -l`."""
        resources = self.resources or {"select": "1"}
        words = [
            shlex.quote(f"{name}={resources[name]}") for name in sorted(resources, key=lambda name: name != "select")
        ]
        return " -l ".join(words) + (self.queue and f" -q {shlex.quote(self.queue)}")


def from_arguments(given: str | list[str]) -> Request:
    words = shlex.split(given) if isinstance(given, str) else [str(word) for word in given]
    if words and words[0].rpartition("/")[2] == "qsub":
        words = words[1:]
    if words and re.match(r"\w+=", words[0]):
        words = ["-l", *words]
    try:
        options, rest = getopt.getopt(words, _OPTIONS)
    except getopt.GetoptError as error:
        raise ValueError(f"qsub: {error}. With -e, give it as JSON: key=value is split at blanks.") from None
    if "--" not in words and len(rest) > 1:
        raise ValueError(
            f"qsub takes its options before the script's name, and cannot read {rest[1]!r} after {rest[0]!r}"
        )
    if "--" not in words and rest and "=" in rest[0]:
        raise ValueError(f"qsub would take {rest[0]!r} for the script's name; is a -l missing?")
    resources: dict[str, str] = {}
    for text in (text for flag, text in options if flag == "-l"):
        name = ""
        for item in split_outside_quotes(text, ","):
            # After a comma comes another resource, or one more member of a list.
            if "=" in item.partition(":")[0] or not name:
                name, _, value = (part.strip() for part in item.partition("="))
                resources[name] = value
            else:
                resources[name] += f",{item}"
    others = {flag: text for flag, text in options if flag != "-l"}
    return Request(others.pop("-q", "").partition("@")[0], resources, others)


def from_script(data: bytes, prefix: str = "#PBS") -> Request:
    """qsub reads directives up to the first line that is neither blank nor a comment."""
    request = Request()
    text = text_of(data)
    for line in (line.strip() for line in text.replace("\\\n", "").split("\n")):
        if line.startswith(prefix):
            request = request.beneath(from_arguments(shlex.split(re.sub(r"(^|\s)#.*", "", line[len(prefix) :]))))
        elif line and not line.startswith(("#", ":")):
            break
    return request
