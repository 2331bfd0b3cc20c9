"""Rehearsals, and each case's trial in them."""

from functools import cached_property

from django.db import models
from django.utils import timezone

from debates.core.rehearsal.answers import Answer
from debates.core.rehearsal.cases import Case
from debates.core.rehearsal.figures import Row
from debates.core.rehearsal.plans import Plan
from governance.models.runs import Run


class Rehearsal(models.Model):
    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="+")
    run_id: str
    #: What each of its cases is called: a case, or a decision.
    noun = models.CharField(max_length=16)
    budget_usd = models.FloatField(null=True)
    #: These two are set when it is done.
    summary = models.TextField(default="")
    regression = models.BooleanField(default=False)
    published_at = models.DateTimeField(null=True)
    published_by = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    #: Null once it is erased.
    definition = models.JSONField(null=True)
    trials: "models.Manager[Trial]"

    @property
    def id(self) -> str:
        return self.run_id

    @property
    def url(self) -> str:
        return f"/rehearsals/{self.id}/"

    @cached_property
    def plan(self) -> Plan | None:
        return None if self.definition is None else Plan.model_validate(self.definition)


class Trial(models.Model):
    """It keeps its own copy of the case, so that a report outlives a set and its labels."""

    id = models.BigAutoField(primary_key=True)
    rehearsal = models.ForeignKey(Rehearsal, models.CASCADE, related_name="trials", db_index=False)
    rehearsal_id: str
    number = models.PositiveIntegerField()
    #: The run whose erasure blanks its words.
    source = models.CharField(max_length=32, db_index=True)
    title = models.TextField()
    expected = models.CharField(max_length=24)
    #: The names of its answers, which are empty until it is done.
    before = models.CharField(max_length=24, default="")
    after = models.CharField(max_length=24, default="")
    again = models.CharField(max_length=24, default="")
    cost_before = models.FloatField(null=True)
    cost_after = models.FloatField(null=True)
    #: How many replies it took, whether they were asked for or reused.
    steps = models.PositiveIntegerField(default=0)
    content = models.JSONField(null=True)
    outcome = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rehearsal", "number"], name="one_trial_a_number")]

    @property
    def url(self) -> str:
        return f"/rehearsals/{self.rehearsal_id}/cases/{self.number}/"

    @cached_property
    def case(self) -> Case | None:
        """None once it is erased."""
        return None if self.content is None else Case.model_validate(self.content)

    @cached_property
    def answers(self) -> dict[str, Answer]:
        return {side: Answer.model_validate(answer) for side, answer in self.outcome.items()}

    @cached_property
    def row(self) -> Row:
        return Row(self.before, self.after, self.expected, self.again)
