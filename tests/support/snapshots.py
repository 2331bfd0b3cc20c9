"""Everything that the database holds, to compare or to search."""

from django.db import connection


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
