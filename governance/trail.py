"""Appends events to the hash chain."""

from contextlib import nullcontext

from django.utils import timezone

from governance import db, prepared, texts
from governance.core.events import GENESIS, Event, digest, entry_body
from governance.core.roles import Actor
from governance.live import relay
from governance.models.trail import Entry

_head = prepared.Query(lambda: Entry.objects.order_by("-seq").values_list("seq", "hash")[:1])
# Plain SQL, because every write in the workspace waits for this one.
_APPEND = (
    "INSERT INTO governance_entry (seq, hash, previous, body, at, kind, actor, agent, run, subject, verdict, summary) "
    "VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)"
)


def record(event: Event, *, by: Actor) -> int:
    """Returns the entry's sequence number. Inside `db.write()`, it commits with the change that it tells of."""
    with nullcontext() if db.writing() else db.write():
        texts.store_all(event.texts.values())
        last, previous = head()
        at = timezone.now()
        body = entry_body(event, seq=last + 1, previous=previous, at=at, by=by)
        copies = [event.kind, by.id, event.agent, event.run, event.subject, event.verdict, event.summary]
        prepared.execute(_APPEND, last + 1, digest(body), previous, body, at, *copies)
        db.after_write(relay.ring)
    return last + 1


def head() -> tuple[int, str]:
    """The sequence number and hash of the latest entry."""
    return _head.first() or (0, GENESIS)
