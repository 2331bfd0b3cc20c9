"""Lets one writer in at a time, on either database."""

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from governance.core import turns

#: Where PostgreSQL tells every listening process of a commit.
CHANNEL = "workbench_commits"
#: Is set after each commit that this process hears of.
committed = threading.Event()

# The timeout keeps a frozen process from holding the lock. It is no start-up option, which PgBouncer would refuse.
_LOCK = (
    "SELECT set_config('idle_in_transaction_session_timeout', '20s', true), "
    f"pg_advisory_xact_lock({0x776F726B}), pg_notify('{CHANNEL}', '')"
)
#: As PostgreSQL's `commit_delay`: while so many writers are in line, a sync waits for some of them.
_SIBLINGS, _LONGEST_DELAY = 5, 0.02
_guard = threading.Lock()
_line: deque[threading.Lock] = deque()
_drained = threading.Event()
_syncing = threading.Lock()
_unsynced: set[object] = set()


@contextmanager
def exclusive_transaction(database: BaseDatabaseWrapper) -> Iterator[None]:
    """On SQLite its commit is not on the disk until `sync`."""
    if database.vendor == "sqlite" and not database.in_atomic_block:
        with _turn(database), transaction.atomic():
            yield
        return
    with transaction.atomic():
        if database.vendor == "postgresql":
            with database.cursor() as cursor:
                cursor.execute(_LOCK)
        yield


def release(database: BaseDatabaseWrapper) -> None:
    pooled = database.vendor == "postgresql" or "POOL_SIZE" in database.settings_dict
    if pooled and not database.in_atomic_block:
        database.close()


@contextmanager
def _turn(database: BaseDatabaseWrapper) -> Iterator[None]:
    """Admits this process's threads in order of arrival. On SQLite's own lock, some would starve."""
    mine = threading.Lock()
    try:
        with _guard:
            if _line:
                mine.acquire()
            _line.append(mine)
        if mine.locked():
            release(database)
        mine.acquire()
        yield
        if len(_line) > 1 or turns.waiting():
            release(database)  # The next writer gets it, with the pages that it needs in the cache.
    finally:
        with _guard:
            was_first = _line[0] is mine
            _line.remove(mine)
            if was_first and _line:
                _line[0].release()
            elif not _line:
                _drained.set()


def sync(database: BaseDatabaseWrapper) -> None:
    """What `synchronous=FULL` adds to `NORMAL`, but after the turn, so that one wait for the disk serves many."""
    _unsynced.add(mine := object())
    with _syncing:
        if mine not in _unsynced:
            return
        if len(_line) >= _SIBLINGS:
            _drained.clear()
            _drained.wait(_LONGEST_DELAY)
        covered = set(_unsynced)
        try:
            log = os.open(f"{database.settings_dict['NAME']}-wal", os.O_RDWR)
            try:
                getattr(os, "fdatasync", os.fsync)(log)
            finally:
                os.close(log)
        except OSError as error:
            raise OperationalError(f"The change could not be written to the disk: {error}") from error
        _unsynced.difference_update(covered)
