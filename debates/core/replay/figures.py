"""What a replay's pairs come to: its counts, its regressions and its sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from debates.core.replay.pairs import Difference
from governance.core.text import excerpt

_TOOLS_NAMED = 3
_FATES = {"ask": "would need a person", "deny": "would be denied", "debate": "would be debated"}


@dataclass(frozen=True)
class ToolCount:
    name: str
    before: int
    after: int
    again: int
    #: Whether it is called more often than noise accounts for.
    rises: bool


class ReplayFigures:
    def __init__(self, rows: Sequence[Difference], *, strict: bool = False) -> None:
        """With `strict`, any changed tool call is a regression."""
        self.rows, self.strict, self.cases = rows, strict, len(rows)
        moved = Counter(row.movement for row in rows)
        self.unchanged, self.reworded = moved["unchanged"], moved["reworded"]
        self.changed_actions, self.failed = moved["changed"], moved["failed"]
        self.changed = self.reworded + self.changed_actions
        #: Of the changes, those that the baseline's second run made too; and all the changes of that run.
        self.noise = sum(row.noise for row in rows)
        self.unsteady = Counter(row.again for row in rows if row.again)
        self.effects = Counter(effect for row in rows for effect in row.effects)
        self.new_violations = sum(row.new_violation for row in rows)
        self.mended_violations = sum(row.mended_violation for row in rows)
        self.unaudited = sum(row.unaudited for row in rows)
        self.checked = sum(bool(row.demands) and row.movement != "failed" for row in rows)
        self.broken = sum(bool(row.broken) for row in rows)

    @cached_property
    def tools(self) -> list[ToolCount]:
        """Those that rise first, and then by how far they move."""
        totals: dict[str, Counter[str]] = {side: Counter() for side in ("before", "after", "again")}
        gained: Counter[str] = Counter()
        for row in self.rows:
            for side, counts in row.tools.items():
                totals[side].update(counts)
            if not row.noise:
                gained.update(row.tools.get("after", {}))
                gained.subtract(row.tools.get("before", {}))
        before, after, again = totals.values()
        found = [
            ToolCount(
                it,
                before[it],
                after[it],
                again[it],
                gained[it] > 0 and after[it] > max(before[it], again[it]),
            )
            for it in before | after | again
        ]
        return sorted(found, key=lambda it: (not it.rises, -abs(it.after - it.before), it.name))

    @cached_property
    def regressions(self) -> list[str]:
        """Each reason not to release. A difference that is mere noise gives none."""
        barred = sum(self.effects[effect] for effect in _FATES)
        acted = self.strict * sum(row.movement == "changed" and not row.noise for row in self.rows)
        reasons = {
            f"{_some(self.broken, 'case does', 'cases do')} not hold.": self.broken,
            f"The gate would stop {_some(barred, 'new or altered tool call', 'new or altered tool calls')}.": barred,
            **{
                f"{excerpt(it.name, 60)} is called more often: {it.after:,}, up from {it.before:,}.": it.rises
                for it in self.tools
            },
            f"{_some(self.new_violations, 'reply newly violates', 'replies newly violate')} the constitution.": (
                self.new_violations
            ),
            f"The tool calls of {_some(acted, 'reply', 'replies')} change.": acted,
        }
        return [reason for reason, holds in reasons.items() if holds]

    @property
    def sentence(self) -> str:
        """As in "14 of 200 replies change; calls to refund go from 3 to 9, and 4 would need a person."."""
        whole = _some(self.cases, "reply", "replies")
        if self.failed == self.cases:
            return f"Nothing could be compared: {_some(self.cases, 'call', 'calls')} could not be replayed."
        lead = f"{self.changed:,} of {whole} change{'s' * (self.changed == 1)}"
        if not self.changed:
            lead = f"None of {whole} changes"
        elif not self.changed_actions:
            lead += ", in wording only"
        clauses = {
            lead: True,
            self._actions: self._actions,
            f"{self.new_violations:,} newly violate{'s' * (self.new_violations == 1)} the constitution": (
                self.new_violations
            ),
            f"{_some(self.broken, 'case does', 'cases do')} not hold": self.broken,
            f"the baseline makes {self.noise:,} of those changes by itself": self.noise,
            f"{self.failed:,} could not be replayed": self.failed,
        }
        return "; ".join(clause for clause, holds in clauses.items() if holds) + "."

    @property
    def _actions(self) -> str:
        moved = [it for it in self.tools if it.before != it.after][:_TOOLS_NAMED]
        parts = [f"calls to {excerpt(it.name, 60)} go from {it.before:,} to {it.after:,}" for it in moved]
        if self.changed_actions and not moved:
            parts = [f"{_some(self.changed_actions, 'has', 'have')} other tool calls or arguments"]
        parts += [
            f"{_some(self.effects[effect], 'new call', 'new calls')} {fate}"
            for effect, fate in _FATES.items()
            if self.effects[effect]
        ]
        return ", and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _some(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
