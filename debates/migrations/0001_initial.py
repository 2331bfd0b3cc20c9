import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import governance.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        ("ideas", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CaseSet",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("model_labelled", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LessonSchedule",
            fields=[
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ideas.agent",
                    ),
                ),
                ("every_days", models.PositiveIntegerField()),
                (
                    "form",
                    models.CharField(
                        choices=[
                            ("personality", "An amendment to its personality"),
                            ("skill", "A new skill"),
                        ],
                        max_length=16,
                    ),
                ),
                ("budget_usd", models.FloatField(null=True)),
                ("due_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.run",
                    ),
                ),
                ("noun", models.CharField(max_length=16)),
                ("budget_usd", models.FloatField(null=True)),
                ("summary", models.TextField(default="")),
                ("regression", models.BooleanField(default=False)),
                ("published_at", models.DateTimeField(null=True)),
                ("published_by", models.TextField(default="")),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("definition", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StoredPolicy",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField(default=0)),
                ("source", models.TextField(default="")),
                ("draft", models.TextField(default="")),
                ("shadow", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("url", models.TextField()),
                (
                    "format",
                    models.CharField(
                        choices=[("json", "JSON"), ("slack", "Slack message")], default="json", max_length=8
                    ),
                ),
                ("events", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Amendment",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.run",
                    ),
                ),
                (
                    "form",
                    models.CharField(
                        choices=[
                            ("personality", "An amendment to its personality"),
                            ("skill", "A new skill"),
                        ],
                        max_length=16,
                    ),
                ),
                ("lines", models.TextField(default="")),
                ("budget_usd", models.FloatField(null=True)),
                ("outcome", models.CharField(default="", max_length=16)),
                ("decided_by", models.TextField(default="")),
                ("decided_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideas.agent"
                    ),
                ),
                (
                    "idea",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ideas.idea",
                    ),
                ),
                (
                    "rehearsal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="debates.rehearsal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.TextField()),
                ("user", models.CharField(max_length=64)),
                ("user_label", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ideas.agent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Debate",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="debate",
                        serialize=False,
                        to="governance.run",
                    ),
                ),
                ("topic", models.CharField(max_length=64)),
                ("evidence", models.CharField(max_length=64)),
                ("force", models.BooleanField()),
                ("both_orders", models.BooleanField(default=False)),
                ("seats", models.JSONField(default=dict)),
                ("result", models.CharField(default="", max_length=64)),
                ("verdict", models.CharField(default="", max_length=24)),
                ("initial_score", models.IntegerField(null=True)),
                ("final_score", models.IntegerField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["verdict", "created_at"], name="debate_by_verdict")],
            },
        ),
        migrations.CreateModel(
            name="Ground",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("source", models.CharField(db_index=True, max_length=32)),
                ("content", models.JSONField(null=True)),
                (
                    "amendment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grounds",
                        to="debates.amendment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("event", models.CharField(max_length=32)),
                ("decision", models.CharField(db_index=True, default="", max_length=32)),
                ("body", models.TextField()),
                ("status", models.CharField(default="queued", max_length=16)),
                ("attempts", models.JSONField(default=list)),
                (
                    "next_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True),
                ),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="debates.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ConversationTurn",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.run",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("message", models.TextField()),
                ("reply", models.TextField(default="")),
                ("stopped", models.BooleanField(default=False)),
                ("offline", models.BooleanField(default=False)),
                ("summary", models.TextField(default="")),
                ("summarised", models.PositiveIntegerField(default=0)),
                ("captures", models.JSONField(default=dict)),
                ("audit_error", models.TextField(default="")),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="debates.conversation",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("conversation", "number"), name="one_turn_a_number")
                ],
            },
        ),
        migrations.CreateModel(
            name="Minute",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("position", models.PositiveIntegerField()),
                ("text", models.CharField(max_length=64)),
                (
                    "debate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="minutes",
                        to="debates.debate",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("debate", "position"), name="one_minute_a_position")
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredCase",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("source", models.CharField(db_index=True, max_length=32)),
                ("title", models.TextField()),
                ("expected", models.CharField(max_length=24)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", models.JSONField()),
                (
                    "set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="debates.caseset",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("set", "fingerprint"), name="once_in_a_set")],
            },
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("source", models.TextField()),
                ("published_by", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="debates.storedpolicy",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("policy", "number"), name="one_policy_version")
                ],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("proposer_id", models.TextField()),
                ("proposer", models.TextField()),
                ("agent", models.TextField(default="")),
                ("action", models.TextField()),
                ("environment", models.TextField()),
                ("title", models.TextField()),
                ("text", models.CharField(max_length=64)),
                ("binding", models.CharField(max_length=64)),
                ("fingerprint", models.CharField(db_index=True, max_length=64)),
                ("retry_key", models.CharField(default="", max_length=64)),
                ("policy_version", models.PositiveIntegerField()),
                ("rule_number", models.PositiveIntegerField()),
                ("effect", models.CharField(max_length=8)),
                ("outcome", models.CharField(default="pending", max_length=8)),
                ("reviewing", models.BooleanField(default=False)),
                ("reasons", models.JSONField(default=list)),
                ("verdict", models.CharField(default="", max_length=24)),
                ("findings", models.JSONField(default=dict)),
                ("deadline", models.DateTimeField(null=True)),
                ("asked_at", models.DateTimeField(null=True)),
                (
                    "decided_by",
                    models.CharField(
                        choices=[
                            ("rule", "Rule"),
                            ("judge", "Judge"),
                            ("person", "Person"),
                            ("silence", "Silence"),
                            ("policy_change", "Policy Change"),
                        ],
                        default="",
                        max_length=16,
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                ("signer", models.TextField(default="")),
                ("signer_reason", models.TextField(default="")),
                ("overruled", models.BooleanField(default=False)),
                ("waited_seconds", models.FloatField(null=True)),
                ("redeemed_at", models.DateTimeField(null=True)),
                (
                    "result",
                    models.CharField(
                        choices=[("good", "It went well"), ("mixed", "Partly"), ("bad", "It went badly")],
                        default="",
                        max_length=8,
                    ),
                ),
                ("result_note", models.TextField(default="")),
                ("shadow_revision", models.PositiveIntegerField(null=True)),
                ("shadow_reason", models.TextField(default="")),
                ("shadow_differs", models.BooleanField(default=False)),
                (
                    "policy",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="debates.storedpolicy",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["created_at", "id"], name="decision_by_time"),
                    models.Index(fields=["outcome", "deadline"], name="decision_by_deadline"),
                    models.Index(
                        condition=models.Q(("shadow_revision__isnull", False)),
                        fields=["policy", "shadow_revision"],
                        name="decision_by_shadow",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("retry_key__gt", "")),
                        fields=("retry_key",),
                        name="one_decision_a_key",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredSignal",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.TextField()),
                ("source", models.TextField()),
                ("direction", models.CharField(max_length=8)),
                ("confidence", models.FloatField()),
                ("tier", models.PositiveSmallIntegerField()),
                ("summary", models.TextField()),
                ("time", models.DateTimeField(db_index=True)),
                ("tag_lines", models.TextField()),
                ("claim", models.CharField(max_length=64)),
                ("origin", models.CharField(max_length=64)),
                ("posted_by", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "debate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="governance.run",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["claim", "origin", "time"], name="signal_by_claim")],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("source", models.CharField(db_index=True, max_length=32)),
                ("title", models.TextField()),
                ("expected", models.CharField(max_length=24)),
                ("before", models.CharField(default="", max_length=24)),
                ("after", models.CharField(default="", max_length=24)),
                ("again", models.CharField(default="", max_length=24)),
                ("cost_before", models.FloatField(null=True)),
                ("cost_after", models.FloatField(null=True)),
                ("steps", models.PositiveIntegerField(default=0)),
                ("content", models.JSONField(null=True)),
                ("outcome", models.JSONField(default=dict)),
                (
                    "rehearsal",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="debates.rehearsal",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("rehearsal", "number"), name="one_trial_a_number")
                ],
            },
        ),
    ]
