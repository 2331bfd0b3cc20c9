"""The HTTP API: who may call it, how it fails, and its routes."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.module_loading import import_string
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import APIKeyCookie, HttpBearer
from pydantic import BaseModel

from governance import db
from governance.access import limits, sessions, tokens
from governance.access.middleware import OUTAGE_MESSAGE
from governance.api.base import Caller
from governance.core.errors import AccessEnded, Forbidden, InvalidInput, WorkbenchError, choices_hint
from governance.core.roles import Actor
from governance.core.text import MEGABYTE
from governance.core.values import unique_keys
from governance.live import holding
from governance.models.access import Person
from workbench.web.reference import Reference


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Actor | None:
        if (found := tokens.find(token)) and not holding.resumed(request):
            limits.admit(found, _size(request))
        return found.actor if found else None


def _size(request: HttpRequest) -> int:
    if request.method == "GET":
        return 0
    stated = request.META.get("CONTENT_LENGTH", "")
    return int(stated) if stated.isdecimal() else len(request.body)


class Cookie(APIKeyCookie):
    """For the pages' own scripts, with a CSRF token."""

    param_name = settings.SESSION_COOKIE_NAME

    def __call__(self, request: HttpRequest) -> Actor | None:
        # Without this, a caller with a wrong token would be told about CSRF.
        if "Authorization" in request.headers or self.param_name not in request.COOKIES:
            return None
        return super().__call__(request)

    def authenticate(self, request: HttpRequest, key: str | None) -> Actor | None:
        return request.user.actor if isinstance(request.user, Person) else None


class Unambiguous(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return json.loads(request.body, object_pairs_hook=unique_keys)


def _query_names(request: HttpRequest, arguments: dict[str, Any]) -> list[str]:
    """A route's arguments, but for those of its path and body. A GET's filters may come as one model."""
    in_path = request.resolver_match.kwargs if request.resolver_match else {}
    # A script may page every list in the same way, though the short ones come whole.
    names = ["cursor", "limit"] if request.method == "GET" else []
    for name, value in arguments.items():
        if isinstance(value, BaseModel):
            names += type(value).model_fields if request.method == "GET" else ()
        elif name not in in_path:
            names.append(name)
    return list(dict.fromkeys(names))


def _refusing_stray_parameters(route: Callable[..., Any]) -> Callable[..., Any]:
    """Passed over, the misspelt `?agnet=critic` would remove the whole workspace's budget."""

    @wraps(route)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        for name, values in request.GET.lists():
            if name not in (taken := _query_names(request, arguments)):
                hint = f" {choices_hint(name, taken)}" if taken else ""
                raise InvalidInput(f"This route takes no query parameter {name!r}.{hint}", field=name)
            if len(set(values)) > 1:
                raise InvalidInput(f"The query parameter {name!r} is given twice. Keep one.", field=name)
        return route(request, **arguments)

    return checked


def _admitting_again_after_a_wait(route: Callable[..., Any]) -> Callable[..., Any]:
    """An answer that was held back goes only to a caller who could still ask for it."""

    @wraps(route)
    def checked(request: Caller, **arguments: Any) -> Any:
        answer = route(request, **arguments)
        if arguments.get("wait"):
            if not request.auth.id.startswith("person:"):
                tokens.require_live(request.auth)
            elif not sessions.session_holder(request.session.session_key or ""):
                raise AccessEnded("You are signed out.")
        return answer

    return checked


api = NinjaAPI(
    title="Agent Workbench",
    version="1",
    urls_namespace="api",
    description="Send `Authorization: Bearer TOKEN`. An error is `{detail}`, with `field` where one is at fault.",
    auth=[Bearer(), Cookie()],
    docs=Reference(),
    parser=Unambiguous(),
)
api.add_decorator(_refusing_stray_parameters)
api.add_decorator(_admitting_again_after_a_wait)
for app in settings.APPS:
    for module in import_string(f"{app}.urls.routers"):
        api.add_router("", f"{app}.api.{module}.router")


def _error(detail: str, status: int, *, field: str = "") -> HttpResponse:
    return JsonResponse({"detail": detail} | ({"field": field} if field else {}), status=status)


@api.exception_handler(WorkbenchError)
def _refused(request: HttpRequest, error: WorkbenchError) -> HttpResponse:
    caller = getattr(request, "auth", None)
    if isinstance(error, Forbidden) and isinstance(caller, Actor) and request.method != "GET":
        tokens.record_refusal(f"{request.method} {request.path}", by=caller)
    return _error(str(error), error.http_status, field=getattr(error, "field", ""))


@api.exception_handler(AccessEnded)
def _no_longer_known(request: HttpRequest, error: AccessEnded) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=401, headers={"WWW-Authenticate": "Bearer"})


@api.exception_handler(limits.OverLimit)
def _over_a_limit(request: HttpRequest, error: limits.OverLimit) -> HttpResponse:
    limits.note(error)
    return JsonResponse({"detail": str(error)}, status=429, headers={"Retry-After": str(error.retry_after)})


@api.exception_handler(RequestDataTooBig)
def _too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    """The server has let it in as a file, but this route takes none."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // MEGABYTE
    return _error(f"The request is larger than {limit} MB. Send less at a time.", 413)


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    match cause := error.__cause__:
        case WorkbenchError():
            return _refused(request, cause)
        case RequestDataTooBig():
            return _too_large(request, cause)
        case json.JSONDecodeError():
            return _error(f"The body is not JSON. {cause}.", error.status_code)
    return _error(str(error), error.status_code)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    places = [[str(part) for part in it["loc"][2 if it["loc"][0] == "body" else 1 :]] for it in error.errors]
    problems = [
        f"{'.'.join(place) or 'body'}: {it['msg']}" for place, it in zip(places, error.errors, strict=True)
    ]
    return _error("; ".join(problems[:5]), 422, field=".".join(places[0]))


@api.exception_handler(AuthenticationError)
def _unknown_caller(request: HttpRequest, error: HttpError) -> HttpResponse:
    detail = "Send a valid token as `Authorization: Bearer TOKEN`. `workbench token create` makes one."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


for outage in db.OUTAGE:
    api.add_exception_handler(outage, lambda request, error: _error(OUTAGE_MESSAGE, 503))
