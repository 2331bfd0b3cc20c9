"""The list of decisions, a decision's story, and its pane in the inbox."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from debates.gate import approvals, decisions, gists, progress, summary
from debates.gate.story import Story, last_seq
from debates.models.decisions import Decider, Result
from governance.scoring.scope import Scope
from governance.search import queries
from governance.templatetags.ui import label
from governance.views.base import SignedInRequest, errors_on, go_to, status_of

_FILTERS = ("outcome", "decided_by", "verdict", "policy")


class AnswerForm(forms.Form):
    answer = forms.ChoiceField(choices=[("approve", "Approve"), ("deny", "Deny")])
    reason = forms.CharField(required=False, widget=forms.Textarea)
    state = forms.CharField(required=False)


@require_GET
def decision_list(request: SignedInRequest) -> HttpResponse:
    filters = {name: request.GET.get(name, "") for name in _FILTERS}
    found = decisions.listed(by=request.actor, **filters)
    scope = Scope.read(request.GET).but(source="")
    only, condition = summary.ONLY.get(request.GET.get("only", ""), ("", Q()))
    found = scope.narrow(found.filter(condition))
    named = {name: filters[name] and f"{label(name)}: {filters[name]}" for name in ("verdict", "policy")}
    page = queries.page(found, request.GET.get("q", ""), request.GET.get("cursor"))
    gists.attach(page.items)
    context = {
        "page": page,
        "filtered": any(request.GET.values()),
        "outcomes": ("allow", "deny", "pending"),
        "deciders": Decider.values,
        "chips": scope.chips | named | {"only": only},
        "site": request.build_absolute_uri("/"),
    }
    return render(request, "debates/gate/list.html", context)


@require_GET
def figures(request: SignedInRequest) -> HttpResponse:
    scope = Scope.read(request.GET)
    return render(request, "debates/gate/_summary.html", {"scope": scope, **gate_figures(request, scope)})


def gate_figures(request: SignedInRequest, scope: Scope) -> dict[str, Any]:
    # As the list does, or a decision that has just lapsed would be counted as waiting and listed as denied.
    progress.catch_up()
    found = summary.summarise(days=scope.days, agent=scope.agent, by=request.actor)
    return {"summary": found, "wait": _span(found.median_wait_seconds)}


@require_GET
def story(request: SignedInRequest, id: str) -> HttpResponse:
    return _show(request, id, "debates/gate/decision.html")


@require_GET
def pane(request: SignedInRequest, id: str) -> HttpResponse:
    return _show(request, id, "debates/gate/_pane.html")


@require_POST
def resolve(request: SignedInRequest, id: str) -> HttpResponse:
    form = AnswerForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            answer, reason, seen = (form.cleaned_data[name] for name in ("answer", "reason", "state"))
            approve = answer == "approve"
            decision = approvals.resolve(id, approve=approve, reason=reason, seen=seen, by=request.actor)
            done = {
                "allow": "Approved",
                "deny": "Denied",
                "pending": "Approved, and it needs someone else too",
            }
            messages.success(request, f"{done[decision.outcome]}: {decision.title}")
            return go_to(request, _next(request) or decision.url)
    refusal = render(request, "debates/gate/_refusal.html", {"form": form}, status=status_of(form))
    # The page was behind, maybe because its socket is down.
    return trigger_client_event(refusal, "trail")


@require_POST
def record_result(request: SignedInRequest, id: str) -> HttpResponse:
    result, note = request.POST.get("result", ""), request.POST.get("note", "")
    return redirect(decisions.record_result(id, result, note=note, by=request.actor).url)


def _span(seconds: float | None) -> str:
    if seconds is None:
        return "N/A"
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _next(request: SignedInRequest) -> str:
    wanted = request.GET.get("next", "")
    return wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else ""


def _show(request: SignedInRequest, id: str, template: str) -> HttpResponse:
    # Before the decision, or a change between the two would be marked as seen and never shown.
    last = last_seq(id)
    decision = decisions.get(id, by=request.actor)
    story = Story(decision, request.actor)
    seen = f"{last}{story.proposer_ended}{decision.lapse}"
    # A page that follows the trail is redrawn only when this decision has moved on.
    if request.htmx and request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    context: dict[str, Any] = {
        "decision": decision,
        "story": story,
        "seen": seen,
        "barrier": decision.outcome == "pending" and approvals.barrier(decision, request.actor),
        "next": _next(request),
        "results": Result.choices,
    }
    return render(request, template, context)
