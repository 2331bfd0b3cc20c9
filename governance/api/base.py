"""What every route of the API shares."""

from typing import Generic, TypeVar

from django.http import HttpRequest
from ninja import Schema
from pydantic import ConfigDict

from governance.core.roles import Actor

T = TypeVar("T")
#: Marks an export, which `Client` hands back as bytes.
ATTACHMENT = {"Content-Disposition": "attachment"}


class Caller(HttpRequest):
    """A request that has shown a token or a sign-in cookie."""

    auth: Actor


class Body(Schema):
    """A request's JSON. A misspelt field is refused, not passed over. Frozen, it can be a route's default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Paged(Schema, Generic[T]):
    """Pass `next` as `?cursor=` for the following page."""

    items: list[T]
    next: str | None
