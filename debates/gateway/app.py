"""The routes under /gateway. It is plain ASGI, because a Django view keeps a thread for each stream."""

import asyncio
import json
import logging
import re
import time
from contextlib import suppress
from functools import partial

from debates.core.gateway import FORMATS
from debates.core.gateway.base import Format
from debates.gateway import admission, upstream
from debates.gateway.admission import Caller
from debates.gateway.line import Line
from debates.gateway.relaying import Relay, detach
from governance import db
from governance.access import limits
from governance.core.errors import NotFound, WorkbenchError
from governance.live.holding import Application, Message, Receive, Send
from governance.live.hub import in_thread
from governance.llm.base import estimate_tokens
from governance.llm.errors import CostLimitExceeded

logger = logging.getLogger(__name__)

_CALLS = {format.path: format for format in FORMATS.values()}
_COUNTS = {"messages/count_tokens": FORMATS["messages"], "responses/input_tokens": FORMATS["responses"]}
_MODELS = re.compile(r"models(/\w[\w.:@-]*){0,3}", re.ASCII)
_OFFLINE_MODEL = {
    "id": "offline",
    "object": "model",
    "type": "model",
    "display_name": "Offline",
    "created": 0,
}


class Gateway:
    """Hands every other request to `rest`. `ending` is set when the server is told to stop."""

    def __init__(self, rest: Application, ending: asyncio.Event) -> None:
        self.rest, self.ending = rest, ending

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if not scope["path"].startswith("/gateway/"):
            return await self.rest(scope, receive, send)
        # The server cancels a request soon after its caller hangs up, and money must still be settled.
        return await asyncio.shield(detach(self._answer(scope, receive, send)))

    async def _answer(self, scope: Message, receive: Receive, send: Send) -> None:
        line, path = Line(scope, receive, send), scope["path"].removeprefix("/gateway/v1/")
        usual = FORMATS["messages" if "anthropic-version" in line.headers else "chat"]
        format = _CALLS.get(path) or _COUNTS.get(path) or usual
        try:
            await self._serve(line, format, scope["method"], path)
        except Exception as error:
            await _tell(line, format, error)
        finally:
            line.close()

    async def _serve(self, line: Line, format: Format, method: str, path: str) -> None:
        posted = method == "POST" and (path in _CALLS or path in _COUNTS)
        if not (posted or (method == "GET" and _MODELS.fullmatch(path))):
            raise NotFound(
                f"The gateway serves POST {', '.join([*_CALLS, *_COUNTS])} and GET models, under /gateway/v1. "
                "OpenAI's base URL ends in /gateway/v1, and Anthropic's in /gateway."
            )
        body, environment = await line.body(), line.headers.get("workbench-environment", "")
        identify = partial(admission.identify, line.token, environment, len(body), arrived=time.monotonic())
        if path in _CALLS:
            await Relay(line, format, self.ending).run(identify, body)
        else:
            await _pass_on(line, format, await in_thread(identify), path, body if posted else None)


async def _pass_on(line: Line, format: Format, caller: Caller, path: str, body: bytes | None) -> None:
    """A list of models or a count of tokens, neither of which costs money or is recorded."""

    def as_sent(body: bytes) -> bytes:
        return json.dumps(admission.outgoing(caller, format, admission.read(format, body))).encode()

    route = await in_thread(partial(admission.route, caller.agent, format, caller.identity.backend))
    sent = None if body is None else await in_thread(partial(as_sent, body))
    if route.backend.is_offline:
        listed = {"object": "list", "data": [_OFFLINE_MODEL], "has_more": False}
        models = listed if path == "models" else _OFFLINE_MODEL
        answer = json.dumps({"input_tokens": estimate_tokens(sent.decode())} if sent else models).encode()
    else:
        async with upstream.send(route, f"{path}?{line.query}".rstrip("?"), line.headers, sent) as (
            _,
            pieces,
        ):
            answer = b"".join([piece async for piece in pieces])
    await line.write(answer, last=True)


async def _tell(line: Line, format: Format, error: Exception) -> None:
    final = {"x-should-retry": "false"}
    if isinstance(error, upstream.Refused):
        await line.fail(format, error.http_status, str(error), error.headers, error.body)
    elif isinstance(error, limits.OverLimit):
        with suppress(*db.OUTAGE):
            await in_thread(partial(limits.note, error))
        await line.fail(format, 429, str(error), {"retry-after": str(error.retry_after)})
    elif isinstance(error, CostLimitExceeded):
        await line.fail(format, 402, str(error), final)
    elif isinstance(error, WorkbenchError):
        status = 400 if error.http_status == 422 else error.http_status
        await line.fail(format, status, str(error), final if status < 500 else {})
    elif isinstance(error, db.OUTAGE):
        await line.fail(format, 503, "The workbench's database is not available. Try again in a moment.", {})
    else:
        logger.error("A call through the gateway crashed.", exc_info=error)
        await line.fail(format, 500, "The gateway failed. Its log says why.", {})
