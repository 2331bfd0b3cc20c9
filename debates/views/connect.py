"""The page that connects an agent to the gateway."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from debates.gate import policies
from debates.gateway import connecting, reading
from governance.access import privacy
from governance.core.environments import PRODUCTION
from governance.core.roles import Ability
from governance.views.base import SignedInRequest, errors_on, status_of
from ideas.agents import agents, identities, prompts

_OPENAI = "export OPENAI_BASE_URL={site}gateway/v1\nexport OPENAI_API_KEY={secret}"
_CLIENTS = {
    "openai": ("OpenAI's SDK, or a framework built on it", _OPENAI),
    "anthropic": (
        "Anthropic's SDK, or a framework built on it",
        "export ANTHROPIC_BASE_URL={site}gateway\nexport ANTHROPIC_API_KEY={secret}",
    ),
    "langgraph": ("LangGraph or LangChain, with an OpenAI model", _OPENAI),
    # It would upload its own traces to OpenAI, with the workbench's token.
    "openai_agents": ("OpenAI Agents SDK", f"{_OPENAI}\nexport OPENAI_AGENTS_DISABLE_TRACING=1"),
    "pydantic_ai": ("Pydantic AI, with an OpenAI model", _OPENAI),
    "crewai": ("CrewAI, with an OpenAI model", _OPENAI),
    "autogen": ("AutoGen, with an OpenAI model", _OPENAI),
}


class ConnectForm(forms.Form):
    client = forms.ChoiceField(choices=[(key, it[0]) for key, it in _CLIENTS.items()], label="It calls with")
    policy = forms.ChoiceField(help_text="It decides the agent's tool calls, and the agent may use no other.")
    environment = forms.CharField(initial="production")


@never_cache
@require_http_methods(["GET", "POST"])
def page(request: SignedInRequest, slug: str) -> HttpResponse:
    if request.method == "POST":
        request.actor.require(Ability.ADMINISTER)
    agent, lines = agents.get(slug), ""
    form = ConnectForm(request.POST or None, initial={"policy": agent.policy or "default"})
    form.fields["policy"].choices = [(it, it) for it in policies.names()]  # type: ignore[attr-defined]
    if form.is_valid():
        with errors_on(form):
            _, template = _CLIENTS[form.cleaned_data.pop("client")]
            secret = connecting.connect(agent, **form.cleaned_data, by=request.actor)
            lines = template.format(site=request.build_absolute_uri("/"), secret=secret)
    latest = reading.listed(agent=agent.slug, by=request.actor).order_by("-created_at").first()
    privacy.veil([latest.run] if latest else [], by=request.actor)
    context = {
        "agent": agent,
        "form": form,
        "lines": lines,
        "offline": identities.served(agent, PRODUCTION).backend.is_offline,
        "modelled": not prompts.backend_of(agent).is_offline,
        "trace": latest,
        "tools": connecting.offered_tools(agent, by=request.actor),
    }
    return render(request, "debates/traces/connect.html", context, status=status_of(form))


@require_POST
def draft_policy(request: SignedInRequest, slug: str) -> HttpResponse:
    agent = agents.get(slug)
    offered = connecting.offered_tools(agent, by=request.actor)
    effects = {name: request.POST.get(f"tool:{name}", "ask") for name in offered}
    drafted = connecting.draft_policy(agent, effects, by=request.actor)
    messages.success(request, f"Drafted. Publish it, then choose it in the settings of {agent.name}.")
    return redirect("policy", drafted.name)
