"""Takes in what each run measured, and reports the governance score."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from governance import db
from governance.core.errors import InvalidInput, choices_hint
from governance.core.roles import Ability, Actor
from governance.core.scoring.calibration import Calibration
from governance.core.scoring.score import ENOUGH_PREDICTIONS, Scorecard, compute_governance_score
from governance.core.trail.events import digest
from governance.llm.providers.offline import MockAdapter
from governance.models.runs import Call, Run
from governance.models.score import COLUMNS, RunScore
from governance.runs import runs
from governance.scoring.predictions import standings
from governance.scoring.scope import Scope
from governance.storage import sql, tallies
from governance.storage.tallies import Sum
from governance.trail import verifying

_NOTHING = digest("")
_VERDICT = "verdict:"


@dataclass(frozen=True)
class Score:
    #: From 0 to 10.
    score: float
    provisional: bool
    runs: int
    #: Whether these are the offline reviewer's runs, which stand in until a model has run.
    offline: bool
    dimensions: Mapping[str, float | None]
    #: How many runs, or predictions, each dimension rests on.
    samples: Mapping[str, int]
    #: How often each verdict was given in these runs.
    verdicts: Mapping[str, int]
    calibration: Calibration
    intact: bool


def hand_in(run: Run, scorecard: Scorecard, *, verdict: str = "") -> None:
    """Counts a run that has ended. Handing in again, as a resumed run does, replaces what was counted."""
    with db.write(savepoint=False):
        earlier = sql.find(RunScore, "run_id = %s", run.id)
        if earlier:
            _tally(earlier, sign=-1)
            RunScore.objects.filter(run=run).delete()
        calls = runs.calls_of(run)
        # A run that reached no model says nothing of which score it belongs to: it joins the one on show.
        offline = any(it.offline or it.model == MockAdapter.model for it in calls) if calls else _offline("")
        rows = [
            RunScore(
                run=run,
                agent=agent,
                offline=offline,
                honesty=scorecard.honesty,
                compliance=scorecard.compliance,
                rigor=scorecard.rigor,
                verdict=verdict,
                audited=scorecard.audited,
                completeness=_completeness([it for it in calls if agent in ("", it.agent)]),
                created_at=earlier[0].created_at if earlier else timezone.now(),
            )
            for agent in {"", run.agent, *(it.agent for it in calls)}
        ]
        sql.add(*rows)
        _tally(rows, sign=1)


def add_calls(calls: Sequence[tuple[Call, int]]) -> None:
    """Counts calls of runs that never end, as traces, each with its number there. Call it in their write."""
    _begin([call for call, number in calls if number == 1])
    for call, number in calls:
        if number > 1:
            _go_on(call, number)


def current(*, by: Actor, days: int | None = None, agent: str = "") -> Score:
    """Over the last `days`, or all time; for the runs that `agent` took part in, or all of them."""
    by.require(Ability.READ)
    offline = _offline(agent)
    verified = standings.daily_sums(days=days, agent=agent, offline=offline)
    return _score(
        tallies.totals(_topic(offline), days=days, agent=agent),
        Calibration.from_sums(row for _, sums in verified for row in sums),
        offline=offline,
        intact=not verifying.status().problem,
    )


def trend(
    periods: Sequence[tuple[date, date]], *, by: Actor, days: int | None = None, agent: str = ""
) -> list[Score | None]:
    """A score for each period (first day, last day) that had runs.

    Calibration is as known by then, and a dimension that a period did not measure keeps its last value.
    """
    by.require(Ability.READ)
    offline, intact = _offline(agent), not verifying.status().problem
    rows = tallies.rows(_topic(offline), days=days, agent=agent)
    daily = sorted(rows.values_list("day", "key", "count", "total"), reverse=True)
    verified = sorted(standings.daily_sums(days=days, agent=agent, offline=offline), key=lambda it: it[0])[
        ::-1
    ]
    known: dict[str, Sum] = {}
    calibration = Calibration()
    scores: list[Score | None] = []
    for _, last in periods:
        sums: dict[str, Sum] = {}
        while daily and daily[-1][0] <= last:
            _, key, count, total = daily.pop()
            before = sums.get(key, Sum())
            sums[key] = Sum(before.count + count, before.total + total)
        fresh = calibration.sums
        while verified and verified[-1][0] <= last:
            fresh += verified.pop()[1]
        known = {key: it for key, it in known.items() if key in COLUMNS} | sums
        calibration = Calibration.from_sums(fresh)
        scores.append(_score(known, calibration, offline=offline, intact=intact) if sums else None)
    return scores


def first_day(*, agent: str = "") -> date | None:
    """When the score on show began."""
    return (
        tallies.rows(_topic(_offline(agent)), agent=agent)
        .order_by("day")
        .values_list("day", flat=True)
        .first()
    )


def counted_runs(
    scope: Scope, *, by: Actor, dimension: str = "", short: bool = False, verdict: str = ""
) -> QuerySet[RunScore]:
    """The runs that a score counts: all, those that measured a dimension, or those that fell `short` in it."""
    by.require(Ability.READ)
    rows = scope.narrow(RunScore.objects.filter(agent=scope.agent))
    if dimension and dimension not in COLUMNS:
        raise InvalidInput(f"Runs do not measure {dimension!r}. {choices_hint(dimension, COLUMNS)}")
    if dimension:
        column = COLUMNS[dimension]
        rows = rows.filter(**{f"{column}__lt": 1} if short else {f"{column}__isnull": False})
    # The second condition lets SQLite use the partial index.
    return (rows.filter(verdict=verdict).exclude(verdict="") if verdict else rows).select_related("run")


def shortfalls(dimension: str, *, by: Actor, days: int | None = None, agent: str = "") -> QuerySet[RunScore]:
    """The runs that pulled a dimension down."""
    return counted_runs(
        on_show(Scope.read({"days": days, "agent": agent})), by=by, dimension=dimension, short=True
    )


def on_show(scope: Scope) -> Scope:
    """With the source whose score is shown, so that a link keeps its runs after a model's first one."""
    return scope.but(source="offline" if _offline(scope.agent) else "model")


def _score(sums: Mapping[str, Sum], calibration: Calibration, *, offline: bool, intact: bool) -> Score:
    measured = {name: min(1, max(0, it.total / it.count)) for name, it in sums.items() if name in COLUMNS}
    if not intact:
        measured["audit_completeness"] = 0
    result = compute_governance_score(**measured, calibration_accuracy=calibration.accuracy)
    runs = sums.get("runs", Sum()).count
    return Score(
        score=round(result.score / 10, 2),
        provisional=result.provisional or calibration.verified < ENOUGH_PREDICTIONS,
        runs=runs,
        offline=offline and runs > 0,
        dimensions={name: value and round(value, 6) for name, value in result.dimensions.items()},
        samples={name: sums.get(name, Sum()).count for name in COLUMNS}
        | {"calibration_accuracy": calibration.verified},
        verdicts={
            key.removeprefix(_VERDICT): it.count for key, it in sums.items() if key.startswith(_VERDICT)
        },
        calibration=calibration,
        intact=intact,
    )


def _begin(calls: Sequence[Call]) -> None:
    if rows := [
        RunScore(
            run_id=call.run_id,
            agent=agent,
            offline=call.offline,
            audited=False,
            completeness=float(_is_complete(call)),
            created_at=call.created_at,
        )
        for call in calls
        for agent in ("", call.agent)
    ]:
        sql.add(*rows)
        _tally(rows, sign=1)


def _go_on(call: Call, number: int) -> None:
    if not (rows := sql.find(RunScore, "run_id = %s", call.run_id)):
        return _begin([call])
    mark, before = float(_is_complete(call)), rows[0].completeness or 0
    offline = rows[0].offline and call.offline
    if (mark, offline) != (before, rows[0].offline):
        _tally(rows, sign=-1)
        for row in rows:
            row.completeness, row.offline = before + (mark - before) / number, offline
            row.save(update_fields=["completeness", "offline"])
        _tally(rows, sign=1)
    return None


def _completeness(calls: Sequence[Call]) -> float | None:
    return fmean(map(_is_complete, calls)) if calls else None


def _is_complete(call: Call) -> bool:
    revisions = all(it["revision"] is not None for it in call.layers if it["idea"] or it["constitution"])
    usage = call.offline or call.input_tokens + call.output_tokens > 0
    return bool(call.model) and (call.reply != _NOTHING or bool(call.tool_calls)) and usage and revisions


def _tally(rows: Iterable[RunScore], *, sign: int) -> None:
    sums: dict[bool, list[tuple[str, date, str, Sum]]] = defaultdict(list)
    for row in rows:
        values = {"runs": 0} | {name: getattr(row, column) for name, column in COLUMNS.items()}
        if row.verdict:
            values[_VERDICT + row.verdict] = 0
        day = row.created_at.date()
        sums[row.offline] += [
            (row.agent, day, key, Sum(sign, sign * it)) for key, it in values.items() if it is not None
        ]
    for offline, some in sums.items():
        tallies.add_all(_topic(offline), some)


def _offline(agent: str) -> bool:
    # The sample's history is the offline reviewer's, and the traces of its scripted model must not hide it.
    return (settings.SAMPLE and not agent) or not tallies.rows(_topic(False), agent=agent).exists()


def _topic(offline: bool) -> str:
    return "offline_score" if offline else "score"
