"""A person's answer to a pending decision, and the one use of an approval."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from debates.core.policy.action import ProposedAction
from debates.gate import decisions, originals, progress, proposers
from debates.gate.events import Approved, DecisionEvent, Redeemed, RedemptionRefused
from debates.models.decisions import Approval, Decider, Decision
from governance import db, trail
from governance.access import people, tokens
from governance.core import text
from governance.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from governance.core.masking import mask
from governance.core.roles import Ability, Actor
from governance.core.trail.events import digest

#: For how long after a redemption its retry is answered as the first time.
RETRY_WITHIN = timedelta(minutes=10)
MAX_REASON = 4000


def state(decision: Decision, proposer_ended: str) -> str:
    """Names the decision, with all that can change about it while it is pending."""
    erased = not decision.title
    return digest(f"{decision.id} {decision.reviewing} {decision.verdict} {erased} {proposer_ended}")[:16]


def resolve(
    decision_id: str, *, approve: bool, reason: str = "", seen: str | None = None, by: Actor
) -> Decision:
    """A denial settles it, as does the last approval that its rule needs. Whoever comes later is told whose it was.

    `seen` is the `state` that the person was shown. An approval of any other is refused; a denial is always safe.
    """
    by.require(Ability.SETTLE)
    reason = _checked(reason)
    with db.write():
        decision = decisions.get(decision_id, by=by)
        if answerable := decision.outcome == "pending":
            if approve:
                _require_unchanged(decision, seen)
                _require_approvable(decision, reason, by)
            decision.overruled = decision.overrules(approve=approve)
            if decision.overruled and not reason:
                verdict = decision.verdict.replace("_", " ")
                raise InvalidInput(f"The judge said {verdict}. Give a reason to overrule it.", field="reason")
            said = f"{'Approved' if approve else 'Denied'} by {by.label}" + (f": {reason}" if reason else ".")
            if approve and (given := decision.approvals.count() + 1) < decision.approvals_needed:
                return _approve_in_part(decision, given, said, by)
            decision.signer, decision.signer_reason = by.label, reason
            decision.waited_seconds = (
                timezone.now() - (decision.asked_at or decision.created_at)
            ).total_seconds()
            progress.settle(decision, "allow" if approve else "deny", Decider.PERSON, said, by=by)
    if not answerable:
        raise Conflict(f"{_settled_how(decision)} Your answer was not recorded.")
    return decision


def _approve_in_part(decision: Decision, given: int, said: str, by: Actor) -> Decision:
    Approval.objects.create(decision=decision, signer_id=by.id, signer=by.label)
    decision.reasons.append(said)
    decision.save(update_fields=["reasons"])
    about, needed = DecisionEvent.about(decision), decision.approvals_needed
    trail.record(Approved(**about, given=given, needed=needed, texts={"reasons": said}), by=by)
    return decision


def barrier(decision: Decision, by: Actor) -> str:
    """Why its rule takes no approval from `by`; empty if it does."""
    rule = decision.rule
    if rule.approvers and not people.is_in(by, rule.approvers):
        return f"Only people in {' or '.join(rule.approvers)} can approve this. Any approver can deny it."
    # Tokens of one name stand in for each other.
    if rule.approvals > 1 and decision.approvals.filter(Q(signer_id=by.id) | Q(signer=by.label)).exists():
        return "You have approved this already. It needs someone else too."
    return ""


def deny_all(ids: Sequence[str], *, reason: str = "", by: Actor) -> list[str]:
    """Returns those that it denied. Any that was settled meanwhile is passed over."""
    by.require(Ability.SETTLE)
    reason, denied = _checked(reason), []
    ids = list(dict.fromkeys(text.check(it, name="An id", field="ids") for it in ids))
    found = Decision.objects.only("verdict", "findings", "outcome").in_bulk(ids)
    if unknown := [it for it in ids if it not in found]:
        raise NotFound(f"There is no decision {text.excerpt(unknown[0])}. Nothing was denied.")
    pending = [found[it] for it in ids if found[it].outcome == "pending"]
    if not reason and any(it.overrules(approve=False) for it in pending):
        raise InvalidInput(
            "The judge said proceed to some of these. Give a reason to overrule it.", field="reason"
        )

    def deny(decision: Decision) -> None:
        with suppress(Conflict, InvalidInput):
            denied.append(resolve(decision.id, approve=False, reason=reason, by=by).id)

    db.in_batches(pending, deny)
    return denied


def redeem(
    decision_id: str, proposal: ProposedAction, *, policy: str = "", key: str = "", by: Actor
) -> Decision:
    """Uses up the approval, if `proposal` is exactly what it is for. A refusal uses up nothing.

    The same caller's retry, with the same `key` and proposal, is told of its own redemption. That is an error
    once the policy has changed or the retry is late, since it may be a rerun that would act a second time.
    """
    by.require(Ability.PROPOSE)
    # Only what an approval is bound to. Masking it takes time, which is not spent holding up other writers.
    bare = replace(proposal, summary="" if proposal.action else proposal.summary, evidence=())
    attempt = bare.masked.as_json()
    own = (
        digest(f"{by.id} {text.check(key, name='The idempotency key')} {proposal.binding} {policy}")
        if key
        else ""
    )
    with db.write():
        decision = decisions.get(decision_id, by=by)
        tokens.require_running(decision.agent)
        repeated = decision.redeemed_at if own and decision.redeem_key == own else None
        if repeated and timezone.now() - repeated < RETRY_WITHIN and not decision.is_outdated:
            return decision
        if bound := originals.is_bound_to(decision, proposal):
            # Another of the agent's tokens may have proposed it.
            decisions.require_environment(proposal, by)
        why = decision.obstacle
        if repeated:
            why = f"Your own request with this key redeemed it, at {repeated:%Y-%m-%d %H:%M} UTC."
        if not why and not bound:
            why = "It was allowed for a different action, environment or arguments."
        if not why and policy not in ("", decision.policy_id):
            why = f"It was allowed under the policy {decision.policy_id}."
        if not why and (only := proposers.own_policy(decision.agent)) not in ("", decision.policy_id):
            why = proposers.barred(decision.agent, only)
        if why:
            words = {"attempt": attempt}
            trail.record(RedemptionRefused(**DecisionEvent.about(decision), why=why, texts=words), by=by)
        else:
            decision.redeemed_at, decision.redeem_key, decision.sealed = timezone.now(), own, ""
            decision.save(update_fields=["redeemed_at", "redeem_key", "sealed"])
            trail.record(Redeemed(**DecisionEvent.about(decision)), by=by)
    # Raised after the commit, so that the refusal stays on record.
    if why:
        raise Conflict(f"This decision cannot be redeemed. {why}")
    return decision


def _checked(reason: str) -> str:
    reason = text.check(reason.strip(), name="The reason", field="reason")
    if len(reason) > MAX_REASON:
        raise InvalidInput(f"The reason is longer than {MAX_REASON:,} characters.", field="reason")
    return mask(reason)


def _require_unchanged(decision: Decision, seen: str | None) -> None:
    if seen is not None and seen != state(decision, tokens.ended(decision.proposer_id, decision.agent)):
        raise Conflict("This has changed since you saw it, so it was not approved. Read it again first.")


def _require_approvable(decision: Decision, reason: str, by: Actor) -> None:
    if by.id == decision.proposer_id and by.id.startswith("token:"):
        raise Forbidden("A token cannot approve its own proposal.")
    if why := barrier(decision, by):
        raise Forbidden(why)
    if decision.proposal is None:
        raise Conflict("This proposal was erased, so nobody can see what they would approve. Deny it.")
    if decision.stale_audit:
        raise Conflict(f"{decision.stale_audit} An approval could not be used, so deny this one.")
    if decision.reviewing and not reason:
        raise InvalidInput(
            "The review is still running. Give a reason to approve without it.", field="reason"
        )


def _settled_how(decision: Decision) -> str:
    if decision.decided_by == Decider.PERSON:
        return f"{decision.signer} already {'approved' if decision.outcome == 'allow' else 'denied'} this."
    done = "allowed" if decision.outcome == "allow" else "denied"
    return " ".join((f"This was already {done}.", *decision.reasons[-1:]))
