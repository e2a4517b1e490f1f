"""Checks qsub's options other than -l and -q."""

import re

from ..request.obstacles import Refused
from ..request.text import count_indices
from ..state.model import State

# For each option: its pattern, and that in words.
_FORMS = {
    "-a": (
        r"(((\d\d)?\d\d)?(0[1-9]|1[0-2])(?=\d{6}))?(0[1-9]|[12]\d|3[01])?([01]\d|2[0-3])[0-5]\d(\.[0-5]\d)?",
        "a time like [[[[CC]YY]MM]DD]hhmm[.SS]",
    ),
    "-c": (r"\s*([nscw]|[cw]=\d+)", "n, s, c, w, c=MINUTES or w=MINUTES"),
    "-j": (r"oe|eo|n", "oe, eo or n"),
    "-J": (r"\d+-\d+(:0*[1-9]\d*)?(%\d+)?", "a range like 1-10 or 1-10:2"),
    "-k": (r"n+|[oe]+|d*[oe][oed]*|d*n[nd]*", "n, or some of o, e and d"),
    "-m": (r"\s*(n|[abej]*[abe][abej]*)", "n, or some of a, b and e"),
    "-N": (r"[A-Za-z0-9_+.-]{1,236}", "at most 236 letters, digits and _ + . -"),
    "-p": (r"\s*[-+]?\d+", "a number from -1024 to 1023"),
    "-r": (r"[yn]", "y or n"),
    "-R": (r"[oe]{1,2}", "o, e or both"),
    "-W depend": (r"(on:\d+|(after|before)(ok|notok|any)?(:\d[^:,]*)+|runone(:\d[^:,]*)+|,)+", "like afterok:12"),
    "-W sandbox": (r"(?i)home|private|o_workdir", "HOME or PRIVATE"),
    "-W umask": (r"[0-7]{1,4}", "an octal number"),
    "-W block": (r"(?i)true|false", "true or false"),
}
_ATTRIBUTES = """depend stagein stageout sandbox group_list interactive block umask run_count pwd cred reserve_start
    reserve_end release_nodes_on_stageout tolerate_node_failures max_run_subjobs create_resv_from_job suppress_email
    project account_name checkpoint error_path execution_time hold_types job_name join_path keep_files mail_points
    mail_users output_path priority rerunable remove_files shell_path_list user_list variable_list""".split()


def check_options(options: dict[str, str], have: State) -> None:
    """Raises Refused, with the option as its `resource`."""
    for flag, text in options.items():
        pattern, in_words = _FORMS.get(flag, (".*", ""))
        if flag == "-N" and not have.version.restricts_job_names:
            pattern, in_words = r"[A-Za-z0-9_+.-][!-~]{0,235}", "at most 236 printable characters"
        if not re.fullmatch(pattern, text, re.S | re.A) or (flag == "-p" and not -1024 <= int(text) <= 1023):
            raise Refused(f"Illegal value for {flag}: {text!r} is not {in_words}.", flag)
        if flag.startswith("-W ") and flag[3:].lower() not in _ATTRIBUTES:
            raise Refused(f"A job has no attribute {flag[3:]} that its owner can set.", flag)
    if "-R" in options and not have.version.removes_and_writes_files_directly:
        raise Refused("This qsub has no option -R.", "-R")
    if "d" in options.get("-k", "") and not have.version.removes_and_writes_files_directly:
        raise Refused("This qsub has no -k d.", "-k")
    if "-J" in options:
        _check_array(options, have)
    elif "j" in options.get("-m", ""):
        raise Refused("-m j is only for an array.", "-m")


def _check_array(options: dict[str, str], have: State) -> None:
    first, last = map(int, re.findall(r"\d+", options["-J"])[:2])
    if first >= last:
        raise Refused(f"Illegal value for -J: in {options['-J']} the first index must be below the last.", "-J")
    if "%" in options["-J"] and not have.version.limits_running_subjobs:
        raise Refused("Illegal value for -J: this PBS has no %.", "-J")
    if "-I" in options or options.get("-r") == "n":
        raise Refused("An array cannot be interactive, and must be rerunnable.", "-J")
    most = int(have.server.get("max_array_size", 10_000))
    if count_indices(options["-J"]) > most:
        raise Refused(f"The server takes arrays of at most {most} jobs.", "-J")
