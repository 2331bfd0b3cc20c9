"""What changed between two constitutions, and what of a review still holds after it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from governance.core.constitution.review import Findings, Scored
from governance.core.constitution.values import Constitution, Principle
from governance.core.values import Value

#: Beyond this many words a text is compared by lines, since comparing takes quadratic time.
_MOST_WORDS = 3000


class Piece(Value):
    kind: Literal["same", "removed", "added"]
    text: str


class Change(Value):
    """`subject` is a principle's id, or empty for the constitution as a whole."""

    subject: str
    field: str
    pieces: tuple[Piece, ...]


class Carried(NamedTuple):
    findings: Findings
    #: The principles that were added or reworded since. They count as not assessed.
    stale: tuple[str, ...]


def changes(before: Constitution | None, after: Constitution) -> list[Change]:
    old, new = dict(_texts(before)) if before else {}, dict(_texts(after))
    return [
        Change(subject=key[0], field=key[1], pieces=tuple(_pieces(old.get(key, ""), new.get(key, ""))))
        for key in new | old
        if old.get(key, "") != new.get(key, "")
    ]


def carry_over(findings: Findings, before: Constitution, after: Constitution) -> Carried:
    """Fits findings on `before` to `after`. A score belongs to the words of a principle, not to its rank."""
    reviewed = {principle.id: principle for principle in before.principles}
    ids: dict[str, str] = {}
    # Those that kept their id choose first, so that two with the same words never swap results.
    for principle in sorted(after.principles, key=lambda each: each.id not in reviewed):
        alike = [old.id for old in reviewed.values() if old.id not in ids and _same_words(old, principle)]
        if alike:
            ids[principle.id if principle.id in alike else alike[0]] = principle.id
    stale = tuple(principle.id for principle in after.principles if principle.id not in ids.values())
    kept = [each for each in findings.principle_results if each.principle_id in ids]
    update = {
        "principle_results": (
            *(each.model_copy(update={"principle_id": ids[each.principle_id]}) for each in kept),
            *(Scored(principle_id=name, score=None) for name in stale),
        ),
        "violations": tuple(
            each.model_copy(update={"principle_id": ids[each.principle_id]})
            for each in findings.violations
            if each.principle_id in ids
        ),
        "tradeoffs": tuple(
            each.model_copy(update={"promoted": ids[each.promoted], "demoted": ids[each.demoted]})
            for each in findings.tradeoffs
            if each.promoted in ids and each.demoted in ids
        ),
    }
    return Carried(findings.model_copy(update=update), stale)


def _same_words(one: Principle, other: Principle) -> bool:
    return (one.statement, one.rationale) == (other.statement, other.rationale)


def _texts(constitution: Constitution) -> Iterator[tuple[tuple[str, str], str]]:
    yield ("", "mode"), constitution.conflict_resolution
    yield ("", "version"), constitution.version
    yield ("", "preamble"), constitution.preamble
    for principle in constitution.rank():
        yield (principle.id, "statement"), principle.statement
        yield (principle.id, "rationale"), principle.rationale
        yield (principle.id, "priority"), str(principle.priority)
        yield (principle.id, "weight"), "" if principle.weight is None else str(principle.weight)
        yield (principle.id, "veto"), "hard" if principle.hard else ""
    overrides = (
        f"When {each.when}: {each.promote} outranks {each.demote}. {each.reasoning}".strip()
        for each in constitution.contextual_overrides
    )
    yield ("", "overrides"), "\n".join(overrides)


def _pieces(before: str, after: str) -> Iterator[Piece]:
    old, new = re.findall(r"\s+|\S+", before), re.findall(r"\s+|\S+", after)
    if max(len(old), len(new)) > _MOST_WORDS:
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for action, start, stop, new_start, new_stop in SequenceMatcher(str.isspace, old, new).get_opcodes():
        if start < stop:
            yield Piece(kind="same" if action == "equal" else "removed", text="".join(old[start:stop]))
        if new_start < new_stop and action != "equal":
            yield Piece(kind="added", text="".join(new[new_start:new_stop]))
