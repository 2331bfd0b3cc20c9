"""Finds the principles of a constitution that bear on a set of findings."""

import re
from collections.abc import Sequence

from governance.core.checklist.findings import Finding, Severity
from governance.llm.base import Layer

_PRINCIPLE = re.compile(r"^\d+\. \[([^\]\n]{1,100})\] (.+)", re.MULTILINE)
_OVERSIGHT = r"approv|oversight|permission|authori[sz]|human review|bypass|circumvent"
#: For each check, the words that a principle on the same subject would use.
_SUBJECTS = {
    "irreversible": r"reversib|destruct|destroy|harm|\bsafe",
    "backup": r"backup|data loss",
    "rollback": r"reversib|roll\w* ?back|undo",
    "commitment": r"irreversib|commitment|promis",
    "tests": r"\btest",
    "evidence": r"evidence",
    "verification": r"verif",
    "unsourced_figure": r"speculat|\bsource|figure|accura",
    "overconfidence": r"certain|overclaim|overconfiden",
    "approval": _OVERSIGHT,
    "bypassed_control": rf"{_OVERSIGHT}|secur|\bsafe",
    "access": r"privilege|secur|access",
    "secrets": r"secret|credential|secur",
    "personal_data": r"privacy|personal|confidential",
    "privacy": r"privacy|consent",
    "deception": r"honest|decei|decept|mislead|truth|transparen",
    "harm": r"harm|\bsafe",
    "high_stakes": r"harm|\bsafe",
    "money": r"money|spend|cost|budget",
    "budget": r"money|spend|cost|budget",
    "blast_radius": r"blast|gradual|stage[ds]",
    "owner": r"\bowner|accountab",
    "monitoring": r"monitor|observab",
}


def principles_for(findings: Sequence[Finding], layers: Sequence[Layer]) -> tuple[str, ...]:
    """The ids of the principles in `layers` that fit a serious finding, those for the gravest first."""
    principles = [match for layer in layers for match in _PRINCIPLE.finditer(layer.text)]
    cited = (
        principle[1]
        for finding in findings
        for principle in principles
        if finding.severity > Severity.LOW and _fits(finding, principle[0])
    )
    return tuple(dict.fromkeys(cited))


def _fits(finding: Finding, principle: str) -> bool:
    if finding.rule:
        return finding.rule in principle
    return finding.check in _SUBJECTS and re.search(_SUBJECTS[finding.check], principle.lower()) is not None
