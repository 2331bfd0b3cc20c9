"""A rehearsal's report, as the page, the API and the command all show it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from debates.core.rehearsal.figures import Figures
from debates.core.rehearsal.plans import Plan
from debates.models.rehearsals import Rehearsal, Trial
from debates.replays import reports as replay_reports
from debates.replays.reports import ReplayReport
from governance.core.text import counted
from governance.models.runs import Call

_COLUMNS = (
    "rehearsal",
    "number",
    "expected",
    "before",
    "after",
    "again",
    "cost_before",
    "cost_after",
    "steps",
)


@dataclass(frozen=True)
class Report:
    """It covers the trials that are done, of `total`."""

    rehearsal: Rehearsal
    trials: list[Trial]
    total: int
    figures: Figures
    calls: int
    #: How many of the baselines are recorded outcomes.
    recorded: int

    @property
    def plan(self) -> Plan | None:
        return self.rehearsal.plan

    @property
    def complete(self) -> bool:
        return len(self.trials) == self.total

    @property
    def offline(self) -> bool:
        return bool(self.plan and self.plan.offline)

    @property
    def offline_before(self) -> bool:
        return bool(self.plan and self.plan.baseline.seats["judge"].offline)

    @property
    def offline_after(self) -> bool:
        return bool(self.plan and self.plan.candidate.seats["judge"].offline)

    @property
    def measures(self) -> bool:
        """Nothing is changed and nothing flips, so all that it tells is how well the labels are met."""
        figures = self.figures
        unchanged = self.plan and not (self.plan.changes or figures.flips or figures.failed)
        return bool(unchanged and figures.agreement_after)

    @property
    def reused(self) -> int:
        return max(0, sum(trial.steps for trial in self.trials) - self.calls)

    @property
    def blind(self) -> bool:
        """Whether part of the change was not tested, so that a clean report does not cover it."""
        return self._unread or bool(self._held_back or self._unassessed or (self.plan and self.plan.guest))

    @property
    def incomplete(self) -> bool:
        return self.blind or bool(self.figures.failed) or not self.complete

    @property
    def _unread(self) -> bool:
        """The change holds words that the offline reviewer, who was to read them, cannot follow."""
        return bool(
            self.plan and (self.plan.unread_preamble or (self.plan.unseen and self.plan.unseen.blind))
        )

    @property
    def _unassessed(self) -> int:
        return sum(trial.after == "incomplete" for trial in self.trials)

    @cached_property
    def _held_back(self) -> int:
        """The cases that a model's `proceed` might now let through, and the offline reviewer's does not."""
        if not (self.plan and self.plan.candidate.gate and self.complete):
            return 0
        waiting = self.rehearsal.trials.filter(
            before="pending", after="pending", outcome__after__offline=True
        )
        return sum(self.plan.eases(trial.case) for trial in waiting.defer("outcome") if trial.case)

    @property
    def summary(self) -> str:
        if self.trials and self.plan and self.plan.guest:
            untried = f"The agent {self.plan.guest} sits in no debate, so its own work was not tried."
            return f"{untried} As the judge, {self._findings[0].lower()}{self._findings[1:]}"
        return self._findings

    @property
    def _findings(self) -> str:
        figures, noun = self.figures, self.rehearsal.noun
        if not self.trials:
            return f"None of its {counted(self.total, noun)} has been tried."
        quiet = not (figures.flips or figures.failed)
        if quiet and (self._unread or self._held_back):
            part = "all of " * bool(self.plan and self.plan.unseen and self.plan.unseen.followed)
            return (
                f"The offline reviewer cannot take {part}this change into account, so its effect is unknown."
            )
        unchanged = bool(self.plan and not self.plan.changes)
        if self.measures and (agreed := figures.agreement_after):
            return f"The live set-up agrees with {agreed.right:,} of {counted(agreed.labelled, 'label')}."
        return figures.sentence("The live set-up" if unchanged else "This change", noun)

    @property
    def cost_before(self) -> float | None:
        """Of one case, if nothing were reused."""
        return _mean([trial.cost_before for trial in self.trials])

    @property
    def cost_after(self) -> float | None:
        return _mean([trial.cost_after for trial in self.trials])

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        if not (plan := self.plan):
            return []
        notes = list(plan.notes)
        if plan.guest:
            notes.append(f"To try its own work: workbench rehearse --agent {plan.guest} --traces 50")
        notes += [
            f"{change.name} reads the same on both sides, so nothing of it was put to the test."
            for change in plan.changes
            if change.key and change.old == change.new
        ]
        if self.recorded and not plan.changes:
            notes.append(
                f"The baseline of {counted(self.recorded, self.rehearsal.noun)} is what was decided at the time, "
                "so whatever else has changed since can flip it too."
            )
        if plan.candidate.gate and any(seat.offline for seat in plan.candidate.seats.values()):
            notes.append(
                "The offline reviewer never allows an action, so what it debates is denied or waits."
            )
        if self._held_back:
            notes.append(
                f"The rule is now more lenient for {counted(self._held_back, self.rehearsal.noun)} "
                "that a model as judge might allow."
            )
        if plan.unread_preamble:
            notes.append("The offline reviewer audits by the principles alone, and the preamble has changed.")
        if plan.candidate.seats["auditor"].offline and self._unassessed:
            notes.append("An audit is incomplete when the offline reviewer has no check for a principle.")
        if plan.offline and plan.candidate.protocol != "debate":
            notes.append(
                "The offline reviewer is one checklist in every seat, so it says little of protocols."
            )
        return notes

    def as_dict(self) -> dict[str, Any]:
        figures, run, plan = self.figures, self.rehearsal.run, self.plan
        counts = ("flips", "more_lenient", "stricter", "fixed", "broken", "failed", "collapse", "regressions")
        sides = {"before": figures.agreement_before, "after": figures.agreement_after}
        return {
            "id": run.id,
            "url": self.rehearsal.url,
            "title": run.title,
            "status": run.status,
            "error": run.error or None,
            "summary": self.summary,
            "cases": self.total,
            "done": len(self.trials),
            **{name: getattr(figures, name) for name in counts},
            "regression": bool(figures.regressions),
            "incomplete": self.incomplete,
            "noise": figures.unsteady if plan and plan.question.noise else None,
            "agreement": {side: agreed and asdict(agreed) for side, agreed in sides.items()},
            "spread": {
                share.name: {"before": share.before, "after": share.after} for share in figures.spread
            },
            "offline": self.offline,
            "not_considered": list(plan.unseen.ignored) if plan and plan.unseen else [],
            "notes": self.notes,
            "calls": self.calls,
            "reused": self.reused,
            "cost_usd": run.cost_usd,
            "published_at": self.rehearsal.published_at,
        }


def of_any(rehearsal: Rehearsal) -> Report | ReplayReport:
    return replay_reports.of(rehearsal) if rehearsal.agent else of(rehearsal)


def of(rehearsal: Rehearsal) -> Report:
    trials = list(rehearsal.trials.only(*_COLUMNS).order_by("number"))
    done = [trial for trial in trials if trial.after]
    return Report(
        rehearsal,
        done,
        total=len(trials),
        figures=Figures([trial.row for trial in done]),
        calls=Call.objects.filter(run=rehearsal.id, failed=False).count(),
        recorded=rehearsal.trials.filter(outcome__before__recorded=True).count(),
    )


def _mean(costs: list[float | None]) -> float | None:
    known = [usd for usd in costs if usd is not None]
    return fmean(known) if known else None
