"""An agent's calls in figures, from daily sums."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum

from django.db.models import Exists, OuterRef, QuerySet

from debates.models.traces import Outcome, State, Trace, TraceCall, TraceToolCall
from governance.budgets import reports
from governance.core.errors import InvalidInput, choices_hint
from governance.core.roles import Ability, Actor
from governance.models.constitutions import StoredReview
from governance.scoring.scope import Scope
from governance.storage import tallies

_TOPIC = "gateway"
_CALLS = {
    "failed": ("With a failed call", TraceCall.objects.filter(state=State.FAILED)),
    "enforced": ("With an enforced call", TraceCall.objects.filter(enforced=True)),
    "reported": ("Reported", TraceCall.objects.filter(trace__reported=True)),
    "audited": ("With an audited reply", TraceCall.objects.filter(review__verdict__gt="")),
}
#: The words for each filter that leads from a figure to its traces.
ONLY = {name: words for name, (words, _) in _CALLS.items()} | {
    it.value: f"Tool call: {it.label.lower()}" for it in Outcome
}


@dataclass(frozen=True)
class TrafficSummary:
    calls: int
    failed: int
    #: Calls whose tool calls had to pass the gate. The others were only watched, or `reported`.
    enforced: int
    reported: int
    #: Replies that ask for no tool, and those of them on which an audit has given its verdict.
    final_replies: int
    audited: int
    tool_calls: dict[str, int]
    #: All that the agent paid for and all its violations, in audits, debates and conversations too.
    spend_usd: float
    violations: dict[str, int]
    #: Calls that are not in the spend: reported ones, and those whose price is unknown.
    unpriced: int


def summarise(*, days: int | None = None, agent: str = "", by: Actor) -> TrafficSummary:
    by.require(Ability.READ)
    scope = Scope.read({"days": days, "agent": agent})
    sums, violations = (
        {key: it.count for key, it in tallies.totals(topic, days=days, agent=agent).items()}
        for topic in (_TOPIC, "violation")
    )
    undecided = TraceCall.objects.filter(review__in=StoredReview.objects.filter(verdict=""))
    undecided = scope.but(agent="").narrow(undecided.filter(trace__agent=agent) if agent else undecided)
    named = ("calls", "failed", "enforced", "reported", "final_replies", "unpriced")
    return TrafficSummary(
        **{name: sums.get(name, 0) for name in named},
        # An audit may have begun since the sums were read.
        audited=max(0, sums.get("audits", 0) - undecided.count()),
        tool_calls={name: sums.get(name, 0) for name in Outcome.values},
        spend_usd=fsum(reports.daily(tallies.first_day(days), agent).values()),
        violations=violations,
    )


def calls_by_agent(*, days: int | None = None, by: Actor) -> dict[str, int]:
    by.require(Ability.READ)
    return tallies.by_agent(_TOPIC, "calls", days=days)


def behind(traces: QuerySet[Trace], scope: Scope, only: str = "") -> QuerySet[Trace]:
    """Those of `traces` that have a call which a figure counts."""
    if only and only not in ONLY:
        raise InvalidInput(f"Traces cannot be filtered by {only!r}. {choices_hint(only, ONLY)}")
    if not (only or scope.days or scope.first or scope.last):
        return traces
    calls = _CALLS[only][1] if only in _CALLS else TraceCall.objects.all()
    if only in Outcome.values:
        calls = calls.filter(Exists(TraceToolCall.objects.filter(call=OuterRef("pk"), outcome=only)))
    calls = scope.but(agent="", source="").narrow(calls)
    return traces.filter(Exists(calls.filter(trace=OuterRef("pk"))))


def count(row: TraceCall, keys: Iterable[str], *, times: int = 1) -> None:
    """Adds to the sums of the call's day. Call it in the write that makes `keys` true."""
    count_all(((row, key) for key in keys), times=times)


def count_all(counted: Iterable[tuple[TraceCall, str]], *, times: int = 1) -> None:
    tallies.add_all(
        _TOPIC,
        [
            (whose, row.created_at.date(), str(key), tallies.Sum(times))
            for row, key in counted
            for whose in ("", row.trace.agent)
        ],
    )


def settle(row: TraceCall, outcomes: Iterable[Outcome]) -> None:
    """Notes what became of each of a held reply's tool calls, in their order."""
    for number, outcome in enumerate(outcomes):
        row.tool_calls.filter(number=number).update(outcome=outcome, released=outcome == Outcome.ALLOWED)
        count(row, [outcome.value])
        count(row, [Outcome.WAITING.value], times=-1)
