"""The sidebar, and what else every page's frame needs."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from governance.core.roles import Ability, Actor


@dataclass(frozen=True)
class Place:
    name: str
    path: str
    icon: str = "settings"
    #: The address of a fragment with the number to show beside it.
    count: str = ""
    needs: Ability = Ability.READ


@dataclass(frozen=True)
class Group:
    heading: str
    places: tuple[Place, ...]


SIDEBAR = (
    Group(
        "",
        (
            Place("Overview", "/", "layout-dashboard"),
            Place("Inbox", "/inbox/", "inbox", count="/inbox/count/"),
            Place("Debates", "/debates/", "swords"),
            Place("Agents", "/agents/", "bot"),
            Place("Ideas", "/ideas/", "lightbulb"),
            Place("Constitutions", "/constitutions/", "scale"),
            Place("Audit trail", "/audit/", "scroll-text"),
        ),
    ),
    Group(
        "Gate",
        (
            Place("Decisions", "/decisions/", "gavel"),
            Place("Policies", "/policies/", "shield-check"),
            Place("Rehearsals", "/rehearsals/", "flask-conical"),
        ),
    ),
    Group(
        "More",
        (
            Place("Conversations", "/conversations/", "messages-square"),
            Place("Perspectives", "/perspectives/", "glasses"),
            Place("Predictions", "/predictions/", "target"),
            Place("Signals", "/signals/", "radio"),
            Place("Spend", "/spend/", "wallet"),
            Place("Settings", "/settings/"),
        ),
    ),
)
SETTINGS = (
    Place("Backends", "/settings/backends/", "plug"),
    Place("Tokens", "/settings/tokens/", "key-round", needs=Ability.ADMINISTER),
    Place("Webhooks", "/settings/webhooks/", "webhook", needs=Ability.ADMINISTER),
    Place("People", "/settings/people/", "users", needs=Ability.ADMINISTER),
    Place("Password", "/settings/password/", "lock"),
)
#: Pages that belong under another entry of the sidebar.
_SECTIONS = {
    "/reviews/": "/constitutions/",
    "/score/": "/",
    "/cases/": "/rehearsals/",
    "/lessons/": "/rehearsals/",
}
#: Pages that only Ctrl+K lists.
SHORTCUTS = (
    Place("API reference", "/api/v1/docs", "code"),
    Place("Cases", "/cases/", "flask-conical"),
    Place("Lessons", "/lessons/", "lightbulb"),
    Place("New agent", "/agents/new/", "plus", needs=Ability.EDIT),
    Place("New Idea", "/ideas/new/", "plus", needs=Ability.EDIT),
    Place("New rehearsal", "/rehearsals/new/", "plus", needs=Ability.EDIT),
    Place("Import a constitution", "/constitutions/import/", "upload", needs=Ability.EDIT),
)
PLACES = tuple(place for group in SIDEBAR for place in group.places)


def chrome(request: HttpRequest) -> dict[str, Any]:
    """In templates, `may.edit`, `may.settle` and `may.administer` say which controls to show."""
    actor: Actor | None = getattr(request, "actor", None)
    if actor is None:
        return {"sample": settings.SAMPLE, "actor": None}
    section = "/" + "".join(request.path.removeprefix("/").partition("/")[:2])
    section = _SECTIONS.get(section, section)
    return {
        "sample": settings.SAMPLE,
        "actor": actor,
        "may": {ability.name.lower(): actor.may(ability) for ability in Ability},
        "navigation": SIDEBAR,
        "here": next((place for place in PLACES if place.path == section), None),
        "settings_tabs": [place for place in SETTINGS if actor.may(place.needs)],
        "trail_head": getattr(request, "trail_head", 0),
    }
