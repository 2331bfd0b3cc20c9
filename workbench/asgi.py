"""The ASGI application: the gateway, static files, pages and sockets."""

import os
from typing import Any

import django
from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from django.urls import re_path
from django.utils.module_loading import import_string

from workbench.web import assets

os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
django.setup(set_prefix=False)


class _InOneThread(ASGIHandler):
    """All views and middleware are synchronous. Django's own handler would go back to the loop between them."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


holding = import_string("governance.live.holding.Holding")(_InOneThread())
_http = import_string("debates.gateway.app.Gateway")(assets.served_with(holding), holding.ending)


async def _no_such_socket(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


sockets = [pattern for app in settings.APPS for pattern in import_string(f"{app}.urls.sockets")]
application = ProtocolTypeRouter(
    {"http": _http, "websocket": URLRouter([*sockets, re_path("", _no_such_socket)])}  # type: ignore[arg-type]
)
