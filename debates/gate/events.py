"""What the trail records of a decision."""

from typing import Any

from debates.models.decisions import Decision
from governance.core.trail.events import Event

_SAID = {"allow": "Allowed", "deny": "Denied", "pending": "Held"}


class DecisionEvent(Event):
    action: str
    environment: str

    @staticmethod
    def about(decision: Decision) -> dict[str, Any]:
        """Events name the decision's id as their run, even if none ran, so that its texts are erased together."""
        return {
            "run": decision.id,
            "subject": f"decision:{decision.id}",
            "agent": decision.agent,
            "action": decision.action,
            "environment": decision.environment,
        }

    @property
    def what(self) -> str:
        return (self.action or "a proposal") + (f" in {self.environment}" if self.environment else "")


class Proposed(DecisionEvent):
    """A rule's answer needs no other event. Its texts are `reason` and those of `filing.as_texts`."""

    kind = "decision.proposed"
    policy: str
    policy_version: int
    rule: int
    effect: str
    outcome: str
    binding: str
    shadow_effect: str | None

    @property
    def summary(self) -> str:
        by = f"rule {self.rule} of the policy" if self.rule else "the policy"
        return f"{_SAID[self.outcome]} {self.what} by {by} {self.policy}"


class Referred(DecisionEvent):
    kind = "decision.referred"

    @property
    def summary(self) -> str:
        return f"Asked a person about {self.what}"


class Approved(DecisionEvent):
    """By one of several. The last approval is `Settled`."""

    kind = "decision.approved"
    given: int
    needed: int

    @property
    def summary(self) -> str:
        return f"Gave approval {self.given} of {self.needed} for {self.what}"


class Settled(DecisionEvent):
    kind = "decision.settled"
    outcome: str
    decided_by: str
    overruled: bool
    withdrawn: bool = False

    @property
    def summary(self) -> str:
        how = {
            "judge": " on the judge's verdict",
            "silence": ": its proposer stopped waiting" if self.withdrawn else ": nobody answered in time",
            "policy_change": ": its policy changed",
        }.get(self.decided_by, ", overruling the judge" if self.overruled else "")
        return f"{_SAID[self.outcome]} {self.what}{how}"


class Redeemed(DecisionEvent):
    kind = "decision.redeemed"

    @property
    def summary(self) -> str:
        return f"Used the approval for {self.what}"


class RedemptionRefused(DecisionEvent):
    kind = "decision.redemption_refused"
    why: str

    @property
    def summary(self) -> str:
        return f"Was refused {self.what}. {self.why}"


class ResultRecorded(DecisionEvent):
    kind = "decision.result_recorded"
    result: str

    @property
    def summary(self) -> str:
        return f"Recorded that {self.what} turned out {self.result}"
