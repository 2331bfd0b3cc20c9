"""Takes an import back. What people have settled or corrected since then stays."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count

from django.db.models import Q, QuerySet

from governance import batches, db, registry, trail
from governance.core import text
from governance.core.errors import Conflict, NotFound
from governance.core.roles import Ability, Actor
from governance.models.predictions import Prediction
from governance.models.trail import Entry
from governance.scoring.predictions import importing, standings
from governance.scoring.predictions.importing import ImportUndone, PredictionsImported

_EVENTS_READ = 50
_AT_ONCE = 200


@dataclass(frozen=True)
class PastImport:
    id: str
    at: datetime
    by: str
    added: int
    settled: int


@dataclass(frozen=True)
class Undone:
    removed: int
    reopened: int
    #: Those that it added, and that were settled or corrected afterwards.
    kept: int

    @property
    def summary(self) -> str:
        said = f"Removed {self.removed:,}, and opened {self.reopened:,} again."
        return said + f" Kept {self.kept:,} whose outcome was given later." * bool(self.kept)


def latest_imports(*, by: Actor) -> list[PastImport]:
    """The last few that can be undone, newest first."""
    by.require(Ability.READ)
    events = Entry.objects.filter(kind=PredictionsImported.kind).order_by("-seq")[:_EVENTS_READ]
    subjects = list(dict.fromkeys(it.subject for it in events if it.subject))[:5]
    parts: dict[str, list[Entry]] = {subject: [] for subject in subjects}
    for entry in Entry.objects.filter(subject__in=subjects):
        parts[entry.subject].append(entry)
    return [
        _past(subject.removeprefix("import:"), entries)
        for subject, entries in parts.items()
        if all(it.kind == PredictionsImported.kind for it in entries)
    ]


def undo_import(id: str, *, by: Actor) -> Undone:
    """In parts, as it was stored. If it is cut off, a second try does the rest."""
    by.require(Ability.SETTLE)
    events = Entry.objects.filter(subject=f"import:{text.storable(id)}")
    if not events.exists():
        raise NotFound(f"There is no import {text.excerpt(text.storable(id), 40)}.")
    # The second condition of each lets the database use its partial index.
    added = Prediction.objects.filter(added_in=id, added_in__gt="")
    settled = Prediction.objects.filter(settled_in=id, settled_in__gt="").exclude(added_in=id)
    removed = reopened = 0
    for _ in batches.paced(count()):
        if not (done := _part(id, added.filter(Q(outcome="") | Q(settled_in=id)), settled, by)):
            break
        removed, reopened = removed + done.removed, reopened + done.reopened
    for agent in set(events.exclude(agent="").values_list("agent", flat=True)):
        importing.recount(agent)
    if not (removed or reopened):
        raise Conflict("Nothing of this import is left to undo.")
    return Undone(removed, reopened, added.count())


def _part(
    id: str, added: QuerySet[Prediction], settled: QuerySet[Prediction], by: Actor
) -> ImportUndone | None:
    with db.write():
        removed, reopened = list(added[:_AT_ONCE]), list(settled[:_AT_ONCE])
        if not (removed or reopened):
            return None
        Prediction.objects.filter(id__in=[it.id for it in removed]).delete()
        Prediction.objects.filter(id__in=[it.id for it in reopened]).update(
            outcome="", note="", settled_by="", settled_in="", settled_at=None, settled_seq=None
        )
        agents = {it.agent for it in (*removed, *reopened)}
        event = ImportUndone(
            subject=f"import:{id}",
            agent=agents.pop() if len(agents) == 1 else "",
            removed=len(removed),
            reopened=len(reopened),
            texts={"ids": "\n".join(it.id for it in (*removed, *reopened))},
        )
        trail.record(event, by=by)
        standings.recompute(reopened)
        was = {it: it.outcome for it in (*removed, *reopened) if it.outcome}
        for prediction in was:
            prediction.outcome = prediction.note = ""
        for watcher in registry.load("outcome_watchers"):
            watcher(was)
    return event


def _past(id: str, entries: list[Entry]) -> PastImport:
    bodies = [entry.readable for entry in entries]
    added, settled = (sum(it.get("data", {}).get(name, 0) for it in bodies) for name in ("added", "settled"))
    return PastImport(id, entries[0].at, bodies[0].get("actor", {}).get("label", ""), added, settled)
