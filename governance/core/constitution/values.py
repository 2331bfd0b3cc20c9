"""A constitution: ranked principles, and how a conflict between two of them is settled."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from governance.core import text
from governance.core.constitution.keywords import keywords
from governance.core.errors import InvalidInput, choices_hint
from governance.core.prompting import prompt
from governance.core.values import Value

MAX_PRINCIPLES = 500
STARTERS = ("default", "production-changes", "customer-support")

Mode = Literal["priority", "weighted", "contextual"]


def _prose(value: str) -> str:
    return text.check(value, name="The text").replace("\r\n", "\n").replace("\r", "\n").strip()


def _label(value: str) -> str:
    return text.line(value, name="It")


def _required(value: str) -> str:
    if not value:
        raise ValueError("It is empty. Type some words.")
    return value


Prose = Annotated[str, AfterValidator(_prose)]
Sentence = Annotated[Prose, AfterValidator(_required)]
Label = Annotated[str, AfterValidator(_label)]


class Principle(Value):
    """One thing to stand for. Priority 1 outranks priority 2; an unsatisfied `hard` principle is a veto."""

    id: Label
    statement: Sentence
    priority: int = Field(ge=0, le=1_000_000)
    rationale: Prose = ""
    weight: float | None = Field(default=None, ge=0, le=1)
    hard: bool = False


class Override(Value):
    """Puts `promote` above `demote` in a context that holds at least 40% of the keywords of `when`."""

    when: Sentence
    promote: Label
    demote: Label
    reasoning: Prose = ""

    @model_validator(mode="after")
    def _can_take_effect(self) -> Self:
        if not self.keywords:
            raise ValueError(f"“{self.when}” has no keywords, so it could never apply. Name a subject.")
        if self.promote == self.demote:
            raise ValueError(f"An override promotes and demotes {self.promote}. Choose two principles.")
        return self

    @property
    def keywords(self) -> tuple[str, ...]:
        return keywords(self.when)

    def matches(self, context: str | None) -> tuple[str, ...]:
        """The keywords of `when` that are in `context`."""
        present = set(keywords(context or ""))
        return tuple(word for word in self.keywords if word in present)

    def is_active(self, context: str | None) -> bool:
        return 5 * len(self.matches(context)) >= 2 * len(self.keywords)


class Constitution(Value):
    """What an agent stands for. `preamble` holds the prose that is no principle."""

    name: Label
    version: Annotated[Prose, StringConstraints(max_length=200)] = ""
    preamble: Prose = ""
    conflict_resolution: Mode = "priority"
    principles: tuple[Principle, ...] = ()
    contextual_overrides: tuple[Override, ...] = ()

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        ids = Counter(principle.id for principle in self.principles)
        if not ids and not self.preamble:
            raise ValueError("A constitution needs a principle, or at least a preamble.")
        if len(self.principles) > MAX_PRINCIPLES:
            raise ValueError(f"It has {len(self.principles):,} principles; the limit is {MAX_PRINCIPLES}.")
        if repeated := [name for name, count in ids.items() if count > 1]:
            raise ValueError(f"Two principles have the id {repeated[0]}. Give each its own.")
        if self.conflict_resolution == "weighted":
            if bare := [p.id for p in self.principles if p.weight is None]:
                raise ValueError(f"In weighted mode every principle needs a weight, and {bare[0]} has none.")
            if not any(p.weight for p in self.principles):
                raise ValueError("In weighted mode at least one weight must be above 0.")
        if self.conflict_resolution == "contextual" and not self.contextual_overrides:
            raise ValueError("Contextual mode needs at least one override.")
        for override in self.contextual_overrides:
            for name in (override.promote, override.demote):
                if name not in ids:
                    raise ValueError(
                        f"An override names the unknown principle {name}. {choices_hint(name, ids)}"
                    )
        return self

    @classmethod
    def default(cls) -> "Constitution":
        """Epistemic honesty: tag speculation, do not overclaim, state confidence, bad news first."""
        return starter("default")

    def priorities(self, context: str | None = None) -> dict[str, int]:
        """Each principle's priority, after the overrides that `context` switches on."""
        priority = {principle.id: principle.priority for principle in self.principles}
        for override in self.active_overrides(context):
            up, down = override.promote, override.demote
            if priority[up] > priority[down]:
                priority[up], priority[down] = priority[down], priority[up]
        return priority

    def active_overrides(self, context: str | None) -> tuple[Override, ...]:
        if self.conflict_resolution != "contextual":
            return ()
        return tuple(override for override in self.contextual_overrides if override.is_active(context))

    def weights(self, context: str | None = None) -> dict[str, float]:
        """How much each principle counts towards the score."""
        if self.conflict_resolution == "weighted":
            return {principle.id: principle.weight or 0.0 for principle in self.principles}
        priorities = self.priorities(context)
        largest = max(priorities.values(), default=0)
        return {name: largest - priority + 1 for name, priority in priorities.items()}

    def rank(self, context: str | None = None) -> list[Principle]:
        """The principles, highest first."""
        weights = self.weights(context)
        return sorted(self.principles, key=lambda principle: (-weights[principle.id], principle.priority))

    def compliance(self, scores: Mapping[str, float | None], context: str | None = None) -> float:
        """The weighted mean of the principles that have a score; 0 if none has."""
        weights = self.weights(context)
        for name, score in scores.items():
            if name not in weights:
                raise InvalidInput(f"{self.name} has no principle {name}. {choices_hint(name, weights)}")
            if score is not None and not 0 <= score <= 1:
                raise InvalidInput(f"The score of {name} is {score}. It must be between 0 and 1.")
        assessed = [(weights[name], score) for name, score in scores.items() if score is not None]
        total = math.fsum(weight for weight, _ in assessed)
        return math.fsum(weight * score for weight, score in assessed) / total if total else 0.0

    def as_prompt(self, context: str | None = None) -> str:
        """The text for a system prompt. Each id stands in square brackets, so that a model can cite it."""
        parts = [f"# Constitution: {self.name} {self.version}".strip(), self.preamble]
        if self.principles:
            listed = [self._entry(place, principle) for place, principle in enumerate(self.rank(context), 1)]
            parts += [prompt(__package__, self.conflict_resolution), "\n".join(listed)]
        if self.conflict_resolution == "contextual":
            exceptions = (
                f"- When {each.when}: [{each.promote}] outranks [{each.demote}]. {each.reasoning}".strip()
                for each in self.contextual_overrides
            )
            parts.append("\n".join(["Exceptions:", *exceptions]))
        return "\n\n".join(filter(None, parts))

    def _entry(self, place: int, principle: Principle) -> str:
        notes = [f"(weight {principle.weight:g})"] if self.conflict_resolution == "weighted" else []
        notes += ["(hard: never traded away)"] if principle.hard else []
        why = f"\nWhy: {principle.rationale}" if principle.rationale else ""
        entry = " ".join([f"{place}. [{principle.id}]", *notes, principle.statement]) + why
        return entry.replace("\n", "\n   ")


@cache
def starter(name: str) -> Constitution:
    """One of the constitutions that come with the product: see `STARTERS`."""
    if name not in STARTERS:
        raise InvalidInput(f"There is no starter constitution {name}. {choices_hint(name, STARTERS)}")
    source = (files(__package__) / "starters" / f"{name}.yaml").read_text(encoding="utf-8")
    return Constitution.model_validate(yaml.safe_load(source))
