"""What each environment runs, and whether that lags behind the published identity."""

from collections.abc import Iterable
from dataclasses import asdict

from governance.core import environments
from ideas.agents import identities, reach
from ideas.models.agents import Agent
from ideas.models.ideas import Idea, Mode
from ideas.models.releases import Deployment, Release


def in_production(among: Iterable[Agent]) -> list[Deployment]:
    """Without the releases' texts."""
    found = Deployment.objects.filter(agent__in=among, environment=environments.PRODUCTION, ended_at=None)
    return list(found.select_related("agent", "release").defer("release__content").order_by("agent"))


def history(chosen: Release) -> list[Deployment]:
    """Where and when it has run, newest first."""
    return list(Deployment.objects.filter(release=chosen).select_related("agent", "release").order_by("-id"))


def deployed(agent: Agent | None = None) -> list[Deployment]:
    """What each environment points at, production first. Without an agent, of all that are not archived."""
    found = Deployment.objects.filter(ended_at=None).select_related("release", "agent", "backend")
    found = found.filter(agent=agent) if agent else found.filter(agent__archived_at=None)
    return sorted(
        found, key=lambda it: (it.agent.id, it.environment != environments.PRODUCTION, it.environment)
    )


def lags(present: Deployment) -> bool:
    return not same(present.release, snapshot(present.agent))


def unreleased(agent: Agent) -> bool:
    """Whether production runs a release, and the published identity differs from it."""
    present = current(agent, environments.PRODUCTION)
    return bool(present and lags(present))


def waiting_note(agent: Agent) -> str:
    """For whoever has just changed the agent. Empty if no environment lags behind it."""
    kept = [f"{it.environment} keeps release {it.release.number}" for it in deployed(agent) if lags(it)]
    return f"Until {agent.name} is released again, {' and '.join(kept)}." if kept else ""


def behind(idea: Idea) -> list[tuple[Deployment, int | None]]:
    """Where the Idea is not as it is published: each deployment, with the revision that it holds, if any."""
    injected = idea.injection_mode == Mode.ALWAYS and idea.revision and not (idea.expired or idea.deleted_at)
    reached, found = reach.agents_of(idea) if injected else [], []
    for present in deployed():
        held = next((it for it in present.release.layers if it.idea == idea.id), None)
        if (held.text if held else None) != (idea.content if present.agent in reached else None):
            found.append((present, held.revision if held else None))
    return found


def snapshot(agent: Agent) -> Release:
    """What a release would hold now. It is not saved."""
    expiries = {it.id: it.expires_at.isoformat() for it in reach.injected(agent) if it.expires_at}
    now = identities.live(agent)
    content = [asdict(it) | {"expires_at": expiries.get(it.idea or "")} for it in now.layers]
    return Release(agent=agent, backend=now.backend.name, model=now.model, content=content)


def same(one: Release, other: Release) -> bool:
    """Whether an agent would act alike on both. Words that were typed and taken back make no difference."""

    def essence(it: Release) -> object:
        texts = [(layer["text"], layer["expires_at"], layer["constitution"]) for layer in it.current]
        return texts, it.backend, it.model

    return essence(one) == essence(other)


def current(agent: Agent, environment: str) -> Deployment | None:
    return Deployment.objects.filter(agent=agent, environment=environment, ended_at=None).first()
