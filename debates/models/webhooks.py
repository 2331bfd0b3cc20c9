"""Addresses that are told of decisions, and the log of what was sent to them."""

from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from governance.db import new_id


class Format(models.TextChoices):
    JSON = "json", "JSON"
    SLACK = "slack", "Slack message"


class Topic(models.TextChoices):
    PENDING = "decision.pending", "A decision waits for a person"
    SETTLED = "decision.settled", "A decision is allowed or denied"


class Webhook(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    #: Its path may be a secret, as Slack's is, so only `host` is ever shown.
    url = models.TextField()
    format = models.CharField(max_length=8, choices=Format, default=Format.JSON)
    events = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]


class Delivery(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    webhook_id: str
    event = models.CharField(max_length=32)
    decision = models.CharField(max_length=32, default="", db_index=True)
    body = models.TextField()
    #: `queued`, `delivered` or `failed`.
    status = models.CharField(max_length=16, default="queued")
    #: The time and the answer of each try.
    attempts = models.JSONField(default=list)
    next_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
