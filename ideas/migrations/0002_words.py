from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CREATE = {
    "sqlite": ["CREATE VIRTUAL TABLE ideas_words USING fts5(name, body, tokenize='porter unicode61')"],
    "postgresql": [
        "CREATE TABLE ideas_words (rowid bigint PRIMARY KEY, words tsvector NOT NULL)",
        "CREATE INDEX ideas_words_gin ON ideas_words USING gin (words)",
    ],
}


def create(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def drop(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    schema_editor.execute("DROP TABLE ideas_words")


class Migration(migrations.Migration):
    dependencies = [("ideas", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
