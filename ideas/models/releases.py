"""Releases of an agent, and which of them each environment serves."""

from datetime import datetime
from typing import Any

from django.db import models
from django.utils import timezone

from governance.llm.base import Layer
from governance.models.backends import Backend
from governance.models.constitutions import StoredConstitution
from governance.models.runs import Run
from ideas.models.agents import Agent


class Release(models.Model):
    """A snapshot of an agent. It has its own copy of every text, so nothing but an erasure changes it."""

    id = models.BigAutoField(primary_key=True)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="releases", db_index=False)
    agent_id: int
    #: Counts from 1, for each agent.
    number = models.PositiveIntegerField()
    #: By name, so that what no environment uses any more can be removed.
    backend = models.TextField()
    #: Empty leaves it to the request.
    model = models.TextField()
    note = models.TextField(default="")
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    #: The fields of each layer, with its `expires_at`. Null once it is erased.
    content = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="one_release_a_number")]

    @property
    def url(self) -> str:
        return f"{self.agent.url}releases/{self.number}/"

    @property
    def erased(self) -> bool:
        return self.content is None

    @property
    def current(self) -> list[dict[str, Any]]:
        """Its content, without what has expired."""
        now = timezone.now()
        content: list[dict[str, Any]] = self.content or []
        return [
            it for it in content if not it["expires_at"] or datetime.fromisoformat(it["expires_at"]) > now
        ]

    @property
    def layers(self) -> tuple[Layer, ...]:
        return tuple(Layer(**{k: v for k, v in it.items() if k != "expires_at"}) for it in self.current)

    @property
    def constitution(self) -> Layer | None:
        return next((layer for layer in self.layers if layer.constitution), None)


class DeploymentCause(models.TextChoices):
    RELEASED = "released"
    PROMOTED = "promoted"
    ROLLED_BACK = "rolled_back", "Rolled back"


class Deployment(models.Model):
    """A stretch of time in which an environment pointed at a release."""

    id = models.BigAutoField(primary_key=True)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    environment = models.TextField()
    release = models.ForeignKey(Release, models.PROTECT, related_name="deployments")
    release_id: int
    cause = models.CharField(max_length=16, choices=DeploymentCause)
    #: What a rollback returns to.
    previous = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    #: The id of the rehearsal of exactly this release, and whether it passed.
    rehearsal = models.CharField(max_length=32, default="")
    passed = models.BooleanField(default=False)
    #: Why it went out without the passing rehearsal that was required.
    override = models.TextField(default="")
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    #: Until it ends, these keep what it uses from being removed.
    backend = models.ForeignKey(Backend, models.PROTECT, null=True, related_name="+")
    backend_id: int | None
    constitution = models.ForeignKey(StoredConstitution, models.PROTECT, null=True, related_name="+")
    #: Whether the call that returned it also made it. It is not stored.
    fresh = False

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["agent", "environment"],
                condition=models.Q(ended_at=None),
                name="one_release_an_environment",
            )
        ]

    @property
    def failed_rehearsal(self) -> bool:
        return bool(self.rehearsal) and not self.passed

    @property
    def rehearsal_url(self) -> str:
        return Run.objects.filter(id=self.rehearsal).values_list("url", flat=True).first() or ""

    @property
    def name(self) -> str:
        return f"release {self.release.number} of {self.agent.name} in {self.environment}"


class Applied(models.Model):
    """How `workbench apply` last left something, by which a later change by hand is told."""

    #: As in the trail: `agent:SLUG`, `constitution:NAME` or `policy:NAME`.
    subject = models.TextField(primary_key=True)
    #: A hash for each of its parts, such as `goal` or `idea:ID`.
    state = models.JSONField()
    applied_at = models.DateTimeField(default=timezone.now)
