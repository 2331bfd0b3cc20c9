"""A held reply: its tool calls go to the gate, and it is released once, or withdrawn."""

import json
from contextlib import suppress
from datetime import timedelta
from functools import cache, partial
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from debates.core.gateway.base import MISSHAPEN, AskedCall, Reply
from debates.core.gateway.threads import History
from debates.core.policy.action import ProposedAction
from debates.gate import approvals, decisions, progress, proposers, usage
from debates.gateway import reading, summary
from debates.gateway.recording import Exchange
from debates.models.decisions import Decider, Decision
from debates.models.traces import Outcome, State, TraceCall
from governance import db, trail
from governance.access import tokens
from governance.core import sealing
from governance.core.errors import Conflict, Forbidden, InvalidInput
from governance.core.roles import SYSTEM, Actor
from governance.core.trail.events import Event
from governance.runs import leases
from governance.runs.runner import runner
from governance.trail import texts

#: Tools that the provider runs, in one request. Each costs a decision.
MAX_HOSTED = 64
#: How long a reply waits for a caller that has hung up.
RETRY_WITHIN = timedelta(minutes=1)
#: Clients give up on a request after ten minutes, so a retry comes no later than this.
_RETRIED_WITHIN = timedelta(minutes=15)


class TraceEvent(Event):
    #: The call's number in its trace.
    call: int

    @staticmethod
    def about(row: TraceCall) -> dict[str, Any]:
        return {
            "run": row.trace_id,
            "subject": f"trace:{row.trace_id}",
            "agent": row.trace.agent,
            "call": row.number,
        }


class Released(TraceEvent):
    kind = "trace.released"
    enforced: bool
    #: For each tool call, whether it was passed on.
    released: list[bool]

    @property
    def summary(self) -> str:
        how = "" if self.enforced else ", not enforced"
        return f"Passed on {sum(self.released)} of {len(self.released)} tool calls{how}"


class Withdrawn(TraceEvent):
    kind = "trace.withdrawn"

    @property
    def summary(self) -> str:
        return "Withdrew a reply that its caller no longer waited for"


def require_hosted_tools(exchange: Exchange) -> None:
    """A tool that the provider runs cannot be held, so offering it to the model is the action."""
    try:
        hosted = exchange.format.hosted_tools(exchange.request)
        offered = [
            ProposedAction.tool_call(*it, environment=exchange.environment) for it in hosted[:MAX_HOSTED]
        ]
    except MISSHAPEN:
        raise InvalidInput("One of the request's tools has no type, or cannot be read.") from None
    if len(hosted) > MAX_HOSTED:
        raise InvalidInput(
            f"The request offers {len(hosted):,} tools that the provider runs. Offer at most {MAX_HOSTED}."
        )
    opened = [decisions.propose(it, reuse=True, by=exchange.by) for it in offered]
    for decision in opened:
        if decision.outcome != "allow":
            state = (
                "was denied"
                if decision.outcome == "deny"
                else "is pending. Send this again once it is allowed"
            )
            raise Forbidden(
                f"The provider runs {decision.action} itself, so a request may offer it only if the policy "
                f"allows that. The decision {decision.id} {state}."
            )
    for decision, proposal in zip(opened, offered, strict=True):
        approvals.redeem(decision.id, proposal, by=exchange.by)


def watch(row: TraceCall, reply: Reply, *, by: Actor) -> None:
    """Notes what the rules would have done. It opens no decision."""
    tokens.require_running(by.agent)
    policy, environment = proposers.policy_for("", by), row.trace.environment
    proposals = [_proposal(call, environment) for call in reply.calls]
    steps = [usage.evaluate(policy.name, policy.live, it).fired if it else None for it in proposals]
    with db.write():
        for number, step in enumerate(steps):
            said = {"rule_number": step.number, "effect": step.rule.effect} if step else {}
            row.tool_calls.filter(number=number).update(released=True, **said)
        trail.record(Released(**TraceEvent.about(row), enforced=False, released=[True] * len(steps)), by=by)


def propose(row: TraceCall, reply: Reply, *, by: Actor) -> list[str]:
    """Puts each tool call to the gate, once however often it is called. Returns the decisions' ids."""
    conversation, ids = cache(partial(reading.transcript, row)), []
    for tool in row.tool_calls.order_by("number"):
        proposal = _proposal(reply.calls[tool.number], row.trace.environment)
        if proposal and not tool.decision_id:
            key = f"gateway {row.id} {tool.number}"
            decision = decisions.propose(
                proposal,
                key=key,
                trace=row.trace_id,
                conversation=conversation,
                waits_until=row.held_until,
                by=by,
            )
            tool.decision, tool.rule_number, tool.effect = decision, decision.rule_number, decision.effect
            with db.write():
                tool.save(update_fields=["decision", "rule_number", "effect"])
        ids += [tool.decision_id] if tool.decision_id else []
    return ids


def is_settled(ids: list[str], *, by: Actor) -> bool:
    tokens.require_live(by)
    return all(decisions.get(it, by=by).outcome != "pending" for it in ids)


def release(row: TraceCall, reply: Reply, history: History, *, by: Actor) -> dict[int, str]:
    """Redeems what is allowed, and returns the line that stands for each other call. It works once."""
    withheld, outcomes = {}, []
    with db.write():
        if not _claimed(row).exists():
            raise Conflict("This reply was withdrawn, or a retry of the request has taken it over.")
        tokens.require_live(by)
        for tool in row.tool_calls.order_by("number"):
            call = reply.calls[tool.number]
            if not (tool.decision_id and (proposal := _proposal(call, row.trace.environment))):
                outcome, line = Outcome.DENIED, "An action could not be checked, and was not carried out."
            else:
                outcome, line = _redeem(tool.decision_id, proposal, by)
            outcomes.append(outcome)
            if outcome != Outcome.ALLOWED:
                withheld[tool.number] = line
        summary.settle(row, outcomes)
        released = [number not in withheld for number in range(len(reply.calls))]
        _claimed(row).update(
            state=State.RELEASED if any(released) else State.DONE,
            released_at=timezone.now() if any(released) else None,
            sealed="",
            history_key=history.key(history.format.output(reply.without(withheld))),
        )
        trail.record(Released(**TraceEvent.about(row), enforced=True, released=released), by=by)
    return withheld


def mark_written(row: TraceCall) -> None:
    with db.write():
        TraceCall.objects.filter(id=row.id, state=State.RELEASED).update(state=State.DONE)


def leave(row: TraceCall) -> None:
    """Its caller is gone, and may retry."""
    with db.write():
        _claimed(row).update(left_at=timezone.now())


def rejoin(retry_key: str) -> tuple[TraceCall, bytes] | None:
    """For a retry: the reply that is held for it, as it came. None if the model is to be called afresh."""
    recent = timezone.now() - _RETRIED_WITHIN
    same = TraceCall.objects.filter(retry_key=retry_key).select_related("trace").order_by("-created_at")
    with db.write():
        # Separate runs send equal requests too. One whose caller is gone is the likeliest to be this one's.
        row = same.filter(~Q(left_at=None) | ~leases.alive(), state=State.HELD).first()
        row = row or same.filter(state=State.RELEASED, released_at__gt=recent).first() or same.first()
        if row and row.released_at and row.released_at > recent:
            raise Conflict(
                "The tool calls for this request were released already, so the model is not asked again. "
                f"See the trace {row.trace_id}."
            )
        if not (row and row.state == State.HELD and row.sealed and (raw := sealing.unseal(row.sealed))):
            return None
        row.claim, row.executor, row.left_at = row.claim + 1, runner.id, None
        row.save(update_fields=["claim", "executor", "left_at"])
    return row, raw.encode()


def withdraw_abandoned() -> None:
    """Ends the replies whose caller has not come back. A dead server's callers get their minute too."""
    held, now = TraceCall.objects.filter(state=State.HELD), timezone.now()
    if runner.in_touch() and (orphans := held.filter(left_at=None).exclude(leases.alive())).exists():
        with db.write():
            orphans.update(left_at=now)
    over = held.filter(Q(left_at__lt=now - RETRY_WITHIN) | Q(held_until__lt=now - RETRY_WITHIN))
    db.in_batches(over.values_list("id", flat=True), lambda it: _withdraw(over.filter(id=it)))


def erase(run_id: str) -> None:
    calls = TraceCall.objects.filter(trace=run_id)
    _withdraw(calls.filter(state=State.HELD))
    # A conversation that goes on is then stored whole, in a new trace.
    calls.update(history_key="")


def offshoots(run_id: str) -> list[str]:
    """A trace's decisions and audits, which hold its tool calls and its conversation."""
    calls = TraceCall.objects.filter(trace=run_id).values_list("review__run", "tool_calls__decision")
    return sorted({it for pair in calls for it in pair if it})


def unanswered(row: TraceCall) -> list[tuple[str, str]]:
    """The id and kind of each tool call that its caller never saw."""
    numbers = list(row.tool_calls.filter(released=False).values_list("number", flat=True))
    asked = json.loads(texts.load(row.call.tool_calls) or "[]") if numbers else []
    return [(it["id"], it["kind"]) for number, it in enumerate(asked) if number in numbers]


def _proposal(call: AskedCall, environment: str) -> ProposedAction | None:
    """None for a call that cannot be put to the gate just as it is."""
    with suppress(InvalidInput):
        proposal = ProposedAction.tool_call(call.name, call.arguments, environment=environment)
        return proposal if not call.problem and proposal.action == call.name else None
    return None


def _redeem(decision_id: str, proposal: ProposedAction, by: Actor) -> tuple[Outcome, str]:
    """Unless it is allowed, there is a line for the caller, whose customer may read it."""
    decision = decisions.get(decision_id, by=by)
    if decision.outcome == "allow":
        with suppress(Conflict):
            approvals.redeem(decision_id, proposal, by=by)
            return Outcome.ALLOWED, ""
    progress.withdraw(decision, "The gateway's hold ended before there was an answer.")
    return _withheld(decision), decision.message or f"This action was not approved (decision {decision.id})."


def _withheld(decision: Decision | None) -> Outcome:
    denied = decision and decision.outcome == "deny" and decision.decided_by != Decider.SILENCE
    return Outcome.DENIED if denied else Outcome.UNANSWERED


def _withdraw(rows: QuerySet[TraceCall]) -> None:
    for row in rows:
        asked = [it.decision for it in row.tool_calls.select_related("decision__policy").order_by("number")]
        for decision in filter(None, asked):
            progress.withdraw(decision, "The agent stopped waiting, so this was withdrawn.")
        summary.settle(row, map(_withheld, asked))
        TraceCall.objects.filter(id=row.id).update(state=State.WITHDRAWN, sealed="")
        trail.record(Withdrawn(**TraceEvent.about(row)), by=SYSTEM)


def _claimed(row: TraceCall) -> QuerySet[TraceCall]:
    return TraceCall.objects.filter(id=row.id, state=State.HELD, claim=row.claim)
