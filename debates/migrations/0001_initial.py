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
    ]
