"""Keeps a run's calls within every budget, across threads and processes."""

import logging
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet, Sum
from django.utils import timezone

from governance import db, trail
from governance.core import money
from governance.core.money import CostHistory, Hold, Limit, Quote
from governance.core.roles import SYSTEM
from governance.core.trail.events import Event
from governance.llm.errors import CostLimitExceeded
from governance.models.budgets import Budget, Per, ReportedCost, Reservation, Spend
from governance.models.runs import Run
from governance.runs import leases
from governance.runs.runner import runner
from governance.storage import sql

logger = logging.getLogger(__name__)

_ADD = (
    "INSERT INTO governance_spend (period, agent, usd) VALUES {rows} "
    "ON CONFLICT (period, agent) DO UPDATE SET usd = governance_spend.usd + excluded.usd"
)


class SoftLimitPassed(Event):
    kind = "budget.soft_limit_passed"
    budget: str
    soft_usd: float
    spent_usd: float

    @property
    def summary(self) -> str:
        spent, soft = money.dollars(self.spent_usd), money.dollars(self.soft_usd)
        return f"{spent} is spent, past the soft limit of {soft} in {self.budget}"


def period(per: str, run: str = "", at: datetime | None = None) -> str:
    """The period that is being counted, now or `at`. Days and months are UTC's."""
    day = (at or timezone.now()).date().isoformat()
    return {"run": f"run:{run}", "day": f"day:{day}", "month": f"month:{day[:7]}"}.get(per, per)


def budgets_over(agent: str) -> list[Budget]:
    """The workspace's, and the agent's own."""
    return sql.find(Budget, "agent IN ('', %s) ORDER BY id", agent)


def spent(per: str, *, agent: str = "", run: str = "") -> float:
    sums = Spend.objects.filter(period=period(per, run))
    return _total(sums.filter(agent=agent) if agent else sums)


def held(*, agent: str = "", run: str = "") -> float:
    scope = {name: value for name, value in (("agent", agent), ("run", run)) if value}
    return _total(Reservation.objects.filter(leases.alive(), **scope))


@dataclass(frozen=True)
class Reserved:
    """`reservation` is empty when no budget applied, and so nothing was written."""

    quote: Quote
    hold: Hold
    reservation: str = ""


class RunLedger:
    """The money of one call. What is settled reaches the database with the call's record, in `commit`."""

    def __init__(self, run: Run, backend: str, payer: str = "") -> None:
        self.run = run
        self.backend = backend
        self.payer = payer
        self._refused: tuple[Budget, str] | None = None
        self.settled: tuple[Reserved, float | None, bool] | None = None

    def reserve(self, quote: Quote, *, overrun: bool = False) -> Reserved | None:
        if quote.worst_usd == 0:
            return Reserved(quote, Hold(0))
        try:
            if overrun or not budgets_over(self.payer):
                return Reserved(quote, self._hold(quote))
            with db.write():
                return self._reserve(quote)
        finally:
            db.release()

    def settle(self, reservation: Reserved, usd: float | None, *, finished: bool) -> None:
        self.settled = reservation, usd, finished

    @property
    def charge(self) -> float | None:
        """The call's cost or, where that is unknown, what was held for it."""
        if not self.settled:
            return 0.0
        reserved, usd, _ = self.settled
        return reserved.hold.usd if usd is None else usd

    def commit(self, at: datetime | None = None) -> None:
        """Call it inside a write."""
        if self._refused:
            budget, why = self._refused
            unchanged = Budget.objects.filter(id=budget.id, hard_usd=budget.hard_usd)
            unchanged.update(refusal=why, refused_in=period(budget.per, at=at))
        if not self.settled:
            return
        reserved, usd, finished = self.settled
        quote = reserved.quote
        if reserved.reservation:
            Reservation.objects.filter(id=reserved.reservation).delete()
        if finished and quote.worst_usd is None and quote.reports_cost:
            self._learn(quote, usd)
        if self.charge:
            self._add(self.charge, at)

    def _reserve(self, quote: Quote) -> Reserved | None:
        hold, budgets = self._hold(quote), budgets_over(self.payer)
        for budget in budgets:
            run = self.run.id if budget.per == Per.RUN else ""
            used = spent(budget.per, agent=budget.agent, run=run), held(agent=budget.agent, run=run)
            try:
                money.require_room(quote, hold, [Limit(budget.name, budget.hard_usd, *used)])
            except CostLimitExceeded as refusal:
                self._refused = budget, str(refusal)
                raise
        if relieved := [budget.id for budget in budgets if budget.refusal]:
            Budget.objects.filter(id__in=relieved).update(refusal="")
        if hold.first and Reservation.objects.filter(leases.alive(), first=True).exists():
            return None
        runner.beat()
        reservation = Reservation.objects.create(
            id=db.new_id(),
            executor=runner.id,
            run=self.run.id,
            agent=self.payer,
            usd=hold.usd or 0,
            first=hold.first,
        )
        return Reserved(quote, hold, reservation.id)

    def _hold(self, quote: Quote) -> Hold:
        asks = quote.worst_usd is None and quote.reports_cost
        return money.hold_for(quote, self._history(quote) if asks else CostHistory())

    def _history(self, quote: Quote) -> CostHistory:
        known = ReportedCost.objects.filter(backend=self.backend, model=quote.model).first()
        return CostHistory(known.dearest_usd, known.unpriced) if known else CostHistory()

    def _learn(self, quote: Quote, usd: float | None) -> None:
        learnt = vars(self._history(quote).after(usd))
        ReportedCost.objects.update_or_create(learnt, backend=self.backend, model=quote.model)

    def _add(self, usd: float, at: datetime | None) -> None:
        agent = self.payer
        sql.insert(_ADD, [(period(per, self.run.id, at), agent, usd) for per in Per.values])
        for budget in budgets_over(self.payer):
            if (soft := budget.soft_usd) is None:
                continue
            total = spent(budget.per, agent=budget.agent, run=self.run.id)
            if money.exceeds(total, soft) and not money.exceeds(total - usd, soft):
                event = SoftLimitPassed(
                    run=self.run.id, agent=agent, budget=budget.name, soft_usd=soft, spent_usd=total
                )
                trail.record(event, by=SYSTEM)
                logger.warning("%s.", event.summary)


def forget_dead_reservations() -> None:
    """Only tidies up: they stopped counting when their process fell silent."""
    db.tidy(Reservation.objects.exclude(leases.alive()))


def _total(rows: QuerySet[Spend] | QuerySet[Reservation]) -> float:
    return round(float(rows.aggregate(total=Sum("usd"))["total"] or 0), 10)
