"""The ASGI application: static files, pages and sockets."""

import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import re_path

from governance.rooms import collect
from workbench import assets

os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"

_pages = assets.served_with(get_asgi_application())


async def _no_such_socket(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


sockets = [pattern for patterns in collect("sockets", "urlpatterns") for pattern in patterns]
application = ProtocolTypeRouter(
    {"http": _pages, "websocket": URLRouter([*sockets, re_path("", _no_such_socket)])}  # type: ignore[arg-type]
)
