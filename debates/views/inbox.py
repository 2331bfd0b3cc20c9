"""The inbox, and its count in the sidebar."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from debates.gate import inbox
from debates.models.decisions import Decision
from governance.views.base import Visit


@require_GET
def page(request: Visit) -> HttpResponse:
    groups = inbox.groups(by=request.actor)
    items = [item for group in groups.values() for item in group]
    at = next((at for at, item in enumerate(items) if item.id == request.GET.get("item")), 0)
    context = {
        "groups": groups,
        "chosen": items[at] if items else None,
        "next": f"/inbox/?item={items[at + 1].id}" if items[at + 1 :] else "/inbox/",
        "reviewing": _reviewing(),
    }
    return render(request, "debates/inbox/inbox.html", context)


@require_GET
def rows(request: Visit) -> HttpResponse:
    chosen = {"id": request.GET.get("item", "")}
    context = {"groups": inbox.groups(by=request.actor), "chosen": chosen, "reviewing": _reviewing()}
    return render(request, "debates/inbox/_rows.html", context)


@require_GET
def count(request: Visit) -> HttpResponse:
    return render(request, "debates/inbox/_count.html", {"count": inbox.count(by=request.actor)})


def _reviewing() -> int:
    return Decision.objects.filter(outcome="pending", reviewing=True).count()


urlpatterns = [
    path("inbox/", page, name="inbox"),
    path("inbox/rows/", rows, name="inbox-rows"),
    path("inbox/count/", count, name="inbox-count"),
]
