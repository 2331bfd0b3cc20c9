import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0001_initial"),
    ]

    operations = [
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
    ]
