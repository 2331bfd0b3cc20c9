import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
    ]

    operations = [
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
