"""The module pbs_doctor."""

from collections.abc import Iterator
from typing import Any

from ..context import Context
from ..doctor import drift, traps, whole_site
from ..doctor.page import render_page
from ..errors import PbsError
from ..findings import ADVICE, SERIOUS, SEVERITIES, WARNING, Finding, worst_first
from ..plan.model import Plan, VnodeWrite
from ..read.live import CONFIGURATION, WORKLOAD
from ..storage import write_private, write_record
from ..want.declared import describes_a_site
from ..want.model import Wanted


def pbs_doctor(context: Context) -> dict[str, Any]:
    options, controller = context.options, context.controller
    have = context.converger.have = context.source.read((*CONFIGURATION, "scheduler_now", *WORKLOAD))
    findings, alps, wanted = [], None, Wanted(have)
    try:
        alps = context.source.known_alps(have, inventory=True)
        if have.is_cray and not alps:
            findings.append(
                Finding(
                    "alps",
                    ADVICE,
                    "the snapshot lacks ALPS's replies",
                    "PBS was not compared with ALPS or the variables",
                    "use the playbook snapshot",
                )
            )
        elif describes_a_site(options):
            wanted, plan = context.converger.plan(context.site().describe)
            findings += [*_drift_from_variables(plan), *whole_site.unnamed(wanted)]
    except PbsError as error:
        findings.append(
            Finding(
                "variables" if alps or not have.is_cray else "alps",
                SERIOUS,
                str(error).rstrip("."),
                "The playbook site would fail",
                "correct what the problem names, then run site --check",
            )
        )
    findings = worst_first(
        [
            *findings,
            *traps.findings(have, wanted),
            *whole_site.findings(have, context.moms),
            *(drift.findings(have, alps, wanted) if alps else ()),
        ]
    )
    results = [finding.as_result() for finding in findings]
    page = controller.path(options["html"]) if options.get("html") else context.records_dir / "doctor.html"
    if not context.check:
        write_private(page, render_page(have.server.get("server_host", controller.host), have, alps, findings))
        if options.get("json"):
            write_record(
                controller.path(options["json"]),
                {"complex": controller.host, "version": have.version.text, "findings": results},
            )
    summary = [*(map(str, findings) if findings else ["Nothing is wrong."]), f"The map: {page}"]
    failing = SEVERITIES[: SEVERITIES.index(options["fail_on"]) + 1] if options["fail_on"] in SEVERITIES else ()
    if any(finding.severity in failing for finding in findings):
        raise PbsError("\n".join(summary), findings=results)
    return {"findings": results, "summary": summary}


def _drift_from_variables(plan: Plan) -> Iterator[Finding]:
    if plan.steps:
        names = [name for step in plan.steps if isinstance(step, VnodeWrite) for name in step.names]
        shown = "; ".join(plan.diff[:5]) + (f"; and {len(plan.diff) - 5} more" if len(plan.diff) > 5 else "")
        yield Finding(
            "drift",
            WARNING,
            f"the complex differs from its variables: {shown}",
            "The next run of site changes it",
            "see site --check --diff",
            names,
        )
