"""Which text of each Idea the full-text index holds."""

from django.db import models

from ideas.models.ideas import Idea


class Indexed(models.Model):
    """`id` is the Idea's row in `ideas_words`, a table that each database builds in its own way."""

    id = models.BigAutoField(primary_key=True)
    idea = models.OneToOneField(Idea, models.CASCADE, related_name="indexed")
    revision = models.PositiveIntegerField()
    updated_at = models.DateTimeField()
