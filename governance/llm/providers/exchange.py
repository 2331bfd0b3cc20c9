"""One try at a streamed call. It is read on another thread, so that its caller can always walk away."""

import threading
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from governance.core import turns
from governance.core.text import storable
from governance.llm.base import Request
from governance.llm.providers import loop
from governance.llm.wire.faults import Fault
from governance.llm.wire.received import Received

#: How often the caller passes on new text, and looks whether it should stop.
BEAT_SECONDS = 0.04
#: A try may last this many timeouts, and a second more for each token that has arrived.
DEADLINE = 10
#: No token is this long on average: a service that sends more has ignored the output limit.
_LONGEST_TOKEN = 40
_under_way: set[object] = set()


@contextmanager
def under_way() -> Iterator[None]:
    """Around each call that is being read, or is about to be."""
    _under_way.add(this := object())
    try:
        yield
    finally:
        _under_way.remove(this)


def breather() -> float:
    """How long text may gather before it is handled: no time, until the process is so busy that it counts."""
    busy = len(_under_way) + 4 * turns.waiting()
    return min(busy / 1000, 0.4) if busy > 20 else 0


class Exchange(Received):
    def __init__(self, request: Request, room: int) -> None:
        super().__init__()
        self.request = request
        self.room = room
        #: The parts of the request that could be left out, should the service turn them down.
        self.optional: set[str] = set()
        self._alive_at = time.monotonic()

    def alive(self) -> None:
        """Notes that something has arrived, if only a ping."""
        self._alive_at = time.monotonic()

    @under_way()
    def run(self, read: Coroutine[Any, Any, None], *, timeout: float) -> None:
        """Returns once the reply is over, or raises `Fault` or `Cancelled`. Leaving early hangs up."""
        over, started = threading.Event(), time.monotonic()
        reading = loop.submit(read)
        reading.add_done_callback(lambda _: over.set())
        shown = ""
        try:
            while True:
                finished = over.wait(max(BEAT_SECONDS, breather()))
                if (text := self.answer) != shown:
                    shown = text
                    self.request.on_text(storable(text))
                if finished:
                    break
                self.request.raise_if_stopped()
                now, size = time.monotonic(), len(self.written)
                if size > max(self.room * _LONGEST_TOKEN, 100_000):
                    self.ending = "cut_off"
                    return
                if now - self._alive_at > timeout:
                    raise Fault("timeout")
                if now - started > DEADLINE * timeout + min(size / 4, self.room):
                    late = f"had not finished after {now - started:,.0f} s."
                    raise Fault("timeout", advice=f"{late} Try again, or raise the backend's timeout.")
        finally:
            reading.cancel()
        reading.result()
        if self.ending is None:
            raise Fault("ended_early", self.detail, retry=True)
