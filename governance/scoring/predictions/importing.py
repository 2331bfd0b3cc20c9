"""Imports forecasts and their outcomes from a table. Nothing is stored unless every row can be read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

from django.db import connections
from django.utils import timezone

from governance import db, trail
from governance.core.errors import InvalidInput
from governance.core.formats import forecasts
from governance.core.formats.forecasts import Forecast, utc_day
from governance.core.roles import Ability, Actor
from governance.core.scoring.calibration import DUE_AFTER, TRUTH
from governance.core.text import counted
from governance.core.trail.events import Event, digest
from governance.models.predictions import Prediction
from governance.models.trail import Entry
from governance.scoring.predictions import sheets, standings
from governance.scoring.predictions.records import (
    PredictionCorrected,
    PredictionSettled,
    checked_slug,
    settle,
)
from governance.scoring.predictions.sheets import SAME_CONFIDENCE
from governance.scoring.scope import start_of

#: A larger import is stored in parts, so that the gate never waits long behind it.
BATCH = 500
#: Those that were made here each get an event of their own, which takes longer.
_SETTLED_AT_ONCE = 50
# `bulk_create` would encode every value while it holds the write lock.
_FIELDS = [field for field in Prediction._meta.fields if field.name != "settled_seq"]
_UPSERT = (
    f"INSERT INTO governance_prediction ({', '.join(f'{field.column}' for field in _FIELDS)}, settled_seq) "
    f"VALUES ({'%s, ' * len(_FIELDS)}%s) ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, "
    "settled_by = excluded.settled_by, settled_at = excluded.settled_at, settled_seq = excluded.settled_seq, "
    "settled_in = excluded.settled_in"
)


@dataclass(frozen=True)
class Imported:
    added: int
    #: Open predictions, whose outcome this file gave.
    settled: int
    unchanged: int
    #: Lines whose outcome differs from the recorded one, which stands.
    differing: list[int]
    #: Rows whose question was called off.
    skipped: int
    #: What `undo_import` takes. None if nothing changed.
    id: str | None

    @property
    def summary(self) -> str:
        said = f"Added {self.added:,}, settled {self.settled:,}; {self.unchanged:,} already recorded."
        if self.skipped:
            said += f" Skipped {counted(self.skipped, 'row')} resolved as ambiguous or void."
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


class ImportUndone(Event):
    kind = "prediction.import_undone"
    removed: int
    reopened: int

    @property
    def summary(self) -> str:
        return f"Undid an import of predictions: {self.removed:,} removed, {self.reopened:,} open again"


_CHANGES = [
    event.kind for event in (PredictionsImported, ImportUndone, PredictionSettled, PredictionCorrected)
]


def import_file(data: bytes, *, name: str, agent: str = "", by: Actor) -> Imported:
    """`agent` made the forecasts. A row with the id of a stored prediction needs none."""
    by.require(Ability.SETTLE)
    agent, id = checked_slug(agent) if agent else "", db.new_id()
    every = forecasts.read(data, name=name)
    counting = [row for row in every if not row.void]
    rows = _one_an_instant(counting)
    stored = _stored(rows, agent, name)
    settled, differing = _settle_stored(stored, id, by)
    rows, added = [row for row in rows if row not in stored] if stored else rows, 0
    # Matching and encoding take most of the time, so they are never done while other writers wait.
    while rows:
        plan = _Plan(rows, agent, id, by)
        finished = plan.carry_out()
        added, settled = added + plan.added, settled + plan.settled
        if finished:
            differing = sorted(differing + plan.differing)
            break
    unchanged = len(counting) - added - settled - len(differing)
    return Imported(
        added, settled, unchanged, differing, len(every) - len(counting), id if added or settled else None
    )


def recount(agent: str) -> None:
    """Starts an agent's standings over, and keeps other writers waiting only to store them."""
    while not _recount(agent, _latest_change(agent)):
        pass


def _one_an_instant(rows: Sequence[Forecast]) -> list[Forecast]:
    """Equal rows are separate forecasts, unless they give one instant in two zones."""
    zones: dict[object, timedelta | None] = {}

    def is_twin(row: Forecast) -> bool:
        if not row.moment or (zone := row.moment.utcoffset()) is None:
            return False
        return zones.setdefault((row.moment, row.claim.casefold(), row.confidence, row.outcome), zone) != zone

    return [row for row in rows if not is_twin(row)]


def _stored(rows: Sequence[Forecast], agent: str, file: str) -> dict[Forecast, Prediction]:
    """The rows that name a stored prediction by its id, or repeat one that was made here."""
    unnamed = [row for row in rows if not row.id]
    if unnamed and not agent:
        raise InvalidInput(
            f"{file}, line {unnamed[0].line} has no id. Say who made the forecasts.", field="agent"
        )
    made = sheets.made_here(agent) if unnamed else {}
    alike = [row for row in unnamed if sheets.wording(row.claim) in made] if made else []
    new = [row for row, known in zip(alike, _recorded(alike, agent), strict=True) if known is None]
    return sheets.by_id(rows, file=file) | sheets.by_words(new, made, file=file)


def _settle_stored(stored: Mapping[Forecast, Prediction], id: str, by: Actor) -> tuple[int, list[int]]:
    """As a person would, one by one. Returns how many were settled, and the lines that differ."""
    resolved = [(row, it.id) for row, it in stored.items() if row.outcome]
    settled, differing = 0, []
    for start in range(0, len(resolved), _SETTLED_AT_ONCE):
        some, before = resolved[start : start + _SETTLED_AT_ONCE], settled
        with db.write():
            now = dict(
                Prediction.objects.filter(id__in=[key for _, key in some]).values_list("id", "outcome")
            )
            for row, key in some:
                if now.get(key) == "":
                    now[key] = str(row.outcome)
                    settle({key: now[key]}, note=row.note, in_import=id, by=by)
                    settled += 1
                elif now.get(key) != row.outcome:
                    differing.append(row.line)
            if settled > before:
                trail.record(
                    PredictionsImported(subject=f"import:{id}", added=0, settled=settled - before), by=by
                )
    return settled, differing


class _Plan:
    """What a file would add and settle, as long as the agent's predictions stay as they are."""

    def __init__(self, rows: Sequence[Forecast], agent: str, id: str, by: Actor) -> None:
        self.agent, self.id, self.by, self.basis = agent, id, by, _latest_change(agent)
        self.changed: list[Prediction] = []
        self.differing: list[int] = []
        #: How many have been stored so far.
        self.added = self.settled = 0
        for row, known in zip(rows, _recorded(rows, agent), strict=True):
            if known is None or (row.outcome and not known.outcome):
                self.changed.append(_with_outcome(known or _new(row, agent, id, by), row, id, by))
            elif row.outcome and row.outcome != known.outcome:
                self.differing.append(row.line)

    def carry_out(self) -> bool:
        """False if someone changed the agent's predictions meanwhile, and the rest must be planned again."""
        batches = [self.changed[start : start + BATCH] for start in range(0, len(self.changed), BATCH)]
        if len(batches) == 1:
            return self._store(batches[0], recount=True)
        # With nothing to store, this may be the second try of an import that was killed before its recount.
        return all(map(self._store, batches)) and _recount(self.agent, self.basis)

    def _store(self, batch: Sequence[Prediction], *, recount: bool = False) -> bool:
        added = sum(it._state.adding for it in batch)
        listing = "\n".join(json.dumps([it.id, it.claim, it.confidence, it.outcome]) for it in batch)
        event = PredictionsImported(
            subject=f"import:{self.id}",
            agent=self.agent,
            added=added,
            settled=len(batch) - added,
            texts={"rows": listing},
        )
        database = connections["default"]
        encoded = [
            ([field.get_db_prep_save(getattr(it, field.attname), database) for field in _FIELDS], it.outcome)
            # In the order of the primary key, the database has the fewest pages to rewrite.
            for it in sorted(batch, key=lambda it: it.id)
        ]
        with db.write(), database.cursor() as cursor:
            if self.basis != _latest_change(self.agent):
                return False
            seq = self.basis = trail.record(event, by=self.by)
            cursor.executemany(_UPSERT, [(*values, seq if outcome else None) for values, outcome in encoded])
            if recount:
                standings.recompute(batch[:1])
        self.added, self.settled = self.added + event.added, self.settled + event.settled
        return True


def _recount(agent: str, basis: int | None) -> bool:
    counted = standings.recount("agent", agent)
    with db.write():
        if unchanged := basis == _latest_change(agent):
            standings.replace("agent", agent, counted)
    return unchanged


def _latest_change(agent: str) -> int | None:
    """The last event that could alter what an import of this agent's finds."""
    events = Entry.objects.filter(kind__in=_CHANGES, agent=agent)
    return events.order_by("-seq").values_list("seq", flat=True).first()


def _recorded(rows: Sequence[Forecast], agent: str) -> list[Prediction | None]:
    """For each row, the prediction that an earlier import made of it. Each answers for one row only."""
    earlier: dict[tuple[str, int, str], list[Prediction]] = {}
    imported = Prediction.objects.filter(agent=agent).exclude(fingerprint="")
    for it in imported.order_by("-position") if rows else ():
        earlier.setdefault((it.fingerprint, round(100 * it.confidence), it.outcome), []).append(it)

    def take(row: Forecast, tolerance: float, outcomes: Iterable[str]) -> Prediction | None:
        percents = {round(100 * (row.confidence + gap)) for gap in (-tolerance, 0, tolerance)}
        # Version 1.0.0 went by the day as it was written, whatever its zone.
        days = dict.fromkeys([row.day, row.moment and row.moment.date()])
        for key in product([_fingerprint(row, day) for day in days], percents, outcomes):
            candidates = earlier.get(key, [])
            for place in reversed(range(len(candidates))):
                if abs(candidates[place].confidence - row.confidence) <= tolerance:
                    return candidates.pop(place)
        return None

    found: list[Prediction | None] = [None] * len(rows)
    # Exact matches go first, so that a near one cannot take another row's place.
    for tolerance, outcomes in (
        ((0, ()), (SAME_CONFIDENCE, ()), (SAME_CONFIDENCE, ("", *TRUTH))) if earlier else ()
    ):
        found = [
            known or take(row, tolerance, outcomes or [row.outcome or ""])
            for row, known in zip(rows, found, strict=True)
        ]
    return found


def _fingerprint(row: Forecast, day: date | None) -> str:
    return digest(f"{day} {row.claim.casefold()}")


def _new(row: Forecast, agent: str, id: str, by: Actor) -> Prediction:
    now = timezone.now()
    due = utc_day(row.due) if row.due else row.day
    return Prediction(
        position=row.line,
        agent=agent,
        author=by.label,
        claim=row.claim,
        confidence=row.confidence,
        fingerprint=_fingerprint(row, row.day),
        added_in=id,
        created_at=min(now, start_of(row.day)) if row.day else now,
        due_at=start_of(due) if due else now + DUE_AFTER,
    )


def _with_outcome(prediction: Prediction, row: Forecast, id: str, by: Actor) -> Prediction:
    if row.outcome:
        now = timezone.now()
        prediction.outcome, prediction.settled_by, prediction.settled_in = row.outcome, by.label, id
        prediction.settled_at = min(now, start_of(row.day)) if row.day else now
    return prediction
