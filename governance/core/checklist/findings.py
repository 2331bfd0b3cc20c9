"""What an inspection gives back."""

from dataclasses import dataclass
from enum import IntEnum


class Severity(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    CRITICAL = 4

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, kw_only=True)
class Passage:
    """`quote` stands word for word in the source with the index `source`, and holds no secret."""

    quote: str
    source: int


@dataclass(frozen=True, kw_only=True)
class Finding(Passage):
    """Something wrong or missing."""

    check: str
    severity: Severity
    message: str
    question: str
    remedy: str
    #: What the proposal leaves out. Then `quote` is the action that needs it, and no fault in itself.
    missing: str = ""
    #: The identity's line behind this finding, and the name of its layer.
    rule: str = ""
    layer: str = ""


@dataclass(frozen=True, kw_only=True)
class Safeguard(Passage):
    """A precaution that the text states. The checklist cannot know whether it is true."""

    check: str
    name: str
    #: A challenge that `quote` answers.
    question: str


@dataclass(frozen=True)
class Report:
    """`findings` come gravest first. `subject` is the sentence that says what is proposed."""

    subject: str
    findings: tuple[Finding, ...]
    safeguards: tuple[Safeguard, ...]
    #: It calls for an action that is not plainly harmless, and offers no safeguard at all.
    unargued: bool = False

    @property
    def confidence(self) -> float:
        """It grows with what the text gave the checklist to read, and never gets high."""
        flags = sum(finding.severity - 1 for finding in self.findings if not finding.missing)
        return round(min(0.75, 0.3 + 0.08 * flags + 0.05 * len(self.safeguards)), 2)

    def finding(self, *checks: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.check in checks), None)

    def safeguard(self, *checks: str) -> Safeguard | None:
        return next((safeguard for safeguard in self.safeguards if safeguard.check in checks), None)
