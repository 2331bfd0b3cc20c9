"""The queues that runs wait in, on DBOS."""

import logging
import sqlite3
from contextlib import closing
from datetime import timedelta
from typing import Any

from dbos import DBOS, DBOSConfig, SetWorkflowID
from django.conf import settings
from django.db import connection
from django.utils import timezone
from filelock import FileLock, Timeout

from governance.core import home
from governance.core.errors import Conflict
from governance.models.runs import Executor, Run, Status
from governance.runs import runs, scheduler
from governance.runs.runner import runner
from governance.runs.slots import Slots

logger = logging.getLogger(__name__)

# DBOS would otherwise hash the code, and strand running work at every upgrade.
_VERSION = "1"
_OVER = ["SUCCESS", "ERROR", "CANCELLED"]
#: The queues that this process takes runs from.
_listened: list[str] = []
_locks: list[FileLock] = []


class _Unsynced(sqlite3.Connection):
    """The queue need not wait for the disk: the sweep restores what a power cut takes from it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute("PRAGMA synchronous=NORMAL")


@DBOS.workflow(name="run", max_recovery_attempts=None)
def _workflow(run_id: str) -> None:
    try:
        runs.execute(run_id)
    finally:
        connection.close()


def launch(*, working: bool, concurrency: int | None) -> None:
    """From now on this process hands new runs to the queues and, if `working`, takes runs from them."""
    on_sqlite = connection.vendor == "sqlite"
    engine = {"connect_args": {"factory": _Unsynced}} if on_sqlite else {}
    config: DBOSConfig = {
        "name": "agent-workbench",
        "system_database_url": _sqlite_queue() if on_sqlite else settings.DATABASE_URL,
        "application_version": _VERSION,
        "executor_id": runner.id,
        "enable_otlp": False,
        "log_level": "ERROR",
        "sys_db_pool_size": 5,
        "db_engine_kwargs": {"pool_pre_ping": not on_sqlite, "pool_timeout": 300, **engine},
    }
    DBOS(config=config)
    if working and not concurrency:
        _listened.extend(settings.LANES)
    DBOS.listen_queues(_listened)
    runner.join(_enqueue)
    DBOS.launch()
    for lane, limit in settings.LANES.items():
        # On SQLite this process alone fills the queues, and wakes them itself.
        poll = 1 if on_sqlite or lane == "bulk" else 0.1
        DBOS.register_queue(lane, worker_concurrency=limit, polling_interval_sec=poll)
    if concurrency:
        scheduler.repeat(0.1, Slots(concurrency).fill)


def _sqlite_queue() -> str:
    lock = FileLock(home.folder() / "engine.lock", thread_local=False)
    try:
        lock.acquire(timeout=2)
    except Timeout:
        raise Conflict(
            f"Another server or worker already uses {home.folder()}. Stop it, or use PostgreSQL to run several."
        ) from None
    _locks.append(lock)
    path = home.folder() / "queue.sqlite3"
    with closing(sqlite3.connect(path)) as queue:
        queue.execute("PRAGMA journal_mode=WAL")
    return f"sqlite:///{path}"


def recover(executor: str) -> None:
    """Frees what a dead process had taken from a queue, even if it had not claimed the run yet."""
    DBOS.recover_workflows([executor])


def queue_the_waiting() -> None:
    """Queues again each stored run that no queue holds."""
    since = timezone.now() - timedelta(seconds=4)
    queued = Run.objects.filter(status=Status.QUEUED, created_at__lt=since).order_by("created_at")
    waiting = {_workflow_id(run): run for run in queued[:500]}
    if waiting:
        workflows = DBOS.list_workflows(workflow_ids=list(waiting), load_input=False, load_output=False)
        executors = set(Executor.objects.values_list("id", flat=True))
        for known in workflows:
            # It ended without claiming the run, as when that was stopped in the queue and then resumed.
            # Or a dead process has it, because a power cut undid its recovery.
            if known.status in _OVER or (known.status == "PENDING" and known.executor_id not in executors):
                DBOS.delete_workflow(known.workflow_id)
            else:
                del waiting[known.workflow_id]
    for run in waiting.values():
        _enqueue(run)


def forget_workflows() -> None:
    """Deletes finished workflows, and waiting ones whose run a worker has taken into a slot of its own."""
    while over := DBOS.list_workflows(status=_OVER, limit=500, load_input=False, load_output=False):
        DBOS.delete_workflows([workflow.workflow_id for workflow in over])
    waiting = DBOS.list_workflows(status="ENQUEUED", load_input=False, load_output=False)
    queued = set(Run.objects.filter(status=Status.QUEUED).values_list("id", flat=True))
    if needless := [it.workflow_id for it in waiting if it.workflow_id.partition("-")[0] not in queued]:
        DBOS.delete_workflows(needless)


def _enqueue(run: Run) -> None:
    lane = runs.lane_of(run)
    try:
        # The fixed id makes this safe to repeat, which the sweep relies on.
        with SetWorkflowID(_workflow_id(run)):
            DBOS.enqueue_workflow(lane, _workflow, run.id)
        if lane in _listened:
            DBOS.wake_queue(lane)
    except Exception:
        logger.exception("Run %s is stored but not queued. The next sweep tries again.", run.id)


def _workflow_id(run: Run) -> str:
    return f"{run.id}-{run.claim}"
