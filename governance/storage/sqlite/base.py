"""Keeps closed connections for the next thread. Opening one costs more than most requests, and holds memory."""

import re
import sqlite3
import threading
from contextlib import nullcontext, suppress
from functools import lru_cache
from typing import Any

from django.db.backends.sqlite3 import base

_idle: list[sqlite3.Connection] = []
_opening = threading.Lock()


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if param_names is None and len(query) < 4000:
            return _with_marks(query)
        return super().convert_query(query, param_names=param_names)


@lru_cache(maxsize=512)
def _with_marks(query: str) -> str:
    """As Django converts it, which for a short statement takes as long as running it."""
    return re.sub(r"(?<!%)%s", "?", query).replace("%%", "%")


class DatabaseWrapper(base.DatabaseWrapper):
    """Without the setting `POOL_SIZE`, which only a server or a worker has, it is Django's own."""

    def get_new_connection(self, conn_params: Any) -> Any:
        with suppress(IndexError):
            return _idle.pop()
        # One at a time: in a rush, most of those who wait here find that another thread has finished with its own.
        with _opening if "POOL_SIZE" in self.settings_dict else nullcontext():
            with suppress(IndexError):
                return _idle.pop()
            return super().get_new_connection(conn_params)

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def close(self) -> None:
        sound = self.connection and not (self.connection.in_transaction or self.errors_occurred)
        if sound and len(_idle) < self.settings_dict.get("POOL_SIZE", 0):
            _idle.append(self.connection)
            self.connection = None
        super().close()
