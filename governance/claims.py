"""Which runs this process holds, and the pulse that tells other processes that it is alive."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.models.functions import Now

from governance import db, prepared
from governance.core.errors import Cancelled
from governance.models.runs import Executor, Run, Status

logger = logging.getLogger(__name__)

PROCESS = db.new_id()
BEAT_SECONDS = 3
_LOOK_SECONDS = 0.5


class Superseded(BaseException):
    """Another process has taken the run over. It is no failure, so no job should catch it."""


_stops: dict[tuple[str, int], threading.Event] = {}
_guard = threading.Lock()
_pulse: threading.Thread | None = None
durable = False
_standing = prepared.Query(lambda id: Run.objects.filter(id=id).values_list("status", "claim"))


@contextmanager
def holding(run: Run) -> Iterator[None]:
    _stops[run.id, run.claim] = threading.Event()
    keep_pulse()
    try:
        yield
    finally:
        del _stops[run.id, run.claim]


def stop_signal(run: Run) -> threading.Event:
    """Is set soon after the run is stopped or taken over, by any process."""
    return _stops.get((run.id, run.claim)) or threading.Event()


def signal_stop(run_id: str) -> None:
    for (held, _), stop in list(_stops.items()):
        if held == run_id:
            stop.set()


def check(run: Run) -> None:
    """Raises unless this process may still go on with `run`."""
    [(status, claim)] = _standing(run.id)
    if claim != run.claim or status == Status.INTERRUPTED or (status == Status.QUEUED and claim):
        raise Superseded
    if status == Status.CANCELLED:
        raise Cancelled


def beat() -> None:
    with db.write():
        if not Executor.objects.filter(id=PROCESS).update(seen_at=Now()):
            Executor.objects.create(id=PROCESS, durable=durable, seen_at=Now())


def keep_pulse() -> None:
    global _pulse
    with _guard:
        if _pulse is None:
            _pulse = threading.Thread(target=_watch, name="pulse", daemon=True)
            _pulse.start()


def _watch() -> None:
    global _pulse
    last_beat = time.monotonic()
    while True:
        time.sleep(_LOOK_SECONDS)
        with _guard:
            if not (_stops or durable):
                _pulse = None
                connection.close()
                return
        try:
            _notice_stops()
            if time.monotonic() - last_beat > BEAT_SECONDS:
                beat()
                last_beat = time.monotonic()
        except db.OUTAGE as error:
            logger.warning("The pulse cannot reach the database: %s", error)
            connection.close()


def _notice_stops() -> None:
    if held := dict(_stops):
        going = set(Run.objects.filter(status=Status.RUNNING, executor=PROCESS).values_list("id", "claim"))
        for key in held.keys() - going:
            held[key].set()
