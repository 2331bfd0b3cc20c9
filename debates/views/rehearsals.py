"""The list of rehearsals, a report, and one case of it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import reswap, retarget

from debates.core.rehearsal.plans import Question
from debates.gate import policies
from debates.models.lessons import Amendment
from debates.rehearsals import rehearsals, reports
from debates.rehearsals.reports import Report
from debates.views import replays
from debates.views.policies import typed_number
from governance import db
from governance.core.errors import InvalidInput
from governance.core.roles import Ability
from governance.runs import runs
from governance.storage import paging
from governance.views.base import SignedInRequest, go_to

_PAGE = 25
#: More cases than this are not drawn one by one.
_MAPPED = 1000


class ResumeForm(forms.Form):
    budget_usd = forms.FloatField(required=False)


@require_GET
def index(request: SignedInRequest) -> HttpResponse:
    page = paging.newest_first(rehearsals.listed(by=request.actor), request.GET.get("cursor"))
    return render(request, "debates/rehearsals/list.html", {"page": page})


@require_GET
def show(request: SignedInRequest, id: str) -> HttpResponse:
    rehearsal = rehearsals.get(id, by=request.actor)
    if rehearsal.agent:
        return replays.report(request, rehearsal)
    report = reports.of(rehearsal)
    context: dict[str, Any] = {
        "rehearsal": rehearsal,
        "run": rehearsal.run,
        "report": report,
        "figures": report.figures,
        "plan": rehearsal.plan,
        "waiting": range(report.total - len(report.trials)),
        "mapped": report.total <= _MAPPED,
        "amendment": Amendment.objects.filter(rehearsal=rehearsal).first(),
    }
    if not rehearsal.run.is_open:
        context |= _selected(request, report) | {
            "drafts": rehearsals.drafts(rehearsal),
            "obstacle": rehearsals.obstacle(rehearsal, by=request.actor),
            "again": _again(rehearsal.plan.question) if rehearsal.plan else "",
        }
    return render(request, "debates/rehearsals/report.html", context)


@require_GET
def trial(request: SignedInRequest, id: str, number: int) -> HttpResponse:
    rehearsal = rehearsals.get(id, by=request.actor)
    if rehearsal.agent:
        return replays.trial(request, rehearsal, number)
    flips = rehearsals.trials(rehearsal, "flips").only("rehearsal", "number")
    context = {
        "rehearsal": rehearsal,
        "trial": rehearsals.trial(rehearsal, number),
        "previous": flips.filter(number__lt=number).last(),
        "following": flips.filter(number__gt=number).first(),
    }
    return render(request, "debates/rehearsals/trial.html", context)


@require_POST
def stop(request: SignedInRequest, id: str) -> HttpResponse:
    rehearsal = rehearsals.get(id, by=request.actor)
    runs.stop(rehearsal.run, by=request.actor)
    return go_to(request, rehearsal.url)


@require_POST
def resume(request: SignedInRequest, id: str) -> HttpResponse:
    rehearsal, form = rehearsals.get(id, by=request.actor), ResumeForm(request.POST)
    if not form.is_valid():
        raise InvalidInput("The budget must be a number of dollars.")
    rehearsals.resume(rehearsal, budget_usd=form.cleaned_data["budget_usd"], by=request.actor)
    return go_to(request, rehearsal.url)


@require_POST
def publish(request: SignedInRequest, id: str) -> HttpResponse:
    try:
        with db.write():
            request.actor.require(Ability.ADMINISTER)
            rehearsal = rehearsals.get(id, by=request.actor)
            if not rehearsals.obstacle(rehearsal, by=request.actor):
                for name in (it.key for it in rehearsals.drafts(rehearsal) if it.kind == "policy"):
                    policies.require_agreement(name, typed_number(request.POST.get("max_affected", "")))
            rehearsals.publish(id, by=request.actor)
    except policies.WouldInterrupt as question:
        page = render(
            request, "debates/policies/_question.html", {"question": question, "back": rehearsal.url}
        )
        return reswap(retarget(page, "#question"), "innerHTML")
    messages.success(request, "Published. It applies from the next call.")
    return go_to(request, rehearsal.url)


def _selected(request: SignedInRequest, report: Report) -> dict[str, Any]:
    counts = {"flips": report.figures.flips, "failed": report.figures.failed, "all": len(report.trials)}
    if report.measures:
        counts = {"wrong": report.figures.wrong, "all": counts["all"]}
    shown = request.GET.get("show", "")
    shown = shown if shown in counts else next((name for name, count in counts.items() if count), "all")
    trials = rehearsals.trials(report.rehearsal, "all" if shown == "wrong" else shown).defer("content")
    if shown == "wrong":
        trials = trials.filter(number__in=[it.number for it in report.trials if it.row.wrong])
    if shown == "flips":
        # What speaks against the change is read first.
        grave = [it.number for it in report.trials if it.row.broken or it.row.unbacked][:_MAPPED]
        trials = trials.order_by(Case(When(number__in=grave, then=0), default=1), "number")
    page = Paginator(trials, _PAGE * (4 if shown in ("all", "wrong") else 1)).get_page(
        request.GET.get("page")
    )
    return {"shown": shown, "page": page}


def _again(question: Question) -> str:
    """The address of a form that asks the same. A form takes one stored text at most."""
    tried = question.candidate
    if tried.text is not None or sum(map(bool, (tried.idea, tried.constitution, tried.policy))) > 1:
        return ""
    fields = question.model_dump(exclude_defaults=True, exclude={"candidate"}) | {"set": question.set}
    return reverse("rehearsal-new", query=fields | tried.model_dump(exclude_defaults=True))
