"""SQLite's writers take turns in order of arrival, and each stands or falls alone."""

import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from unittest.mock import MagicMock, Mock

import pytest
from django.db import DatabaseError, IntegrityError, OperationalError, connection

from governance import db
from governance.models.backends import Ticket
from governance.models.trail import Text
from governance.storage import write_lock
from governance.storage.sqlite import base
from governance.trail import texts
from tests.support.programs import eventually

pytestmark = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL lines its writers up itself"
)


@pytest.fixture
def together(workspace):
    """Runs each function in a write, lined up behind each other, and returns what each raised."""

    def write(work, lined_up):
        try:
            with db.write():
                assert lined_up.wait(60)
                work()
        finally:
            connection.close()

    def run(*works):
        lined_up, futures = threading.Event(), []
        with ThreadPoolExecutor(len(works)) as threads:
            for work in works:
                futures.append(threads.submit(write, work, lined_up))
                eventually(lambda: len(write_lock._line) == len(futures))
            lined_up.set()
        return [future.exception() and type(future.exception()) for future in futures]

    return run


def storing(word, then=lambda: None):
    return lambda: (texts.store(word), then())


def stored():
    return set(Text.objects.filter(content__startswith="word").values_list("content", flat=True))


def dangle():
    Ticket.objects.create(id="1", run_id="none", rank=0, drawn_at="2026-01-01T00:00Z")


def test_a_writer_that_fails_takes_only_its_own_changes_back(together):
    raised = together(storing("word 1"), storing("word 2", lambda: 1 / 0), storing("word 3"))
    assert (raised, stored()) == ([None, ZeroDivisionError, None], {"word 1", "word 3"})


def test_a_writer_sees_those_before_it_and_none_goes_on_before_the_commit(together):
    seen = {}

    def committed():
        with ThreadPoolExecutor(1) as outside:
            return outside.submit(stored).result()

    def look():
        seen.update(inside=stored(), outside=committed())

    together(
        storing("word 1"),
        storing("word 2", lambda: (look(), db.after_write(lambda: seen.update(after=committed())))),
    )
    assert seen == {"inside": {"word 1", "word 2"}, "outside": {"word 1"}, "after": {"word 1", "word 2"}}


def test_a_dangling_key_is_named_to_its_writer_and_the_others_are_kept(together):
    followed = []
    first, last = (
        storing(word, partial(db.after_write, partial(followed.append, word)))
        for word in ("word 1", "word 3")
    )
    raised = together(first, storing("word 2", dangle), last)
    assert (raised, stored(), sorted(followed)) == (
        [None, IntegrityError, None],
        {"word 1", "word 3"},
        ["word 1", "word 3"],
    )
    assert together(dangle) == [IntegrityError]
    assert (together(dangle, last), stored()) == ([IntegrityError, None], {"word 1", "word 3"})


def test_when_a_commit_fails_nobody_is_told_that_it_worked(together):
    def refuse_the_commit():
        connection.connection.set_authorizer(lambda _, step, *rest: sqlite3.SQLITE_DENY * (step == "COMMIT"))

    followed = []
    raised = together(
        storing("word 1", lambda: (db.after_write(lambda: followed.append(1)), refuse_the_commit()))
    )
    assert (raised, stored(), followed) == ([DatabaseError], set(), [])
    assert (together(storing("word 2")), stored()) == ([None], {"word 2"})


def test_a_full_disk_never_leaves_a_writer_believing_in_what_was_lost(together):
    def fill():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA max_page_count = 1")
        texts.store("x" * 10_000_000)

    with pytest.raises(OperationalError, match="full"), db.write():
        fill()
    connection.close()
    raised = together(storing("word 1"), fill, storing("word 3"))
    assert raised[1] is OperationalError
    assert stored() == {f"word {number}" for number in (1, 3) if raised[number - 1] is None}


def test_a_write_that_hides_a_failed_statement_is_not_kept(together):
    def hide():
        with pytest.raises(IntegrityError):
            Text.objects.bulk_create([Text(hash="same"), Text(hash="same")])

    raised = together(storing("word 1", hide), storing("word 2"))
    assert (raised[0] is not None, raised[1], stored()) == (True, None, {"word 2"})


def test_writers_go_in_order_of_arrival(together):
    order = []
    together(*(partial(order.append, number) for number in range(12)))
    assert order == list(range(12))


def test_no_write_returns_before_its_commit_is_synced(workspace, monkeypatch):
    synced = set()

    def sync(file):
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            synced.update(word for (word,) in reader.execute("SELECT content FROM governance_text"))

    def write(word):
        with db.write():
            texts.store(word)
        connection.close()
        return word in synced

    monkeypatch.setattr(os, "fdatasync", sync, raising=False)
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(write, [f"word {number}" for number in range(40)]))


def test_a_failed_sync_is_an_outage_and_nothing_follows_it(workspace, monkeypatch):
    followed = []
    monkeypatch.setattr(os, "fdatasync", Mock(side_effect=OSError("Input/output error")), raising=False)
    with pytest.raises(OperationalError, match="disk"), db.write():
        db.after_write(lambda: followed.append(1))
    assert followed == []


def test_late_writes_share_one_sync_at_a_release_before_what_follows_them_and_at_the_end(
    workspace, monkeypatch
):
    told = []
    monkeypatch.setattr(os, "fdatasync", lambda file: told.append("sync"), raising=False)

    def write(word, then=None):
        with db.write():
            texts.store(word)
            if then:
                db.after_write(partial(told.append, then))
        told.append(word)

    with suppress(ZeroDivisionError), db.syncing_late():
        write("a")
        write("b")
        db.release()
        db.release()
        write("c", then="after c")
        write("d")
        raise ZeroDivisionError
    write("e")
    assert told == ["a", "b", "sync", "sync", "after c", "c", "d", "sync", "sync", "e"]


def test_a_pooled_connection_serves_the_next_thread_unless_it_has_failed(workspace, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "POOL_SIZE", 1)
    monkeypatch.setattr(base, "_idle", [])

    def use(statement):
        with suppress(OperationalError), connection.cursor() as cursor:
            used.append(connection.connection)
            cursor.execute(statement)
        db.release()

    used = []
    for statement in ("SELECT 1", "SELECT nothing", "SELECT 1"):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(use, statement).result()
    assert used[0] is used[1] is not used[2]


def test_a_thread_that_waited_to_open_a_connection_takes_one_that_came_back(workspace, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "POOL_SIZE", 1)
    monkeypatch.setattr(base, "_idle", [])
    connection.ensure_connection()
    mine, opening = connection.connection, MagicMock()
    opening.__enter__.side_effect = db.current().close
    monkeypatch.setattr(base, "_opening", opening)
    db.current().inc_thread_sharing()

    def use():
        connection.ensure_connection()
        return connection.connection

    with ThreadPoolExecutor(1) as thread, closing(mine):
        assert thread.submit(use).result() is mine
    db.current().dec_thread_sharing()
