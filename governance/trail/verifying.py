"""Verifies the trail in the database, on demand and little by little in the background."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone

from governance import db, trail
from governance.core import turns
from governance.core.roles import Ability, Actor
from governance.core.text import storable
from governance.core.trail.chain import ERASURE, Broken, Chain, Verification
from governance.models.audit import ChainStatus
from governance.models.trail import Entry
from governance.trail import texts

#: How many entries one glance, or one step of the background check, covers.
STRETCH = 1000
_BATCH = 200
_COLUMNS = (
    "seq",
    "hash",
    "previous",
    "body",
    "kind",
    "actor",
    "agent",
    "run",
    "subject",
    "verdict",
    "summary",
)


def status() -> ChainStatus:
    """What the checks so far have found. It reads one row."""
    return ChainStatus.objects.first() or ChainStatus()


def verify(*, by: Actor) -> Verification:
    """Checks every entry, its indexed copies and its texts. Only this clears an earlier finding."""
    by.require(Ability.READ)
    result = _check(0, None)
    _note(result, whole=True)
    return result


def glance() -> None:
    """Checks the latest entries: all of them, in a small workspace."""
    start = max(0, trail.head()[0] - STRETCH)
    _note(_check(start, None), joins=start <= status().seq)


def problem() -> str | None:
    """What is known, or shows in the latest entries and those that no check has covered. It writes nothing."""
    known = status()
    return known.problem or _check(max(0, min(known.seq, trail.head()[0] - STRETCH)), None).problem


def patrol() -> None:
    """Checks the entries that are new, and one stretch of the older ones, round and round."""
    turns.await_lull()
    known = status()
    if known.problem:
        return
    result = _check(known.seq, 20 * STRETCH)
    again = _check(known.revisited, STRETCH) if result.verified else result
    _note(
        result if again.verified else again, revisited=again.entries if again.entries < result.entries else 0
    )


def stored(after: int = 0) -> Iterator[tuple[Any, dict[str, str | None]]]:
    """Each later row with its texts, until none is left: so an erasure made meanwhile is among them."""
    # The time is read as text, because an edited one may be no time at all.
    entries = Entry.objects.order_by("seq").annotate(time=Cast("at", TextField()))
    rows = entries.values_list(*_COLUMNS, "time", named=True)
    batch = list((rows.filter(seq__gt=after) if after else rows)[:_BATCH])
    while batch:
        wanted = [_text_hashes(row.body) for row in batch]
        load = texts.loader({key for keys in wanted for key in keys})
        for row, keys in zip(batch, wanted, strict=True):
            yield row, {key: load(key) for key in keys}
        batch = list(rows.filter(seq__gt=batch[-1].seq)[:_BATCH])


def _text_hashes(body: str) -> list[str]:
    try:
        return [str(key) for key in json.loads(body)["texts"].values()]
    except (ValueError, LookupError, TypeError, AttributeError):
        # The chain will say what is wrong with this body.
        return []


def _check(after: int, limit: int | None) -> Verification:
    chain = Chain(after, _hash_of(after)) if after else Chain()
    problem = None
    try:
        for row, contents in stored(after):
            _compare(row, chain.add(row.hash, row.body, contents))
            if chain.seq - after == limit:
                break
        if chain.absent:
            for erasure in Entry.objects.filter(kind=ERASURE).iterator():
                chain.erased.update(erasure.event["data"].get("erased", ()))
        chain.finish()
        known = status()
        if known.seq and _hash_of(known.seq) != known.head:
            raise Broken(f"entry {known.seq} was verified earlier, and has since been removed or rewritten")
    except Broken as cause:
        problem = storable(f"{str(cause)[0].upper()}{str(cause)[1:]}.")
    return Verification(
        verified=not problem,
        entries=chain.seq,
        head=chain.head,
        erased_texts=len(chain.absent),
        problem=problem,
    )


def _hash_of(seq: int) -> str:
    return Entry.objects.filter(seq=seq).values_list("hash", flat=True).first() or ""


def _compare(row: Any, event: dict[str, Any]) -> None:
    """Pages filter by the columns, so an edited one could hide an entry whose body is whole."""
    copies = row._asdict() | {"at": _spelled(row.time)}
    originals = event | {"actor": event.get("actor", {}).get("id"), "hash": row.hash, "body": row.body}
    for column in (*_COLUMNS, "at"):
        if copies[column] != originals.get(column):
            raise Broken(
                f"the column {column!r} of entry {event['seq']} was changed: it differs from the body"
            )


def _spelled(time: str) -> str | None:
    try:
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return None


def _note(
    result: Verification, *, whole: bool = False, joins: bool = True, revisited: int | None = None
) -> None:
    with db.write():
        known = status()
        if result.problem or whole:
            known.problem = result.problem or ""
        if joins and not known.problem and result.entries > known.seq:
            known.seq, known.head = result.entries, result.head
        if revisited is not None:
            known.revisited = revisited
        known.checked_at = timezone.now()
        known.save()
