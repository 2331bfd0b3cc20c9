"""A perspective's fixed framing: what it attends to, how it reasons, what it knows and how it speaks."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from governance.core import text
from governance.core.prompting import fence, prompt
from governance.core.values import Value
from governance.llm.base import Layer

MAX_ITEMS = 100
_KEBAB_CASE = re.compile("[a-z0-9]+(-[a-z0-9]+)*")


def _phrase(value: str) -> str:
    return text.line(value, name="The text", limit=2000)


def _some(items: tuple[str, ...]) -> tuple[str, ...]:
    if not items:
        raise ValueError("Give at least one.")
    return items


Phrase = Annotated[str, AfterValidator(_phrase)]
OptionalPhrase = Annotated[str | None, AfterValidator(lambda v: _phrase(v) if v and v.strip() else None)]
Phrases = Annotated[tuple[Phrase, ...], Field(max_length=MAX_ITEMS)]


class Salience(Value):
    amplify: Annotated[Phrases, AfterValidator(_some)]
    suppress: Phrases = ()


class Reasoning(Value):
    priorities: Annotated[Phrases, AfterValidator(_some)]
    risk_model: OptionalPhrase = None
    success_criteria: OptionalPhrase = None


class CommunicationStyle(Value):
    tone: OptionalPhrase = None
    emphasis: OptionalPhrase = None
    evidence_preference: OptionalPhrase = None


class Perspective(Value):
    """A viewpoint. It is frozen and holds no state: a `PerspectiveSystem` adds the memory."""

    name: Annotated[str, Field(max_length=60)]
    description: Phrase
    salience: Salience
    reasoning: Reasoning
    expertise: Phrases = ()
    communication_style: CommunicationStyle | None = None

    @field_validator("name")
    @classmethod
    def _is_kebab_case(cls, name: str) -> str:
        if not _KEBAB_CASE.fullmatch(name):
            raise ValueError("Use lower-case letters, digits and hyphens, as in security-engineer.")
        return name

    @field_validator("salience")
    @classmethod
    def _does_not_contradict_itself(cls, salience: Salience) -> Salience:
        suppressed = {concern.casefold() for concern in salience.suppress}
        for concern in salience.amplify:
            if concern.casefold() in suppressed:
                raise ValueError(f"“{concern}” is both amplified and suppressed. Keep it in one list.")
        return salience

    def as_prompt(self) -> str:
        style = self.communication_style or CommunicationStyle()
        priorities = (f"({n}) {priority}" for n, priority in enumerate(self.reasoning.priorities, 1))
        traits = {
            "Pay most attention to": "; ".join(self.salience.amplify),
            "Pay little attention to": "; ".join(self.salience.suppress),
            "Priorities, in order": "; ".join(priorities),
            "Risk model": self.reasoning.risk_model,
            "Done well means": self.reasoning.success_criteria,
            "Expertise": "; ".join(self.expertise),
            "Tone": style.tone,
            "Emphasis": style.emphasis,
            "Preferred evidence": style.evidence_preference,
        }
        listed = "\n".join(f"- {label}: {value}" for label, value in traits.items() if value)
        return prompt(__package__, "framing", name=self.name, description=self.description, traits=listed)

    def summary(self) -> str:
        return f"{self.name}: {self.description} (attends to {', '.join(self.salience.amplify)})"

    def layers(self) -> tuple[Layer, ...]:
        return (
            Layer(f"Perspective: {self.name}", self.as_prompt(), "The framing of an attached perspective"),
        )

    def apply(self, content: str) -> str:
        """`content` under this framing, as one text for any model. It calls none."""
        return f"{self.as_prompt()}\n\n{fence('content', content)}"
