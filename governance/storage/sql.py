"""Plain SQL, for the few statements that every call to a model or every decision makes.

The ORM takes several times longer to build a statement than the database takes to answer it. Everywhere else,
use the ORM.
"""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS
from django.db.models import AutoField, DateTimeField, JSONField, Model

from governance import db

M = TypeVar("M", bound=Model)
_MOST_ROWS = 32
#: Either database takes these as they are.
_PLAIN = {str, int, float, bool, type(None)}


def rows(sql: str, *values: object) -> list[tuple[Any, ...]]:
    with db.current().cursor() as cursor:
        cursor.execute(sql, _adapted(values))
        return list(cursor.fetchall())


def find(model: type[M], clause: str, *values: object) -> list[M]:
    """The rows that `clause` picks: what follows WHERE."""
    table = _table(model)
    found = [list(row) for row in rows(f"{table.select} WHERE {clause}", *values)]
    for row in found:
        for position, convert in table.readers:
            row[position] = None if row[position] is None else convert(row[position])
    return [model.from_db(DEFAULT_DB_ALIAS, table.names, row) for row in found]


def by_key(model: type[M], keys: Collection[str]) -> dict[str, M]:
    """The rows with a few primary keys."""
    among = f"{model._meta.pk.column} IN ({', '.join(['%s'] * len(keys))})"
    return {row.pk: row for row in find(model, among, *keys)}


def add(*new: Model) -> None:
    """Inserts rows of one table that will not be saved again. A key that the database assigns is not read back."""
    table, database = _table(type(new[0])), db.current()
    stored = [[getattr(row, it.attname) for it in table.written] for row in new]
    for values in stored:
        for position, (field, value) in enumerate(zip(table.written, values, strict=True)):
            if type(value) not in _PLAIN or type(field) is JSONField:
                values[position] = field.get_db_prep_save(value, database)
    insert(table.insert, stored)


def execute(sql: str, *values: object) -> int:
    """Returns how many rows it changed."""
    with db.current().cursor() as cursor:
        cursor.execute(sql, _adapted(values))
        return int(cursor.rowcount)


def insert(sql: str, new: Sequence[Sequence[object]]) -> None:
    """Runs an INSERT with all of `new` in the place of its `{rows}`."""
    for start in range(0, len(new), _MOST_ROWS):
        some = new[start : start + _MOST_ROWS]
        slots = ", ".join([f"({', '.join(['%s'] * len(some[0]))})"] * len(some))
        execute(sql.replace("{rows}", slots), *chain.from_iterable(some))


def _adapted(values: Sequence[Any]) -> list[Any]:
    return [
        db.current().ops.adapt_datetimefield_value(it) if isinstance(it, datetime) else it for it in values
    ]


class _Table:
    def __init__(self, model: type[Model]) -> None:
        fields: list[Any] = [it for it in model._meta.get_fields() if it.concrete and not it.many_to_many]
        self.names = [it.attname for it in fields]
        self.written = [it for it in fields if not isinstance(it, AutoField)]
        self.select = f"SELECT {_columns(fields)} FROM {model._meta.db_table}"
        self.insert = f"INSERT INTO {model._meta.db_table} ({_columns(self.written)}) VALUES {{rows}}"
        self.readers: list[tuple[int, Callable[[Any], object]]] = [
            (position, json.loads if isinstance(it, JSONField) else _in_utc)
            for position, it in enumerate(fields)
            if isinstance(it, JSONField | DateTimeField)
        ]


_table: Callable[[type[Model]], _Table] = cache(_Table)


def _columns(fields: Sequence[Any]) -> str:
    return ", ".join(f'"{it.column}"' for it in fields)


def _in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
