"""Random sites, policies and requests as real jobs. PBS itself, with our hook off, says what could have run."""

import json
import os
import random
import shlex
import time
from collections import Counter
from dataclasses import asdict, replace

import pytest
import random_policies
from random_policies import asks_for_xeon_phi
from real.complex import PHI
from real.trials import PATIENT, SLEEP, agrees, record, run_all, submission

pytestmark = pytest.mark.usefixtures("from_18")
SEEDS = range(*map(int, os.environ.get("PBS_TEST_POLICY_SEEDS", "0,42").split(",")))
SUBMITTED, ALTERED, MOVED, LEFT_WAITING = 26, 6, 5, 4


class Trial:
    def __init__(self, pbs, seed, counts, faults):
        self.pbs, self.seed, self.counts, self.faults = pbs, seed, counts, faults
        self.chance = random.Random(seed)
        self.site = random_policies.site(self.chance, pbs.user)
        self.did_not_run = []

    def request(self):
        return random_policies.request(self.chance, self.site)

    def fault(self, number, **about):
        self.faults.append(json.dumps({"property": number, "seed": self.seed} | about))

    def run(self):
        pbs = self.pbs
        pbs.site(**self.site.with_policy)
        record("policies", {"seed": self.seed, "site": self.site.with_policy})
        self.submit()
        self.alter()
        self.move()
        self.reserve()
        self.check_that_none_could_have_run()
        self.take_away()

    def note(self, kind, request, outcome, again):
        """`again` is the script once more, with time for the mover. Without it, the job need not run."""
        self.counts.update([kind, outcome.verdict])
        if outcome.verdict == "runs":
            self.check_rules(request, outcome)
        elif again and request.queue not in self.site.closed:
            self.did_not_run.append((request, outcome, again))

    def check_rules(self, request, outcome):
        site, nids = self.site, {int(name.split("_")[1]) for name in outcome.vnodes if "_" in name}
        sides = {next((name for name, own in site.fabrics.items() if nid in own), None) for nid in nids}
        own_vntypes = site.vntypes_of(random_policies.PHI) - site.vntypes_of(random_policies.XEON)
        asking = sum(
            count
            for count, values in request.chunks
            if asks_for_xeon_phi(values) or values.get("vntype") in own_vntypes
        )
        is_open = outcome.queue == "xeon_phi" or (
            outcome.queue == "large" and site.plain["queues"]["large"]["default_chunk"]["hbmem"]
        )
        behind_fence = sum(bool(PHI.intersection(chunk)) for chunk in outcome.chunks) * (site.fence != "none")
        declined = {name for _, values in request.chunks for name in site.fabrics if values.get(name) == "false"}
        is_default_select = outcome.queue == "large" and site.plain["queues"]["large"]["resources_default"]["select"]
        broken = {
            "two fabrics": len(sides) > 1,
            "another queue's fabric": outcome.queue in site.fabrics and sides - {outcome.queue},
            "a fabric that it declined": declined & sides and not is_default_select,
            "behind the fence": not is_open and behind_fence > (asking if site.fence == "strict" else 0),
            "a closed queue": outcome.queue in site.closed or request.queue in site.closed,
        }
        for rule in filter(broken.get, broken):
            self.fault(2, rule=rule, request=request.words(), real=asdict(outcome))

    def submit(self):
        requests = [self.request() for _ in range(SUBMITTED)]
        twins = [each for each in requests if each.spelled and not self.has_default_select(each)]
        scripts = [submission(each.words()) for each in requests]
        outcomes = run_all(self.pbs, scripts + [submission(each.words(each.as_select())) for each in twins])
        snapshot = self.pbs.matcher()
        for at, request in enumerate(requests):
            answer, again = snapshot(request.words()), submission(request.words(), PATIENT)
            # The nodes of the job before may not have been free yet.
            outcome = outcomes[at] = outcomes[at] if agrees(answer, outcomes[at]) else run_all(self.pbs, [again])[0]
            self.note("qsub", request, outcome, again)
            row = {"seed": self.seed, "request": request.words()} | asdict(outcome)
            if not agrees(answer, outcome):
                self.fault(5, ours=answer["reason"], **row)
            record("policies", row)
        for request, as_select in zip(twins, outcomes[SUBMITTED:], strict=True):
            self.counts["spellings"] += 1
            outcome = outcomes[requests.index(request)]
            if (outcome.verdict, outcome.queue) != (as_select.verdict, as_select.queue):
                (as_select,) = run_all(self.pbs, [submission(request.words(request.as_select()), PATIENT)])
            if (outcome.verdict, outcome.queue) != (as_select.verdict, as_select.queue):
                self.fault(3, request=request.words(), real=asdict(outcome), as_select=asdict(as_select))

    def has_default_select(self, request):
        """It overrules the older spellings, also without a policy."""
        return request.queue in ("large", "route") and self.site.plain["queues"]["large"]["resources_default"]["select"]

    def alter(self):
        for _ in range(ALTERED):
            request = self.request()
            request.queue, request.others = self.chance.choice(["workq", "fabrics" if self.site.fabrics else ""]), []
            request.place = request.place or "free"
            first = ["-l", "nodes=2"] if request.spelled and "nodes" in request.spelled[1] else ["-l", "select=2"]
            then = request.spelled if "nodes" in first[1] else request.as_select()
            start = f"submit -h {shlex.join(request.words(first))} {SLEEP}"
            self.in_steps("qalter", request, start, f'step qalter {shlex.join(then)} "$job"')

    def move(self):
        for _ in range(MOVED):
            request = replace(self.request(), others=[], spelled=None)
            request.queue = self.chance.choice(["workq", "small", *self.site.fabrics])
            request.place = request.place or "free"
            source = self.chance.choice(
                [name for name in ("workq", "large", *self.site.fabrics) if name != request.queue]
            )
            start = f"submit -h {shlex.join(request.as_select())} -q {source} {SLEEP}"
            # Where a job was told to be on one fabric, the rule does not let it go to another.
            self.in_steps(
                "qmove", request, start, f'advised qmove {request.queue} "$job"', source not in self.site.fabrics
            )

    def in_steps(self, kind, request, start, change, must_run=True):
        def script(ticks):
            return f'{start} >/dev/null && {{ {change} && qrls "$job" && verdict {ticks}; end; }}'

        (outcome,) = run_all(self.pbs, [script(1)])
        if outcome.queue or outcome.verdict == "refused":
            self.note(kind, request, outcome, must_run and script(PATIENT))

    def reserve(self):
        """The reservation is placed as a job would be. A job of the same request then runs in it."""
        pbs = self.pbs
        request = replace(self.request(), queue="", others=[], spelled=None)
        start = time.strftime("%Y%m%d%H%M.%S", time.localtime(time.time() + 3))
        said = pbs.as_user(f"pbs_rsub -R {start} -D 600 -I 2 {shlex.join(request.as_select())}")
        self.counts["reservations"] += 1
        if said.endswith(" CONFIRMED"):
            request.queue = said.partition(".")[0]
            pbs.until(lambda: "RESV_RUNNING" in pbs.sh(f"pbs_rstat -f {request.queue}"))
            (outcome,) = run_all(pbs, [submission(request.words(), PATIENT)])
            self.note("in a reservation", request, outcome, None)
            if outcome.verdict != "runs" and "excl" not in request.place:
                self.fault(1, request=request.words(), real=asdict(outcome))
        pbs.until(lambda: not pbs.sh("for each in $(pbs_rstat -B | sed 's/.* //'); do pbs_rdel $each; echo more; done"))

    def by_hand(self, request):
        """The ways in which a user who knew the rule could ask for the same."""
        site = self.site
        if (
            site.fence == "queue"
            and request.queue != "xeon_phi"
            and any(asks_for_xeon_phi(v) for _, v in request.chunks)
        ):
            return
        if site.fence != "none":
            request = request.with_each_chunk(lambda values: {"xeon_phi": "true"} if asks_for_xeon_phi(values) else {})
        if not site.fabrics:
            yield request.words(request.as_select())
        # A job that fits a fabric waits for its offline nodes, and does not go to those on none.
        is_whole = all(rule["attributes"]["state"] == "free" for rule in site.plain["vnodes"])
        for fabric in [*site.fabrics, *[None] * is_whole] if site.fabrics else []:

            def pin(values, fabric=fabric):
                if values.get("vntype") == "cray_login" or values.get("host") == "login1":
                    return {"fabric": "login"}
                return {fabric: "true"} if fabric else dict.fromkeys(site.fabrics, "false")

            pinned = request.with_each_chunk(pin)
            compute = [values for _, values in pinned.chunks if values.get("fabric") != "login"]
            if all(
                values.get(name, "false") == str(name == fabric).lower() for values in compute for name in site.fabrics
            ):
                others = [word for name in site.fabrics if name != fabric for word in ("-l", f"may_use_{name}=no")]
                yield pinned.words(pinned.as_select()) + others

    def check_that_none_could_have_run(self):
        pbs = self.pbs
        cases = [
            (request, outcome, again, words)
            for request, outcome, again in self.did_not_run
            if not (request.spelled and self.has_default_select(request))
            for words in self.by_hand(request)
        ]
        hooks = ["hpcops_submission", *["hpcops_fabric_mover"] * bool(self.site.fabrics)]
        pbs.qmgr(*(f"set hook {name} enabled = false" for name in hooks))
        outcomes = run_all(pbs, [submission(words) for *_, words in cases])
        pbs.qmgr(*(f"set hook {name} enabled = true" for name in hooks))
        self.counts["tried by hand"] += len(cases)
        for (request, outcome, again, words), by_hand in zip(cases, outcomes, strict=True):
            if by_hand.verdict == "runs":
                (outcome,) = run_all(pbs, [again])
                if outcome.verdict == "runs":
                    self.check_rules(request, outcome)
                else:
                    self.fault(1, script=again, real=asdict(outcome), runs_as=words, in_queue=by_hand.queue)

    def take_away(self):
        pbs, plain = self.pbs, random_policies.Site(self.site.plain, {}, "none", {}, set())
        requests = [random_policies.request(self.chance, plain) for _ in range(LEFT_WAITING)]
        requests = [replace(each, queue=self.chance.choice(["", "workq"]), others=[]) for each in requests]

        def held():
            return [pbs.qsub("-h " + shlex.join(each.words())) for each in requests]

        def request_of(name):
            job = pbs.job(name)
            # A job without a select that asks for one kind of node keeps its mark, which takes nothing from it.
            ignored = {"xeon_phi=true", "xeon_phi=false"} if "Resource_List.xeon_phi" in job else set()
            chunks = [sorted(set(chunk.lower().split(":")) - ignored) for chunk in job["schedselect"].split("+")]
            return job["queue"], chunks, job["Resource_List.place"]

        old = held()
        pbs.converge(**self.site.plain)
        for request, one, other in zip(requests, old, held(), strict=True):
            if not one.startswith("qsub") and not other.startswith("qsub"):
                self.counts["left waiting"] += 1
                if request_of(one) != request_of(other):
                    self.fault(4, request=request.words(), old=request_of(one), new=request_of(other))
        pbs.end_jobs()
        pbs.site(**self.site.plain)


def test_the_five_properties(pbs):
    counts, faults = Counter(), []
    for seed in SEEDS:
        known = len(faults)
        Trial(pbs, seed, counts, faults).run()
        print(f"seed {seed}", *faults[known:], sep="\n")
    print(dict(counts), Counter(json.loads(each)["property"] for each in faults))
    assert not faults
