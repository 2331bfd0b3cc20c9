import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from hashlib import sha256
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection
from django.db.transaction import TransactionManagementError

from governance import db, trail
from governance.access import sessions, tokens
from governance.core import quotes
from governance.models.access import Token
from governance.models.trail import Entry
from governance.storage import write_lock
from governance.trail import append, texts, verifying
from tests.support.programs import eventually


def test_many_threads_append_one_unbroken_chain(admin):
    def append(_):
        for _ in range(5):
            trail.record(sessions.SignedOut(), by=admin)
        connection.close()

    before, _ = trail.head()
    with ThreadPoolExecutor(32) as threads:
        list(threads.map(append, range(32)))
    previous = "0" * 64
    for seq, entry in enumerate(Entry.objects.order_by("seq"), 1):
        assert [json.loads(entry.body)[key] for key in ("seq", "previous")] == [seq, previous]
        previous = sha256(entry.body.encode()).hexdigest()
    assert trail.head() == (before + 160, previous)


def test_a_change_its_event_and_what_should_follow_roll_back_together(admin):
    followed, before = [], trail.head()
    with db.write():
        with pytest.raises(ZeroDivisionError), db.write():
            tokens.create("lost", role="viewer", by=admin)
            db.after_write(lambda: followed.append("lost"))
            raise ZeroDivisionError
        db.after_write(lambda: followed.append("kept"))
        assert followed == []
    assert (followed, trail.head(), Token.objects.count()) == (["kept"], before, 0)


def test_a_token_is_stored_hashed_and_never_enters_the_trail(admin):
    token, secret = tokens.create("bot", role="agent", by=admin)
    assert tokens.holder(secret) == token.actor
    assert secret not in str([*Token.objects.values(), *Entry.objects.values()])
    tokens.revoke(token.id, by=admin)
    assert tokens.holder(secret) is None


def test_a_quotation_is_located_whatever_its_case_and_spacing():
    source = "  Die  Straße\n ist   NASS, sagt er."
    found = quotes.locate("strasse ist nass", ["other", source])
    assert (found.source, source[found.start : found.end]) == (1, "Straße\n ist   NASS")
    assert not quotes.locate(" ", [source]).verified


def test_an_append_follows_the_true_head_after_a_rollback(admin):
    before = trail.head()
    with pytest.raises(ZeroDivisionError), db.write():
        trail.record(sessions.SignedOut(), by=admin)
        raise ZeroDivisionError
    seq = trail.record(sessions.SignedOut(), by=admin)
    assert (seq, Entry.objects.get(seq=seq).previous) == (before[0] + 1, before[1])


def test_many_events_follow_the_true_head_as_one_chain(admin):
    with pytest.raises(ZeroDivisionError), db.write():
        trail.record(sessions.SignedOut(), by=admin)
        raise ZeroDivisionError
    before, _ = trail.head()
    events = [(sessions.SignedOut(texts={"note": f"No. {it % 30}"}), admin) for it in range(70)]
    assert trail.record_all(events) == range(before + 1, before + 71)
    assert trail.record(sessions.SignedOut(), by=admin) == before + 71
    assert verifying.verify(by=admin).verified
    assert texts.load(Entry.objects.get(seq=before + 70).texts["note"]) == "No. 9"


def test_a_failed_part_without_a_savepoint_undoes_the_whole_write(admin):
    before = trail.head()
    with pytest.raises(TransactionManagementError), db.write():
        trail.record(sessions.SignedOut(), by=admin)
        with suppress(ZeroDivisionError), db.write(savepoint=False):
            raise ZeroDivisionError
    assert trail.head() == before


def gathered(admin, events):
    """Each one's number or error, when all have come while another commit was under way."""

    def add(event):
        try:
            return trail.record(event, by=admin)
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(events)) as threads:
        with append._committing:
            results = threads.map(add, events)
            eventually(lambda: len(append._lone) == len(events))
        return list(results)


class Spoilt(sessions.SignedOut):
    @property
    def summary(self):
        raise ZeroDivisionError


@pytest.mark.parametrize(("spoilt", "commits"), [(0, 1), (1, 7)])
def test_lone_events_share_a_commit_and_a_bad_one_fails_alone(admin, monkeypatch, spoilt, commits):
    counted, before = Mock(wraps=write_lock.exclusive_transaction), trail.head()[0]
    monkeypatch.setattr(write_lock, "exclusive_transaction", counted)
    results = gathered(admin, [*(sessions.SignedOut(subject=it) for it in "abcde"), *[Spoilt()] * spoilt])
    assert [Entry.objects.get(seq=it).subject for it in results[:5]] == list("abcde")
    assert [*map(type, results[5:])] == [ZeroDivisionError] * spoilt
    assert (trail.head()[0], counted.call_count) == (before + 5, commits)


def test_lone_events_whose_commit_went_unheard_all_fail_and_none_is_written_twice(admin, monkeypatch):
    real, before = write_lock.exclusive_transaction, trail.head()[0]

    @contextmanager
    def unheard(database):
        with real(database):
            yield
        raise OperationalError

    monkeypatch.setattr(write_lock, "exclusive_transaction", unheard)
    assert [*map(type, gathered(admin, [sessions.SignedOut()] * 3))] == [OperationalError] * 3
    assert trail.head()[0] == before + 3
