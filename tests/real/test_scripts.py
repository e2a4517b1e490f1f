"""Random job scripts through a real qsub, compared with how we read them."""

import base64
import json
import os
import random
import re
import shlex

import random_scripts
from driving import product
from real.trials import record

COUNT = int(os.environ.get("PBS_TEST_SCRIPTS", 600))


def queued_as(job):
    parts = [re.findall(r"""(?:"[^"]*"|[^:])+""", chunk) for chunk in job["schedselect"].split("+")]
    chunks = [(int(count), dict(pair.split("=", 1) for pair in pairs)) for count, *pairs in parts]
    resources = {key.removeprefix("Resource_List."): text for key, text in job.items()}
    return random_scripts.meaning(job["queue"], chunks, resources)


def test_random_scripts(pbs):
    pbs.site(**random_scripts.SITE)
    cases = [random_scripts.script(random.Random(seed)) for seed in range(COUNT)]
    directory = pbs.sh("mktemp -d")
    lines = [
        f"echo {base64.b64encode(text.encode()).decode()} | base64 -d > ~/script; "
        f"echo =====; $PBS_EXEC/bin/qsub -f {shlex.join(arguments)} ~/script 2>&1 | head -n 2"
        for text, arguments in cases
    ]
    # -z prints no id, so the newest job is asked for.
    body = "\n".join(f"{line}; $PBS_EXEC/bin/qselect | tail -n 1" for line in lines)
    pbs.run_script(
        f"chmod 755 {directory}; cat > {directory}/all <<'_END_'\ncd\n{body}\n_END_\nchmod 644 {directory}/all"
    )
    printed = pbs.sh(f'su {pbs.user} -c "PBS_EXEC=$PBS_EXEC sh {directory}/all"; rm -r {directory}')
    have, newest, wrong, refused = pbs.state("jobs"), "", [], 0
    for (text, arguments), said in zip(cases, printed.split("=====")[1:], strict=True):
        last = (said.split() or [""])[-1]
        is_new = last in have.jobs and last != newest
        newest = last if is_new else newest
        real = queued_as(have.jobs[last]) if is_new else None
        refused += not is_new
        ours, reason = random_scripts.as_we_read_it(product, have, text, arguments)
        row = {
            "script": text,
            "arguments": arguments,
            "queued_as": real,
            "said": "" if is_new else said.strip().partition("\n")[0],
        }
        record("scripts", row)
        if ours != real:
            wrong.append(json.dumps(row | {"ours": ours or reason}))
    print(*wrong, f"{COUNT} scripts, {refused} refused, {len(wrong)} disagreements", sep="\n")
    assert not wrong
