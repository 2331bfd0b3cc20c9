"""The one way to write to the database, and what the tables share."""

import logging
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection, transaction

from governance.core.errors import RunFailed

logger = logging.getLogger(__name__)
T = TypeVar("T")

#: The database is away or full, which says nothing about the work itself.
OUTAGE = (OperationalError, InterfaceError)
_WRITE_LOCK = 0x776F726B
_POLL_SECONDS = 0.1


def new_id() -> str:
    return secrets.token_hex(8)


class _Queue:
    """A lock that is handed on in order of arrival. SQLite's own lets waiting threads starve."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._waiting: deque[threading.Lock] = deque()

    @contextmanager
    def turn(self) -> Iterator[None]:
        mine = threading.Lock()
        with self._guard:
            if self._waiting:
                mine.acquire()
            self._waiting.append(mine)
        try:
            mine.acquire()
            yield
        finally:
            with self._guard:
                was_first = self._waiting[0] is mine
                self._waiting.remove(mine)
                if was_first and self._waiting:
                    self._waiting[0].release()


_writers = _Queue()
_thread = threading.local()


@contextmanager
def write() -> Iterator[None]:
    """A transaction beside which no other writer runs, so what it reads still holds when it writes.

    Every change appends to the one chain, so writers would take turns anyway. Keep it short, and
    never call a model inside it.
    """
    if getattr(_thread, "after", None) is not None:
        after = _thread.after
        count = len(after)
        try:
            with transaction.atomic():
                yield
        except BaseException:
            del after[count:]
            raise
        return
    _thread.after = after = []
    try:
        on_sqlite = connection.vendor == "sqlite"
        with _writers.turn() if on_sqlite else nullcontext(), transaction.atomic():
            if not on_sqlite:
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITE_LOCK])
            yield
    finally:
        _thread.after = None
    for action in after:
        action()


def after_write(action: Callable[[], object]) -> None:
    """Runs `action` once the present write has committed and let the next writer in; at once if there is none."""
    if writing():
        _thread.after.append(action)
    else:
        action()


def writing() -> bool:
    return getattr(_thread, "after", None) is not None


def release() -> None:
    """Hands this thread's connection back to the pool. Call it before any long wait."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()


def poll(ready: Callable[[], object], seconds: float = math.inf) -> bool:
    """Asks until `ready` says yes, or `seconds` have passed, and tells which. It holds no connection between."""
    deadline = time.monotonic() + seconds
    while not ready():
        if (left := deadline - time.monotonic()) <= 0:
            return False
        release()
        time.sleep(min(_POLL_SECONDS, left))
    return True


def persist(work: Callable[[], T], *, patience: int = 300) -> T:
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
                # No longer an outage, or a caller that also persists would pay for the same call again.
                raise RunFailed(f"The database stayed unavailable or full: {error}") from error
            logger.warning("The database is not available (%s). Trying again.", error)
            time.sleep(1)
            waited += 1
