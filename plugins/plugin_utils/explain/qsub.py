"""What a user gave to qsub, on its command line or in a script, read as qsub reads it."""

import getopt
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..request.obstacles import Refused
from ..request.text import for_qsub
from ..state.versions import Version

_OPTIONS = "a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:P:q:r:R:S:u:v:VW:Xz"
_BLANKS = " \t\n\r\f\v"
_WORD_PART = re.compile(r""""([^"]*)"|'([^']*)'|\\(.?)|([^\s"'\\]+)""", re.S | re.A)
_VALUE_PART = re.compile(r""""[^"]*"|'[^']*'|[^\s,"']+""", re.A)


@dataclass(frozen=True)
class Submission:
    """`options` are qsub's other options; each attribute of -W is one, like "-W depend"."""

    queue: str = ""
    resources: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    # The line of the script that gave a resource, an option or the "queue".
    lines: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def beneath(self, other: "Submission") -> "Submission":
        """With `other` winning. qsub sends its resources first."""
        resources = other.resources | {
            name: text for name, text in self.resources.items() if name not in other.resources
        }
        overruled = {*other.resources, *other.options, *(["queue"] if other.queue else [])}
        lines = {name: line for name, line in self.lines.items() if name not in overruled} | other.lines
        options = self.options | other.options
        return Submission(other.queue or self.queue, resources, options, lines, self.notes + other.notes)

    def with_resources(self, changes: dict[str, str | None]) -> "Submission":
        merged: dict[str, str | None] = {**self.resources, **changes}
        return replace(self, resources={name: value for name, value in merged.items() if value is not None})

    def __str__(self) -> str:
        """What follows `qsub -l`."""
        resources = self.resources or {"select": "1"}
        names = sorted(resources, key=lambda name: name != "select")
        return " -l ".join(shlex.quote(f"{name}={for_qsub(resources[name])}") for name in names) + (
            self.queue and f" -q {shlex.quote(self.queue)}"
        )


def _resource_list(text: str) -> Iterator[tuple[str, str]]:
    """The argument of one -l. A comma or a blank ends a value, and a name may stand without one."""
    rest = text
    while rest:
        rest = rest.lstrip(_BLANKS)
        name = re.split("[=,]", rest, maxsplit=1)[0]
        if not name:
            raise ValueError(f"illegal -l value {text!r}: a resource's name is missing")
        rest, value = rest[len(name) :], ""
        if rest.startswith("="):
            value, rest = _value(name, rest[1:].lstrip(_BLANKS))
        yield name.split()[0], value
        if rest == ",":
            raise ValueError(f"illegal -l value {text!r}: it ends with a comma")
        rest = rest.removeprefix(",")


def _value(name: str, text: str) -> tuple[str, str]:
    """The value at the start of `text`, and what follows. Only the first kind of quote is taken away."""
    if name.startswith("preempt_targets"):
        return text, ""
    value, quote, at = "", "", 0
    while part := _VALUE_PART.match(text, at):
        quote = quote or (part[0][0] if part[0][0] in "\"'" else "")
        value, at = value + (part[0][1:-1] if part[0][0] == quote else part[0]), part.end()
    if text[at : at + 1] in ("'", '"'):
        raise ValueError(f"illegal -l value: a quote in {name} is not closed")
    if "&" in value or not value.isascii():
        raise ValueError(f"illegal -l value: {name} has & or a character that is not ASCII")
    return value, text[at:]


def _submission(options: list[tuple[str, str]], is_directive: bool) -> Submission:
    """Of a resource that is given twice, a script's first counts, and the command line's last."""
    resources: dict[str, str] = {}
    others: dict[str, str] = {}
    for flag, text in options:
        if flag == "-l":
            for name, value in _resource_list(text):
                if not (is_directive and name in resources):
                    resources.pop(name, None)
                    resources[name] = value
        elif flag == "-W":
            for setting in re.split(r",(?=\s*\w+\s*=)", text):
                name, equals, value = setting.partition("=")
                if not (name.strip() and equals and value.strip()):
                    raise ValueError(f"illegal -W value {text!r}: write it as name=value")
                others[f"-W {name.strip()}"] = value.strip()
        else:
            others[flag] = text
    return Submission(others.pop("-q", "").partition("@")[0], resources, others)


def from_arguments(given: str | list[str]) -> Submission:
    """Raises ValueError for what is not a command line of qsub, and Refused for an illegal value in one."""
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
    try:
        return _submission(options, is_directive=False)
    except ValueError as error:
        raise Refused(f"qsub: {error}.") from None


def _words(line: str) -> Iterator[str]:
    """qsub knows quotes and backslashes, but no comments."""
    rest = line.lstrip(_BLANKS)
    while rest:
        word = ""
        while part := _WORD_PART.match(rest):
            word, rest = word + "".join(each or "" for each in part.groups()), rest[part.end() :]
        if rest[:1] in ("'", '"'):
            raise ValueError(f"the quote {rest[0]} is not closed")
        yield word
        rest = rest.lstrip(_BLANKS)


def _directive(text: str) -> Submission:
    words = list(_words(text))
    try:
        options, rest = getopt.gnu_getopt(words, _OPTIONS)
    except getopt.GetoptError as error:
        raise ValueError(f"{error}") from None
    if rest and rest[0].startswith("#"):
        raise ValueError("qsub takes no comment after a directive; put it on a line of its own")
    if rest or "--" in words:
        raise ValueError(f"qsub cannot read {(rest or ['--'])[0]!r}")
    return _submission(options, is_directive=True)


def _logical_lines(text: str, prefix: str, version: Version) -> Iterator[tuple[int, str]]:
    """Each line with its number. One that ends in a backslash goes on in the next."""
    lines = list(enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1))[::-1]
    ending = r"\\\s*\Z" if version.continues_lines_before_blanks else r"\\\n\Z"
    while lines:
        number, line = lines.pop()
        if line.lstrip(_BLANKS).startswith(prefix) or version.continues_any_line:
            while lines and (found := re.search(ending, line, re.A)):
                line = line[: found.start()] + lines.pop()[1]
        yield number, line


def from_script(data: bytes, prefix: str, version: Version) -> Submission:
    """qsub reads directives up to the first line that is neither blank nor a comment. Raises Refused."""
    script, first_command = Submission(), 0
    for number, line in _logical_lines(data.decode(errors="replace"), prefix, version):
        text = line.lstrip(_BLANKS)
        is_directive = bool(prefix) and text.startswith(prefix)
        if is_directive and first_command:
            cause = "begins with a byte order mark" if data.startswith(b"\xef\xbb\xbf") else "is a command"
            note = f"qsub ignores the directives from line {number} on, because line {first_command} {cause}"
            return replace(script, notes=(note,))
        if is_directive:
            try:
                found = _directive(text[len(prefix) :])
            except ValueError as error:
                raise Refused(f"Directive error in line {number}, {' '.join(text.split())!r}: {error}.") from None
            lines = dict.fromkeys([*found.resources, *found.options, *(["queue"] if found.queue else [])], number)
            # The first value of a resource counts, and the last of an option.
            script = Submission(
                found.queue or script.queue,
                found.beneath(script).resources,
                script.options | found.options,
                script.lines | lines | {name: script.lines[name] for name in script.resources},
            )
        elif text and not first_command and not text.startswith("#") and not line.startswith(":"):
            first_command = number
    return script
