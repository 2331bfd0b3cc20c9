"""Signals that were posted to the workspace."""

from django.db import models
from django.utils import timezone

from debates.core.signals import ACTIONABLE, Signal
from governance.db import new_id
from governance.models.runs import OPEN, Run, Status


class StoredSignal(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    title = models.TextField()
    source = models.TextField()
    direction = models.CharField(max_length=8)
    confidence = models.FloatField()
    tier = models.PositiveSmallIntegerField()
    summary = models.TextField()
    time = models.DateTimeField(db_index=True)
    #: Each tag between two line ends, so that both databases can search for one in the same way.
    tag_lines = models.TextField()
    #: Hashes of `Signal.claim` and `Signal.origin`.
    claim = models.CharField(max_length=64)
    origin = models.CharField(max_length=64)
    posted_by = models.TextField()
    #: The latest debate of its claim.
    debate = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    debate_id: str | None
    created_at = models.DateTimeField(default=timezone.now)

    #: Whether another source says the same. The use cases annotate it.
    confirmed: bool

    class Meta:
        indexes = [models.Index(fields=["claim", "origin", "time"], name="signal_by_claim")]

    @property
    def tags(self) -> list[str]:
        return [tag for tag in self.tag_lines.split("\n") if tag]

    @property
    def signal(self) -> Signal:
        return Signal.model_validate(self, from_attributes=True)

    @property
    def actionable(self) -> bool:
        return self.confidence >= ACTIONABLE

    @property
    def debate_stands(self) -> bool:
        """Whether it is in a debate that has not failed or been stopped."""
        return self.debate is not None and self.debate.status in (*OPEN, Status.DONE)
