"""Sends a request on to the provider. Of the caller's headers only versions and betas go with it."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from debates.core.gateway.base import MISSHAPEN, Broken, Json, load
from debates.gateway.admission import Route
from governance.core.errors import RunFailed
from governance.core.text import MEGABYTE, excerpt
from governance.llm.wire.faults import message_in, refusal

if TYPE_CHECKING:
    import httpx2

LONGEST_REPLY = 64 * MEGABYTE
_FORWARDED = ("anthropic-version", "anthropic-beta", "openai-beta")
_RETURNED = ("request-id", "x-request-id", "retry-after", "retry-after-ms", "x-should-retry")


class Refused(RunFailed):
    """The provider answered with an error. `body` is its own, if that has the format's shape."""

    def __init__(self, status: int, said: str, headers: Mapping[str, str], body: Json | None = None) -> None:
        super().__init__(said)
        self.http_status, self.headers, self.body = status, headers, body
        self.cause = refusal(status, said).cause


@asynccontextmanager
async def send(
    route: Route, path: str, headers: Mapping[str, str], body: bytes | None
) -> AsyncIterator[tuple[dict[str, str], AsyncIterator[bytes]]]:
    """Yields the headers for the caller and the body's pieces, once the provider has answered with success."""
    import httpx2

    from governance.llm.providers.pool import Pooled

    sent = {name: headers[name] for name in _FORWARDED if name in headers}
    sent |= {"content-type": "application/json", "user-agent": "agent-workbench"}
    if route.backend.adapter == "anthropic":
        sent = {"anthropic-version": "2023-06-01", "x-api-key": route.key} | sent
    elif route.key:
        sent["authorization"] = f"Bearer {route.key}"
    request = httpx2.Request("POST" if body else "GET", f"{route.url}/{path}", content=body, headers=sent)
    name = route.backend.name
    try:
        async with asyncio.timeout(route.timeout):
            response = await Pooled().handle_async_request(request)
        async with aclosing(response):
            returned = {it: response.headers[it] for it in _RETURNED if it in response.headers}
            pieces = _pieces(response, route.timeout)
            if not response.is_success:
                said = b"".join([piece async for piece in pieces]).decode(errors="replace")
                raise _refusal(route, response.status_code, route.scrubbed(said), returned)
            yield returned, pieces
    except TimeoutError:
        raise Refused(504, f"The backend {name} was silent for {route.timeout:g} seconds.", {}) from None
    except httpx2.ConnectError:
        raise Refused(502, f"The backend {name} cannot be reached.", {}) from None
    except httpx2.HTTPError:
        raise Broken(f"The connection to the backend {name} was lost.") from None
    except Broken as broken:
        raise Broken(route.scrubbed(str(broken))) from None


async def _pieces(response: "httpx2.Response", timeout: float) -> AsyncIterator[bytes]:
    pieces, size = response.aiter_bytes(), 0
    while True:
        async with asyncio.timeout(timeout):
            if not (piece := await anext(pieces, b"")):
                return
        if (size := size + len(piece)) > LONGEST_REPLY:
            raise Broken(f"The provider's reply is larger than {LONGEST_REPLY // MEGABYTE} MB.")
        yield piece


def _refusal(route: Route, status: int, said: str, headers: dict[str, str]) -> Refused:
    # Providers quote part of a key that they refuse, and a 401 would tell the caller that its token is bad.
    if refusal(status, said).cause == "key":
        told = f"The provider refused the key of the backend {route.backend.name}. Ask an admin."
        return Refused(502, told, {"x-should-retry": "false"})
    body = None
    with suppress(*MISSHAPEN):
        body = fields if (fields := load(said))["error"]["message"] else None
    return Refused(status if status >= 400 else 502, excerpt(message_in(said), 2000), headers, body)
