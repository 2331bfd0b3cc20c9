"""The engine's sweep, and what a run does when the database fails at a bad moment."""

import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.models.functions import Now

from governance import db, registry
from governance.core.errors import RunFailed
from governance.models.runs import Executor, Run
from governance.runs import queue, recovery, runs
from governance.runs.runner import runner


def idle(run):
    pass


def crash(run):
    raise ZeroDivisionError


@pytest.fixture
def run(admin, monkeypatch):
    monkeypatch.setitem(registry.jobs(), "idle", registry.Job(f"{__name__}.idle"))
    return runs.create("idle", title="Idle", by=admin)


@pytest.mark.parametrize("executor", [runner.id, "gone"], ids=["own", "unknown"])
def test_the_sweep_takes_up_a_running_run_that_no_thread_holds(run, executor):
    Run.objects.update(status="running", executor=executor, claim=1)
    with runner.attending(run.id):
        recovery.sweep()
    assert runs.get(run.id).status == "running"
    recovery.sweep()
    assert runs.get(run.id).status == "done"


def test_a_silent_process_loses_its_runs_unless_it_has_just_been_heard(run, monkeypatch):
    monkeypatch.setattr(queue, "recover", lambda executor: None)
    Executor.objects.create(id="other", durable=True, seen_at=Now())
    Run.objects.update(status="running", executor="other", claim=1)
    earlier = Executor.objects.get(id="other")
    earlier.seen_at -= timedelta(minutes=1)
    recovery.take_over([earlier])
    assert runs.get(run.id).status == "running"
    recovery.take_over([Executor.objects.get(id="other")])
    assert runs.get(run.id).status == "done"


def test_a_run_ends_even_if_what_follows_its_end_crashes(run):
    registry.jobs()["idle"] = registry.Job(f"{__name__}.idle", on_end=f"{__name__}.crash")
    runs.start(run)
    assert runs.get(run.id).status == "done"


def test_a_process_that_was_cut_off_judges_nobody_for_a_lease(workspace, monkeypatch, settings):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    monkeypatch.setattr(runner, "_last_beat", now)
    monkeypatch.setattr(runner, "_last_gap", 0.0)
    assert runner.in_touch()
    now += 60
    for _ in range(int(settings.LEASE_SECONDS) + 1):
        assert not runner.in_touch()
        runner.beat()
        now += 1
    assert runner.in_touch()


def test_an_outage_that_outlasts_all_patience_is_not_waited_for_again(workspace):
    tries = []

    def fail():
        tries.append(1)
        raise OperationalError("database or disk is full")

    with pytest.raises(RunFailed, match="disk is full"):
        db.retry_on_outage(lambda: db.retry_on_outage(fail, patience=0))
    assert len(tries) == 1


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite's queue can lose a commit")
def test_a_run_that_the_queue_still_gives_to_a_forgotten_process_is_queued_again(installation):
    server = installation.serve("--no-worker")
    debate = server.debate()
    server.kill()
    with closing(sqlite3.connect(installation.home / "queue.sqlite3")) as file, file:
        assert file.execute(
            "UPDATE workflow_status SET status = 'PENDING', executor_id = 'forgotten'"
        ).rowcount
    assert installation.serve().ended(debate)["status"] == "done"
