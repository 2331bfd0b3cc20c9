"""Imports forecasts and their outcomes from a table, all or nothing."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from django.utils import timezone

from governance import db, trail
from governance.core import forecasts
from governance.core.calibration import DUE_AFTER, TRUTH
from governance.core.events import Event, digest
from governance.core.forecasts import Forecast
from governance.core.roles import Ability, Actor
from governance.models.predictions import Prediction
from governance.predictions import standings
from governance.predictions.ledger import checked_slug, start_of

# A spreadsheet saves what it shows, which may be a probability rounded to a whole percent.
_SAME_CONFIDENCE = 0.005 + 1e-9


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


def import_file(data: bytes, *, name: str, agent: str, by: Actor) -> Imported:
    by.require(Ability.SETTLE)
    agent = checked_slug(agent)
    rows = forecasts.read(data, name=name)
    with db.write():
        added, settled, differing = [], [], []
        for row, known in zip(rows, _recorded(rows, agent), strict=True):
            if known is None:
                added.append(_with_outcome(_new(row, agent, by), row, by))
            elif row.outcome and not known.outcome:
                settled.append(_with_outcome(known, row, by))
            elif row.outcome and row.outcome != known.outcome:
                differing.append(row.line)
        if changed := added + settled:
            listing = "\n".join(json.dumps([it.id, it.claim, it.confidence, it.outcome]) for it in changed)
            event = PredictionsImported(
                agent=agent, added=len(added), settled=len(settled), texts={"rows": listing}
            )
            seq = trail.record(event, by=by)
            for prediction in changed:
                prediction.settled_seq = seq if prediction.outcome else None
            Prediction.objects.bulk_create(
                changed,
                batch_size=1000,
                update_conflicts=True,
                unique_fields=["id"],
                update_fields=["outcome", "settled_by", "settled_at", "settled_seq"],
            )
            standings.recompute(changed)
    return Imported(len(added), len(settled), len(rows) - len(changed) - len(differing), differing)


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
