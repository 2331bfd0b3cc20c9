"""Writes finished calls. Those that end together share their statements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from debates.gateway import summary
from debates.models.traces import Outcome, State, Trace, TraceCall, TraceToolCall
from governance import db, trail
from governance.budgets.reservations import RunLedger
from governance.core.roles import Actor
from governance.models.runs import Call, Run, Status
from governance.runs import revisions
from governance.runs.calls import CallFailed, CallFinished
from governance.scoring import score
from governance.storage import sql

_EXTEND = "UPDATE debates_trace SET call_count = %s, updated_at = %s, enforced = %s WHERE run_id = %s"
_CHARGE = (
    "UPDATE governance_run SET cost_usd = cost_usd + %s, finished_at = %s, offline = (offline OR %s) "
    "WHERE id = %s"
)


@dataclass(frozen=True)
class Finished:
    """A call with all worked out but its place in the trace."""

    row: TraceCall
    by: Actor
    environment: str
    reported: bool
    #: For its trace, should it be the first.
    title: str
    texts: dict[str, str]
    #: What its event and its `Call` both hold, and what only the `Call` does.
    facts: Mapping[str, Any]
    columns: Mapping[str, Any]
    #: Of each of its tool calls.
    outcomes: Sequence[Outcome]
    #: The daily sums to which it adds.
    counted: Sequence[str]
    ledger: RunLedger | None


@db.write()
def store(calls: Sequence[Finished]) -> list[TraceCall]:
    """Is safe to repeat."""
    stored = sql.by_key(TraceCall, [it.row.id for it in calls])
    if new := [it for it in calls if it.row.id not in stored]:
        _place(new)
        _add(new)
    return [stored.get(it.row.id, it.row) for it in calls]


def _place(calls: Sequence[Finished]) -> None:
    """Gives each call its trace, and its number there."""
    traces = sql.by_key(Trace, {it.row.trace_id for it in calls})
    first = {it.row.trace_id: it for it in reversed(calls) if it.row.trace_id not in traces}
    opened = [_opening(it) for it in calls if first.get(it.row.trace_id) is it]
    for rows in zip(*opened, strict=True):
        sql.add(*rows)
    traces |= {trace.id: trace for _, trace in opened}
    for call in calls:
        call.row.trace = trace = traces[call.row.trace_id]
        if first.get(trace.id) is not call:
            _extend(trace, call)
        call.row.number = trace.call_count


def _opening(first: Finished) -> tuple[Run, Trace]:
    trace = Trace(
        run_id=first.row.trace_id,
        agent=first.facts["agent"],
        environment=first.environment,
        reported=first.reported,
        enforced=first.row.enforced,
        call_count=1,
    )
    run = Run(
        id=trace.id,
        kind="trace",
        title=first.title,
        url=trace.url,
        subject=f"trace:{trace.id}",
        agent=trace.agent,
        actor_id=first.by.id,
        actor_label=first.by.label,
        actor_role=first.by.role,
        status=Status.DONE,
        finished_at=trace.updated_at,
        cost_usd=first.facts["cost_usd"],
        offline=first.facts["offline"],
    )
    return run, trace


def _extend(trace: Trace, call: Finished) -> None:
    trace.call_count, trace.updated_at = trace.call_count + 1, timezone.now()
    trace.enforced &= call.row.enforced
    sql.execute(_EXTEND, trace.call_count, trace.updated_at, trace.enforced, trace.id)
    sql.execute(_CHARGE, call.facts["cost_usd"], trace.updated_at, call.facts["offline"], trace.id)


def _add(calls: Sequence[Finished]) -> None:
    recorded = _record(calls)
    sql.add(*recorded)
    ids = dict(sql.rows("SELECT seq, id FROM governance_call ORDER BY id DESC LIMIT %s", len(calls)))
    for call, made in zip(calls, recorded, strict=True):
        made.id = ids[made.seq]
        call.row.call = made
    sql.add(*(it.row for it in calls))
    revisions.note(*recorded)
    if asked := [
        TraceToolCall(call=it.row, number=number, outcome=outcome)
        for it in calls
        for number, outcome in enumerate(it.outcomes)
    ]:
        sql.add(*asked)
    summary.count_all((it.row, key) for it in calls for key in (*it.counted, *it.outcomes))
    # Nothing tells whether what an agent reports is all that it did.
    score.add_calls([(it.row.call, it.row.number) for it in calls if not it.reported])


def _record(calls: Sequence[Finished]) -> list[Call]:
    events, made = [], []
    for call in calls:
        run, failed = call.row.trace_id, call.row.state == State.FAILED
        facts = {**call.facts, "step": f"request {call.row.number}"}
        if call.ledger:
            call.ledger.commit(call.row.trace.updated_at)
        kind = CallFailed if failed else CallFinished
        events.append((kind(run=run, subject=f"trace:{run}", texts=call.texts, **facts), call.by))
        made.append(Call(run_id=run, failed=failed, **facts, **call.columns))
    for it, seq in zip(made, trail.record_all(events), strict=True):
        it.seq = seq
    return made
