"""Appends events to the hash chain."""

from contextlib import nullcontext

from django.db import connection
from django.utils import timezone

from governance import db, texts
from governance.core.events import GENESIS, Event, digest, entry_body
from governance.core.roles import Actor
from governance.live import relay

# Plain SQL, because every write in the workspace waits for this one.
_HEAD = "SELECT seq, hash FROM governance_entry ORDER BY seq DESC LIMIT 1"
_APPEND = (
    "INSERT INTO governance_entry (seq, hash, previous, body, at, kind, actor, agent, run, subject, verdict, summary) "
    "VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)"
)


def record(event: Event, *, by: Actor) -> int:
    """Returns the entry's sequence number. Inside `db.write()`, it commits with the change that it tells of."""
    with nullcontext() if db.writing() else db.write(), connection.cursor() as cursor:
        for text in event.texts.values():
            texts.store(text)
        last, previous = head()
        at = timezone.now()
        body = entry_body(event, seq=last + 1, previous=previous, at=at, by=by)
        copies = [event.kind, by.id, event.agent, event.run, event.subject, event.verdict, event.summary]
        stamp = connection.ops.adapt_datetimefield_value(at)
        cursor.execute(_APPEND, [last + 1, digest(body), previous, body, stamp, *copies])
        db.after_write(relay.ring)
    return last + 1


def head() -> tuple[int, str]:
    """The sequence number and hash of the latest entry."""
    with connection.cursor() as cursor:
        cursor.execute(_HEAD)
        seq, hash = cursor.fetchone() or (0, GENESIS)
    return seq, hash
