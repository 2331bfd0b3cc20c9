"""Cases, and the sets that they are kept in."""

from functools import cached_property
from urllib.parse import urlencode

from django.db import models
from django.utils import timezone

from debates.core.rehearsal.cases import Case
from governance.db import new_id


class CaseSet(models.Model):
    name = models.CharField(primary_key=True, max_length=64)
    model_labelled = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    cases: "models.Manager[StoredCase]"

    @property
    def url(self) -> str:
        return f"/cases/?{urlencode({'set': self.name})}"

    @property
    def subject(self) -> str:
        return f"set:{self.name}"


class StoredCase(models.Model):
    """The other columns repeat parts of `content`, for lists."""

    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    set = models.ForeignKey(CaseSet, models.CASCADE, related_name="cases")
    set_id: str
    position = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=64)
    #: The run whose erasure deletes it.
    source = models.CharField(max_length=32, db_index=True)
    title = models.TextField()
    expected = models.CharField(max_length=24)
    created_at = models.DateTimeField(default=timezone.now)
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["set", "fingerprint"], name="once_in_a_set")]

    @cached_property
    def value(self) -> Case:
        return Case.model_validate(self.content)

    @property
    def url(self) -> str:
        return f"/cases/{self.id}/"
