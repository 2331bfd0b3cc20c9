"""Creating, configuring and archiving agents."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from governance import db, trail
from governance.backends import backends
from governance.core import environments, text
from governance.core.errors import Conflict, InvalidInput, NotFound, choices_hint
from governance.core.roles import SYSTEM, Ability, Actor
from governance.core.trail.events import Event
from governance.models.backends import Backend
from governance.models.constitutions import StoredConstitution
from governance.storage import sql
from ideas.agents import guard, reach
from ideas.core.agent import blueprints
from ideas.documents import ideas, rights
from ideas.models.agents import DEBATERS, Agent
from ideas.models.ideas import Idea, Kind, Scope
from ideas.models.releases import Deployment

GATEWAY_SETTINGS = ("gate", "hold", "audit_share", "identity")
_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")
LONGEST_HOLD = 86_400


class AgentEvent(Event):
    name: str
    role: str
    goal: str
    backend: str
    model: str
    allowed_backends: list[str]
    constitution: str
    policy: str = ""
    gate: str
    hold: int
    audit_share: float
    identity: bool

    @property
    def summary(self) -> str:
        return f"{self.kind.partition('.')[2].capitalize()} the agent {self.name}"


class AgentCreated(AgentEvent):
    kind = "agent.created"


class AgentChanged(AgentEvent):
    kind = "agent.changed"


class AgentArchived(AgentEvent):
    kind = "agent.archived"


class AgentRecovered(AgentEvent):
    kind = "agent.recovered"


def listed(*, by: Actor, archived: bool = False) -> QuerySet[Agent]:
    by.require(Ability.READ)
    found = Agent.objects.filter(archived_at__isnull=not archived)
    return found.select_related("backend", "constitution").order_by("id")


def get(slug: str) -> Agent:
    if _SLUG.fullmatch(slug):
        for agent in sql.find(Agent, "slug = %s", slug):
            return agent
    known = Agent.objects.filter(archived_at=None).values_list("slug", flat=True)[:30]
    raise NotFound(f"There is no agent {slug!r}. {choices_hint(slug, known)}")


def called(name: str) -> Agent | None:
    """The agent that has this as its slug or its name, or whose slug this name would take."""
    name = text.line(name, name="The name", limit=100, field="name")
    everyone = Agent.objects.order_by("id")
    found = (
        everyone.filter(**it).first() for it in ({"slug": name}, {"name": name}, {"slug": slug_for(name)})
    )
    return next(filter(None, found), None)


def slug_for(name: str) -> str:
    """A slug is ASCII. Where that loses letters, a hash keeps 受付 2 apart from 窓口 2."""
    if _SLUG.fullmatch(name):
        return name
    slug = slugify(name)[:53].strip("-_")
    if slug and all(slugify(letter) for letter in name if letter.isalnum()):
        return slugify(name)[:60].strip("-_")
    return f"{slug or 'agent'}-{hashlib.sha256(name.casefold().encode()).hexdigest()[:6]}"


def require_active(agent: Agent) -> Agent:
    if agent.archived_at:
        raise Conflict(f"{agent.name} is archived. Bring it back on its page first.")
    return agent


def create(
    name: str,
    *,
    blueprint: str = "personal_assistant",
    slug: str = "",
    role: str = "",
    bare: bool = False,
    by: Actor,
) -> Agent:
    """It starts with the default constitution and, unless `bare`, its blueprint as a personality to edit."""
    rights.require_edit("", by=by)
    plan = blueprints.blueprint(blueprint)
    name = text.line(name, name="The name", limit=100, field="name")
    slug = slug or slug_for(name)
    if slug in ("new", "import"):
        raise InvalidInput(f"The name {slug!r} is reserved. Choose another.", field="name")
    if not _SLUG.fullmatch(slug):
        raise InvalidInput(
            f"{slug!r} cannot be a slug. Use lower-case letters, digits and hyphens.", field="name"
        )
    with db.write():
        if Agent.objects.filter(slug=slug).exists():
            raise InvalidInput(f"There is an agent {slug!r} already. Choose another name.", field="name")
        agent = Agent.objects.create(
            slug=slug,
            name=name,
            role=_role(role or plan.key),
            goal=plan.goal,
            blueprint=plan.key,
            constitution=StoredConstitution.objects.filter(name="default").first(),
        )
        _record(AgentCreated, agent, by)
        if not bare:
            write_personality(agent, by=by)
    return agent


def write_personality(agent: Agent, *, by: Actor) -> Idea:
    """A personality to edit, starting from the blueprint's words."""
    content = blueprints.blueprint(agent.blueprint).personality
    return ideas.create(
        name=f"Personality — {agent.name}", content=content, kind=Kind.PERSONALITY, agent=agent, by=by
    )


def documents_of(agent: Agent, kind: str) -> list[Idea]:
    """Its personalities or its charters, oldest first. Its tab of that name shows them."""
    scopes = [Scope.ENTITY] if kind == Kind.PERSONALITY else [Scope.ENTITY, Scope.ROLE]
    return [it for it in reach.injected(agent) if it.kind == kind and it.scope in scopes]


def personality(agent: Agent) -> Idea | None:
    return next(iter(documents_of(agent, Kind.PERSONALITY)), None)


def charter(agent: Agent) -> Idea | None:
    return next(iter(documents_of(agent, Kind.CHARTER)), None)


def configure(
    agent: Agent,
    *,
    name: str | None = None,
    role: str | None = None,
    goal: str | None = None,
    backend: str | None = None,
    model: str | None = None,
    allowed_backends: Sequence[str] | None = None,
    constitution: str | None = None,
    policy: str | None = None,
    gate: str | None = None,
    hold: int | None = None,
    audit_share: float | None = None,
    identity: bool | None = None,
    archived: bool | None = None,
    by: Actor,
) -> Agent:
    """None leaves a setting as it is. An empty backend is the default; an empty constitution or policy, none."""
    rights.require_edit(agent.subject, by=by)
    with guard.write(by=by):
        agent = get(agent.slug)
        before = settings_of(agent)
        if name is not None:
            agent.name = text.line(name, name="The name", limit=100, field="name")
        if role is not None:
            agent.role = _role(role)
        if goal is not None:
            agent.goal = text.line(goal, name="The goal", limit=500, field="goal")
        if backend is not None:
            agent.backend = _backend(backend, "backend") if backend else None
        if model is not None:
            agent.model = text.line(model, name="The model", field="model") if model.strip() else ""
        if allowed_backends is not None:
            agent.allowed_backends = sorted(
                {_backend(it, "allowed_backends").name for it in allowed_backends}
            )
        if constitution is not None:
            agent.constitution = _constitution(constitution) if constitution else None
        if policy is not None and policy != agent.policy:
            rights.require_admin("A policy decides what an agent may do", by=by)
            agent.policy = policy and _policy(policy)
        _set_gateway(agent, by, gate=gate, hold=hold, audit_share=audit_share, identity=identity)
        after = settings_of(agent)
        if agent.debates and (after != before or archived):
            rights.require_admin(f"The {agent.slug} shapes the gate's verdicts", by=by)
        if before["allowed_backends"] != after["allowed_backends"]:
            rights.require_admin("This limits where an agent's words may be sent", by=by)
        if after != before:
            agent.save()
            _record(AgentChanged, agent, by)
        if archived is not None and archived != bool(agent.archived_at):
            _archive(agent, archived, by)
    return agent


def is_in_production(agent: Agent) -> bool:
    served = Deployment.objects.filter(agent=agent, ended_at=None).values_list("environment", flat=True)
    return any(map(environments.is_production, served))


def _archive(agent: Agent, archived: bool, by: Actor) -> None:
    if agent.debates:
        raise Conflict(f"Every debate needs the {agent.slug}, so it cannot be archived.")
    if is_in_production(agent):
        rights.require_admin(f"This {'stops' if archived else 'starts'} what production runs", by=by)
    agent.archived_at = timezone.now() if archived else None
    agent.save(update_fields=["archived_at"])
    _record(AgentArchived if archived else AgentRecovered, agent, by)


def slugs() -> Iterable[str]:
    return Agent.objects.values_list("slug", flat=True)


def seed() -> None:
    for slug in DEBATERS:
        if not Agent.objects.filter(slug=slug).exists():
            create(slug.title(), blueprint=slug, by=SYSTEM)


def _role(role: str) -> str:
    return text.line(role, name="The role", limit=60, field="role").lower()


def _backend(name: str, field: str) -> Backend:
    try:
        return backends.named(text.line(name, name="The backend", field=field))
    except NotFound as error:
        raise InvalidInput(str(error), field=field) from None


def _constitution(name: str) -> StoredConstitution:
    name = text.line(name, name="The constitution", field="constitution")
    if found := StoredConstitution.objects.filter(name=name).first():
        return found
    hint = choices_hint(name, StoredConstitution.objects.values_list("name", flat=True))
    raise InvalidInput(f"There is no constitution {name!r}. {hint}", field="constitution")


def policy_names() -> list[str]:
    return sorted(name for (name,) in sql.rows("SELECT name FROM debates_storedpolicy WHERE version > 0"))


def _set_gateway(agent: Agent, by: Actor, **given: object) -> None:
    for name, value in given.items():
        if value not in (None, getattr(agent, name)):
            rights.require_admin("This decides how the gateway governs an agent", by=by)
            setattr(agent, name, value)
    if agent.gate not in ("enforce", "watch"):
        raise InvalidInput("The gate is either enforce or watch.", field="gate")
    if not 0 <= agent.hold <= LONGEST_HOLD:
        raise InvalidInput(f"The hold is from 0 to {LONGEST_HOLD:,} seconds.", field="hold")
    if not 0 <= agent.audit_share <= 1:
        raise InvalidInput("The audit share is from 0 to 1, such as 0.1 for a tenth.", field="audit_share")


def _policy(name: str) -> str:
    if name not in (known := policy_names()):
        missing = f"There is no published policy {text.excerpt(name)!r}."
        raise InvalidInput(f"{missing} {choices_hint(name, known)}", field="policy")
    return name


def settings_of(agent: Agent) -> dict[str, object]:
    return {
        "name": agent.name,
        "role": agent.role,
        "goal": agent.goal,
        "backend": agent.backend.name if agent.backend else "",
        "model": agent.model,
        "allowed_backends": agent.allowed_backends,
        "constitution": agent.constitution.name if agent.constitution else "",
        "policy": agent.policy,
        **{name: getattr(agent, name) for name in GATEWAY_SETTINGS},
    }


def _record(event: type[AgentEvent], agent: Agent, by: Actor) -> None:
    trail.record(
        event.model_validate({"agent": agent.slug, "subject": agent.subject, **settings_of(agent)}), by=by
    )
