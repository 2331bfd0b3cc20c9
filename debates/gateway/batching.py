"""Lets calls that come together share a trip to a thread, or a commit. Each costs more than a call's own work."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Generic, TypeVar

from django.db import connection

from governance import db

T = TypeVar("T")
R = TypeVar("R")

#: Another thread joins in when fewer batches than this were begun in so many seconds.
_FEW, _SECONDS = 4, 0.05


class Batches(Generic[T, R]):
    """A line that one thread works off, since several compete for Python's lock, unless slow items hold it up.

    `work` is given up to `size` items and returns their results. If it fails, it must have changed nothing.
    """

    def __init__(self, work: Callable[[Sequence[T]], Sequence[R]], *, size: int, threads: int) -> None:
        self._work, self._size, self._most = work, size, threads
        self._threads = ThreadPoolExecutor(threads, "gateway")
        self._waiting: deque[tuple[T, asyncio.Future[R | BaseException]]] = deque()
        self._guard = threading.Lock()
        self._working = self._begun = 0
        self._watched = False

    async def take(self, item: T) -> R:
        outcome: asyncio.Future[R | BaseException] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, outcome))
        self._employ(1)
        if not self._watched:
            self._watch()
        if isinstance(result := await outcome, BaseException):
            raise result
        return result

    def _watch(self, begun: int | None = None) -> None:
        self._watched = bool(self._waiting)
        if self._watched:
            if begun is not None and self._begun - begun < _FEW:
                self._employ(self._most)
            asyncio.get_running_loop().call_later(_SECONDS, self._watch, self._begun)

    def _employ(self, most: int) -> None:
        with self._guard:
            if self._working < most:
                self._threads.submit(self._clear)
                self._working += 1

    def _clear(self) -> None:
        while batch := self._next():
            items, outcomes = zip(*batch, strict=True)
            results = self._attempt(items)
            with suppress(RuntimeError):  # The loop has closed.
                outcomes[0].get_loop().call_soon_threadsafe(_tell, outcomes, results)

    def _next(self) -> list[tuple[T, asyncio.Future[R | BaseException]]]:
        with self._guard:
            self._begun += 1
            if not self._waiting:
                self._working -= 1
            return [self._waiting.popleft() for _ in range(min(len(self._waiting), self._size))]

    def _attempt(self, items: Sequence[T]) -> Sequence[R | BaseException]:
        """An item that spoils its batch fails alone."""
        try:
            return self._work(items)
        except BaseException as error:
            if isinstance(error, db.OUTAGE):
                with suppress(Exception):
                    connection.close()
            elif len(items) > 1:
                return [self._attempt([it])[0] for it in items]
            return [error] * len(items)
        finally:
            with suppress(Exception):  # The line must go on, and the next item will meet what is wrong.
                db.release()


def _tell(outcomes: Sequence[asyncio.Future[Any]], results: Sequence[object]) -> None:
    for outcome, result in zip(outcomes, results, strict=True):
        if not outcome.cancelled():
            outcome.set_result(result)
