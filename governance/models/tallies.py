"""Daily sums, which keep a dashboard's cost independent of the number of runs."""

from django.db import models


class Tally(models.Model):
    id = models.BigAutoField(primary_key=True)
    topic = models.CharField(max_length=40)
    #: An agent's slug, or empty for the whole workspace.
    agent = models.TextField()
    day = models.DateField()
    key = models.TextField()
    count = models.BigIntegerField()
    total = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["topic", "agent", "day", "key"], name="one_tally_a_day")
        ]
