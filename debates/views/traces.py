"""The list of traces, a trace as the chat that it was, and the inbox's note on a lost reply."""

import json
from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from debates import traffic
from debates.core.gateway import FORMATS
from debates.core.gateway.base import Said
from debates.gate import decisions
from debates.gate.story import Story
from debates.gateway import deliveries, reading, summary
from debates.gateway.reading import ToolCallReport, TraceCallReport
from debates.models.decisions import Decision
from debates.models.traces import Outcome, TraceToolCall
from debates.views.decisions import gate_figures
from governance.access import privacy
from governance.core.roles import Actor
from governance.core.trail.events import digest
from governance.scoring.scope import Scope
from governance.views.base import SignedInRequest, go_to
from governance.views.score import PERIODS

#: What can change about a call once it is recorded.
_MOVING = (
    "state", "history_key", "review__verdict", "tool_calls__effect", "tool_calls__decision__outcome",
    "tool_calls__decision__deadline",
)  # fmt: skip
_TONES = {Outcome.ALLOWED: "good", Outcome.DENIED: "bad"}


@dataclass(frozen=True)
class Card:
    tool: ToolCallReport
    result: str | None
    #: For a decision that can be answered here.
    decision: Decision | None = None
    story: Story | None = None

    @property
    def arguments(self) -> str:
        return json.dumps(self.tool.arguments, indent=2, ensure_ascii=False)


@dataclass(frozen=True)
class Turn:
    call: TraceCallReport
    said: list[Said]
    cards: list[Card]


@require_GET
def index(request: SignedInRequest) -> HttpResponse:
    scope, only = Scope.read(request.GET).but(source=""), request.GET.get("only", "")
    words, cursor = request.GET.get("q", ""), request.GET.get("cursor")
    page = reading.page(scope, only=only, words=words, cursor=cursor, by=request.actor)
    chips = scope.chips | ({"only": summary.ONLY[only]} if only else {})
    kept = {name: request.GET[name] for name in chips}
    context = {"page": page, "chips": chips, "kept": kept, "filtered": chips or words}
    asked = TraceToolCall.objects.filter(call__trace__in=[it.id for it in page.items])
    for outcome in Outcome.WAITING, Outcome.DENIED:
        context[outcome.value] = set(asked.filter(outcome=outcome).values_list("call__trace", flat=True))
    context["private"] = not privacy.reads_traffic(request.actor)
    return render(request, "debates/traces/list.html", context)


@require_GET
def figures(request: SignedInRequest, slug: str = "") -> HttpResponse:
    """An agent's Overview tab, or without one a card for the dashboard, once there are calls."""
    scope = Scope.read({"days": request.GET.get("days"), "agent": slug or request.GET.get("agent")})
    found = summary.summarise(days=scope.days, agent=scope.agent, by=request.actor)
    if not (slug or found.calls):
        return HttpResponse()
    context = {
        "scope": scope,
        "periods": PERIODS,
        "summary": found,
        "gate": gate_figures(request, scope) if slug else None,
        "enforced": found.enforced / found.calls if found.calls else None,
        "audited": found.audited / found.final_replies if found.final_replies else None,
        "tool_calls": sum(found.tool_calls.values()),
        "outcomes": [(it.value, it.label, _TONES.get(it, "warn"), found.tool_calls[it]) for it in Outcome],
        "violations": [(key, *key.split("/", 1), count) for key, count in found.violations.items()],
    }
    return render(request, f"debates/traces/{'_overview' if slug else '_summary'}.html", context)


@require_GET
def show(request: SignedInRequest, id: str) -> HttpResponse:
    trace = reading.get(id, by=request.actor)
    seen = digest(str([*trace.calls.order_by("number", "tool_calls__number").values_list(*_MOVING)]))[:16]
    if request.htmx and request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    report = reading.report(trace)
    context = {"trace": report, "turns": _turns(report.calls, request.actor), "seen": seen}
    return render(request, "debates/traces/trace.html", context)


@require_GET
def delivery(request: SignedInRequest, id: str) -> HttpResponse:
    call = deliveries.get(id, by=request.actor)
    tools = call.tool_calls.filter(released=True).select_related("decision").order_by("number")
    tools = tools.filter(decision__in=traffic.decisions(Decision.objects.all(), by=request.actor))
    return render(request, "debates/traces/_delivery.html", {"call": call, "tools": tools})


@require_POST
def dismiss(request: SignedInRequest, id: str) -> HttpResponse:
    deliveries.dismiss(id, by=request.actor)
    return go_to(request, reverse("inbox"))


def _turns(calls: list[TraceCallReport], by: Actor) -> list[Turn]:
    said = {it.id: FORMATS[it.format].said([*filter(None, it.messages)]) for it in calls}
    results = {(it.parent, line.answers): line.text for it in calls for line in said[it.id] if line.answers}
    asked = {(it.id, tool.id) for it in calls for tool in it.tool_calls}
    turns = []
    for call in calls:
        # The reply before it and the results of its tool calls are shown where they belong.
        new = [line for line in said[call.id] if (call.parent, line.answers) not in asked]
        while call.parent and new and new[0].role == "assistant":
            del new[0]
        turns.append(
            Turn(call, new, [_card(it, results.get((call.id, it.id)), by) for it in call.tool_calls])
        )
    return turns


def _card(tool: ToolCallReport, result: str | None, by: Actor) -> Card:
    if not (tool.decision and tool.decision.outcome == "pending"):
        return Card(tool, result)
    decision = decisions.get(tool.decision.id, by=by)
    return Card(tool, result, decision, Story(decision, by))
