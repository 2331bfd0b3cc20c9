"""Lets calls that come together share one trip to a thread, and one commit. Each costs more than a call's rows."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from django.db import connection

from governance import db

T = TypeVar("T")
R = TypeVar("R")

#: Every other writer waits for a transaction, so it stays short.
_AT_ONCE = 16


class Batches(Generic[T, R]):
    """A thread that takes what has gathered. `work` returns a result or an error for each item."""

    def __init__(self, work: Callable[[Sequence[T]], Sequence[R | Exception]]) -> None:
        self._work = work
        self._waiting: deque[tuple[T, asyncio.Future[R]]] = deque()
        self._thread = ThreadPoolExecutor(1, "gateway")
        #: Whether the thread is yet to look at what waits.
        self._called = False

    async def take(self, item: T) -> R:
        outcome: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, outcome))
        if not self._called:
            self._called = True
            self._thread.submit(self._clear)
        return await outcome

    def _clear(self) -> None:
        self._called = False
        while self._waiting:
            self._do([self._waiting.popleft() for _ in range(min(len(self._waiting), _AT_ONCE))])

    def _do(self, batch: Sequence[tuple[T, asyncio.Future[R]]]) -> None:
        items, outcomes = zip(*batch, strict=True)
        try:
            results = self._work(items)
        except Exception as error:
            results = [error] * len(items)
        outcomes[0].get_loop().call_soon_threadsafe(_tell, outcomes, results)
        db.release()


def one_by_one(work: Callable[[T], R], items: Sequence[T]) -> list[R | Exception]:
    """Each fails alone, but nobody waits again for a database that has just been found away."""
    results: list[R | Exception] = []
    for item in items:
        try:
            results.append(work(item))
        except db.OUTAGE as outage:
            connection.close()
            return results + [outage] * (len(items) - len(results))
        except Exception as error:
            results.append(error)
    return results


def all_at_once(write: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]) -> Sequence[R | Exception]:
    """`write` is one transaction. If an item spoils it, each gets its own."""
    try:
        return write(items)
    except db.OUTAGE:
        connection.close()
        raise
    except Exception:
        return one_by_one(lambda item: write([item])[0], items)


def _tell(outcomes: Sequence[asyncio.Future[Any]], results: Sequence[object]) -> None:
    for outcome, result in zip(outcomes, results, strict=True):
        if outcome.cancelled():
            continue
        if isinstance(result, Exception):
            outcome.set_exception(result)
        else:
            outcome.set_result(result)
