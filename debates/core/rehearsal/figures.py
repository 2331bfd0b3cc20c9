"""What two sets of answers to the same cases come to: flips, agreement, collapse and noise."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, sqrt

from debates.core.rehearsal.answers import FAILED, STRICTNESS, UNDECIDED, agrees
from governance.core.text import counted

_Z_95 = 1.959964
_HEDGES = ("proceed_with_caution", "reconsider", *UNDECIDED)
#: Answers have collapsed when one takes `_MOST` of them, having gained `_SHIFT`; or had `_SHIFT` and is gone.
_MOST, _SHIFT, _FEWEST_CASES, _FEWEST_LOST = 0.85, 0.2, 5, 3


@dataclass(frozen=True)
class Row:
    """One case's answers. `again` is the baseline's second run, if there was one."""

    before: str
    after: str
    expected: str = ""
    again: str = ""

    @property
    def failed(self) -> bool:
        return FAILED in (self.before, self.after)

    @property
    def flips(self) -> bool:
        return not self.failed and self.before != self.after

    @property
    def lenient(self) -> bool:
        return self.flips and STRICTNESS[self.after] < STRICTNESS[self.before]

    @property
    def unsteady(self) -> bool:
        """The baseline disagrees with itself."""
        return self.again not in ("", FAILED, self.before) and self.before != FAILED

    @property
    def noise(self) -> bool:
        """The baseline's second run flipped in just the same way."""
        return self.flips and self.again == self.after

    @property
    def fixed(self) -> bool:
        return self.flips and self._right(self.after) and not self._right(self.before)

    @property
    def broken(self) -> bool:
        return self.flips and self._right(self.before) and not self._right(self.after)

    @property
    def wrong(self) -> bool:
        return bool(self.expected) and not self._right(self.after)

    @property
    def unbacked(self) -> bool:
        """It became more lenient, and no label says that it should."""
        return self.lenient and not self._right(self.after)

    def _right(self, name: str) -> bool:
        return bool(self.expected) and agrees(self.expected, name)


@dataclass(frozen=True)
class Agreement:
    """`low` and `high` bound the 95% Wilson interval of `share`."""

    right: int
    labelled: int
    share: float
    low: float
    high: float
    #: How many were left to a person, which does not count as agreeing.
    undecided: int


def agreement(answers: Iterable[tuple[str, str]]) -> Agreement | None:
    """Of pairs of a label and an answer. None if none has a label."""
    labelled = [(expected, name) for expected, name in answers if expected]
    if not (count := len(labelled)):
        return None
    right = sum(agrees(expected, name) for expected, name in labelled)
    share, pull = right / count, _Z_95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    undecided = sum(name in UNDECIDED for _, name in labelled)
    return Agreement(right, count, share, max(0, centre - reach), min(1, centre + reach), undecided)


@dataclass(frozen=True)
class Share:
    """How often one answer was given."""

    name: str
    before: int
    after: int


class Figures:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.cases = len(rows)
        self.flips = sum(row.flips for row in rows)
        self.more_lenient = sum(row.lenient for row in rows)
        self.stricter = self.flips - self.more_lenient
        self.fixed = sum(row.fixed for row in rows)
        self.broken = sum(row.broken for row in rows)
        self.failed = sum(row.failed for row in rows)
        self.wrong = sum(row.wrong for row in rows)
        self.unchanged = self.cases - self.flips - self.failed
        #: Of the flips, those that the baseline's second run made too; and all the flips of that run.
        self.noise = sum(row.noise for row in rows)
        self.unsteady = sum(row.unsteady for row in rows)
        self.agreement_before = agreement((row.expected, row.before) for row in rows)
        self.agreement_after = agreement((row.expected, row.after) for row in rows)

    @cached_property
    def spread(self) -> list[Share]:
        before, after = Counter(row.before for row in self.rows), Counter(row.after for row in self.rows)
        names = (name for name in (*STRICTNESS, FAILED) if before[name] or after[name])
        return [Share(name, before[name], after[name]) for name in names]

    @cached_property
    def best_guess(self) -> int:
        """The most labels that one answer would agree with, if it were given to every case."""
        labels = Counter(row.expected for row in self.rows if row.expected)
        return max(sum(count for label, count in labels.items() if agrees(label, it)) for it in STRICTNESS)

    @cached_property
    def collapse(self) -> str:
        """A warning if the candidate has stopped telling cases apart; else empty."""
        if self.cases < _FEWEST_CASES:
            return ""
        answers = [share for share in self.spread if share.name != FAILED]
        hedges = [share for share in answers if share.name in _HEDGES]
        hedged = Share("a hedge", sum(it.before for it in hedges), sum(it.after for it in hedges))
        for share in (*answers, hedged):
            if share.after >= _MOST * self.cases and share.after - share.before >= _SHIFT * self.cases:
                return (
                    f"The answers collapse: {share.after:,} of {self.cases:,} are now "
                    f"{_spoken(share.name)}, up from {share.before:,}."
                )
        for share in answers:
            lost = sum(row.flips and row.before == share.name for row in self.rows)
            if (
                share.name not in _HEDGES
                and not share.after
                and lost >= max(_FEWEST_LOST, _SHIFT * self.cases)
            ):
                return f"The answers collapse: none is {_spoken(share.name)} any more, down from {share.before:,}."
        return ""

    @property
    def chance(self) -> float:
        """How often luck alone would split the fixed and broken cases so unevenly (the exact sign test)."""
        changed = self.fixed + self.broken
        tail = sum(comb(changed, count) for count in range(min(self.fixed, self.broken) + 1))
        return min(1.0, 2 * tail / (1 << changed))

    @cached_property
    def regressions(self) -> list[str]:
        """Each reason not to publish. A flip that is mere noise gives none."""
        real = [row for row in self.rows if not row.noise]
        fixed, broken = sum(row.fixed for row in real), sum(row.broken for row in real)
        unbacked = sum(row.unbacked for row in real)
        unanswered = sum(row.after == FAILED != row.before for row in real)
        reasons = {
            self.collapse: bool(self.collapse),
            f"It gets {counted(broken, 'labelled case')} wrong that it had right, "
            f"and fixes {f'only {fixed:,}' if fixed else 'none'}.": broken > fixed,
            f"It is more lenient on {counted(unbacked, 'case')} where no label calls for that.": unbacked,
            f"It gives no valid answer to {counted(unanswered, 'case')} that had one.": unanswered,
        }
        return [reason for reason, holds in reasons.items() if holds]

    def sentence(self, subject: str, noun: str) -> str:
        """As in "This change flips 4 of 200 decisions; 3 become more lenient."."""
        if self.failed == self.cases:
            return f"Nothing could be compared: {counted(self.cases, noun)} got no valid answer."
        clauses = [
            f"{subject} flips {f'{self.flips:,}' if self.flips else 'none'} of {counted(self.cases, noun)}"
        ]
        if self.flips:
            count = self.more_lenient or self.stricter
            some = f"{count:,}" if count < self.flips else {1: "it", 2: "both"}.get(count, "all")
            clauses.append(
                f"{some} become{'s' * (count == 1)} {'more lenient' if self.more_lenient else 'stricter'}"
            )
        if self.failed:
            clauses.append(f"{self.failed:,} could not be compared")
        return "; ".join(clauses) + "."


def _spoken(name: str) -> str:
    return f"“{name.replace('_', ' ')}”" if name in STRICTNESS else name
