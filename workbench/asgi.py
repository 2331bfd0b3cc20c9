"""The ASGI application: static files, pages and sockets."""

import os
from importlib.resources import files
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import re_path
from servestatic import ServeStaticASGI

from governance.rooms import collect

os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"

# Browsers ask again each time, and are told when nothing changed, so an upgrade shows at once.
_pages = ServeStaticASGI(get_asgi_application(), max_age=0)
for _folder in (settings.ASSETS, files("django_htmx"), files("ninja")):
    _pages.add_files(str(_folder / "static"), prefix=settings.STATIC_URL)


async def _no_such_socket(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


sockets = [pattern for patterns in collect("sockets", "urlpatterns") for pattern in patterns]
application = ProtocolTypeRouter(
    {"http": _pages, "websocket": URLRouter([*sockets, re_path("", _no_such_socket)])}  # type: ignore[arg-type]
)
