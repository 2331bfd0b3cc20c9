"""Django's SQLite engine, with connections that outlive a request. Opening one costs more than most requests."""

import sqlite3
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.db.backends.sqlite3 import base

_idle: list[sqlite3.Connection] = []
_most_idle = 0


def keep_connections(count: int) -> None:
    """For a process that lasts, and stays with one database."""
    global _most_idle
    _most_idle = count


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        return super().convert_query(query, param_names=param_names) if param_names else _marked(query)


@lru_cache(maxsize=512)
def _marked(query: str) -> str:
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: Any) -> Any:
        with suppress(IndexError):
            return _idle.pop()
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def _close(self) -> None:
        if len(_idle) < _most_idle and not (self.errors_occurred or self.in_atomic_block):
            _idle.append(self.connection)
        else:
            super()._close()  # type: ignore[misc]
