"""Requires a sign-in for every page, sets the content security policy, and shows errors as pages."""

import logging
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from governance import db, trail
from governance.core.errors import InvalidInput, WorkbenchError
from governance.models.access import Person
from governance.views.base import SignedInRequest

logger = logging.getLogger(__name__)

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
OUTAGE_MESSAGE = "The database is not available or is full, so nothing was changed. Try again in a moment."


class Guard:
    def __init__(self, get_response: Callable[[SignedInRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: SignedInRequest) -> HttpResponse:
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            response = _bare_error(request, "The address holds a NUL character.", 400)
        else:
            response = self.get_response(request)
        if response.status_code == 405 and (allowed := response.headers.get("Allow")):
            response = _bare_error(request, f"This address takes only {allowed}.", 405)
            response.headers["Allow"] = allowed
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_view(self, request: SignedInRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if request.path.startswith("/api/") or not getattr(view, "login_required", True):
            return None
        if isinstance(request.user, Person):
            request.actor = request.user.actor
            # Before the view reads anything, so that the page hears of every change that it may have missed.
            request.trail_head = 0 if request.htmx else trail.head()[0]
            return None
        if request.htmx:
            return refuse(request, "You are signed out. Sign in again in another tab.", 401)
        if request.method != "POST":
            return redirect_to_login(request.get_full_path())
        # A form's address may take nothing but a post, so the way back is to the page that holds the form.
        holder = urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="")
        return redirect_to_login(holder.geturl() or "/")

    def process_exception(self, request: SignedInRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, WorkbenchError):
            return refuse(request, str(error), 400 if isinstance(error, InvalidInput) else error.http_status)
        if isinstance(error, db.OUTAGE):
            logger.warning("The database is not available: %s", error)
            return _bare_error(request, OUTAGE_MESSAGE, 503)
        return None


def refuse(request: SignedInRequest, message: str, status: int) -> HttpResponse:
    """To htmx a line of text, which the page shows as a toast; to the browser a page."""
    if request.headers.get("HX-Request"):
        return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
    return render(request, "error.html", {"message": message, "status": status}, status=status)


def _bare_error(request: SignedInRequest, message: str, status: int) -> HttpResponse:
    """For errors that need no page, or cannot have one: JSON for the API, and otherwise a line of text."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, status=status, content_type="text/plain")
