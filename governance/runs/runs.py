"""Runs: work that calls models, outlives a request, and survives a crash.

A job runs again from the top after a crash, so all that it does must be safe to repeat. Its finished calls
are replayed from the record.
"""

import logging
from collections.abc import Collection
from contextlib import ExitStack

from django.utils import timezone
from django.utils.module_loading import import_string

from governance import db, registry, trail
from governance.core import turns
from governance.core.errors import Cancelled, Conflict, NotFound, RunFailed, WorkbenchError
from governance.core.roles import SYSTEM, Ability, Actor
from governance.core.text import excerpt, storable
from governance.core.trail.events import Event
from governance.live import relay, waiting
from governance.models.runs import OPEN, Call, Run, Status
from governance.runs import leases
from governance.runs.runner import runner
from governance.storage import sql

logger = logging.getLogger(__name__)


_CLAIM = (
    "UPDATE governance_run SET status = 'running', executor = %s, claim = claim + 1 "
    "WHERE id = %s AND status = 'queued'"
)
_END = "UPDATE governance_run SET status = %s, finished_at = %s, cause = %s, error = %s WHERE id = %s"


class RunEnded(Event):
    kind = "run.ended"
    job: str
    status: str
    cause: str

    @property
    def summary(self) -> str:
        because = f" ({self.cause.replace('_', ' ')})" if self.status == Status.FAILED else ""
        return f"The {self.job} run ended: {self.status}{because}"


class RunResumed(Event):
    kind = "run.resumed"
    job: str

    @property
    def summary(self) -> str:
        return f"Resumed the {self.job} run"


def create(
    kind: str, *, title: str, by: Actor, url: str = "", subject: str = "", agent: str = "", id: str = ""
) -> Run:
    return Run.objects.create(
        id=id or db.new_id(),
        kind=kind,
        title=excerpt(title, 160),
        url=url,
        subject=subject,
        agent=agent,
        actor_id=by.id,
        actor_label=by.label,
        actor_role=by.role,
    )


def get(run_id: str) -> Run:
    for run in sql.find(Run, "id = %s", run_id):
        return run
    raise NotFound(f"There is no run {run_id}.")


def lane_of(run: Run) -> registry.Lane:
    return registry.jobs()[run.kind].lane


def calls_of(run: Run) -> list[Call]:
    return sql.find(Call, "run_id = %s ORDER BY id", run.id)


def start(run: Run) -> None:
    """Once the present write commits: in the background on a server, and to its end anywhere else."""
    db.after_write(lambda: runner.enqueue(run) if runner.enqueue else execute(run.id))


def wait(run: Run) -> Run:
    """The run, once it has ended."""
    waiting.until(lambda: not get(run.id).is_open, {run.id})
    return get(run.id)


def stop(run: Run, *, by: Actor) -> None:
    _require_control(run, by)
    _end(run.id, Status.CANCELLED, Cancelled(), by=by)
    runner.signal_stop(run.id)


def resume(run: Run, *, by: Actor) -> None:
    """Goes on from the last finished call."""
    _require_control(run, by)
    with db.write():
        run.refresh_from_db()
        if run.is_open or run.status == Status.DONE:
            raise Conflict(f"This run is {run.status}, so there is nothing to resume.")
        requeue(run, by=by)
        start(run)


def requeue(run: Run, *, by: Actor) -> None:
    run.status, run.cause, run.error, run.finished_at = Status.QUEUED, "", "", None
    run.save(update_fields=["status", "cause", "error", "finished_at"])
    trail.record(RunResumed(run=run.id, subject=run.subject, agent=run.agent, job=run.kind), by=by)


def interrupt(run: Run) -> None:
    _end(run.id, Status.INTERRUPTED, RunFailed("The process that ran this ended before it was done."))


def execute(run_id: str) -> None:
    """Carries out a queued run in this thread. Of several callers, one does it."""
    with runner.attending(run_id):
        if run := db.retry_on_outage(lambda: _claim(run_id)):
            _carry_out(run)


def execute_oldest(kinds: Collection[str]) -> bool:
    """Carries out the run of these kinds that has been queued longest, and tells whether there was one."""
    queued = Run.objects.filter(status=Status.QUEUED, kind__in=kinds).order_by("created_at")

    def claim() -> tuple[ExitStack, Run | None]:
        # A try that fails lets go of its run, which the sweep must find if the claim was committed after all.
        with ExitStack() as attended:
            with db.write():
                if run_id := queued.values_list("id", flat=True).first():
                    attended.enter_context(runner.attending(run_id))
                run = _claim(run_id) if run_id else None
            return attended.pop_all(), run

    attended, run = db.retry_on_outage(claim)
    with attended:
        if run:
            _carry_out(run)
    return run is not None


def take_turn(run: Run) -> None:
    """The gate's runs do not wait in line. On PostgreSQL none does, since a statement waits for the network."""
    if db.current().vendor == "sqlite" and lane_of(run) != "gate":
        db.release()
        turns.take()


def _carry_out(run: Run) -> None:
    try:
        take_turn(run)
        with runner.holding(run):
            status, failure = _attempt(run)
            db.retry_on_outage(lambda: _end(run.id, status, failure, claim=run.claim))
    except leases.Superseded:
        logger.info("Run %s was taken over by another process.", run.id)
    except KeyboardInterrupt:
        _end(run.id, Status.CANCELLED, Cancelled(), by=run.actor)
        raise
    finally:
        turns.give_up()
        relay.forget(run.id)


def _require_control(run: Run, by: Actor) -> None:
    """Stopping the gate's review takes the decision from the judge, which no editor may do."""
    by.require(Ability.ADMINISTER if lane_of(run) == "gate" else Ability.EDIT)


def _attempt(run: Run) -> tuple[Status, WorkbenchError | None]:
    try:
        db.retry_on_outage(lambda: import_string(registry.jobs()[run.kind].work)(run))
    except Cancelled as stopped:
        return Status.CANCELLED, stopped
    except WorkbenchError as failure:
        return Status.FAILED, failure
    except Exception as crash:
        logger.exception("Run %s crashed.", run.id)
        return Status.FAILED, RunFailed(f"The run crashed: {type(crash).__name__}: {crash}")
    return Status.DONE, None


def _claim(run_id: str) -> Run | None:
    with db.write(savepoint=False):
        if not sql.execute(_CLAIM, runner.id, run_id):
            return None
        if not runner.durable:
            runner.beat()
        db.after_write(lambda: relay.touch(run_id))
        return get(run_id)


def _end(
    run_id: str,
    status: Status,
    failure: WorkbenchError | None,
    *,
    by: Actor = SYSTEM,
    claim: int | None = None,
) -> None:
    with db.write():
        run = get(run_id)
        if run.status not in OPEN or (claim and (run.claim, run.status) != (claim, Status.RUNNING)):
            return
        run.status, run.finished_at = status, timezone.now()
        if failure:
            run.cause, run.error = getattr(failure, "cause", "error"), storable(str(failure))
        sql.execute(_END, status.value, run.finished_at, run.cause, run.error, run.id)
        trail.record(
            RunEnded(
                run=run.id,
                subject=run.subject,
                agent=run.agent,
                job=run.kind,
                status=status,
                cause=run.cause,
                texts={"error": run.error} if failure else {},
            ),
            by=by,
        )
        if on_end := registry.jobs()[run.kind].on_end:
            _follow_up(run, on_end)


def _follow_up(run: Run, on_end: str) -> None:
    try:
        with db.write():
            import_string(on_end)(run)
    except db.OUTAGE:
        raise
    except Exception:
        # Otherwise the run could never end, nor be stopped.
        logger.exception("What follows the end of run %s crashed, and was left undone.", run.id)
