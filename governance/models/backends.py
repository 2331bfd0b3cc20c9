"""Where models are reached."""

from django.db import models


class Backend(models.Model):
    id = models.BigAutoField(primary_key=True)
    name = models.CharField(max_length=60, unique=True)
    adapter = models.CharField(max_length=60)
    model = models.TextField(default="")
    base_url = models.TextField(default="")
    is_default = models.BooleanField(default=False)
    #: In tokens. None until someone sets it or the service tells.
    context_limit = models.PositiveIntegerField(null=True)
