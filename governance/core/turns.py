"""Lets the runs of one process compute one at a time, between their calls to models.

Python runs one thread at a time anyway, but every SQLite statement hands its lock on. Hundreds of threads that
compete for it lose much of their time to that, and keep pages waiting. Nothing is correct only because of a turn.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

#: A thread that keeps its turn longer is waiting for something, and loses it.
LONGEST_SECONDS = 0.05

_next = threading.Lock()
_free = threading.Event()
_free.set()
_holder: int | None = None
_waiting: set[int] = set()
_crowded_at = -math.inf


def take() -> None:
    global _holder, _crowded_at
    me = threading.get_ident()
    if _holder == me:
        return
    if _waiting:
        _crowded_at = time.monotonic()
    _waiting.add(me)
    with _next:
        _free.wait(LONGEST_SECONDS)
        _free.clear()
        _holder = me
    _waiting.discard(me)


def give_up() -> None:
    global _holder
    if _holder == threading.get_ident():
        _holder = None
        _free.set()


@contextmanager
def set_aside() -> Iterator[None]:
    """Around a short wait. A thread that had the turn lets the next one in, and then waits for another."""
    held = _holder == threading.get_ident()
    give_up()
    yield
    if held:
        take()


def waiting() -> int:
    return len(_waiting)


def await_lull(patience: float = 30) -> None:
    """For work that can be done later. It waits until no run has been in line for a second, but not for ever."""
    ends = time.monotonic() + patience
    while time.monotonic() < min(ends, _crowded_at + 1):
        time.sleep(0.25)
