"""What Ctrl+K finds: pages, agents, constitutions, runs and Ideas."""

from collections.abc import Iterator

from django.http import HttpResponse
from django.shortcuts import render

from governance.core.roles import Actor
from governance.models.constitutions import StoredConstitution
from governance.models.runs import Run
from governance.views.base import Visit
from ideas import agents, search
from workbench.navigation import PLACES, SETTINGS, SHORTCUTS, Place

_EACH = 5
_RECENT_RUNS = 5000


def results(request: Visit) -> HttpResponse:
    found = list(_find(request.GET.get("q", "").strip(), request.actor))
    return render(request, "workbench/palette.html", {"found": found})


def _find(query: str, by: Actor) -> Iterator[tuple[str, Place]]:
    for place in (*PLACES, *SHORTCUTS, *SETTINGS):
        if query.lower() in place.name.lower() and by.may(place.needs):
            yield "Page", place
    if not query:
        return
    for agent in agents.listed(by=by).filter(name__icontains=query)[:_EACH]:
        yield "Agent", Place(agent.name, agent.url, "bot")
    for rules in StoredConstitution.objects.filter(name__icontains=query)[:_EACH]:
        yield "Constitution", Place(rules.name, rules.url, "scale")
    recent = Run.objects.order_by("-created_at").values("id")[:_RECENT_RUNS]
    runs = Run.objects.filter(id__in=recent, title__icontains=query).exclude(url="").order_by("-created_at")
    for run in runs[:_EACH]:
        yield run.kind.capitalize(), Place(run.title, run.url, "swords")
    for hit in search.find(query, by=by, limit=_EACH):
        yield "Idea", Place(hit.idea.name, hit.idea.url, "lightbulb")
