"""The top of the overview: what needs a person, and how each agent is doing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from debates.gate import progress
from debates.gate import summary as gate_summary
from debates.gateway import summary
from debates.notifications import inbox
from governance.backends import editing
from governance.budgets import limits
from governance.core.environments import PRODUCTION
from governance.core.roles import Actor
from governance.scoring.scope import Scope
from governance.views.base import SignedInRequest
from ideas.agents import agents, deployments, prompts
from ideas.models.agents import Agent
from ideas.models.releases import Deployment

_AGENTS_SHOWN = 8
#: After this, whoever let a release out despite its rehearsal is taken to stand by it.
_ON_TRIAL = timedelta(days=7)


@dataclass(frozen=True)
class Matter:
    words: str
    url: str
    icon: str
    tone: str = "warn"
    count: int = 0


@dataclass(frozen=True)
class Standing:
    agent: Agent
    scope: Scope
    traffic: summary.TrafficSummary
    gate: gate_summary.Summary
    deployments: list[Deployment]

    @property
    def violations(self) -> int:
        return sum(self.traffic.violations.values())


def show(request: SignedInRequest) -> HttpResponse:
    by, scope = request.actor, Scope.read(request.GET, "days", "agent")
    everyone = list(agents.listed(by=by))
    progress.catch_up()
    calls, deployed = summary.calls_by_agent(days=scope.days, by=by), deployments.deployed()
    chosen = [it for it in everyone if it.slug == scope.agent or not (scope.agent or it.debates)]
    chosen.sort(key=lambda it: -calls.get(it.slug, 0))
    standings = [
        Standing(
            agent,
            scope.but(agent=agent.slug),
            summary.summarise(days=scope.days, agent=agent.slug, by=by),
            gate_summary.summarise(days=scope.days, agent=agent.slug, by=by),
            [it for it in deployed if it.agent == agent],
        )
        for agent in chosen[:_AGENTS_SHOWN]
    ]
    context = {
        "matters": [*_matters(everyone, by), *_doubtful_releases(deployed)],
        "standings": standings,
        "more": len(chosen) - len(standings),
    }
    return render(request, "workbench/attention.html", context)


def _matters(everyone: list[Agent], by: Actor) -> Iterator[Matter]:
    """Of the whole workspace and of now, whatever the overview's filter: no filter should hide one."""
    for source in inbox.sources().values():
        if count := source.count():
            yield Matter(source.heading, reverse("inbox", query={"kind": source.kind}), "inbox", count=count)
    for budget in limits.standings(by=by):
        if budget.refusal:
            yield Matter(f"A call was refused by {budget.name}", reverse("spend"), "wallet", "bad")
    for backend in editing.listed(by=by).filter(works=False):
        yield Matter(f"The backend {backend.name} failed its test", reverse("backends"), "plug", "bad")
    for agent in everyone:
        if agent.paused_at:
            yield Matter(f"{agent.name} is paused", agent.url, "ban")


def _doubtful_releases(deployed: list[Deployment]) -> Iterator[Matter]:
    for it in deployed:
        if it.environment != PRODUCTION:
            continue
        runs, url = f"{it.agent.name} runs release {it.release.number}", f"{it.agent.url}releases/"
        if it.failed_rehearsal and timezone.now() - it.created_at < _ON_TRIAL:
            yield Matter(f"{runs}, which did not pass its rehearsal", url, "flask-conical", "bad")
        if it.backend and it.backend.is_offline and not prompts.backend_of(it.agent).is_offline:
            yield Matter(f"{runs}, which has no model. Release it again", url, "plug")
