"""Holds the answer to a request that waits, with no thread.

Django keeps a thread for as long as it has a request. So the route answers at once and leaves a watch. Its answer
is sent when the time is up. If the watch is touched first, the request goes through Django again, which also checks
the caller's access afresh.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import nullcontext
from typing import Any
from weakref import WeakValueDictionary

from django.http import HttpRequest

from governance.core.roles import Actor
from governance.live import waiting

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]

_KEY = "workbench.hold"
#: For one caller, and for all that have been woken. Thousands may be, and other requests must still get their turn.
_PASSES_AT_ONCE = 2


class _Hold:
    def __init__(self) -> None:
        self.began = time.monotonic()
        self.left = 0.0
        self.resumed = False
        self.watch: waiting.Watch | None = None
        self.memo: dict[str, Any] = {}


def waiter(request: HttpRequest, by: Actor) -> waiting.Waiter:
    """How a route waits. On a server it never sleeps: it says that it is not ready, and is held."""
    hold = _hold_of(request)
    access = {by.id, *[f"agent:{by.agent}"] * bool(by.agent)}

    def until(
        ready: Callable[[], object], topics: Collection[str], seconds: float, *, recheck: float = 60
    ) -> bool:
        if hold is None or seconds <= 0:
            return waiting.until(ready, {*topics, *access}, seconds, recheck=recheck)
        hold.watch = waiting.Watch({*topics, *access})
        done = bool(ready())
        hold.left = 0 if done else hold.began + seconds - time.monotonic()
        return done

    return until


def resumed(request: HttpRequest) -> bool:
    """Whether this request has been through Django before, and so has been counted."""
    return bool((hold := _hold_of(request)) and hold.resumed)


def memo(request: HttpRequest) -> dict[str, Any]:
    """Lasts over a request's passes, so that a POST does its work only once."""
    return hold.memo if (hold := _hold_of(request)) else {}


def _hold_of(request: HttpRequest) -> _Hold | None:
    return getattr(request, "scope", {}).get(_KEY)


class Holding:
    """ASGI middleware."""

    def __init__(self, django: Application) -> None:
        self.django = django
        self.woken = asyncio.Semaphore(_PASSES_AT_ONCE)
        self.callers = WeakValueDictionary[bytes, asyncio.Semaphore]()
        self.ending = asyncio.Event()

    def let_go(self) -> None:
        """Answers all that are held, and holds no more."""
        self.ending.set()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if not _may_wait(scope):
            return await self.django(scope, receive, send)
        hold, body = _Hold(), [await receive()]
        while body[-1].get("more_body"):
            body.append(await receive())
        if body[-1]["type"] == "http.disconnect":
            return None
        gone, ending = asyncio.create_task(_disconnect(receive)), asyncio.create_task(self.ending.wait())
        try:
            while not gone.done():
                answer = await self._pass(scope, body, hold)
                if not await _touched(hold, gone, ending):
                    for message in answer:
                        await send(message)
                    return None
                hold.resumed = True
        finally:
            gone.cancel()
            ending.cancel()
            if hold.watch:
                hold.watch.close()

    async def _pass(self, scope: Message, parts: list[Message], hold: _Hold) -> list[Message]:
        body: asyncio.Queue[Message] = asyncio.Queue()
        for part in parts:
            body.put_nowait(part)
        answer: list[Message] = []

        async def keep(message: Message) -> None:
            answer.append(message)

        caller = dict(scope["headers"]).get(b"authorization", b"")
        own = self.callers.setdefault(caller, asyncio.Semaphore(_PASSES_AT_ONCE))
        async with own, self.woken if hold.resumed else nullcontext():
            hold.left = 0
            await self.django(scope | {_KEY: hold}, body.get, keep)
        return answer


def _may_wait(scope: Message) -> bool:
    if scope["method"] == "GET":
        return b"wait=" in scope["query_string"] and bool(scope["path"].startswith("/api/"))
    return bool(scope["path"].startswith("/api/v1/hooks/"))


async def _touched(hold: _Hold, *others: asyncio.Task[Any]) -> bool:
    if hold.watch is None or hold.left <= 0:
        return False
    touched = asyncio.wrap_future(hold.watch.touched)
    await asyncio.wait([touched, *others], timeout=hold.left, return_when=asyncio.FIRST_COMPLETED)
    hold.watch.close()
    return not touched.cancel()


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
