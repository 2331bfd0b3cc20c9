"""Appends events to the hash chain."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from typing import Any

from django.db import OperationalError
from django.utils import timezone

from governance import db
from governance.core.errors import Conflict
from governance.core.roles import Actor
from governance.core.trail.events import GENESIS, Event, digest, entry_body
from governance.storage import sql
from governance.trail import texts

_COLUMNS = "seq, hash, previous, body, at, kind, actor, agent, run, subject, verdict, summary"
# Plain SQL, because every write in the workspace waits for this one. It appends only to the true head.
_APPEND = (
    f"INSERT INTO governance_entry ({_COLUMNS}) SELECT %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s "
    "WHERE %s = COALESCE((SELECT hash FROM governance_entry ORDER BY seq DESC LIMIT 1), %s)"
)
#: What this process appended last. It is wrong after a rollback or another process's write, and then read again.
_likely_head = 0, GENESIS
#: Events that belong to no other change. Whoever holds the lock commits all that have gathered.
_lone: deque[tuple[Event, Actor, Future[int | None]]] = deque()
_committing = threading.Lock()


def record(event: Event, *, by: Actor) -> int:
    """Returns the entry's sequence number. Inside `db.write()`, it commits with the change that it tells of."""
    if db.current().in_atomic_block:
        return record_all([(event, by)])[0]
    _lone.append((event, by, seq := Future[int | None]()))
    if not _committing.acquire(blocking=False):
        db.release()
        _committing.acquire()
    try:
        if not seq.done():
            _commit([_lone.popleft() for _ in range(len(_lone))])
    finally:
        _committing.release()
    return seq.result() or record_all([(event, by)])[0]


def record_all(events: Sequence[tuple[Event, Actor]]) -> range:
    """One or more events, each with its actor, in few statements."""
    global _likely_head
    with nullcontext() if db.writing() else db.write():
        texts.store_all(text for event, _ in events for text in event.texts.values())
        rows = _append(events, *_likely_head) or _append(events, *head())
        if not rows:
            raise Conflict("The trail's last entry is damaged. Run `workbench audit verify`.")
        _likely_head = rows[-1][:2]
    return range(rows[0][0], rows[-1][0] + 1)


def head() -> tuple[int, str]:
    """The sequence number and hash of the latest entry."""
    return next(
        iter(sql.rows("SELECT seq, hash FROM governance_entry ORDER BY seq DESC LIMIT 1")), (0, GENESIS)
    )


def _commit(gathered: Sequence[tuple[Event, Actor, Future[int | None]]]) -> None:
    """Each is told its number, or None if one of them spoilt the commit and it must try alone."""
    seqs: Sequence[int | None] = [None] * len(gathered)
    try:
        seqs = record_all([(event, by) for event, by, _ in gathered])
    except BaseException as error:
        if isinstance(error, db.OUTAGE) or not isinstance(error, Exception):
            # They may have been committed, so nobody tries again.
            for *_, told in gathered:
                told.set_exception(OperationalError(*error.args))
            raise
    for (*_, told), seq in zip(gathered, seqs, strict=True):
        told.set_result(seq)


def _append(events: Sequence[tuple[Event, Actor]], last: int, previous: str) -> list[tuple[Any, ...]]:
    """The new rows, or none if `previous` is not the hash of the present head."""
    rows, link = [], previous
    for seq, (event, by) in enumerate(events, last + 1):
        body = entry_body(event, seq=seq, previous=link, at=(at := timezone.now()), by=by)
        copies = event.kind, by.id, event.agent, event.run, event.subject, event.verdict, event.summary
        rows.append((seq, digest(body), link, body, at, *copies))
        link = rows[-1][1]
    if not sql.execute(_APPEND, *rows[0], previous, GENESIS):
        return []
    sql.insert(f"INSERT INTO governance_entry ({_COLUMNS}) VALUES {{rows}}", rows[1:])
    return rows
