"""The agents, and an agent's page."""

from datetime import datetime
from itertools import accumulate
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from governance.backends.backends import lacks_price
from governance.core.environments import PRODUCTION
from governance.core.roles import Ability, Actor
from governance.models.backends import Backend
from governance.models.constitutions import StoredConstitution
from governance.models.trail import Entry
from governance.scoring import predictions
from governance.storage import paging
from governance.views.base import EditForm, SignedInRequest, errors_on, go_to, status_of
from ideas.agents import (
    agents,
    deployments,
    folders,
    guard,
    identities,
    pausing,
    prompts,
    reach,
)
from ideas.core.agent.blueprints import BLUEPRINTS
from ideas.core.folder import zipped
from ideas.documents import ideas
from ideas.models.agents import Agent
from ideas.models.ideas import Kind, Scope
from ideas.views.files import download

TABS = (
    "personality",
    "charter",
    "perspectives",
    "tools",
    "releases",
    "conversations",
    "overview",
    "activity",
    "settings",
)


class NewAgentForm(forms.Form):
    name = forms.CharField(widget=forms.TextInput({"autofocus": True, "placeholder": "Release planner"}))
    blueprint = forms.CharField(initial="personal_assistant")


class SettingsForm(EditForm):
    name = forms.CharField()
    role = forms.CharField(help_text="Agents with the same role share its charter.")
    goal = forms.CharField()
    constitution = forms.ChoiceField(required=False)
    policy = forms.ChoiceField(
        required=False, help_text="It decides all that this agent proposes. Only an admin changes it."
    )
    backend = forms.ChoiceField(required=False)
    model = forms.CharField(required=False, help_text="Leave it empty to use the backend's own.")
    allowed_backends = forms.MultipleChoiceField(
        label="Limit to these backends",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A call to any other is refused. Tick none to allow all.",
    )
    gate = forms.TypedChoiceField(
        label="Tool calls through the gateway",
        choices={"enforce": "Must pass the gate", "watch": "Are only watched, and all go through"},
        required=False,
        empty_value=None,
    )
    hold = forms.IntegerField(
        required=False, help_text="How many seconds such a tool call waits for its decision."
    )
    audit_share = forms.FloatField(
        required=False,
        help_text="The share of its final replies there that is audited, from 0 to 1. The agent pays for that.",
    )
    identity = forms.NullBooleanField(
        label="Its prompt",
        widget=forms.Select(
            choices=[(True, "Goes ahead of the caller's own"), (False, "Is not sent by the gateway")]
        ),
    )

    def __init__(self, data: Any, agent: Agent, by: Actor) -> None:
        super().__init__(data, initial=agents.settings_of(agent))
        for name in ("policy", "allowed_backends", *agents.GATEWAY_SETTINGS):
            self.fields[name].disabled = not by.may(Ability.ADMINISTER)
        for name in agents.GATEWAY_SETTINGS if agent.debates else ():
            del self.fields[name]
        backends = [(name, name) for name in Backend.objects.values_list("name", flat=True)]
        rules = [(name, name) for name in StoredConstitution.objects.values_list("name", flat=True)]
        choices = {
            "backend": [("", "The default"), *backends],
            # Also those that were removed: if the last one dropped out unseen, every backend would be allowed.
            "allowed_backends": dict(backends) | {name: name for name in agent.allowed_backends},
            "constitution": [*rules, ("", "None")],
            "policy": [("", "Any that admits it"), *((name, name) for name in agents.policy_names())],
        }
        for name, listed in choices.items():
            self.fields[name].choices = listed  # type: ignore[attr-defined]


def index(request: SignedInRequest) -> HttpResponse:
    context = {
        "agents": [_header(agent) for agent in agents.listed(by=request.actor)],
        "archived": agents.listed(archived=True, by=request.actor),
    }
    return render(request, "ideas/agents/index.html", context)


def new(request: SignedInRequest) -> HttpResponse:
    request.actor.require(Ability.EDIT)
    form = NewAgentForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            agent = agents.create(**form.cleaned_data, by=request.actor)
            return go_to(request, agent.url + "connect/" * ("connect" in request.GET))
    context = {"form": form, "blueprints": BLUEPRINTS.values()}
    return render(request, "ideas/agents/new.html", context, status=status_of(form))


def show(request: SignedInRequest, slug: str, tab: str = "personality") -> HttpResponse:
    agent = agents.get(slug)
    context = frame(request, agent, tab)
    if tab in (Kind.PERSONALITY, Kind.CHARTER):
        deleted = ideas.listed(kind=tab, agent=agent, deleted=True, by=request.actor).exclude(
            scope=Scope.SYSTEM
        )
        in_prompt = agents.documents_of(agent, tab)
        idea = min(in_prompt, key=lambda it: it.id != request.GET.get("idea"), default=None)
        context |= {
            "idea": idea,
            "in_prompt": in_prompt,
            "reached": reach.agents_of(idea) if idea else [],
            "deleted": deleted.order_by("-deleted_at").first(),
            "blueprint": BLUEPRINTS[agent.blueprint],
            **_seen(request, agent),
        }
    if tab == "activity":
        events = Entry.objects.filter(agent=slug)
        context["page"] = paging.newest_first(events, request.GET.get("cursor"), field="seq")
    template = {"personality": "document", "charter": "document", "activity": "activity"}.get(tab, "panel")
    return render(request, f"ideas/agents/{template}.html", context)


def settings(request: SignedInRequest, slug: str) -> HttpResponse:
    agent = agents.get(slug)
    form = SettingsForm(request.POST or None, agent, request.actor)
    if form.is_valid():
        with errors_on(form, guard.NeedsAdmin):
            given = {name: it for name, it in form.cleaned_data.items() if not form.fields[name].disabled}
            saved = agents.configure(agent, **given, by=request.actor)
            effect = deployments.waiting_note(saved) or "The next call uses these settings."
            messages.success(request, f"Saved. {effect}")
            return go_to(request, request.path)
    changeable = request.actor.may(Ability.ADMINISTER if agent.debates else Ability.EDIT)
    context = frame(request, agent, "settings") | {"form": form, "changeable": changeable}
    return render(request, "ideas/agents/settings.html", context, status=status_of(form))


def seen(request: SignedInRequest, slug: str) -> HttpResponse:
    agent = agents.get(slug)
    return render(request, "ideas/agents/seen.html", {"agent": agent, **_seen(request, agent)})


@require_POST
def write(request: SignedInRequest, slug: str, kind: str) -> HttpResponse:
    """Starts the document of a tab that has none."""
    agent = agents.get(slug)
    if kind == Kind.PERSONALITY and not agents.personality(agent):
        agents.write_personality(agent, by=request.actor)
    if kind == Kind.CHARTER and not agents.charter(agent):
        ideas.create(name=f"Charter — {agent.role}", kind=kind, agent=agent, by=request.actor)
    return go_to(request, f"{agent.url}{kind}/")


@require_POST
def archive(request: SignedInRequest, slug: str) -> HttpResponse:
    agent = agents.get(slug)
    agents.configure(agent, archived=request.POST.get("archived") == "yes", by=request.actor)
    return go_to(request, agent.url)


def export(request: SignedInRequest, slug: str) -> HttpResponse:
    return download(zipped(folders.export(agents.get(slug), by=request.actor), under=slug), f"{slug}.zip")


def frame(request: SignedInRequest, agent: Agent, tab: str) -> dict[str, Any]:
    """What frame.html takes."""
    by = request.actor
    return _header(agent) | {
        "tab": tab,
        "tabs": TABS,
        "may_pause": pausing.may_pause(agent, by),
        "may_archive": by.may(Ability.ADMINISTER if agents.is_in_production(agent) else Ability.EDIT),
    }


def _header(agent: Agent) -> dict[str, Any]:
    backend = prompts.backend_of(agent)
    credibility, verified = predictions.credibility(agent.slug)
    return {
        "agent": agent,
        "backend": backend,
        "model": agent.model or backend.model,
        "lacks_price": lacks_price(backend, agent.model),
        "credibility": credibility,
        "verified": verified,
    }


def _seen(request: SignedInRequest, agent: Agent) -> dict[str, Any]:
    prompt = prompts.preview(agent, by=request.actor)
    total = sum(layer.tokens for layer in prompt.layers) or 1
    widths = [100 * layer.tokens / total for layer in prompt.layers]
    injected = reach.injected(agent)
    expiries: dict[str | None, datetime] = {idea.id: idea.expires_at for idea in injected if idea.expires_at}
    soonest = min(expiries.values(), default=None)
    return {
        "prompt": prompt,
        "bars": list(zip(prompt.layers, accumulate(widths, initial=0), widths, strict=False)),
        # The page shows an expiry in the reader's own time zone.
        "layers": [
            (it, it.reason.partition(prompts.UNTIL)[0], expiries.get(it.idea)) for it in prompt.layers
        ],
        "released": identities.released(agent, PRODUCTION),
        "unreleased": deployments.unreleased(agent),
        "drafts": [idea for idea in injected if idea.has_draft],
        # Nothing is recorded when an Idea expires, so the page asks again then. Long timers overflow.
        "expires_in": soonest and min(int((soonest - timezone.now()).total_seconds()) + 1, 86_400),
    }
