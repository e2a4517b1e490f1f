"""The modules pbs_export and pbs_doctor."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..adopt import drift, traps
from ..adopt.export import Description, Export
from ..adopt.page import render_page
from ..adopt.torque import Translation
from ..adopt.variables_file import as_yaml
from ..context import Context
from ..errors import PbsError, blame
from ..findings import ADVICE, SERIOUS, SEVERITIES, WARNING, Finding, worst_first
from ..plan.model import Plan, VnodeWrite
from ..read import layout
from ..read.live import CONFIGURATION, WORKLOAD
from ..read.parse import is_torque, parse_state
from ..storage import keep_out_of_git, write_private, write_record
from ..want.model import Wanted

_VARIABLES = (
    "resources",
    "vnodes",
    "xeon_phi",
    "queues",
    "server_attributes",
    "sched_attributes",
    "sched_config",
    "hooks",
    "fabrics",
    "job_switches",
)


def pbs_export(context: Context) -> dict[str, Any]:
    dest = context.controller.path(context.options["dest"])
    target = dest if dest.suffix in (".yml", ".yaml") else dest / "pbs.yml"
    description = _describe(context, target.parent)
    files = {target.parent / path: data for path, data in description.files.items()} | {target: as_yaml(description)}
    changed = {path: data for path, data in files.items() if not path.exists() or path.read_bytes() != data}
    if (edited := [str(path) for path in changed if path.exists()]) and not context.options["force"]:
        raise PbsError(
            f"{', '.join(edited)} would be overwritten. Name another pbs_export_dest, or set pbs_export_force."
        )
    for path, data in changed.items() if not context.check else ():
        write_private(path, data)
        if path.suffix == ".config":
            keep_out_of_git(path.parent, "*.config")
    return {"changed": bool(changed), "path": str(target), "notes": description.notes}


def _describe(context: Context, directory: Path) -> Description:
    given = {layout.PRINTED: "torque_server", layout.VNODES: "torque_nodes"}
    if any(map(context.options.get, given.values())):
        with blame("pbs_export_torque_server or pbs_export_torque_nodes"):
            files = {
                path: context.controller.read_file(context.options[option])
                for path, option in given.items()
                if context.options.get(option)
            }
        return Translation(parse_state(files)).describe()
    if context.snapshot and is_torque(context.snapshot.state):
        return Translation(context.snapshot.state).describe()
    have, base = context.source.read(), context.controller.path(".")
    files_at = f"{directory.relative_to(base) if directory.is_relative_to(base) else directory}/".removeprefix("./")
    return Export(have, context.source.known_alps(have), context.source.cray_root, files_at).describe()


def pbs_doctor(context: Context) -> dict[str, Any]:
    options, controller = context.options, context.controller
    have = context.converger.have = context.source.read((*CONFIGURATION, *WORKLOAD))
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
        elif any(map(options.get, _VARIABLES)):
            wanted, plan = context.converger.plan(context.site().describe)
            findings += _drift_from_variables(plan)
    except PbsError as error:
        findings.append(
            Finding(
                "variables" if alps or not have.is_cray else "alps",
                SERIOUS,
                str(error).rstrip("."),
                "The playbook site would fail",
                "put that right",
            )
        )
    findings = worst_first(
        [*findings, *traps.findings(have, wanted), *(drift.findings(have, alps, wanted) if alps else ())]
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
