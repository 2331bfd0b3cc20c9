"""Records predictions, lists them, and settles them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

from django.db.models import F, QuerySet
from django.utils import timezone

from governance import db, registry, trail
from governance.access import privacy
from governance.core import text
from governance.core.errors import Conflict, InvalidInput, NotFound
from governance.core.formats.forecasts import MAX_CLAIM
from governance.core.roles import Ability, Actor
from governance.core.scoring.calibration import BINS, DUE_AFTER, checked_confidence, outcome_named
from governance.core.trail.events import Event
from governance.models.predictions import Prediction
from governance.models.runs import Run
from governance.scoring.predictions import standings
from governance.scoring.scope import Scope, start_of
from governance.storage import paging, sql
from governance.trail import reading

State = Literal["all", "open", "due", "settled"]
#: An inbox with more than this is no longer read item by item.
MAX_DUE = 99
_EVERYTHING = Scope()
_SPOKEN = "SELECT agent, step, id, model, offline FROM governance_call WHERE run_id = %s AND NOT failed"


@dataclass(frozen=True, kw_only=True)
class Expectation:
    """What an agent expects, as it said in the call named `step`."""

    step: str
    agent: str
    text: str
    confidence: float


@dataclass(frozen=True)
class Due:
    """Predictions that are settled together. `id` is one of them."""

    id: str
    title: str
    count: int
    due_at: datetime


class PredictionRecorded(Event):
    """Its text is `claim`."""

    kind = "prediction.recorded"
    confidence: float
    due_at: datetime

    @property
    def summary(self) -> str:
        return f"Recorded a prediction at {self.confidence:.0%}, due on {self.due_at:%d %b %Y}"


class PredictionSettled(Event):
    """`verdict` is the outcome. Its texts are `claim` and `note`."""

    kind = "prediction.settled"
    confidence: float

    @property
    def summary(self) -> str:
        return f"Marked a prediction at {self.confidence:.0%} as {self.verdict}"


class PredictionCorrected(PredictionSettled):
    kind = "prediction.corrected"
    was: str

    @property
    def summary(self) -> str:
        return f"Corrected a prediction's outcome from {self.was} to {self.verdict}"


def record(run: Run, claims: Sequence[Expectation]) -> None:
    """Keeps a run's predictions, which fall due together. A second time, it adds nothing."""
    with db.write(savepoint=False):
        if not claims or sql.rows("SELECT 1 FROM governance_prediction WHERE run_id = %s", run.id):
            return
        calls = sql.rows(_SPOKEN, run.id)
        now = timezone.now()
        made = []
        for position, claim in enumerate(claims):
            own = [(step == claim.step, *rest) for agent, step, *rest in calls if agent == claim.agent]
            # The call of that step, or else the agent's last.
            *_, model, offline = max(own, default=("", False))
            prediction = Prediction(
                run=run,
                position=position,
                step=claim.step,
                agent=claim.agent,
                model=model,
                offline=bool(offline),
                claim=text.excerpt(text.storable(claim.text), MAX_CLAIM),
                confidence=checked_confidence(claim.confidence),
                created_at=now,
                due_at=now + DUE_AFTER,
            )
            made.append(prediction)
        sql.add(*made)
        _record(made, by=run.actor)


def add(claim: str, *, confidence: float, by: Actor, agent: str = "", due: date | None = None) -> Prediction:
    """A person's own prediction, or one that an agent made elsewhere."""
    # An agent's record feeds the score, so only those who settle may add to it.
    by.require(Ability.EDIT if by.may(Ability.EDIT) and not agent else Ability.SETTLE)
    if due and not 1900 <= due.year < 3000:
        raise InvalidInput("The due date must be between the years 1900 and 2999.", field="due")
    now = timezone.now()
    prediction = Prediction(
        agent=checked_slug(agent) if agent else "",
        author=by.label,
        claim=text.line(claim, name="The claim", limit=MAX_CLAIM, field="claim"),
        confidence=checked_confidence(confidence),
        created_at=now,
        due_at=start_of(due) if due else now + DUE_AFTER,
    )
    with db.write():
        prediction.save()
        _record([prediction], by=by)
    return prediction


def settle(
    outcomes: Mapping[str, str], *, by: Actor, note: str = "", in_import: str = ""
) -> list[Prediction]:
    """Gives predictions, by id, their outcomes: all of them, or none."""
    by.require(Ability.SETTLE)
    if not outcomes:
        raise InvalidInput("Choose an outcome for at least one prediction.", field="outcomes")
    note = _checked_note(note)
    with db.write():
        found = sorted((get(id, by=by) for id in outcomes), key=lambda it: it.position)
        for prediction in found:
            if prediction.outcome:
                raise Conflict(
                    f"{prediction.settled_by} has already marked this prediction as {prediction.outcome}. "
                    "Make a correction to change that."
                )
            prediction.outcome = outcome_named(outcomes[prediction.id])
            prediction.note, prediction.settled_by, prediction.settled_at = note, by.label, timezone.now()
            prediction.settled_in = in_import
            event = PredictionSettled(verdict=prediction.outcome, **_facts(prediction))
            prediction.settled_seq = trail.record(event, by=by)
            prediction.save()
            standings.advance(prediction)
            for watcher in registry.load("outcome_watchers"):
                watcher({prediction: ""})
    return found


def correct(id: str, outcome: str, *, note: str, by: Actor) -> Prediction:
    """Changes an outcome. Credibility becomes what it would have been with the right one."""
    by.require(Ability.SETTLE)
    outcome, note = outcome_named(outcome), _checked_note(note)
    if not note:
        raise InvalidInput("Say why the outcome changes.", field="note")
    with db.write():
        prediction = get(id, by=by)
        was = prediction.outcome
        if not was:
            raise Conflict("This prediction is still open. Settle it instead.")
        if was == outcome:
            raise Conflict(f"This prediction is already marked as {outcome}.")
        prediction.outcome, prediction.note, prediction.settled_by = outcome, note, by.label
        prediction.settled_in = ""
        prediction.save()
        trail.record(PredictionCorrected(verdict=outcome, was=was, **_facts(prediction)), by=by)
        standings.recompute([prediction])
        for watcher in registry.load("outcome_watchers"):
            watcher({prediction: was})
    return prediction


def get(id: str, *, by: Actor) -> Prediction:
    by.require(Ability.READ)
    if found := Prediction.objects.select_related("run").filter(id=text.storable(id)).first():
        privacy.require(found.run_id or "", by=by)
        return found
    raise NotFound(f"There is no prediction {text.excerpt(text.storable(id), 40)}.")


def together_with(prediction: Prediction) -> list[Prediction]:
    """It and the others of its run."""
    if not prediction.run_id:
        return [prediction]
    return list(Prediction.objects.filter(run=prediction.run_id).order_by("position"))


def find(
    *,
    by: Actor,
    state: State = "all",
    agent: str = "",
    scope: Scope = _EVERYTHING,
    model: str = "",
    person: str = "",
    run: str = "",
    bin: int | None = None,
    cursor: str | None = None,
    limit: int = 50,
) -> paging.Page[Prediction]:
    """A period holds the settled ones that were settled in it, and others that were made in it."""
    by.require(Ability.READ)
    rows, order = {
        "all": (Prediction.objects.all(), "created_at"),
        "open": (Prediction.objects.filter(outcome=""), "due_at"),
        "due": (_due(), "due_at"),
        "settled": (Prediction.objects.filter(settled_at__isnull=False), "settled_at"),
    }[state]
    wanted = {name: value for name, value in {"agent": agent, "model": model, "run": run}.items() if value}
    if person:
        wanted |= {"agent": "", "author": person}
    rows = privacy.readable(rows, "run", by=by)
    rows = scope.narrow(rows, "settled_at" if state == "settled" else "created_at")
    if bin is not None:
        # The same product as in `bin_of`, so that rounding puts a confidence in the same bin.
        rows = rows.alias(tenths=F("confidence") * BINS).filter(tenths__gte=bin)
        rows = rows.filter(tenths__lt=bin + 1) if bin < BINS - 1 else rows
    return paging.newest_first(
        rows.filter(**wanted).prefetch_related("run"), cursor, field=order, limit=limit
    )


def due(*, by: Actor) -> list[Due]:
    """What waits for an outcome, the longest overdue first."""
    by.require(Ability.READ)
    groups: dict[str, list[tuple[str, str, datetime]]] = {}
    readable = privacy.readable(_due(), "run", by=by)
    rows = readable.values_list("id", "run", "run__title", "claim", "due_at")[: 3 * MAX_DUE]
    for id, run, title, claim, due_at in rows:
        groups.setdefault(run or id, []).append((id, title or claim or "Erased", due_at))
    return [Due(it[0][0], text.excerpt(it[0][1]), len(it), it[0][2]) for it in groups.values()][:MAX_DUE]


def due_count() -> int:
    return min(MAX_DUE, len({run or id for id, run in _due().values_list("id", "run")[: 3 * MAX_DUE]}))


def checked_slug(agent: str) -> str:
    """The known forecaster that `agent` spells in another way, as "Judge" does, or else `agent` itself."""
    name = text.line(agent, name="The agent", limit=100, field="agent")
    if Prediction.objects.filter(agent=name).exists():
        return name
    alike = (known for known, _ in reading.choices("agent") if _spelling(known) == _spelling(name))
    return max(alike, key=str.islower, default=name)


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.casefold())


def erase(run_id: str) -> None:
    Prediction.objects.filter(run=run_id).update(claim="", note="")


def _due() -> QuerySet[Prediction]:
    return Prediction.objects.filter(outcome="", due_at__lte=timezone.now()).order_by("due_at", "id")


def _record(made: Sequence[Prediction], *, by: Actor) -> None:
    if made:
        trail.record_all([(PredictionRecorded(due_at=it.due_at, **_facts(it)), by) for it in made])


def _facts(prediction: Prediction) -> dict[str, Any]:
    words = {"claim": prediction.claim, "note": prediction.note}
    return {
        "subject": f"prediction:{prediction.id}",
        "run": prediction.run_id or "",
        "agent": prediction.agent,
        "confidence": prediction.confidence,
        "texts": {name: content for name, content in words.items() if content},
    }


def _checked_note(note: str) -> str:
    return text.check(note, name="The note", field="note").strip()
