"""A worker with a limit of its own."""

import threading
from contextlib import contextmanager

from django.db import OperationalError

from governance import db, registry
from governance.models.runs import Run
from governance.runs import recovery, runs
from governance.runs.slots import Slots
from governance.storage import write_lock
from tests.support.programs import eventually

begun, go_on = [], threading.Event()


def held(run):
    begun.append(run.title)
    db.release()
    go_on.wait(60)


def test_each_lane_takes_its_oldest_runs_up_to_the_limit_and_two_workers_share_them(admin, monkeypatch):
    for lane in "live", "gate":
        monkeypatch.setitem(registry.jobs(), lane, registry.Job(f"{__name__}.held", lane=lane))
    titles = [f"live {number}" for number in range(6)] + ["gate"]
    for title in titles:
        runs.create(title[:4], title=title, by=admin)
    workers = Slots(2), Slots(2)
    try:
        for worker in workers * 2:
            worker.fill()
        eventually(lambda: len(begun) >= 5)
        recovery.sweep()
        assert sorted(begun) == ["gate", *titles[:4]]
    finally:
        go_on.set()
        eventually(lambda: not any(it.name == "slot" for it in threading.enumerate()))
    assert sorted(begun) == sorted(titles)
    assert set(Run.objects.values_list("status", "claim")) == {("done", 1)}


def sweeping(run):
    recovery.sweep()
    assert Run.objects.get(title="first").status == "done" or run.title == "first"


def test_a_claim_that_was_committed_unheard_does_not_wait_for_the_next_run(admin, monkeypatch):
    monkeypatch.setitem(registry.jobs(), "sweeping", registry.Job(f"{__name__}.sweeping"))
    for title in "first", "second":
        runs.create("sweeping", title=title, by=admin)
    real, unheard = write_lock.exclusive_transaction, [OperationalError()]

    @contextmanager
    def lossy(database):
        with real(database):
            yield
        if unheard:
            raise unheard.pop()

    monkeypatch.setattr(write_lock, "exclusive_transaction", lossy)
    assert runs.execute_oldest(["sweeping"])
    assert set(Run.objects.values_list("title", "status", "claim")) == {
        ("first", "done", 2),
        ("second", "done", 1),
    }
