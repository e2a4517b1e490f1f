"""Runs many jobs, one after another on an idle machine, with few processes."""

import json
import os
import re
import shlex
from dataclasses import dataclass, field

# As the user: `verdict JOB TICKS` waits until the job starts, or the scheduler has passed it over for that many ticks.
_FUNCTIONS = r"""
cd; PATH=$PBS_EXEC/bin:$PATH
submit() { job=$(qsub -f -k oe "$@" 2>&1) || { echo "$job" | sed 's/^/said = /'; return 1; }; }
step() { said=$("$@" 2>&1) || { echo "$said" | sed 's/^/said = /'; return 1; }; }
advised() {
    step "$@" >/dev/null && return
    case $said in *"first run: "*) step ${said#*first run: } && step "$@";; *) echo "said = $said"; return 1;; esac
}
listing() { qstat -tf "$job" 2>/dev/null | sed ':a;N;$!ba;s/\n\t//g'; }
verdict() {
    ticks=$1 patience=200
    while shown=$(listing); [ -n "$shown" ] && [ $((patience -= 1)) -gt 0 ]; do
        case $shown in
            *"exec_vnode = "*) break;;
            *"comment = "*|*"queue = route"*|*"queue = fabrics"*|*"queue = $STOPPED"*) [ $((ticks -= 1)) -gt 0 ] || break;;
        esac
        sleep 0.03
    done
    echo "${shown:-    said = it was deleted}" | sed -n 's/^    \(queue\|exec_vnode\|comment\|schedselect\|said\) = /\1 = /p'
}
# OpenPBS 23 may never answer the qdel of an array that is just starting.
end() { while timeout 2 qdel -W force "$job" 2>/dev/null; [ -n "$(qselect)" ]; do sleep 0.05; done; }
"""
SLEEP = "-- /bin/sleep 600"
# In ticks: long enough for two runs of the mover.
PATIENT = 90


@dataclass
class Outcome:
    verdict: str = "never"
    queue: str | None = None
    # For each chunk, its vnodes.
    chunks: list = field(default_factory=list)
    said: str = ""
    schedselect: str = ""

    @property
    def vnodes(self):
        return sorted({name for chunk in self.chunks for name in chunk})


def agrees(answer, outcome):
    named = {name for chunk in answer["chunks"] for name in chunk["vnodes"]}
    return (answer["verdict"], answer["queue"]) == (outcome.verdict, outcome.queue) and named >= set(outcome.vnodes)


def submission(words, ticks=1):
    return f"submit {shlex.join(words)} {SLEEP} && {{ verdict {ticks}; end; }}"


def run_all(pbs, scripts):
    """An Outcome for each script."""
    stopped = re.findall(r"^Queue: (\S+)(?:\n .*|\n\t.*)*?\n    started = False", pbs.sh("qstat -Qf"), re.M)
    functions = _FUNCTIONS.replace('|*"queue = $STOPPED"*', "".join(f'|*"queue = {name}"*' for name in stopped))
    text = functions + "".join(f"echo ======; {script}\n" for script in scripts)
    path = pbs.sh("mktemp")
    pbs.run_script(f"cat > {path} <<'_END_OF_TRIALS_'\n{text}\n_END_OF_TRIALS_\nchmod 644 {path}")
    printed = pbs.sh(f'su {pbs.user} -c "PBS_EXEC=$PBS_EXEC sh {path}"; rm {path}')
    outcomes = [_outcome(block) for block in printed.split("======")[1:]]
    assert len(outcomes) == len(scripts), printed[-2000:]
    return outcomes


def _outcome(block):
    rows = {}
    for key, _, text in (line.partition(" = ") for line in block.strip().splitlines()):
        rows.setdefault(key, text)
    chunks = [re.findall(r"(?:^|\+)([^:+]+)", part) for part in re.findall(r"\((.*?)\)", rows.get("exec_vnode", ""))]
    verdict = "refused" if "said" in rows else "runs" if chunks else "never"
    return Outcome(
        verdict, rows.get("queue"), chunks, rows.get("said", rows.get("comment", "")), rows.get("schedselect", "")
    )


def record(name, row):
    """With PBS_TEST_RECORD, what PBS answered is added to a file in that directory, from which to make a recording."""
    if directory := os.environ.get("PBS_TEST_RECORD"):
        with open(f"{directory}/{name}.jsonl", "a") as file:
            file.write(json.dumps(row) + "\n")
