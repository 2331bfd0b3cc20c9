"""Everything that the database holds, to compare, to search or to put back."""

import sqlite3

from django.db import connection, transaction


def tables():
    """Each table's rows, as text."""
    found = {}
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(name)}")
            found[name] = sorted(map(repr, cursor.fetchall()))
    return found


def holding(word):
    """The names of the tables in which `word` stands."""
    return {name for name, rows in tables().items() if any(word.lower() in row.lower() for row in rows)}


def keep():
    """Copies the database, and returns a function that puts the copy back."""
    return _keep_sqlite() if connection.vendor == "sqlite" else _keep_postgres()


def _keep_sqlite():
    def live():
        connection.ensure_connection()
        return connection.connection

    live().backup(copy := sqlite3.connect(":memory:"))
    return lambda: copy.backup(live())


def _keep_postgres():
    names = list(map(connection.ops.quote_name, connection.introspection.table_names()))
    with connection.cursor() as cursor:
        cursor.execute("CREATE SCHEMA kept")
        for name in names:
            cursor.execute(f"CREATE TABLE kept.{name} AS TABLE {name}")

    def restore():
        with transaction.atomic(), connection.cursor() as cursor:
            # A replica runs no triggers, so the order of the tables does not matter.
            cursor.execute("SET LOCAL session_replication_role = replica")
            cursor.execute("".join(f"DELETE FROM {it}; INSERT INTO {it} TABLE kept.{it};" for it in names))

    return restore
