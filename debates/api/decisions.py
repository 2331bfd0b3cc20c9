"""Decisions over HTTP."""

import json
from datetime import datetime
from typing import Annotated, Any

from ninja import Header, Query, Router, Schema, Status
from pydantic import ConfigDict, Field, StrictBool

from debates.api.debates import EvidenceIn
from debates.core.policy.action import ProposedAction
from debates.core.policy.outcome import OutcomeName
from debates.gate import approvals, decisions, originals, summary, tool_calls
from debates.gate.report import DecisionReport
from debates.models.decisions import Decider, Result
from debates.notifications import inbox
from governance.access import limits
from governance.api.base import Body, Caller, Paged
from governance.core.errors import InvalidInput, NotFound
from governance.live import holding
from governance.search import queries

router = Router(tags=["decisions"])
MAX_WAIT = 120
RetryKey = Annotated[str, Header(alias="Idempotency-Key", max_length=255)]
# These are in the address, since a model may have written the body.
ToolCall = Annotated[bool, Query(description="The action is a tool's name, and its arguments are only data.")]
Cwd = Annotated[str, Query(description="A tool call's working directory.")]


class ActionIn(Schema):
    """Without an `action`, the `summary` is a proposal in plain text. Any other field joins the arguments."""

    action: str | None = None
    environment: str | None = None
    summary: str | None = None
    arguments: dict[str, Any] | None = None
    evidence: list[EvidenceIn | str] | None = None
    policy: str | None = Field(None, description="Unless it is given, the agent's own, or else `default`.")

    model_config = ConfigDict(extra="allow")


class ResolveIn(Body):
    approve: StrictBool
    reason: str = ""
    state: str | None = Field(None, description="From the inbox. An approval gets 409 if it has changed.")


class DenyIn(Body):
    ids: list[str] = Field(max_length=10_000)
    reason: str = ""


class DeniedOut(Schema):
    denied: list[str] = Field(description="Without those that had been settled already.")


class ResultIn(Body):
    result: Result
    note: str = ""


class WaitingOut(Schema):
    """A debate's predictions come as one item, with the `id` of the first."""

    kind: str = Field(description="`decision`, `predictions`, `amendment` or `limit`.")
    id: str
    title: str
    detail: str
    deadline: datetime | None
    agent: str = Field(description="A decision's agent, or the name of a token that speaks for none.")
    arguments: str = Field(description="A decision's arguments, cut to one line.")
    warning: str = Field(description="Such as `Proposer revoked`.")
    state: str | None = Field(description="Send it with an approval, to approve only what you saw.")


def read_proposal(request: Caller, tool_call: bool, cwd: str) -> tuple[ProposedAction, str]:
    """From the raw body, which alone shows the fields that the schema does not name."""
    fields = json.loads(request.body or "{}")
    if not isinstance(fields, dict):
        raise InvalidInput("Send the proposal as a JSON object.")
    if cwd and not tool_call:
        raise InvalidInput("cwd goes with tool_call=true.", field="cwd")
    proposal, policy = ProposedAction.with_policy(fields)
    return tool_calls.placed(proposal, cwd, by=request.auth) if tool_call else proposal, policy


@router.post("/decisions", response=DecisionReport)
def propose(
    request: Caller,
    body: ActionIn,
    key: RetryKey = "",
    reuse: bool = False,
    tool_call: ToolCall = False,
    cwd: Cwd = "",
) -> DecisionReport:
    """Answers at once. While `reviewing` is true, ask again with `GET /decisions/{id}?wait=30`.

    The same `Idempotency-Key` gives the same decision, or 409 with another body. With `reuse`, an open
    decision on the same proposal is picked up.
    """
    proposal, policy = read_proposal(request, tool_call, cwd)
    decision = decisions.propose(proposal, policy=policy, key=key, reuse=reuse, by=request.auth)
    return DecisionReport.of(decision)


@router.get("/decisions", response=Paged[DecisionReport])
def list_decisions(
    request: Caller,
    q: str = "",
    outcome: OutcomeName | None = None,
    decided_by: Decider | None = None,
    agent: str = "",
    policy: str = "",
    cursor: str | None = None,
    limit: int = 50,
) -> dict[str, Any]:
    """An agent's token lists only its own. With `q`, the best matches come first."""
    filters = {"outcome": outcome or "", "decided_by": decided_by or "", "agent": agent, "policy": policy}
    page = queries.page(decisions.listed(by=request.auth, **filters), q, cursor, limit=limit)
    return {"items": [*map(DecisionReport.of, page.items)], "next": page.next}


@router.get("/decisions/summary", response=summary.Summary)
def summarise(request: Caller, days: int | None = None, agent: str = "") -> summary.Summary:
    return summary.summarise(days=days, agent=agent, by=request.auth)


@router.get("/decisions/{id}", response=DecisionReport)
def get_decision(
    request: Caller, id: str, wait: Annotated[float, Query(ge=0)] = 0, for_person: bool = False
) -> DecisionReport:
    """`wait` holds the answer, for at most 120 seconds, while it is being reviewed.

    With `for_person` it is also held while the decision waits for a person.
    """
    until = holding.waiter(request, request.auth)
    decision = decisions.wait(id, min(MAX_WAIT, wait), for_person=for_person, until=until, by=request.auth)
    return DecisionReport.of(decision)


@router.get("/decisions/{id}/proposal", response=dict[str, Any])
def get_proposal(request: Caller, id: str) -> dict[str, Any]:
    """What was proposed. Secrets are masked, except for its proposer and admins until it is used or over."""
    if proposal := originals.readable(decisions.get(id, by=request.auth), by=request.auth):
        return proposal.as_fields()
    raise NotFound("This decision's proposal was erased.")


@router.post("/decisions/{id}/resolve", response=DecisionReport)
def resolve(request: Caller, id: str, body: ResolveIn) -> DecisionReport:
    """The first answer stands; a later one gets 409. Overruling the judge needs a `reason`."""
    decision = approvals.resolve(
        id, approve=body.approve, reason=body.reason, seen=body.state, by=request.auth
    )
    return DecisionReport.of(decision)


@router.post("/decisions/{id}/redeem", response=DecisionReport)
def redeem(
    request: Caller, id: str, body: ActionIn, key: RetryKey = "", tool_call: ToolCall = False, cwd: Cwd = ""
) -> DecisionReport:
    """200 once, for exactly what was allowed; otherwise 409. Act only after the 200.

    If the answer is lost, send the same `Idempotency-Key` again: a 200 then says that the redemption was yours.
    That holds for ten minutes, unless the policy changes. Use a new key for each run.
    """
    proposal, policy = read_proposal(request, tool_call, cwd)
    return DecisionReport.of(approvals.redeem(id, proposal, policy=policy, key=key, by=request.auth))


@router.put("/decisions/{id}/result", response=DecisionReport)
def record_result(request: Caller, id: str, body: ResultIn) -> DecisionReport:
    """How it turned out. For a decision that had a debate, settle the debate's predictions instead."""
    return DecisionReport.of(decisions.record_result(id, body.result, note=body.note, by=request.auth))


@router.get("/inbox", response=Paged[WaitingOut])
def get_inbox(
    request: Caller, q: str = "", agent: str = "", kind: str = "", cursor: str | None = None, limit: int = 200
) -> inbox.Page:
    """What waits for a person, by kind, and the most urgent of each first. Past an agent's first ten, its
    decisions come last."""
    return inbox.page(words=q, agent=agent, kind=kind, cursor=cursor, limit=limit, by=request.auth)


@router.delete("/inbox/limits/{id}", response={204: None})
def dismiss_note(request: Caller, id: str) -> Status[None]:
    """Dismisses the note that this token reached a limit."""
    limits.dismiss(id, by=request.auth)
    return Status(204, None)


@router.post("/inbox/deny", response=DeniedOut)
def deny_selection(request: Caller, body: DenyIn) -> DeniedOut:
    """Denies each of these decisions that is still pending. There is no way to approve several at once."""
    return DeniedOut(denied=approvals.deny_all(body.ids, reason=body.reason, by=request.auth))
