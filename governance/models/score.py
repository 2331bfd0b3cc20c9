"""What each run contributed to the governance score."""

from django.db import models

from governance.models.runs import Run

#: The column that holds each dimension that a run can measure.
COLUMNS = {
    "epistemic_honesty": "honesty",
    "constitutional_compliance": "compliance",
    "debate_rigor": "rigor",
    "audit_completeness": "completeness",
}


class RunScore(models.Model):
    """A run has a row for the workspace, whose `agent` is empty, and one for each agent that took part."""

    id = models.BigAutoField(primary_key=True)
    run = models.ForeignKey(Run, models.PROTECT, related_name="+", db_index=False)
    run_id: str
    agent = models.TextField()
    offline = models.BooleanField()
    honesty = models.FloatField(null=True)
    compliance = models.FloatField(null=True)
    rigor = models.FloatField(null=True)
    completeness = models.FloatField(null=True)
    verdict = models.CharField(max_length=24, default="")
    audited = models.BooleanField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "agent"], name="one_score_a_run")]
        indexes = [
            models.Index(
                fields=["agent", "offline", "created_at", "id"],
                condition=models.Q(**{f"{column}__lt": 1}),
                name=f"short_of_{column}",
            )
            for column in COLUMNS.values()
        ] + [
            models.Index(fields=["agent", "offline", "created_at", "id"], name="score_by_time"),
            models.Index(fields=["agent", "verdict", "created_at", "id"], name="score_by_verdict"),
            models.Index(
                fields=["agent", "offline", "verdict", "created_at", "id"],
                condition=~models.Q(verdict=""),
                name="score_by_source_and_verdict",
            ),
        ]
