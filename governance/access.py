"""Signing in and out, and API tokens."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from governance import db, prepared, trail
from governance.core import text
from governance.core.errors import Forbidden, InvalidInput, NotFound
from governance.core.events import Event, digest
from governance.core.roles import Ability, Actor, Role
from governance.models.access import Person, SignInLink, Token

LINK_LIFE = timedelta(hours=12)
INVITATION_LIFE = timedelta(days=7)


class LinkIssued(Event):
    kind = "access.link_issued"
    username: str
    invitation: bool

    @property
    def summary(self) -> str:
        return f"Made {'an invitation' if self.invitation else 'a sign-in link'} for {self.username}"


class SignedIn(Event):
    kind = "session.signed_in"
    method: str

    @property
    def summary(self) -> str:
        return f"Signed in by {self.method}"


class SignedOut(Event):
    kind = "access.signed_out"

    @property
    def summary(self) -> str:
        return "Signed out"


class Refused(Event):
    kind = "request.refused"
    request: str

    @property
    def summary(self) -> str:
        return f"Refused {self.request}"


def record_refusal(request: str, *, by: Actor) -> None:
    trail.record(Refused(agent=by.agent, request=text.excerpt(text.storable(request))), by=by)


def sign_in_path(*, username: str = "", by: Actor) -> str:
    """A link that works once: for `username`, or else the first admin, whom a new workspace gets now."""
    by.require(Ability.ADMINISTER)
    with db.write():
        people = Person.objects.filter(is_active=True).order_by("id")
        if username:
            person = people.filter(username=username).first()
            if person is None:
                raise NotFound(f"There is no active account {username!r}.")
        else:
            person = people.filter(role=Role.ADMIN).first() or Person.objects.create_superuser("admin")
        return f"/signin/{issue_link(person, by=by)}/"


def issue_link(person: Person, *, invitation: bool = False, by: Actor) -> str:
    secret, now = secrets.token_urlsafe(24), timezone.now()
    SignInLink.objects.filter(expires_at__lte=now).delete()
    life = INVITATION_LIFE if invitation else LINK_LIFE
    SignInLink.objects.create(
        hash=digest(secret), person=person, invitation=invitation, expires_at=now + life
    )
    trail.record(LinkIssued(subject=person.actor.id, username=person.username, invitation=invitation), by=by)
    return secret


def live_link(secret: str, *, invitation: bool = False) -> SignInLink:
    live = SignInLink.objects.filter(
        expires_at__gt=timezone.now(), person__is_active=True, invitation=invitation
    )
    if link := live.filter(hash=digest(secret)).first():
        return link
    remedy = "Ask an admin" if invitation else "Run `workbench login`"
    raise Forbidden(f"This link has expired or was used already. {remedy} for a new one.")


def sign_in_by_link(request: HttpRequest, secret: str) -> None:
    with db.write():
        link = live_link(secret)
        link.delete()
        sign_in(request, link.person, method="link")


def sign_in(request: HttpRequest, person: Person, *, method: str) -> None:
    auth.login(request, person)
    trail.record(SignedIn(subject=person.actor.id, method=method), by=person.actor)


def sign_out(request: HttpRequest, *, by: Actor) -> None:
    with db.write():
        auth.logout(request)
        trail.record(SignedOut(subject=by.id), by=by)


def session_holder(session_key: str) -> Actor | None:
    request = HttpRequest()
    request.session = SessionStore(session_key)
    person = auth.get_user(request)
    return person.actor if isinstance(person, Person) else None


class TokenCreated(Event):
    kind = "access.token_created"
    name: str
    role: str
    environments: list[str]

    @property
    def summary(self) -> str:
        return f"Created the {self.role} token {self.name}"


class TokenRevoked(Event):
    kind = "access.token_revoked"
    name: str

    @property
    def summary(self) -> str:
        return f"Revoked the token {self.name}"


def token_holder(secret: str) -> Actor | None:
    return next((token.actor for token in _live_token(digest(text.storable(secret.strip())))), None)


_live_token = prepared.Query(lambda hash: Token.objects.filter(hash=hash, revoked_at=None))


def tokens(*, by: Actor) -> QuerySet[Token]:
    by.require(Ability.ADMINISTER)
    return Token.objects.order_by("-created_at")


def create_token(
    name: str, *, role: str, agent: str = "", environments: Sequence[str] = (), by: Actor
) -> tuple[Token, str]:
    """Returns the token and its secret, which is stored only as a hash and cannot be shown again."""
    by.require(Ability.ADMINISTER)
    name = text.line(name, name="The token's name", field="name")
    places = [text.line(it, name="An environment", field="environments").lower() for it in environments]
    if Role.named(role) != Role.AGENT and (agent or places):
        raise InvalidInput("Only a token with the agent role names an agent or environments.", field="role")
    agent = text.line(agent, name="The agent", field="agent") if agent else ""
    secret = f"wb_{secrets.token_urlsafe(32)}"
    with db.write():
        token = Token.objects.create(
            name=name, hash=digest(secret), role=role, agent=agent, environments=places
        )
        event = TokenCreated(subject=token.actor.id, agent=agent, name=name, role=role, environments=places)
        trail.record(event, by=by)
    return token, secret


def revoke_token(token_id: str, *, by: Actor) -> None:
    with db.write():
        token = tokens(by=by).filter(id=token_id).first()
        if token is None:
            raise NotFound(f"There is no token {token_id}.")
        if token.revoked_at is None:
            token.revoked_at = timezone.now()
            token.save()
            trail.record(TokenRevoked(subject=token.actor.id, name=token.name), by=by)
