"""The gate in figures, in the same few queries however many decisions there are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Q

from debates.core.debate.replies import VERDICTS
from debates.models.decisions import Decider, Decision, Result
from governance.core.roles import Ability, Actor
from governance.models.predictions import Prediction
from governance.scoring.scope import Scope
from governance.storage import tallies

_RESULTS = {"correct": Result.GOOD, "partial": Result.MIXED, "incorrect": Result.BAD}
#: Waits are counted in logarithmic steps this fine, which gives a long wait's median to within 3%.
_STEPS = 20
#: The decisions behind the figures that no single column selects, and the words for each.
ONLY = {
    "overruled": ("Overruled the judge", Q(overruled=True)),
    "known": ("Approvals with a known result", Q(outcome="allow", result__in=Result.values)),
    "bad": ("Approvals that went badly", Q(outcome="allow", result=Result.BAD)),
    "waited": ("Answered by a person", Q(waited_seconds__isnull=False)),
}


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
    period = Scope.read({"days": days, "agent": agent}).narrow(Decision.objects.all())
    settled = {key: it.count for key, it in tallies.totals("gate", days=days, agent=agent).items()}
    outcomes = {name: settled.get(f"outcome:{name}", 0) for name in ("allow", "deny")}
    outcomes["pending"] = period.filter(outcome="pending").count()
    return Summary(
        decisions=sum(outcomes.values()),
        outcomes=outcomes,
        verdicts={name: settled.get(f"verdict:{name}", 0) for name in VERDICTS},
        decided_by={name: settled.get(f"by:{name}", 0) for name in Decider.values},
        overruled=settled.get("overruled", 0),
        known_approvals=sum(settled.get(f"approval:{name}", 0) for name in Result.values),
        bad_approvals=settled.get(f"approval:{Result.BAD}", 0),
        median_wait_seconds=_median_wait(settled),
    )


def count(decision: Decision, *keys: str, times: int = 1) -> None:
    """Adds to the sums of the day on which it was proposed. Call it in the write that makes `keys` true."""
    day, added = decision.created_at.date(), tallies.Sum(times)
    tallies.add_all("gate", [(agent, day, key, added) for agent in {"", decision.agent} for key in keys])


def count_settled(decision: Decision) -> None:
    keys = [f"outcome:{decision.outcome}", f"by:{decision.decided_by}", *_result_keys(decision)]
    if decision.overruled:
        keys.append("overruled")
    if decision.waited_seconds is not None:
        keys.append(f"wait:{round(_STEPS * math.log1p(max(0, decision.waited_seconds)))}")
    count(decision, *keys)


def set_result(decision: Decision, result: str, note: str) -> None:
    count(decision, *_result_keys(decision), times=-1)
    decision.result, decision.result_note = result, note
    decision.save(update_fields=["result", "result_note"])
    count(decision, *_result_keys(decision))


def follow_predictions(was: Mapping[Prediction, str]) -> None:
    """A debated decision turned out as its analyst's "it will work" did."""
    for prediction in (it for it in was if it.step == "assessment" and it.run_id):
        for decision in Decision.objects.filter(id=prediction.run_id):
            set_result(decision, _RESULTS.get(prediction.outcome, ""), prediction.note)


def _result_keys(decision: Decision) -> list[str]:
    return [f"approval:{decision.result}"] if decision.outcome == "allow" and decision.result else []


def _median_wait(settled: dict[str, int]) -> float | None:
    steps = sorted((int(key[5:]), times) for key, times in settled.items() if key.startswith("wait:"))
    left = sum(times for _, times in steps) / 2
    for step, times in steps:
        if (left := left - times) < 0:
            return math.expm1(step / _STEPS)
    return None
