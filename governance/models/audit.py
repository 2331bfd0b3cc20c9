"""What is known about the chain's health."""

from django.db import models


class ChainStatus(models.Model):
    """A single row. Remembering the furthest verified entry is what exposes a trail that was cut short."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    seq = models.BigIntegerField(default=0)
    head = models.CharField(max_length=64, default="")
    #: How far the background check has got in its present round of the older entries.
    revisited = models.BigIntegerField(default=0)
    problem = models.TextField(default="")
    checked_at = models.DateTimeField(null=True)
