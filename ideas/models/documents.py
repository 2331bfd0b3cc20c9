"""The revisions of an Idea's text."""

from django.db import models
from django.utils import timezone

from ideas.models.ideas import Idea


class Revision(models.Model):
    id = models.BigAutoField(primary_key=True)
    idea = models.ForeignKey(Idea, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    content = models.TextField()
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["idea", "number"], name="one_revision_a_number")]
