"""Keeping cases in sets: adding, importing, labelling and removing them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from debates.core.rehearsal import cases as core
from debates.core.rehearsal.answers import label_named
from debates.core.rehearsal.cases import MAX_CASES, Case
from debates.models.cases import CaseSet, StoredCase
from debates.rehearsals import history
from governance import db, trail
from governance.access import privacy
from governance.core import text
from governance.core.errors import Conflict, InvalidInput, NotFound, choices_hint
from governance.core.roles import SYSTEM, Ability, Actor
from governance.core.text import counted
from governance.core.trail.events import Event
from governance.models.predictions import Prediction
from governance.models.trail import Entry

STARTER = "starter"
SAVED = "saved"
_NAME = re.compile(r"\w[\w .-]{0,63}")


class CasesAdded(Event):
    kind = "case.added"
    set: str
    added: int
    relabelled: int

    @property
    def summary(self) -> str:
        more = f", and relabelled {self.relabelled:,}" if self.relabelled else ""
        return f"Added {counted(self.added, 'case')} to the set {self.set}{more}"


class CaseLabelled(Event):
    kind = "case.labelled"
    set: str
    expected: str

    @property
    def summary(self) -> str:
        return f"Labelled a case in the set {self.set}: {self.expected.replace('_', ' ') or 'no label'}"


class CasesRemoved(Event):
    kind = "case.removed"
    set: str
    removed: int

    @property
    def summary(self) -> str:
        return f"Removed {counted(self.removed, 'case')} from the set {self.set}"


@dataclass(frozen=True)
class Imported:
    """`cases` is how many the set now holds."""

    set: str
    added: int
    relabelled: int
    cases: int

    @property
    def summary(self) -> str:
        more = f" and relabelled {self.relabelled:,}" if self.relabelled else ""
        return f"Added {counted(self.added, 'case')}{more}. The set {self.set} now holds {self.cases:,}."


def sets(*, by: Actor) -> QuerySet[CaseSet]:
    """Each has its `size`, and how many of its cases are `labelled`."""
    by.require(Ability.READ)
    labelled = Count("cases", filter=~Q(cases__expected=""))
    return CaseSet.objects.annotate(size=Count("cases"), labelled=labelled).order_by("name")


def in_set(name: str, *, by: Actor) -> QuerySet[StoredCase]:
    by.require(Ability.READ)
    return privacy.readable(set_named(name).cases.order_by("position"), "source", by=by)


def set_named(name: str) -> CaseSet:
    if found := CaseSet.objects.filter(name=text.storable(name)).first():
        return found
    known = CaseSet.objects.values_list("name", flat=True)[:30]
    raise NotFound(f"There is no set {text.excerpt(name)!r}. {choices_hint(name, known)}")


def get(case_id: str, *, by: Actor) -> StoredCase:
    by.require(Ability.READ)
    if found := StoredCase.objects.select_related("set").filter(id=case_id).first():
        privacy.require(found.source, by=by)
        return found
    raise NotFound(f"There is no case {case_id}. It may have been removed, or erased with its run.")


def add(fields: Mapping[str, Any], *, set: str, by: Actor) -> StoredCase:
    by.require(Ability.EDIT)
    return _keep_one(Case.written(fields), set, by)


def from_run(run_id: str, *, set: str = SAVED, by: Actor) -> StoredCase:
    """Doing it twice gives the same case, with the label that it has by then."""
    by.require(Ability.EDIT)
    with db.write():
        case = history.case_of(run_id)
        privacy.require(case.source, by=by)
        kept = StoredCase.objects.filter(set=text.storable(set), fingerprint=case.fingerprint).first()
        if kept and kept.expected:
            return get(kept.id, by=by)
        return _keep_one(case, set, by)


def import_file(data: bytes, *, name: str, set: str, by: Actor) -> Imported:
    """Adds the cases that the set lacks, and gives those that it has the file's labels."""
    by.require(Ability.EDIT)
    return _keep(core.read(data, name=name), set, by)


def export(name: str, *, by: Actor) -> str:
    return core.as_lines(stored.value for stored in in_set(name, by=by))


def label(case_id: str, *, expected: str, note: str = "", by: Actor) -> StoredCase:
    by.require(Ability.EDIT)
    expected, note = label_named(expected), text.check(note.strip(), name="The note", field="note")
    with db.write():
        stored = get(case_id, by=by)
        _relabel(stored, expected, note)
        trail.record(CaseLabelled(subject=f"case:{case_id}", set=stored.set_id, expected=expected), by=by)
    return get(case_id, by=by)


def remove(case_id: str, *, by: Actor) -> None:
    by.require(Ability.EDIT)
    with db.write():
        stored = get(case_id, by=by)
        trail.record(CasesRemoved(subject=stored.set.subject, set=stored.set_id, removed=1), by=by)
        stored.delete()


def remove_set(name: str, *, by: Actor) -> None:
    by.require(Ability.EDIT)
    if name == STARTER:
        raise Conflict("The starter set comes with the workbench. Remove its cases one by one.")
    with db.write():
        found = set_named(name)
        trail.record(CasesRemoved(subject=found.subject, set=name, removed=found.cases.count()), by=by)
        found.delete()


def follow_predictions(was: Mapping[Prediction, str]) -> None:
    """A case takes its label from how its run turned out, unless a person has labelled it since."""
    sources = {it.run_id for it, outcome in was.items() if outcome and it.run_id}
    for stored in StoredCase.objects.filter(source__in=sources):
        labelled = Entry.objects.filter(subject=f"case:{stored.id}", kind=CaseLabelled.kind)
        if labelled.exclude(actor=SYSTEM.id).exists():
            continue
        with suppress(NotFound, Conflict):
            now = history.case_of(stored.source)
            if now.kind == stored.value.kind and (now.expected, now.note) != (
                stored.expected,
                stored.value.note,
            ):
                _relabel(stored, now.expected, now.note)
                event = CaseLabelled(subject=f"case:{stored.id}", set=stored.set_id, expected=now.expected)
                trail.record(event, by=SYSTEM)


def _keep_one(case: Case, name: str, by: Actor) -> StoredCase:
    with db.write():
        return get(
            StoredCase.objects.get(set=_keep([case], name, by).set, fingerprint=case.fingerprint).id, by=by
        )


def _keep(cases: Sequence[Case], name: str, by: Actor) -> Imported:
    name = text.line(name, name="The set's name", limit=64, field="set")
    if not _NAME.fullmatch(name):
        raise InvalidInput("Name the set with letters, digits, spaces, dots and hyphens.", field="set")
    rows = [_row(case, name) for case in cases]
    with db.write():
        home = CaseSet.objects.get_or_create(name=name)[0]
        labels = dict(home.cases.values_list("fingerprint", "expected"))
        new = [row for row in rows if row.fingerprint not in labels]
        if len(labels) + len(new) > MAX_CASES:
            raise InvalidInput(f"A set holds at most {MAX_CASES:,} cases. Start another.", field="set")
        last = home.cases.aggregate(last=Max("position"))["last"] or 0
        for position, row in enumerate(new, last + 1):
            row.position = position
        StoredCase.objects.bulk_create(new, batch_size=500)
        changed = [row for row in rows if row.expected not in ("", labels.get(row.fingerprint, row.expected))]
        for row in changed:
            _relabel(home.cases.get(fingerprint=row.fingerprint), row.expected, row.value.note)
        if new or changed:
            event = CasesAdded(subject=home.subject, set=name, added=len(new), relabelled=len(changed))
            trail.record(event, by=by)
    return Imported(name, len(new), len(changed), len(labels) + len(new))


def _row(case: Case, name: str, position: int = 0) -> StoredCase:
    return StoredCase(
        set_id=name,
        position=position,
        fingerprint=case.fingerprint,
        source=case.source,
        title=case.title,
        expected=case.expected,
        content=case.model_dump(mode="json"),
    )


def _relabel(stored: StoredCase, expected: str, note: str) -> None:
    stored.expected = expected
    stored.content |= {"expected": expected, "note": note}
    stored.save(update_fields=["expected", "content"])


def seed() -> None:
    if CaseSet.objects.get_or_create(name=STARTER, defaults={"model_labelled": True})[1]:
        StoredCase.objects.bulk_create(_row(it, STARTER, at) for at, it in enumerate(core.starter(), 1))


def erase(run_id: str) -> None:
    StoredCase.objects.filter(source=run_id).delete()
