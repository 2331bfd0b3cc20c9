"""What one agent, or all, did in a period, and what was done to it."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import starmap
from typing import Generic, TypeVar

from django.db.models import Count, F, Max, Min, Q, QuerySet, Sum

from debates.gate import progress
from debates.models.decisions import Decider, Decision
from governance.access import privacy
from governance.budgets import reports
from governance.core import text
from governance.core.errors import InvalidInput, choices_hint
from governance.core.masking import mask
from governance.core.roles import Ability, Actor
from governance.models.constitutions import Breach
from governance.models.runs import Call
from governance.models.trail import Entry
from governance.scoring.scope import Scope
from governance.storage import tallies
from governance.trail import attestation, reading, texts
from ideas.agents import agents, pausing, release_events

T = TypeVar("T")

USUAL_DAYS = 30
MOST_ROWS = 10_000
_RELEASES = [
    it.kind
    for it in (release_events.AgentReleased, release_events.AgentPromoted, release_events.AgentRolledBack)
]
_PAUSES = [
    it.kind for it in (pausing.AgentPaused, pausing.AgentResumed, agents.AgentArchived, agents.AgentRecovered)
]
_OUTCOMES = {name: Count("id", filter=Q(outcome=name)) for name in ("allow", "deny", "pending")}


@dataclass(frozen=True)
class Listing(Generic[T]):
    """`total` also counts the rows that were left out."""

    items: list[T]
    total: int


@dataclass(frozen=True)
class Milestone:
    """A release, a promotion, a rollback, a stop or a start, as the trail's entry `seq` has it."""

    seq: int
    at: datetime
    agent: str
    summary: str
    by: str
    #: Whether the rehearsal that it names passed, if it names one.
    rehearsal_passed: bool | None
    #: Its note, and its reason for a pause or for going on without a rehearsal.
    remarks: list[str]


@dataclass(frozen=True)
class ActionOutcomes:
    action: str
    allow: int
    deny: int
    pending: int


@dataclass(frozen=True)
class Overrule:
    decision: str
    at: datetime | None
    agent: str
    action: str
    environment: str
    verdict: str
    outcome: str
    by: list[str]
    reason: str


@dataclass(frozen=True)
class PrincipleViolations:
    principle: str
    count: int
    latest: datetime


@dataclass(frozen=True, kw_only=True)
class PeriodReport:
    first: date
    last: date
    agent: str
    releases: Listing[Milestone]
    pauses: Listing[Milestone]
    #: Those that were proposed in the period, as they stand now.
    decisions: int
    outcomes: dict[str, int]
    decided_by: dict[str, int]
    actions: Listing[ActionOutcomes]
    overrules: Listing[Overrule]
    violations: int
    principles: Listing[PrincipleViolations]
    #: It leaves out the calls of unknown price.
    spend_usd: float
    unpriced_calls: int
    models: Listing[reports.Usage]
    trail: attestation.Attestation

    @property
    def scope(self) -> Scope:
        return Scope(first=self.first, last=self.last, agent=self.agent)


def of(scope: Scope, *, rows: int = MOST_ROWS, by: Actor) -> PeriodReport:
    """Each listing has at most `rows`: the latest, or the largest."""
    by.require(Ability.READ)
    scope = _settled(scope)
    # Or a decision that has just lapsed would be counted as waiting.
    progress.catch_up()
    decisions, breaches = scope.narrow(Decision.objects.all()), scope.narrow(Breach.objects.all())
    deciders = {name: Count("id", filter=Q(decided_by=name)) for name in Decider.values}
    counts = decisions.aggregate(all=Count("id"), **_OUTCOMES, **deciders)
    actions = decisions.values_list("action").annotate(**_OUTCOMES)
    commonest = actions.order_by(-(F("allow") + F("deny") + F("pending")), "action")[:rows]
    principles = breaches.values("principle").annotate(count=Count("id"), latest=Max("created_at"))
    calls = scope.but(agent="").narrow(Call.objects.filter(Q(payer=scope.agent) if scope.agent else Q()))
    spent = calls.aggregate(
        usd=Sum("cost_usd", default=0.0),
        unpriced=Count("id", filter=Q(cost_usd=None)),
        models=Count("model", distinct=True),
    )
    return PeriodReport(
        first=scope.span[0],
        last=scope.span[1],
        agent=scope.agent,
        releases=_changes(scope, _RELEASES, rows),
        pauses=_changes(scope, _PAUSES, rows),
        decisions=counts["all"],
        outcomes={name: counts[name] for name in _OUTCOMES},
        decided_by={name: counts[name] for name in deciders},
        actions=Listing([*starmap(ActionOutcomes, commonest)], actions.count()),
        overrules=_overrules(decisions.filter(overruled=True), rows, by),
        violations=breaches.count(),
        principles=Listing(
            [PrincipleViolations(**it) for it in principles.order_by("-count", "principle")[:rows]],
            principles.count(),
        ),
        spend_usd=round(spent["usd"], 10),
        unpriced_calls=spent["unpriced"],
        models=Listing(reports.usage(calls, "model", most=rows), spent["models"]),
        # Last, so that the head covers all that was counted.
        trail=attestation.make(by=by),
    )


def known_agents() -> list[str]:
    """Also those that are only named by a token."""
    return sorted({*agents.slugs(), *(name for name, _ in reading.choices("agent"))} - {""})


def _settled(scope: Scope) -> Scope:
    """With both of its dates. A slip in them or in the agent would get a signed report that nothing happened."""
    if scope.agent and scope.agent not in (known := known_agents()):
        name = text.excerpt(text.storable(scope.agent), 60)
        raise InvalidInput(f"There is no agent {name!r}. {choices_hint(name, known)}", field="agent")
    if scope.days and (scope.first or scope.last):
        raise InvalidInput("Give either a number of days or dates, not both.", field="days")
    today = tallies.today()
    first, last = scope.first, min(scope.last or today, today)
    if not (first or scope.last):
        first = tallies.first_day(scope.days or USUAL_DAYS)
    elif not first:
        began = Entry.objects.aggregate(at=Min("at"))["at"]
        first = min(began.date(), last) if began else last
    if first > last:
        ending = "today" if last == today else "its last day"
        raise InvalidInput(f"The period begins on {first}, which is after {ending}.", field="first")
    return Scope(first=first, last=last, agent=scope.agent)


def _changes(scope: Scope, kinds: list[str], rows: int) -> Listing[Milestone]:
    found = scope.narrow(Entry.objects.filter(kind__in=kinds), "at")
    entries = list(found.order_by("-seq")[:rows])
    hashes = [
        [it.texts[name] for name in ("note", "override", "reason") if name in it.texts] for it in entries
    ]
    load = texts.loader({key for keys in hashes for key in keys})
    changes = []
    for entry, keys in zip(entries, hashes, strict=True):
        data = entry.readable.get("data", {})
        changes.append(
            Milestone(
                seq=entry.seq,
                at=entry.at,
                agent=entry.agent,
                summary=entry.summary,
                by=entry.readable.get("actor", {}).get("label", entry.actor),
                rehearsal_passed=bool(data.get("passed")) if data.get("rehearsal") else None,
                remarks=[mask(load(key) or "Erased") for key in keys],
            )
        )
    return Listing(changes, found.count())


def _overrules(found: QuerySet[Decision], rows: int, by: Actor) -> Listing[Overrule]:
    latest = list(found.order_by("-created_at", "-id").prefetch_related("approvals")[:rows])
    private = privacy.hidden((it.id for it in latest), by=by)
    overrules = [
        Overrule(
            decision=it.id,
            at=it.decided_at,
            agent=it.agent,
            action=it.action,
            environment=it.environment,
            verdict=it.verdict,
            outcome=it.outcome,
            by=[*(each.signer for each in it.approvals.all() if it.outcome == "allow"), it.signer],
            # Nobody overrules without a reason.
            reason=privacy.PRIVATE if it.id in private else it.signer_reason or "Erased",
        )
        for it in latest
    ]
    return Listing(overrules, found.count())
