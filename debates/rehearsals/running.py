"""The run that tries a rehearsal's cases, several at once."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NoReturn

from django.db import connection
from django.db.models import Sum

from debates.core.gateway import FORMATS
from debates.core.rehearsal.answers import FAILED, Answer
from debates.core.rehearsal.plans import Plan, Side
from debates.core.rehearsal.setups import Connect, Seat
from debates.core.replay.plans import ReplayPlan
from debates.models.rehearsals import Rehearsal, Trial
from debates.rehearsals import history, reports
from debates.rehearsals.reuse import CaseCalls, Reusing
from debates.replays import trying
from debates.replays.sending import WireAdapter
from governance import db, trail
from governance.backends import backends
from governance.budgets.reservations import budgets_over
from governance.core.errors import RunFailed
from governance.core.money import CostGuard, dollars
from governance.core.trail.events import Event
from governance.llm.base import LLMAdapter
from governance.llm.errors import CostLimitExceeded
from governance.llm.wrappers.metered import Metered
from governance.models.runs import Call, Run
from governance.runs import calls, leases
from governance.runs.runner import runner
from ideas.agents import agents, speakers

AT_ONCE = 8
_ERASED = "The case was erased."


class RehearsalFinished(Event):
    kind = "rehearsal.finished"
    cases: int
    flips: int
    more_lenient: int
    regression: bool
    sentence: str

    @property
    def summary(self) -> str:
        return self.sentence


def work(run: Run) -> None:
    rehearsal = Rehearsal.objects.get(run=run)
    if (plan := rehearsal.plan or rehearsal.replay_plan) is None:
        raise RunFailed("This rehearsal was erased, so it cannot go on.")
    sitting = _Sitting(run, rehearsal, plan)
    try:
        sitting.try_the_rest(1 if plan.offline else AT_ONCE)
    except CostLimitExceeded:
        # Each call under way holds its worst case. One at a time, what is left of the budget goes further.
        sitting.try_the_rest(1)
    report = reports.of_any(rehearsal).as_dict()
    ending = {"summary": report["summary"], "regression": report["regression"]}
    with db.write():
        leases.check(run)
        unfinished = Rehearsal.objects.filter(run=run, summary="")
        if unfinished.update(**ending, passed=not (report["regression"] or report["incomplete"])):
            facts = {name: report[name] for name in ("cases", "flips", "more_lenient", "regression")}
            event = RehearsalFinished(
                run=run.id, subject=run.subject, agent=run.agent, sentence=report["summary"], **facts
            )
            trail.record(event, by=run.actor)


class _Sitting:
    def __init__(self, run: Run, rehearsal: Rehearsal, plan: Plan | ReplayPlan) -> None:
        self.run, self.rehearsal, self.plan = run, rehearsal, plan
        self.turns: dict[tuple[str, int], threading.Lock] = {}
        self.adapter = cache(self._connect)
        self.guard = None
        if rehearsal.budget_usd is not None:
            self.guard = CostGuard(rehearsal.budget_usd, rehearsal.budget_usd)
            self.guard.total_cost = Call.objects.filter(run=run).aggregate(usd=Sum("cost_usd"))["usd"] or 0.0

    def try_the_rest(self, workers: int) -> None:
        waiting = deque(
            self.rehearsal.trials.filter(after="").order_by("number").values_list("id", flat=True)
        )
        db.release()
        with ThreadPoolExecutor(workers, "rehearsal") as pool:
            shifts = [pool.submit(self._shift, waiting) for _ in range(workers)]
            try:
                for shift in shifts:
                    shift.result()
            except KeyboardInterrupt:
                waiting.clear()
                runner.signal_stop(self.run.id)
                raise

    def _shift(self, waiting: deque[int]) -> None:
        try:
            while trial_id := _next(waiting):
                self._try(Trial.objects.get(id=trial_id))
        except BaseException:
            waiting.clear()
            raise
        finally:
            connection.close()

    def _try(self, trial: Trial) -> None:
        leases.check(self.run)
        case_calls = CaseCalls(trial.number, trial.source, self.turns)

        def connect(seat: Seat, sample: int) -> LLMAdapter:
            adapter = self.adapter(seat.backend, seat.model, seat.format)
            return Reusing(adapter, case_calls, backend=seat.backend, sample=sample)

        plan = self.plan
        outcome, columns = (
            _answer(trial, plan, connect) if isinstance(plan, Plan) else _replay(trial, plan, connect)
        )
        with db.write():
            unanswered = Trial.objects.filter(id=trial.id, after="")
            # An erasure may have come meanwhile, and then only the answers' names are kept.
            unanswered.exclude(title="").update(outcome=outcome)
            unanswered.update(**columns, steps=case_calls.steps)

    def _connect(self, name: str, model: str, format: str) -> LLMAdapter:
        backend = backends.named(name)
        if format:
            capped = bool(self.guard or budgets_over(self.run.agent))
            wire = WireAdapter(agents.get(self.run.agent), backend, FORMATS[format], model, capped=capped)
            adapter: LLMAdapter = calls.Recorded(wire, run=self.run, backend=backend, agent="")
        else:
            adapter = calls.adapter(self.run, backend, model=model)
        return Metered(adapter, self.guard, self._refuse) if self.guard else adapter

    def _refuse(self, refusal: CostLimitExceeded) -> NoReturn:
        message = str(refusal).replace("the hard limit", "this rehearsal's budget")
        if refusal.cost_usd:
            message = (
                f"The next call could cost {dollars(refusal.cost_usd)}, and {dollars(refusal.total_cost)} of this "
                f"rehearsal's budget of {dollars(self.rehearsal.budget_usd)} is spent. Raise it to go on."
            )
        raise CostLimitExceeded(message, cost_usd=refusal.cost_usd, total_cost=refusal.total_cost)


def _answer(trial: Trial, plan: Plan, connect: Connect) -> tuple[dict[str, Any], dict[str, Any]]:
    """The trial's outcome, and its other columns."""
    sides: Sequence[Side] = ("before", "after")
    answers = dict.fromkeys(sides, Answer(name=FAILED, reason=_ERASED))
    if trial.case:
        case = history.with_totals(trial.case, plan.baseline, plan.candidate)
        answers = plan.answers(case, connect, speakers.configured_hooks())
    names: dict[str, Any] = {side: answer.name for side, answer in answers.items()}
    costs = {f"cost_{side}": answers[side].cost_usd for side in sides}
    return {side: it.model_dump(mode="json") for side, it in answers.items()}, names | costs


def _replay(trial: Trial, plan: ReplayPlan, connect: Connect) -> tuple[dict[str, Any], dict[str, Any]]:
    case = trial.replay_case
    pair = trying.pair(case, connect, plan=plan) if case else trying.unreplayable(_ERASED)
    difference = pair.difference.model_dump(mode="json")
    return pair.model_dump(mode="json"), {
        "before": "unchanged",
        "after": difference["movement"],
        "difference": difference,
    }


def _next(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
