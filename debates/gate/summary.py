"""The gate in figures, in the same few queries however many decisions there are."""

from dataclasses import dataclass
from datetime import UTC, datetime, time

from django.db.models import Count, Q, QuerySet

from debates.core.replies import VERDICTS
from debates.models.decisions import Decider, Decision, Result
from governance import tallies
from governance.core.roles import Ability, Actor
from governance.models.predictions import Prediction


@dataclass(frozen=True)
class Summary:
    decisions: int
    outcomes: dict[str, int]
    verdicts: dict[str, int]
    decided_by: dict[str, int]
    overruled: int
    #: Allowed actions whose result is known, and those of them that went badly.
    known_approvals: int
    bad_approvals: int
    median_wait_seconds: float | None


def summarise(*, days: int | None = None, agent: str = "", by: Actor) -> Summary:
    by.require(Ability.READ)
    period = Decision.objects.filter(agent=agent) if agent else Decision.objects.all()
    if days is not None:
        period = period.filter(created_at__gte=datetime.combine(tallies.first_day(days), time.min, UTC))
    settled = {key: it.count for key, it in tallies.totals("gate", days=days, agent=agent).items()}
    outcomes = {name: settled.get(f"outcome:{name}", 0) for name in ("allow", "deny")}
    outcomes["pending"] = period.filter(outcome="pending").count()
    known, bad = _results(period)
    return Summary(
        decisions=sum(outcomes.values()),
        outcomes=outcomes,
        verdicts={name: settled.get(f"verdict:{name}", 0) for name in VERDICTS},
        decided_by={name: settled.get(f"by:{name}", 0) for name in Decider.values},
        overruled=settled.get("overruled", 0),
        known_approvals=known,
        bad_approvals=bad,
        median_wait_seconds=_median_wait(period),
    )


def count(decision: Decision, *keys: str) -> None:
    """Adds to the sums of the day on which it was proposed. Call it in the write that makes `keys` true."""
    day, one = decision.created_at.date(), tallies.Sum(1)
    tallies.add_all("gate", [(agent, day, key, one) for agent in {"", decision.agent} for key in keys])


def count_settled(decision: Decision) -> None:
    overruled = ["overruled"] * decision.overruled
    count(decision, f"outcome:{decision.outcome}", f"by:{decision.decided_by}", *overruled)


def with_result(*, bad: bool = False) -> Q:
    """Decisions with a known result, or only the bad ones. A debate's is its analyst's "it will work"."""
    said = Prediction.objects.filter(step="assessment", settled_at__isnull=False)
    if not bad:
        return Q(id__in=said.values("run")) | Q(result__gt="")
    return Q(id__in=said.filter(outcome="incorrect").values("run")) | Q(result=Result.BAD, result__gt="")


def _results(period: QuerySet[Decision]) -> tuple[int, int]:
    found = period.filter(with_result()).aggregate(
        known=Count("id", filter=Q(outcome="allow")),
        bad=Count("id", filter=Q(outcome="allow") & with_result(bad=True)),
    )
    return found["known"], found["bad"]


def _median_wait(period: QuerySet[Decision]) -> float | None:
    waits = period.filter(waited_seconds__isnull=False).order_by("waited_seconds")
    middle = waits.count() // 2
    return next(iter(waits.values_list("waited_seconds", flat=True)[middle : middle + 1]), None)
