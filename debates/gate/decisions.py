"""Proposing an action, and following the decision on it."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from debates import traffic
from debates.core import weighing
from debates.core.policy.action import ProposedAction
from debates.core.policy.outcome import outcome
from debates.core.policy.rules import Policy, Step
from debates.gate import filing, originals, progress, proposers, review, summary
from debates.gate.events import DecisionEvent, Proposed, ResultRecorded
from debates.gate.usage import Usage
from debates.models.decisions import Decider, Decision, Result
from debates.models.policies import StoredPolicy
from debates.models.webhooks import Delivery
from debates.notifications import webhooks
from governance import db, trail
from governance.access import limits, tokens
from governance.core import text
from governance.core.environments import same_environment
from governance.core.errors import Conflict, Forbidden, InvalidInput, NotFound, choices_hint
from governance.core.masking import mask
from governance.core.roles import Ability, Actor
from governance.core.trail.events import digest
from governance.live import waiting
from governance.models.trail import Text
from governance.runs.runner import runner
from governance.storage import sql


def propose(
    proposal: ProposedAction,
    *,
    policy: str = "",
    key: str = "",
    reuse: bool = False,
    trace: str = "",
    conversation: Callable[[], str] = str,
    waits_until: datetime | None = None,
    by: Actor,
) -> Decision:
    """Without a `policy`, it is the agent's own, or else `default`.

    The same `key` gives the same decision. `reuse` picks up an open one on the same proposal.
    A debate reads the `conversation` of the `trace` that led to it. Rules never do.
    A person must answer before `waits_until`, when the proposer gives up.
    """
    by.require(Ability.PROPOSE)
    require_environment(proposal, by)
    if not by.id.startswith("token:"):  # A token's agent was checked when it was let in.
        tokens.require_running(by.agent)
    key = text.check(key, name="The idempotency key")
    while True:
        # Matching a long proposal takes time, which is not spent holding up other writers.
        stored = proposers.policy_for(policy, by)
        _require_one_policy(proposal, stored.name)
        weighed, used = (
            [stored.live, stored.latest] if stored.shadow else [stored.live],
            Usage(stored.name, proposal),
        )
        proposal, fired = weighing.weigh(proposal, weighed, totals := used.totals(weighed))
        decision, event = _draw_up(proposal, stored, key, by, waits_until, *fired)
        decision.trace = trace
        background = conversation() if decision.reviewing else ""
        with db.write():
            earlier = _retried(decision) if key else None
            # A rule's allow is never reused: asking again is free, and two callers would race to redeem it.
            if earlier := earlier or (_still_open(decision) if reuse and not decision.decided_by else None):
                return get(earlier, by=by)
            if not (proposers.unchanged(stored, by) and used.still_fits(fired[0].rule, totals)):
                continue
            if decision.token_id and not decision.decided_by:
                limits.require_room(decision.token_id, unsettled().filter(proposer_id=by.id).count)
            sql.add(decision)
            used.note(decision, weighed[0])
            trail.record(event, by=by)
            if decision.decided_by:
                summary.count_settled(decision)
            if decision.reviewing:
                review.begin(decision, proposal.masked, background, by=by)
            else:
                webhooks.announce(decision)
        # Outside a server, the review has run to its end by now.
        return _load(decision.id) if decision.reviewing else decision


def get(decision_id: str, *, by: Actor) -> Decision:
    """An agent sees only what it proposed."""
    decision = _load(decision_id)
    own = decision.proposer_id == by.id or (by.agent and decision.agent == by.agent)
    if not (own or by.may(Ability.READ)):
        raise Forbidden("This decision is on another agent's proposal.")
    if not own:
        traffic.require_decision(decision, by=by)
    if decision.outcome == "pending" and (decision.is_late or decision.is_outdated):
        with db.write():
            progress.keep_time(_load(decision_id))
        return _load(decision_id)
    return decision


def wait(
    decision_id: str,
    seconds: float,
    *,
    for_person: bool = False,
    until: waiting.Waiter = waiting.until,
    by: Actor,
) -> Decision:
    """The decision once its review has ended, or with `for_person` once it is settled; or when time is up."""
    decision: Decision

    def ended() -> bool:
        nonlocal decision
        if seconds:
            tokens.require_live(by)
        decision = get(decision_id, by=by)
        if decision.reviewing and seconds and not runner.durable:
            review.end_if_abandoned(decision)
        return decision.outcome != "pending" if for_person else not decision.reviewing

    # Without a server, nobody else notices a deadline or a command that died.
    until(ended, {decision_id, f"agent:{by.agent}"}, seconds, recheck=60 if runner.durable else 0.5)
    return decision


def listed(*, by: Actor, **filters: str) -> QuerySet[Decision]:
    """`filters` are columns, such as `outcome` or `agent`. An empty one is left out."""
    progress.catch_up()
    found = Decision.objects.select_related("policy").filter(**{k: v for k, v in filters.items() if v})
    if by.may(Ability.READ):
        return traffic.decisions(found, by=by)
    return found.filter(Q(proposer_id=by.id) | Q(agent=by.agent) if by.agent else Q(proposer_id=by.id))


def unsettled() -> QuerySet[Decision]:
    """Without those that have lapsed or belong to an earlier policy, and are yet to be denied in the background."""
    current = Decision.objects.filter(policy_version=F("policy__version"))
    return current.filter(outcome="pending", deadline__gt=timezone.now())


def mentioning(found: QuerySet[Decision], words: str) -> QuerySet[Decision]:
    """Those with `words` in their proposal, its arguments included, or in who proposed it."""
    if not (words := words.strip()):
        return found
    columns = ("title", "action", "environment", "proposer", "agent", "id")
    as_stored = json.dumps(words, ensure_ascii=False)[1:-1]
    stored = Text.objects.filter(hash=OuterRef("text")).alias(said=filing.summary_and_arguments("content"))
    named = Q(*(_holding(name, words) for name in columns), _connector=Q.OR)
    return found.filter(named | ~Q(title="") & Q(Exists(stored.filter(_holding("said", as_stored)))))


def record_result(decision_id: str, result: str, *, note: str = "", by: Actor) -> Decision:
    """How it turned out. Recording it again corrects it."""
    by.require(Ability.SETTLE)
    if result not in Result.values:
        raise InvalidInput(
            f"There is no result {result!r}. {choices_hint(result, Result.values)}", field="result"
        )
    note = mask(text.check(note.strip(), name="The note", field="note"))
    with db.write():
        decision = get(decision_id, by=by)
        if decision.outcome == "pending":
            raise Conflict("This decision is still pending, so it has no result yet.")
        if review.has_predictions(decision):
            raise Conflict("This decision had a debate. Settle the debate's predictions instead.")
        summary.set_result(decision, result, note)
        words = {"note": note} if note else {}
        trail.record(ResultRecorded(**DecisionEvent.about(decision), result=result, texts=words), by=by)
    return decision


def _load(decision_id: str) -> Decision:
    for decision in Decision.objects.select_related("policy").filter(id=decision_id):
        return decision
    raise NotFound(f"There is no decision {decision_id}.")


def require_environment(proposal: ProposedAction, by: Actor) -> None:
    if not by.environments:
        return
    named = proposal.facts.stated.get("environment", [])
    for name in named if named and "environment" not in proposal.facts.partial else [*named, ""]:
        if not (name and any(same_environment(allowed, name) for allowed in by.environments)):
            asked = f"not in {text.excerpt(name)}" if name else "so the proposal must name its environment"
            raise Forbidden(f"This token may propose only in {', '.join(by.environments)}, {asked}.")


def _holding(column: str, words: str) -> Q:
    """SQLite's LIKE ignores the case of ASCII letters only."""
    return Q((f"{column}__icontains", words) if words.isascii() else (f"{column}__iregex", re.escape(words)))


def _require_one_policy(proposal: ProposedAction, policy: str) -> None:
    if other := next((name for name in proposal.facts.policies if name != policy), None):
        raise InvalidInput(
            f"JSON in the text names the policy {text.excerpt(other)}, but this is asked under {policy}. "
            "Name that policy beside the text too, or move the field into the JSON's arguments.",
            field="policy",
        )


def _draw_up(
    proposal: ProposedAction,
    stored: StoredPolicy,
    key: str,
    by: Actor,
    waits_until: datetime | None,
    fired: Step,
    shadow: Step | None = None,
) -> tuple[Decision, Proposed]:
    """The decision as the rules leave it, not yet saved. They read the original; all else gets it masked."""
    masked = proposal.masked
    words = filing.as_texts(masked) | {"reason": fired.reason}
    decision = Decision(
        proposer_id=by.id,
        proposer=by.label,
        agent=by.agent,
        action=masked.action,
        environment=masked.environment,
        title=masked.title,
        text=digest(words["proposal"]),
        binding=proposal.binding,
        fingerprint=digest(f"{by.id} {stored.name} {proposal.fingerprint}"),
        retry_key=digest(f"{by.id} {key}") if key else "",
        policy=stored,
        policy_version=stored.version,
        rule_number=fired.number,
        effect=fired.rule.effect,
        reasons=[fired.reason],
        waits_until=waits_until,
        **_first_state(fired, stored.live, waits_until),
    )
    originals.keep(decision, proposal)
    if shadow:
        decision.shadow_revision, decision.shadow_reason = stored.revision, shadow.reason
        decision.shadow_differs = shadow.rule.strictness != fired.rule.strictness
    return decision, Proposed(
        **DecisionEvent.about(decision),
        policy=stored.name,
        policy_version=stored.version,
        rule=fired.number,
        effect=decision.effect,
        outcome=decision.outcome,
        binding=decision.binding,
        shadow_effect=shadow.rule.effect if shadow else None,
        texts=words,
    )


def _first_state(fired: Step, policy: Policy, waits_until: datetime | None) -> dict[str, Any]:
    if fired.rule.effect == "debate":
        return {"reviewing": True, "deadline": progress.in_minutes(policy.review_minutes)}
    if fired.rule.effect == "ask":
        return {"asked_at": timezone.now(), "deadline": progress.answer_by(policy, waits_until)}
    return {
        "outcome": outcome(fired.rule).name,
        "decided_by": Decider.RULE,
        "decided_at": timezone.now(),
        "deadline": progress.in_minutes(policy.approval_minutes),
    }


def _retried(new: Decision) -> str | None:
    """The id of the decision that has this idempotency key already."""
    # The second condition lets SQLite use the partial index.
    with_key = "SELECT id, fingerprint FROM debates_decision WHERE retry_key = %s AND retry_key > ''"
    for decision_id, fingerprint in sql.rows(with_key, new.retry_key):
        if fingerprint != new.fingerprint:
            raise Conflict("This idempotency key was used for a different proposal. Use a new key.")
        return str(decision_id)
    return None


def _still_open(new: Decision) -> str | None:
    """The id of an open decision on the same proposal."""
    # A person's denial is reused for as long as an approval would last, so that the proposer sees it.
    denied = Q(outcome="deny", decided_by=Decider.PERSON)
    standing = Q(outcome="pending") | Q(outcome="allow", redeemed_at=None) | denied
    same = Decision.objects.filter(fingerprint=new.fingerprint, policy_version=new.policy_version).exclude(
        title=""
    )
    found = same.filter(standing, Q(deadline__gt=timezone.now()) | Q(reviewing=True))
    latest = found.select_related("policy").order_by("-created_at").first()
    return latest.id if latest and (latest.outcome == "deny" or not latest.stale_audit) else None


def erase(run_id: str) -> None:
    blank = {"title": "", "reasons": [], "signer_reason": "", "result_note": "", "shadow_reason": ""}
    Decision.objects.filter(id=run_id).update(**blank, sealed="")
    sent = Delivery.objects.filter(decision=run_id)
    webhooks.give_up(sent)
    sent.update(body="")
