"""The offline reviewer's engine: a deterministic checklist that reads a proposal and its evidence."""

from governance.core.checklist.findings import Finding, Passage, Report, Safeguard, Severity
from governance.core.checklist.inspection import closest, inspect, topics
from governance.core.checklist.principles import principles_for
from governance.core.checklist.rules import Rule, Rulebook, read_rules
from governance.core.checklist.secrets import redact

__all__ = [
    "Finding",
    "Passage",
    "Report",
    "Rule",
    "Rulebook",
    "Safeguard",
    "Severity",
    "closest",
    "inspect",
    "principles_for",
    "read_rules",
    "redact",
    "topics",
]
