"""The first four steps, shown on the overview until they are taken."""

from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from debates import debating
from debates.core.debate.examples import examples
from debates.core.policy.action import ProposedAction
from debates.gate import decisions
from debates.models.traces import Trace
from governance import db
from governance.core.roles import Ability
from governance.models.backends import Backend
from governance.views.base import SignedInRequest, go_to
from ideas.agents import agents
from ideas.agents.prompts import backend_of
from ideas.models.ideas import Idea, Kind
from workbench.sample.model import NAME as SCRIPT


def steps(request: SignedInRequest) -> HttpResponse:
    taken = {
        "debated": debating.listed(by=request.actor).exists(),
        "edited": Idea.objects.filter(kind=Kind.PERSONALITY, head__gt=1).exists(),
        "connected": Backend.objects.exclude(
            Q(adapter="offline") | Q(works=False) | Q(model=SCRIPT)
        ).exists(),
        "called": Trace.objects.exists(),
    }
    if settings.SAMPLE or all(taken.values()) or not request.actor.may(Ability.EDIT):
        return HttpResponse()
    free = all(
        backend_of(agent).adapter == "offline" for agent in agents.listed(by=request.actor) if agent.debates
    )
    count = len(examples())
    bare = debating.listed(by=request.actor)[:count].count() < count
    return render(request, "workbench/welcome.html", taken | {"free": free, "count": count, "bare": bare})


@require_POST
def run_examples(request: SignedInRequest) -> HttpResponse:
    """Every third goes through the gate, which debates it too, so that the inbox and the decisions fill."""
    by = request.actor
    with db.write():
        for number, example in enumerate(examples()):
            if number % 3 == 1 and by.may(Ability.PROPOSE):
                decisions.propose(ProposedAction(summary=example.topic), by=by)
            else:
                debating.start(example.proposal, force=True, by=by)
    return go_to(request, reverse("debates"))
