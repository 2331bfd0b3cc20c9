"""The chain's head as it is now, checked and signed with the key of the exports."""

from dataclasses import dataclass
from datetime import datetime

from governance import trail
from governance.core import home
from governance.core.roles import Ability, Actor
from governance.core.trail import attesting
from governance.trail import exporting, verifying


@dataclass(frozen=True)
class Attestation:
    entries: int
    head: str
    #: The damage that any check has found.
    problem: str | None
    at: datetime
    signed: attesting.Signed


def make(*, by: Actor) -> Attestation:
    by.require(Ability.READ)
    # The head first, so that the check reaches it.
    (entries, head), problem, now = trail.head(), verifying.problem(), exporting.signing_time()
    secret = home.secret(exporting.SECRET)
    signed = attesting.head(secret, entries=entries, head=head, intact=not problem, at=now)
    return Attestation(entries, head, problem, now, signed)


def sign(html: str, basis: Attestation) -> str:
    return attesting.document(home.secret(exporting.SECRET), html, basis.signed)
