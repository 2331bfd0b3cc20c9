"""Serves a workspace with Daphne."""

import asyncio
import gc
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from daphne.http_protocol import HTTPFactory
from daphne.server import Server, reactor
from django.conf import settings
from django.urls import get_resolver
from twisted.internet.defer import Deferred

from debates.monitoring import exporting
from governance.access import provider, sessions
from governance.cli import terminal
from governance.core import home
from governance.core.errors import InvalidInput
from governance.core.text import MEGABYTE
from governance.runs import worker
from workbench import logs
from workbench.web.bodies import GuardedRequest

_MAX_BACKLOG = 4 * MEGABYTE
#: How long requests in flight may take once the server is told to stop.
_GRACE_SECONDS = 20


class _Connections(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: Any) -> Any:
        protocol = super().buildProtocol(address)
        protocol.requestFactory = GuardedRequest
        return protocol


class _PatientServer(Server):  # type: ignore[misc]
    """Daphne buffers without limit. Here a download waits for its reader, and a stalled socket is dropped."""

    def __init__(self, application: Any, listener: socket.socket, let_go: Callable[[], None]) -> None:
        super().__init__(
            application,
            endpoints=[listener],
            ready_callable=self._adopt,
            websocket_max_message_size=_MAX_BACKLOG,
            websocket_max_frame_size=_MAX_BACKLOG,
            websocket_handshake_timeout=30,
            request_buffer_size=MEGABYTE // 4,
            verbosity=0,
            action_logger=logs.request if settings.LOG_REQUESTS else None,
            signal_handlers=threading.current_thread() is threading.main_thread(),
        )
        # Daphne insists on an endpoint, but this socket is bound already.
        self.endpoints: list[str] = []
        self.listener, self.let_go = listener, let_go
        self.draining = False

    def _adopt(self) -> None:
        self.listener.setblocking(False)
        self.port = reactor.adoptStreamPort(self.listener.fileno(), self.listener.family, _Connections(self))
        self.listener.close()

    def kill_all_applications(self) -> Any:
        """Daphne calls this on SIGTERM and SIGINT, and the process ends once it is done."""
        return Deferred.fromFuture(asyncio.ensure_future(self._finish_requests()))

    async def _finish_requests(self) -> None:
        self.draining = True
        self.port.stopListening()
        self.let_go()
        ends = time.monotonic() + _GRACE_SECONDS
        while any(map(_in_flight, self.connections)) and time.monotonic() < ends:
            await asyncio.sleep(0.02)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message["type"] == "websocket.send" and _backlog(protocol.transport) > _MAX_BACKLOG:
            protocol.dropConnection(abort=True)
            return
        await super().handle_reply(protocol, message)
        while (
            message.get("more_body") and protocol.channel and _backlog(protocol.channel.transport) > MEGABYTE
        ):
            await asyncio.sleep(0.01)


def _in_flight(protocol: Any) -> bool:
    if not isinstance(protocol, GuardedRequest) or protocol.refused or protocol.upgraded:
        return False
    return bool((not protocol.finished and protocol.channel) or _backlog(protocol.line))


def _backlog(transport: Any) -> int:
    """Bytes not sent yet. Twisted has no public count of them, so pyproject.toml caps its version."""
    if transport is None or transport.disconnected:
        return 0
    return int(len(transport.dataBuffer) - transport.offset + transport._tempDataLen)


def serve(
    *,
    host: str,
    port: int,
    browser: bool,
    working: bool = True,
    listening: Callable[[str], None] | None = None,
) -> NoReturn:
    """`listening` is told the address, once a request to it will be answered."""
    provider.configured()  # So that a wrong setting is told now, and not to the first visitor.
    logs.start()
    exporting.check()
    by = terminal.admin()
    _allow_many_connections()
    listener = _listen(host, port)
    address = f"http://{_reachable(host)}:{listener.getsockname()[1]}"
    settings.ALLOWED_HOSTS.append(_reachable(host))
    worker.launch(working=working)
    (home.folder() / "address").write_text(address)

    from workbench.asgi import (  # After the workspace is ready, and only for this command.
        application,
        holding,
    )

    get_resolver().url_patterns  # noqa: B018 (so that the first visitor does not wait for the imports)
    gc.freeze()
    if listening:
        listening(address)
    site = settings.PUBLIC_URL or address
    terminal.say(f"Agent Workbench is running. Its data is in {home.folder()}")
    terminal.say(f"Sign in: {site}{sessions.sign_in_path(by=by)}")
    if browser:
        # A link of its own, so that the printed one still works.
        threading.Thread(
            target=webbrowser.open, args=[site + sessions.sign_in_path(by=by)], daemon=True
        ).start()

    _PatientServer(application, listener, holding.let_go).run()
    worker.end_process()


def _allow_many_connections() -> None:
    """Each agent that waits holds a socket, and the usual limit is 1,024 open files."""
    with suppress(ImportError, ValueError, OSError):
        import resource  # Windows has no such limit.

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(now, min(most, 65_536) if most > 0 else 10_240), most)
        )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else error
        raise InvalidInput(
            f"Cannot listen on {host}:{port} ({reason}). Choose another with --port."
        ) from None


def _reachable(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host
