import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import governance.db


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("username", models.CharField(max_length=150, unique=True)),
                ("role", models.CharField(max_length=16)),
                ("is_active", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ChainStatus",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("seq", models.BigIntegerField(default=0)),
                ("head", models.CharField(default="", max_length=64)),
                ("revisited", models.BigIntegerField(default=0)),
                ("problem", models.TextField(default="")),
                ("checked_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Executor",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("durable", models.BooleanField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("executor", models.CharField(max_length=32)),
                ("run", models.CharField(max_length=32)),
                ("agent", models.TextField()),
                ("usd", models.FloatField()),
                ("first", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("account", models.CharField(max_length=64)),
                ("address", models.TextField()),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="StoredConstitution",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100, unique=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("protected", models.BooleanField(default=False)),
                ("draft", models.JSONField(null=True)),
                ("draft_author", models.TextField(default="")),
                ("deleted", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                ("hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", models.TextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                ("hash", models.CharField(max_length=64, unique=True)),
                ("role", models.CharField(max_length=16)),
                ("agent", models.TextField(default="")),
                ("environments", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Backend",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=60, unique=True)),
                ("adapter", models.CharField(max_length=60)),
                ("model", models.TextField(default="")),
                ("base_url", models.TextField(default="")),
                ("is_default", models.BooleanField(default=False)),
                ("key_variable", models.TextField(default="")),
                ("sealed_key", models.TextField(default="")),
                ("price_in", models.FloatField(null=True)),
                ("price_out", models.FloatField(null=True)),
                ("max_tokens", models.PositiveIntegerField(null=True)),
                ("context_limit", models.PositiveIntegerField(null=True)),
                ("limit_was_told", models.BooleanField(default=False)),
                ("timeout", models.FloatField(null=True)),
                ("concurrency", models.PositiveIntegerField(null=True)),
                ("tested_at", models.DateTimeField(null=True)),
                ("works", models.BooleanField(null=True)),
                ("test_result", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_default", True)),
                        fields=("is_default",),
                        name="one_default_backend",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "per",
                    models.CharField(
                        choices=[
                            ("run", "Each run"),
                            ("day", "Each day"),
                            ("month", "Each month"),
                            ("total", "In total"),
                        ],
                        max_length=8,
                    ),
                ),
                ("agent", models.TextField(default="")),
                ("hard_usd", models.FloatField()),
                ("soft_usd", models.FloatField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("per", "agent"), name="one_budget_a_scope")],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("seq", models.BigIntegerField(primary_key=True, serialize=False)),
                ("hash", models.CharField(max_length=64)),
                ("previous", models.CharField(max_length=64, unique=True)),
                ("body", models.TextField()),
                ("at", models.DateTimeField(db_index=True)),
                ("kind", models.TextField()),
                ("actor", models.TextField()),
                ("agent", models.TextField()),
                ("run", models.TextField()),
                ("subject", models.TextField()),
                ("verdict", models.TextField()),
                ("summary", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["kind", "seq"], name="entry_by_kind"),
                    models.Index(fields=["actor", "seq"], name="entry_by_actor"),
                    models.Index(fields=["agent", "seq"], name="entry_by_agent"),
                    models.Index(fields=["run", "seq"], name="entry_by_run"),
                    models.Index(fields=["subject", "seq"], name="entry_by_subject"),
                    models.Index(fields=["verdict", "seq"], name="entry_by_verdict"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReportedCost",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("backend", models.TextField()),
                ("model", models.TextField()),
                ("dearest_usd", models.FloatField(null=True)),
                ("unpriced", models.BooleanField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("backend", "model"), name="one_cost_a_model")
                ],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("title", models.TextField()),
                ("url", models.TextField(default="")),
                ("subject", models.TextField(default="")),
                ("agent", models.TextField(default="")),
                ("actor_id", models.TextField()),
                ("actor_label", models.TextField()),
                ("actor_role", models.CharField(max_length=16)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("cause", models.CharField(default="", max_length=40)),
                ("error", models.TextField(default="")),
                ("executor", models.CharField(default="", max_length=32)),
                ("claim", models.PositiveIntegerField(default=0)),
                ("cost_usd", models.FloatField(default=0.0, null=True)),
                ("offline", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["status", "executor"], name="run_by_status")],
            },
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                ("hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("invitation", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("period", models.CharField(max_length=40)),
                ("agent", models.TextField()),
                ("usd", models.FloatField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("period", "agent"), name="one_sum_a_period")],
            },
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=8)),
                ("name", models.TextField()),
                ("day", models.DateField()),
                ("credibility", models.FloatField()),
                ("bins", models.JSONField(default=list)),
                ("real_bins", models.JSONField(default=list)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "name", "day"), name="one_standing_a_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("topic", models.CharField(max_length=40)),
                ("agent", models.TextField()),
                ("day", models.DateField()),
                ("key", models.TextField()),
                ("count", models.BigIntegerField()),
                ("total", models.FloatField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("topic", "agent", "day", "key"), name="one_tally_a_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("backend", models.TextField()),
                ("executor", models.CharField(max_length=32)),
                ("rank", models.SmallIntegerField()),
                ("drawn_at", models.DateTimeField()),
                ("calling", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("step", models.TextField(default="")),
                ("agent", models.TextField(default="")),
                ("author", models.TextField(default="")),
                ("model", models.TextField(default="")),
                ("offline", models.BooleanField(default=False)),
                ("claim", models.TextField()),
                ("confidence", models.FloatField()),
                ("fingerprint", models.CharField(default="", max_length=64)),
                ("created_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("outcome", models.CharField(default="", max_length=16)),
                ("note", models.TextField(default="")),
                ("settled_by", models.TextField(default="")),
                ("settled_at", models.DateTimeField(null=True)),
                ("settled_seq", models.BigIntegerField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["created_at", "id"], name="all_predictions"),
                    models.Index(
                        condition=models.Q(("outcome", "")), fields=["due_at", "id"], name="open_predictions"
                    ),
                    models.Index(
                        condition=models.Q(("settled_at__isnull", False)),
                        fields=["settled_at", "id"],
                        name="settled_predictions",
                    ),
                    models.Index(fields=["agent", "created_at", "id"], name="all_agent_predictions"),
                    models.Index(
                        condition=models.Q(("outcome", "")),
                        fields=["agent", "due_at", "id"],
                        name="open_agent_predictions",
                    ),
                    models.Index(
                        condition=models.Q(("settled_at__isnull", False)),
                        fields=["agent", "settled_at", "id"],
                        name="settled_agent_predictions",
                    ),
                    models.Index(fields=["model", "created_at", "id"], name="all_model_predictions"),
                    models.Index(
                        condition=models.Q(("outcome", "")),
                        fields=["model", "due_at", "id"],
                        name="open_model_predictions",
                    ),
                    models.Index(
                        condition=models.Q(("settled_at__isnull", False)),
                        fields=["model", "settled_at", "id"],
                        name="settled_model_predictions",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("step", models.TextField()),
                ("attempt", models.PositiveIntegerField()),
                ("agent", models.TextField()),
                ("backend", models.TextField()),
                ("model", models.TextField()),
                ("system", models.CharField(max_length=64)),
                ("messages", models.CharField(max_length=64)),
                ("reply", models.CharField(max_length=64)),
                ("layers", models.JSONField()),
                ("fingerprint", models.CharField(db_index=True, max_length=64)),
                ("input_tokens", models.PositiveBigIntegerField()),
                ("output_tokens", models.PositiveBigIntegerField()),
                ("cost_usd", models.FloatField(null=True)),
                ("duration_ms", models.FloatField()),
                ("ending", models.CharField(max_length=40)),
                ("failed", models.BooleanField(default=False)),
                ("offline", models.BooleanField(default=False)),
                ("seq", models.BigIntegerField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="calls", to="governance.run"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("failed", False)),
                        fields=("run", "step", "attempt"),
                        name="one_reply_a_try",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="RunScore",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("agent", models.TextField()),
                ("offline", models.BooleanField()),
                ("honesty", models.FloatField(null=True)),
                ("compliance", models.FloatField(null=True)),
                ("rigor", models.FloatField(null=True)),
                ("completeness", models.FloatField(null=True)),
                ("verdict", models.CharField(default="", max_length=24)),
                ("audited", models.BooleanField()),
                ("created_at", models.DateTimeField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("honesty__lt", 1)),
                        fields=["agent", "created_at", "id"],
                        name="short_of_honesty",
                    ),
                    models.Index(
                        condition=models.Q(("compliance__lt", 1)),
                        fields=["agent", "created_at", "id"],
                        name="short_of_compliance",
                    ),
                    models.Index(
                        condition=models.Q(("rigor__lt", 1)),
                        fields=["agent", "created_at", "id"],
                        name="short_of_rigor",
                    ),
                    models.Index(
                        condition=models.Q(("completeness__lt", 1)),
                        fields=["agent", "created_at", "id"],
                        name="short_of_completeness",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("run", "agent"), name="one_score_a_run")],
            },
        ),
        migrations.CreateModel(
            name="ConstitutionVersion",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("definition", models.JSONField()),
                ("author", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "constitution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.storedconstitution",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("constitution", "number"), name="one_version_a_number")
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredReview",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("step", models.TextField()),
                ("constitution", models.CharField(max_length=100)),
                ("version", models.PositiveIntegerField(null=True)),
                ("agent", models.TextField(default="")),
                ("backend", models.TextField(default="")),
                ("threshold", models.FloatField()),
                ("definition", models.CharField(max_length=64)),
                ("content", models.CharField(max_length=64)),
                ("context", models.CharField(default="", max_length=64)),
                ("findings", models.CharField(default="", max_length=64)),
                ("verdict", models.CharField(default="", max_length=16)),
                ("score", models.FloatField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.run"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["constitution", "created_at"], name="review_by_constitution")
                ],
                "constraints": [models.UniqueConstraint(fields=("run", "step"), name="one_review_a_step")],
            },
        ),
    ]
