"""Statements that are compiled once, for the paths that every call to a model takes.

The ORM takes several times longer to build a statement than the database takes to answer it. No rows are
kept here: each use reads the database afresh.
"""

from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import datetime
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import get_related_populators

M = TypeVar("M", bound=Model)
Row = TypeVar("Row")


class _Slot(Expression):
    """Stands for an argument while a query is compiled."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Query(Generic[Row]):
    """Wraps a function that returns a queryset of models or tuples, and returns its rows.

    The function runs once, on placeholders, so it can only hand its arguments on to lookups. They are
    strings, numbers or times, and never None.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build

    def __call__(self, *values: object) -> list[Row]:
        sql, parameters, converters, shape = self._compiled
        connection = connections[DEFAULT_DB_ALIAS]
        filled = [values[it.position] if type(it) is _Slot else it for it in parameters]
        rows = [list(row) for row in _run(connection, sql, filled)[0]]
        for row in rows:
            for position, (steps, column) in converters.items():
                for convert in steps:
                    row[position] = convert(row[position], column, connection)
        return [shape(row) for row in rows]

    def first(self, *values: object) -> Row | None:
        return next(iter(self(*values)), None)

    @cached_property
    def _compiled(self) -> tuple[str, Any, dict[int, Any], Callable[[list[Any]], Any]]:
        queryset = self._build(*map(_Slot, range(self._build.__code__.co_argcount)))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        return sql, parameters, converters, tuple if queryset.query.values_select else _instances(compiler)


def _instances(compiler: Any) -> Callable[[list[Any]], Model]:
    model, own = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[position][0].target.attname for position in own]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def instance(row: list[Any]) -> Model:
        made: Model = model.from_db(DEFAULT_DB_ALIAS, names, row[own[0] : own[-1] + 1])
        for relation in related:
            relation.populate(row, made)
        return made

    return instance


def insert(row: M) -> M:
    """As `save(force_insert=True)` for plain values, but a key that the database assigns is not read back."""
    sql, fields = _insertion(row._meta.model)
    connection = connections[DEFAULT_DB_ALIAS]
    _run(connection, sql, [it.get_db_prep_save(getattr(row, it.attname), connection) for it in fields])
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def execute(sql: str, *values: Any) -> int:
    """Returns how many rows it changed."""
    return _run(connections[DEFAULT_DB_ALIAS], sql, values)[1]


def _run(connection: Any, sql: str, values: Iterable[Any]) -> tuple[list[Any], int]:
    """The rows found, and the count of those changed."""
    adapted = [connection.ops.adapt_datetimefield_value(it) if type(it) is datetime else it for it in values]
    connection.validate_no_broken_transaction()
    # Django's wrapper takes longer than the statement, so it is kept for connecting and for onlookers.
    wrapped = connection.connection is None or connection.execute_wrappers or connection.queries_logged
    with (
        connection.wrap_database_errors,
        closing(connection.cursor() if wrapped else connection.create_cursor()) as cursor,
    ):
        cursor.execute(sql, adapted)
        return cursor.fetchall() if cursor.description else [], cursor.rowcount


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Any]]:
    fields = [it for it in model._meta.concrete_fields if it is not model._meta.auto_field]
    columns, slots = ", ".join(f'"{it.column}"' for it in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({slots})', fields
