"""The one way to write to the database, and what the tables share."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet

from governance.core import turns
from governance.core.errors import RunFailed
from governance.storage import write_lock

logger = logging.getLogger(__name__)
T = TypeVar("T")

#: The database is away or full, which says nothing about the work itself.
OUTAGE = (OperationalError, InterfaceError)
_BATCH_SECONDS = 0.004


def new_id() -> str:
    return secrets.token_hex(8)


class _Thread(threading.local):
    #: What follows the present write, or None outside one.
    after: list[Callable[[], object]] | None = None
    database: BaseDatabaseWrapper | None = None
    syncs_late = unsynced = False


_thread = _Thread()


@contextmanager
def write(*, savepoint: bool = True) -> Iterator[None]:
    """A transaction beside which no other writer runs, so what it reads still holds when it writes.

    Every change appends to the one chain, so writers would take turns anyway. Keep it short, and
    never call a model inside it. Inside another write it is a savepoint, or without one a part
    whose failure undoes the whole.
    """
    if (outer := _thread.after) is not None:
        count = len(outer)
        try:
            with transaction.atomic(savepoint=savepoint):
                yield
        except BaseException:
            del outer[count:]
            raise
        return
    after: list[Callable[[], object]] = []
    _thread.after = after
    try:
        with write_lock.exclusive_transaction(database := current()):
            yield
            if database.get_rollback():
                raise transaction.TransactionManagementError("A write went on after a failed statement.")
    finally:
        _thread.after = None
    _thread.unsynced = database.vendor == "sqlite" and not database.in_atomic_block
    if after or not _thread.syncs_late:
        _sync()
    write_lock.committed.set()
    for action in after:
        action()


@contextmanager
def syncing_late() -> Iterator[None]:
    """Its writes wait for SQLite's disk together: at the next `release`, and at its end.

    Use it only where all that reaches the outside comes after a `release`, as a call to a model does.
    """
    before, _thread.syncs_late = _thread.syncs_late, True
    try:
        yield
    finally:
        _thread.syncs_late = before
        _sync()


def flush() -> None:
    """Waits until all that can be read is on the disk. SQLite shows a commit to others before that."""
    if current().vendor == "sqlite":
        write_lock.sync(current())


def in_batches(items: Iterable[T], change: Callable[[T], object]) -> None:
    """Makes many changes in writes of a few milliseconds, and leaves as much time again to everyone else."""
    left = deque(items)
    while left:
        with write():
            ends = time.monotonic() + _BATCH_SECONDS
            change(left.popleft())
            while left and time.monotonic() < ends:
                change(left.popleft())
        if left and not writing():
            time.sleep(_BATCH_SECONDS + time.monotonic() - ends)


def tidy(rows: QuerySet[Any]) -> None:
    """Deletes `rows`, and keeps no writer waiting when there are none."""
    if rows.exists():
        with write():
            rows.delete()


def current() -> BaseDatabaseWrapper:
    """This thread's connection. Django takes as long to find it as SQLite takes to answer."""
    if _thread.database is None:
        _thread.database = connections[DEFAULT_DB_ALIAS]
    return _thread.database


def after_write(action: Callable[[], object]) -> None:
    """Runs `action` once the present write has committed and let the next writer in; at once if there is none."""
    if _thread.after is not None:
        _thread.after.append(action)
    else:
        action()


def writing() -> bool:
    return _thread.after is not None


def release() -> None:
    """Hands this thread's connection back to the pool, and its turn on. Call it before any long wait."""
    turns.give_up()
    write_lock.release(current())
    _sync()


def retry_on_outage(work: Callable[[], T], *, patience: int = 300) -> T:
    """Does `work`, which must be safe to repeat, waiting up to `patience` seconds in all for the database."""
    waited = 0
    while True:
        try:
            return work()
        except OUTAGE as error:
            if writing():
                raise
            connection.close()
            if waited >= patience:
                # Not raised as an outage: an outer retry would then pay for the same call again.
                raise RunFailed(f"The database stayed unavailable or full: {error}") from error
            logger.warning("The database is not available (%s). Trying again.", error)
            time.sleep(1)
            waited += 1


def _sync() -> None:
    if _thread.unsynced:
        _thread.unsynced = False
        with turns.set_aside():
            write_lock.sync(current())
