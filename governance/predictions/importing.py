"""Imports forecasts and their outcomes from a table, all or nothing."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from django.db import connections
from django.utils import timezone

from governance import db, trail
from governance.core import forecasts
from governance.core.calibration import DUE_AFTER, TRUTH
from governance.core.events import Event, digest
from governance.core.forecasts import Forecast
from governance.core.roles import Ability, Actor
from governance.models.predictions import Prediction
from governance.models.trail import Entry
from governance.predictions import standings
from governance.predictions.ledger import PredictionCorrected, PredictionSettled, checked_slug, start_of

# A spreadsheet saves what it shows, which may be a probability rounded to a whole percent.
_SAME_CONFIDENCE = 0.005 + 1e-9
# `bulk_create` would encode every value while it holds the write lock.
_FIELDS = [field for field in Prediction._meta.fields if field.name != "settled_seq"]
_UPSERT = (
    f"INSERT INTO governance_prediction ({', '.join(f'{field.column}' for field in _FIELDS)}, settled_seq) "
    f"VALUES ({'%s, ' * len(_FIELDS)}%s) ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, "
    "settled_by = excluded.settled_by, settled_at = excluded.settled_at, settled_seq = excluded.settled_seq"
)


@dataclass(frozen=True)
class Imported:
    added: int
    #: Open predictions from an earlier import, whose outcome this file gave.
    settled: int
    unchanged: int
    #: Lines whose outcome differs from the recorded one, which stands.
    differing: list[int]

    @property
    def summary(self) -> str:
        said = f"Added {self.added:,}, settled {self.settled:,}; {self.unchanged:,} already recorded."
        if not self.differing:
            return said
        lines = ", ".join(map(str, self.differing[:10])) + (", …" if len(self.differing) > 10 else "")
        return (
            f"{said} The outcome on line {lines} differs from the recorded one, which stands until corrected."
        )


class PredictionsImported(Event):
    """Its text `rows` lists the id, claim, confidence and outcome of each one added or settled."""

    kind = "prediction.imported"
    added: int
    settled: int

    @property
    def summary(self) -> str:
        return f"Imported predictions: {self.added:,} added, {self.settled:,} settled"


_CHANGES = [event.kind for event in (PredictionsImported, PredictionSettled, PredictionCorrected)]


def import_file(data: bytes, *, name: str, agent: str, by: Actor) -> Imported:
    by.require(Ability.SETTLE)
    agent = checked_slug(agent)
    rows = forecasts.read(data, name=name)
    # Matching and encoding take most of the time, so they are done before other writers have to wait.
    plan = _Plan(rows, agent, by)
    with db.write():
        if plan.basis != _latest_change(agent):
            plan = _Plan(rows, agent, by)
        plan.carry_out()
    return plan.result


class _Plan:
    """What a file would add and settle, as long as the agent's predictions stay as they are."""

    def __init__(self, rows: Sequence[Forecast], agent: str, by: Actor) -> None:
        self.agent, self.by, self.basis = agent, by, _latest_change(agent)
        added, settled, differing = [], [], []
        for row, known in zip(rows, _recorded(rows, agent), strict=True):
            if known is None:
                added.append(_with_outcome(_new(row, agent, by), row, by))
            elif row.outcome and not known.outcome:
                settled.append(_with_outcome(known, row, by))
            elif row.outcome and row.outcome != known.outcome:
                differing.append(row.line)
        # In the order of the primary key, the database has the fewest pages to rewrite.
        self.changed = sorted(added + settled, key=lambda it: it.id)
        self.result = Imported(
            len(added), len(settled), len(rows) - len(self.changed) - len(differing), differing
        )
        self.listing = "\n".join(
            json.dumps([it.id, it.claim, it.confidence, it.outcome]) for it in added + settled
        )
        database = connections["default"]
        self.values = [
            [field.get_db_prep_save(getattr(it, field.attname), database) for field in _FIELDS]
            for it in self.changed
        ]

    def carry_out(self) -> None:
        if not self.changed:
            return
        event = PredictionsImported(
            agent=self.agent,
            added=self.result.added,
            settled=self.result.settled,
            texts={"rows": self.listing},
        )
        seq = trail.record(event, by=self.by)
        rows = [
            (*values, seq if it.outcome else None)
            for it, values in zip(self.changed, self.values, strict=True)
        ]
        with connections["default"].cursor() as cursor:
            cursor.executemany(_UPSERT, rows)
        standings.recompute(self.changed[:1])


def _latest_change(agent: str) -> int | None:
    """The last event that could alter what an import of this agent's finds."""
    events = Entry.objects.filter(kind__in=_CHANGES, agent=agent)
    return events.order_by("-seq").values_list("seq", flat=True).first()


def _recorded(rows: Sequence[Forecast], agent: str) -> list[Prediction | None]:
    """For each row, the prediction that an earlier import made of it. Each answers for one row only."""
    earlier: dict[tuple[str, int, str], list[Prediction]] = {}
    for it in Prediction.objects.filter(agent=agent).exclude(fingerprint="").order_by("-position"):
        earlier.setdefault((it.fingerprint, round(100 * it.confidence), it.outcome), []).append(it)

    def take(row: Forecast, tolerance: float, outcomes: Iterable[str]) -> Prediction | None:
        percents = {round(100 * (row.confidence + gap)) for gap in (-tolerance, 0, tolerance)}
        for key in product([_fingerprint(row)], percents, outcomes):
            candidates = earlier.get(key, [])
            for place in reversed(range(len(candidates))):
                if abs(candidates[place].confidence - row.confidence) <= tolerance:
                    return candidates.pop(place)
        return None

    found: list[Prediction | None] = [None] * len(rows)
    # Exact matches go first, so that a near one cannot take another row's place.
    for tolerance, outcomes in (
        ((0, ()), (_SAME_CONFIDENCE, ()), (_SAME_CONFIDENCE, ("", *TRUTH))) if earlier else ()
    ):
        found = [
            known or take(row, tolerance, outcomes or [row.outcome or ""])
            for row, known in zip(rows, found, strict=True)
        ]
    return found


def _fingerprint(row: Forecast) -> str:
    return digest(f"{row.day} {row.claim.casefold()}")


def _new(row: Forecast, agent: str, by: Actor) -> Prediction:
    now = timezone.now()
    return Prediction(
        position=row.line,
        agent=agent,
        author=by.label,
        claim=row.claim,
        confidence=row.confidence,
        fingerprint=_fingerprint(row),
        created_at=min(now, start_of(row.day)) if row.day else now,
        due_at=start_of(row.day) if row.day else now + DUE_AFTER,
    )


def _with_outcome(prediction: Prediction, row: Forecast, by: Actor) -> Prediction:
    if row.outcome:
        now = timezone.now()
        prediction.outcome, prediction.settled_by = row.outcome, by.label
        prediction.settled_at = min(now, start_of(row.day)) if row.day else now
    return prediction
