"""Moves a decision on: to a person, or to its outcome. Call each step inside `db.write()`."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from debates.core.policy.outcome import Findings, outcome
from debates.core.policy.rules import Policy
from debates.gate import summary, usage
from debates.gate.events import DecisionEvent, Referred, Settled
from debates.models.decisions import Decider, Decision
from debates.notifications import webhooks
from governance import db, trail
from governance.core.roles import SYSTEM, Actor
from governance.runs import runs
from governance.runs.runner import runner

_IN_A_REQUEST = 20


def in_minutes(minutes: float) -> datetime:
    return timezone.now() + timedelta(minutes=minutes)


def answer_by(policy: Policy, waits_until: datetime | None) -> datetime:
    allowed = in_minutes(policy.answer_minutes)
    return min(allowed, waits_until or allowed)


def conclude(decision: Decision, *, failure: str = "") -> None:
    """Ends the review with what it has found."""
    found = outcome(decision.rule, replace(Findings(**decision.findings), failure=failure))
    if found.name != "pending":
        settle(decision, found.name, Decider.JUDGE, *found.reasons, by=SYSTEM)
        return
    decision.reviewing, decision.asked_at = False, timezone.now()
    decision.reasons += found.reasons
    decision.deadline = answer_by(decision.definition, decision.waits_until)
    decision.save()
    words = {"reasons": "\n".join(found.reasons)}
    trail.record(Referred(**DecisionEvent.about(decision), verdict=decision.verdict, texts=words), by=SYSTEM)
    webhooks.announce(decision)


def settle(
    decision: Decision, name: str, decider: Decider, *reasons: str, withdrawn: bool = False, by: Actor
) -> None:
    cut_short = decision.reviewing and decider != Decider.JUDGE
    decision.outcome, decision.reviewing = name, False
    decision.decided_by, decision.decided_at = decider, timezone.now()
    decision.reasons += reasons
    decision.sealed = "" if name == "deny" else decision.sealed
    decision.deadline = in_minutes(decision.definition.approval_minutes)
    decision.save()
    event = Settled(
        **DecisionEvent.about(decision),
        verdict=decision.verdict,
        outcome=name,
        decided_by=decider,
        overruled=decision.overruled,
        withdrawn=withdrawn,
        texts={"reasons": "\n".join(reasons)},
    )
    trail.record(event, by=by)
    summary.count_settled(decision)
    webhooks.announce(decision)
    if cut_short:
        runs.stop(runs.get(decision.id), by=SYSTEM)


def withdraw(decision: Decision, why: str) -> None:
    """Its proposer has stopped waiting: a pending decision is denied, and an unused approval expires."""
    if decision.outcome == "pending":
        settle(decision, "deny", Decider.SILENCE, why, withdrawn=not decision.is_late, by=SYSTEM)
    elif decision.redeemable:
        Decision.objects.filter(id=decision.id).update(deadline=timezone.now(), sealed="")
        usage.free(decision)


def keep_time(decision: Decision) -> None:
    """Hands a late review to a person. Denies what nobody answered in time, or its policy has left behind."""
    if decision.outcome != "pending" or not (decision.is_late or decision.is_outdated):
        return
    if decision.is_outdated:
        why = f"The policy {decision.policy_id} changed while this was pending. Propose it again."
        settle(decision, "deny", Decider.POLICY_CHANGE, why, by=SYSTEM)
    elif decision.reviewing:
        conclude(decision, failure=f"It took more than {decision.definition.review_minutes:g} minutes.")
        runs.stop(runs.get(decision.id), by=SYSTEM)
    else:
        settle(decision, "deny", Decider.SILENCE, "Nobody answered before the deadline.", by=SYSTEM)


def enforce_deadlines(*, at_most: int | None = None) -> None:
    """Reading a decision does this too, so nothing depends on a server being up, or on its having got that far."""
    due = Q(deadline__lte=timezone.now()) | Q(policy_version__lt=F("policy__version"))
    ids = Decision.objects.filter(due, outcome="pending").values_list("id", flat=True)[:at_most]
    db.in_batches(ids, lambda it: keep_time(Decision.objects.select_related("policy").get(id=it)))


def catch_up() -> None:
    """Before a list, and after publishing. A server's request does only a few, and leaves the rest to its chore."""
    enforce_deadlines(at_most=_IN_A_REQUEST if runner.durable else None)
