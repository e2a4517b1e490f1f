"""Something that is wrong with a complex, or will be."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .ranges import fold_names

SERIOUS, WARNING, ADVICE = SEVERITIES = ("serious", "warning", "advice")


@dataclass(frozen=True)
class Finding:
    check: str
    severity: str
    problem: str
    consequence: str
    fix: str
    vnodes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        where = f" [{fold_names(self.vnodes)}]" if self.vnodes else ""
        return f"{self.severity} ({self.check}): {self.problem}{where}. {self.consequence}. Fix: {self.fix}."

    def as_result(self) -> dict[str, str]:
        texts = {"problem": self.problem, "consequence": self.consequence, "fix": self.fix}
        return {"check": self.check, "severity": self.severity, "nodes": fold_names(self.vnodes)} | texts


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
