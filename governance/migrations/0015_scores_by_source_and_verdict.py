from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0014_completeness_of_own_calls"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="runscore",
            index=models.Index(
                condition=models.Q(("verdict", ""), _negated=True),
                fields=["agent", "offline", "verdict", "created_at", "id"],
                name="score_by_source_and_verdict",
            ),
        ),
    ]
