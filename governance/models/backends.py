"""Where models are reached."""

from django.db import models
from django.utils import timezone


class Backend(models.Model):
    """A limit that is None is left to the adapter."""

    id = models.BigAutoField(primary_key=True)
    name = models.CharField(max_length=60, unique=True)
    adapter = models.CharField(max_length=60)
    model = models.TextField(default="")
    base_url = models.TextField(default="")
    is_default = models.BooleanField(default=False)

    #: The environment variable that holds the key, or else the key itself, encrypted.
    key_variable = models.TextField(default="")
    sealed_key = models.TextField(default="")
    #: USD for a million tokens. Both or neither.
    price_in = models.FloatField(null=True)
    price_out = models.FloatField(null=True)

    max_tokens = models.PositiveIntegerField(null=True)
    #: In tokens. None until someone sets it or the service tells.
    context_limit = models.PositiveIntegerField(null=True)
    #: The service told the limit, so it is forgotten when the model changes.
    limit_was_told = models.BooleanField(default=False)
    timeout = models.FloatField(null=True)
    #: How many calls each process makes at once.
    concurrency = models.PositiveIntegerField(null=True)

    tested_at = models.DateTimeField(null=True)
    works = models.BooleanField(null=True)
    test_result = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_backend"
            )
        ]

    @property
    def is_offline(self) -> bool:
        return self.adapter == "offline"
