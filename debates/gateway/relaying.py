"""One call through the gateway, from its admission to the last byte of its answer."""

import asyncio
import logging
import random
from collections.abc import Callable, Collection, Coroutine
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

from django.utils import timezone

from debates.core.gateway.base import Format, Json, Reply
from debates.core.gateway.threads import History
from debates.gateway import admission, recording, releasing, storing, upstream
from debates.gateway.admission import Admitted, Caller
from debates.gateway.batching import Batches
from debates.gateway.line import Line
from debates.models.traces import TraceCall
from governance import db
from governance.core.errors import Cancelled, RunFailed
from governance.live.hub import in_thread
from governance.live.waiting import Watch
from governance.llm.prices import Tokens
from governance.llm.providers.exchange import under_way

logger = logging.getLogger(__name__)

_OFFLINE = (
    "[Offline backend] No model wrote this. The gateway recorded your request for the agent {agent}. "
    "Give the agent a backend, and release it if it has releases, to get a model's replies and tool calls."
)
_OUTAGE_PATIENCE = 300
#: The event loop keeps only weak references to tasks.
_background: set[asyncio.Task[None]] = set()
#: Bytes. Masking so few takes the event loop less time than handing them to a thread.
_SHORT = 16_000
_errands = Batches[Callable[[], Any], Any](lambda works: [it() for it in works], size=1, threads=8)
# Every other writer waits for a transaction, so it stays short.
_storing = Batches(storing.store, size=16, threads=1)


def detach(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """Runs `work` to its end, whatever becomes of the request."""
    _background.add(task := asyncio.create_task(work))
    task.add_done_callback(_background.discard)
    return task


class Stopping(RunFailed):
    http_status = 503


class Relay:
    """`ending` is set when the server is told to stop."""

    def __init__(self, line: Line, format: Format, ending: asyncio.Event) -> None:
        self.line, self.format, self.ending = line, format, ending

    async def run(self, identify: Callable[[], Caller], body: bytes) -> None:
        with under_way():
            caller, request, admitted = await _errands.take(partial(self._enter, identify, body))
        line, reply = self.line, self.format.reply(request)
        line.streamed = reply.streamed
        if not isinstance(admitted, Admitted):
            row, raw = admitted
            line.extra["workbench-trace-id"] = row.trace_id
            if (said := reply.feed(raw)) or line.streamed:
                await line.write(said)
            reply.finish()
            line.keep_alive(reply.keep_alive)
            return await self._gate(row, reply, caller, request)

        line.extra["workbench-trace-id"] = admitted.exchange.trace
        row = await self._call(admitted, reply, caller)
        if reply.calls and row.enforced:
            return await self._gate(row, reply, caller, request)
        if reply.calls:
            await in_thread(partial(releasing.watch, row, reply, by=caller.actor))
        await line.write(reply.untouched(), last=True)
        if recording.is_final(reply) and random.random() < caller.agent.audit_share:
            await in_thread(partial(recording.audit, row, reply, caller.agent, caller.identity))
        return None

    def _enter(
        self, identify: Callable[[], Caller], body: bytes
    ) -> tuple[Caller, Json, Admitted | tuple[TraceCall, bytes]]:
        """A new call, or for a retry its held reply."""
        caller, format, headers = identify(), self.format, self.line.headers
        if self.line.gone.done():
            raise Cancelled("The caller hung up while the call waited its turn.")
        request, trace = admission.read(format, body), headers.get("workbench-trace", "")
        asker = f"{caller.actor.id} {caller.environment} {format.name} {trace!a} "
        key = sha256(asker.encode() + body).hexdigest()
        held = releasing.rejoin(key) if headers.get("x-stainless-retry-count", "0") != "0" else None
        return caller, request, held or admission.admit(caller, format, request, trace=trace, retry_key=key)

    async def _call(self, admitted: Admitted, reply: Reply, caller: Caller) -> TraceCall:
        """Reads the reply and records it, however it ends."""
        reading = asyncio.create_task(self._read(admitted, reply))
        with under_way():
            await asyncio.wait([reading, self.line.gone], return_when=asyncio.FIRST_COMPLETED)
        failure = Cancelled("The caller hung up.") if reading.cancel() else reading.exception()
        await asyncio.wait([reading])
        # An unstreamed reply is paid for even if it never arrives.
        charged = reply.raw or isinstance(failure, Cancelled)
        used = reply.received.tokens(prompt=admitted.prompt, room=admitted.room) if charged else Tokens()
        usd = admitted.price.of(*used) if admitted.price else None if charged else 0.0
        admitted.ledger.settle(admitted.reserved, usd, finished=not failure)
        prepare = partial(
            recording.prepare,
            admitted.exchange,
            reply,
            used=used,
            ledger=admitted.ledger,
            hold=caller.agent.hold,
        )
        try:
            finish = partial(prepare, failure=failure)
            short = len(admitted.body) + len(reply.received.written) < _SHORT and len(reply.raw) < 4 * _SHORT
            row = await _storing.take(finish() if short else await _errands.take(finish))
        except Exception as error:
            # It was paid for, and its money is still held.
            lost = failure or RunFailed(f"The reply could not be recorded, so it was not released: {error}")
            detach(_keep_trying(lambda: storing.store([prepare(failure=lost)])))
            raise
        if failure:
            raise failure
        return row

    async def _read(self, admitted: Admitted, reply: Reply) -> None:
        line, route = self.line, admitted.route
        if route.backend.is_offline:
            text = _OFFLINE.format(agent=admitted.exchange.agent)
            if said := reply.feed(self.format.answer(text, id=admitted.exchange.id, streamed=line.streamed)):
                await line.write(said)
            return reply.finish()
        path = f"{self.format.path}?{line.query}".rstrip("?")
        async with upstream.send(route, path, line.headers, admitted.body) as (headers, pieces):
            line.extra |= headers
            if line.streamed:
                line.keep_alive(reply.keep_alive)
            async for piece in pieces:
                if said := reply.feed(piece):
                    await line.write(said)
                if reply.over:
                    # Only a connection that was read to its end can be used again.
                    with suppress(Exception):
                        async with asyncio.timeout(0.1):
                            await anext(pieces, None)
                    break
            reply.finish()
        if not line.streamed:
            line.keep_alive(reply.keep_alive)
        return None

    async def _gate(self, row: TraceCall, reply: Reply, caller: Caller, request: Json) -> None:
        by = caller.actor

        def release() -> dict[int, str]:
            scope = recording.scope_of(by.agent, caller.environment)
            return releasing.release(row, reply, History(self.format, request, scope=scope), by=by)

        try:
            ids = await in_thread(partial(releasing.propose, row, reply, by=by))
            await self._hold(
                row, partial(releasing.is_settled, ids, by=by), {*ids, by.id, f"agent:{by.agent}"}
            )
            withheld = await in_thread(release)
        except Exception:
            with suppress(*db.OUTAGE):
                await in_thread(partial(releasing.leave, row))
            raise
        there = not self.line.gone.done()
        await self.line.write(reply.release(withheld), last=True)
        if there and len(withheld) < len(reply.calls):
            await _keep_trying(partial(releasing.mark_written, row))

    async def _hold(self, row: TraceCall, is_settled: Callable[[], bool], topics: Collection[str]) -> None:
        """Sleeps, with no thread, until every decision is settled or the hold is over."""
        assert row.held_until
        ending = asyncio.create_task(self.ending.wait())
        try:
            while True:
                watch = await in_thread(partial(Watch, topics))
                try:
                    settled, pause = await in_thread(is_settled), 60
                except db.OUTAGE:
                    settled, pause = False, 1
                except BaseException:
                    watch.close()
                    raise
                left = (row.held_until - timezone.now()).total_seconds()
                if not settled and left > 0:
                    woken: list[asyncio.Future[Any]] = [
                        asyncio.wrap_future(watch.touched),
                        self.line.gone,
                        ending,
                    ]
                    await asyncio.wait(woken, timeout=min(left, pause), return_when=asyncio.FIRST_COMPLETED)
                watch.close()
                if self.line.gone.done():
                    raise Cancelled("The caller hung up.")
                if settled or left <= 0:
                    return
                if ending.done():
                    raise Stopping("The server is stopping, and released nothing. Send the request again.")
        finally:
            ending.cancel()


async def _keep_trying(write: Callable[[], object]) -> None:
    for _ in range(_OUTAGE_PATIENCE):
        with suppress(*db.OUTAGE):
            await in_thread(write)
            return
        await asyncio.sleep(1)
    logger.error("The database stayed unavailable, so a call through the gateway is not fully recorded.")
