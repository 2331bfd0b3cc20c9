import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import governance.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PerspectiveReview",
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
                ("content", models.TextField()),
                ("backend", models.TextField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="StoredPerspective",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=60, unique=True)),
                ("definition", models.JSONField()),
                ("revision", models.PositiveIntegerField(default=1)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("slug", models.CharField(max_length=60, unique=True)),
                ("name", models.TextField()),
                ("role", models.CharField(max_length=60)),
                ("goal", models.TextField()),
                ("blueprint", models.CharField(max_length=40)),
                ("model", models.TextField(default="")),
                ("allowed_backends", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
                (
                    "backend",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.backend",
                    ),
                ),
                (
                    "constitution",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.storedconstitution",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Idea",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("personality", "Personality"),
                            ("charter", "Charter"),
                            ("instruction", "Instruction"),
                            ("skill", "Skill"),
                            ("note", "Note"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.TextField()),
                ("content", models.TextField(default="")),
                ("revision", models.PositiveIntegerField(default=0)),
                ("head", models.PositiveIntegerField(default=0)),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("system", "Every agent"),
                            ("role", "Agents with a role"),
                            ("entity", "One agent"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "injection_mode",
                    models.CharField(
                        choices=[
                            ("always", "Always in the prompt"),
                            ("on_demand", "Found by search"),
                            ("archived", "Archived"),
                        ],
                        max_length=16,
                    ),
                ),
                ("expires_at", models.DateTimeField(null=True)),
                ("protected", models.BooleanField(default=False)),
                ("author", models.TextField()),
                ("encoding", models.CharField(default="utf-8", max_length=16)),
                ("byte_order_mark", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("deleted_at", models.DateTimeField(null=True)),
                (
                    "written_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ideas.agent",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conflict",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("quote", models.TextField()),
                ("before", models.TextField()),
                ("after", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("displaced", models.TextField()),
                ("author", models.TextField()),
                (
                    "idea",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ideas.idea"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("quote", models.TextField()),
                ("before", models.TextField()),
                ("after", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("author", models.TextField()),
                ("text", models.TextField()),
                (
                    "idea",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ideas.idea"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Indexed",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("revision", models.PositiveIntegerField()),
                ("updated_at", models.DateTimeField()),
                (
                    "idea",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="indexed", to="ideas.idea"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("sender", models.TextField()),
                ("save_id", models.CharField(max_length=200)),
                (
                    "idea",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ideas.idea"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=governance.db.new_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("author", models.TextField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "comment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="ideas.comment",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("author", models.TextField()),
                ("author_id", models.TextField()),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("edited", "Edited"),
                            ("imported", "Imported"),
                            ("restored", "Restored"),
                        ],
                        max_length=16,
                    ),
                ),
                ("burst", models.PositiveIntegerField()),
                ("draft", models.BooleanField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", models.TextField()),
                (
                    "idea",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="ideas.idea"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredOpinion",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("definition", models.JSONField()),
                ("analysis", models.JSONField(null=True)),
                ("error", models.TextField(default="")),
                ("failures", models.PositiveIntegerField(default=0)),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="opinions",
                        to="ideas.perspectivereview",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StoredObservation",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("scope", models.CharField(max_length=16)),
                ("owner", models.CharField(max_length=64)),
                ("turn", models.PositiveIntegerField(default=0)),
                ("key", models.CharField(max_length=32, unique=True)),
                ("content", models.TextField()),
                ("category", models.CharField(max_length=16)),
                ("confidence", models.FloatField()),
                ("offline", models.BooleanField(default=False)),
                ("run", models.CharField(db_index=True, max_length=32)),
                (
                    "perspective",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ideas.storedperspective",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("static", models.BooleanField(default=True)),
                ("accumulated", models.BooleanField(default=True)),
                ("position_scope", models.CharField(default="session", max_length=16)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ideas.agent"
                    ),
                ),
                (
                    "perspective",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="ideas.storedperspective",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredPosition",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("scope", models.CharField(max_length=16)),
                ("owner", models.CharField(max_length=64)),
                ("turn", models.PositiveIntegerField(default=0)),
                ("key", models.CharField(max_length=32, unique=True)),
                ("claim", models.TextField()),
                ("reasoning", models.TextField()),
                ("confidence", models.FloatField()),
                ("supporting_observations", models.JSONField()),
                ("offline", models.BooleanField(default=False)),
                ("run", models.CharField(db_index=True, max_length=32)),
                (
                    "perspective",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ideas.storedperspective",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StoredChallenge",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("evidence", models.TextField()),
                ("turn", models.PositiveIntegerField()),
                ("run", models.CharField(db_index=True, max_length=32)),
                (
                    "position",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="challenges",
                        to="ideas.storedposition",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100)),
                ("idea", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="ideas.idea")),
            ],
        ),
        migrations.CreateModel(
            name="TurnCounter",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("scope", models.CharField(max_length=16)),
                ("owner", models.CharField(max_length=64)),
                ("turn", models.PositiveIntegerField(default=0)),
                (
                    "perspective",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ideas.storedperspective",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="idea",
            index=models.Index(fields=["injection_mode", "scope"], name="idea_by_reach"),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(
                fields=("idea", "sender", "save_id"), name="one_receipt_a_save"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("idea", "number"), name="one_revision_a_number"),
        ),
        migrations.AddIndex(
            model_name="storedobservation",
            index=models.Index(fields=["owner", "perspective"], name="storedobservation_place"),
        ),
        migrations.AddConstraint(
            model_name="attachment",
            constraint=models.UniqueConstraint(fields=("agent", "perspective"), name="attached_once"),
        ),
        migrations.AddIndex(
            model_name="storedposition",
            index=models.Index(fields=["owner", "perspective"], name="storedposition_place"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("name", "idea"), name="one_tag_an_idea"),
        ),
        migrations.AddIndex(
            model_name="turncounter",
            index=models.Index(fields=["owner", "perspective"], name="turncounter_place"),
        ),
    ]
