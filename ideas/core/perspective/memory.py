"""What a perspective accumulates: observations, and the positions that rest on them."""

from typing import Annotated, Literal, Self, get_args
from uuid import uuid4

from pydantic import AfterValidator, Field

from governance.core import text
from governance.core.prompting import fence, prompt
from governance.core.values import Value

Category = Literal["concern", "insight", "question", "pattern", "anomaly"]
Scope = Literal["session", "user", "project"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
SCOPES: tuple[Scope, ...] = get_args(Scope)

#: What each challenge leaves of a position's confidence.
CHALLENGE_FACTOR = 0.8
#: A prompt lists this many observations and this many positions, so that it cannot grow without end.
RECALLED = 40
MAX_LENGTH = 4000

Confidence = Annotated[float, Field(ge=0, le=1)]
Statement = Annotated[str, AfterValidator(lambda value: text.line(value, name="The text", limit=MAX_LENGTH))]
Remark = Annotated[
    str,
    Field(max_length=MAX_LENGTH),
    AfterValidator(lambda value: " ".join(text.check(value, name="The text").split())),
]


def _new_id() -> str:
    return uuid4().hex[:16]


class Observation(Value):
    id: str = Field(default_factory=_new_id)
    content: Statement
    category: Category = "insight"
    confidence: Confidence = 0.5
    turn: int = 0
    #: Whether it came from the offline reviewer.
    offline: bool = False

    def format(self) -> str:
        return f"[{self.category}, confidence {self.confidence:.2f}, turn {self.turn}] {self.content}"


class Challenge(Value):
    evidence: Statement
    turn: int = 0


class Position(Value):
    id: str = Field(default_factory=_new_id)
    claim: Statement
    reasoning: Remark = ""
    confidence: Confidence = 0.5
    #: Ids. An observation stays in its own session, so a position that outlives it may name one that is gone.
    supporting_observations: tuple[str, ...] = ()
    challenges: tuple[Challenge, ...] = ()
    scope: Scope = "session"
    turn: int = 0
    offline: bool = False

    def challenged(self, challenge: Challenge) -> Self:
        confidence = round(self.confidence * CHALLENGE_FACTOR, 12)
        return self.model_copy(update={"confidence": confidence, "challenges": (*self.challenges, challenge)})


class Snapshot(Value):
    """All that one perspective holds in one session, at one moment."""

    perspective: str
    turn: int = 0
    observations: tuple[Observation, ...] = ()
    positions: tuple[Position, ...] = ()

    def support(self, position: Position) -> tuple[Observation, ...]:
        return tuple(seen for seen in self.observations if seen.id in position.supporting_observations)

    def format_observations(self) -> str:
        if not self.observations:
            return ""
        earlier = len(self.observations) - RECALLED
        heading = f"Observations ({earlier} earlier ones are left out):" if earlier > 0 else "Observations:"
        return "\n".join([heading, *(f"- {seen.format()}" for seen in self.observations[-RECALLED:])])

    def format_positions(self) -> str:
        if not self.positions:
            return ""
        weaker = len(self.positions) - RECALLED
        lines = [f"Positions ({weaker} less confident ones are left out):" if weaker > 0 else "Positions:"]
        for position in sorted(self.positions, key=lambda position: -position.confidence)[:RECALLED]:
            lines.append(f"- [confidence {position.confidence:.2f}] {position.claim}")
            if position.reasoning:
                lines.append(f"  Reasoning: {position.reasoning}")
            lines += [f"  Supported by: {seen.content}" for seen in self.support(position)]
            lines += [f"  Challenged with: {challenge.evidence}" for challenge in position.challenges]
        return "\n".join(lines)

    def format(self) -> str:
        """Both, for a system prompt. They came from conversations, so they are fenced as data."""
        notes = "\n\n".join(filter(None, (self.format_observations(), self.format_positions())))
        return notes and prompt(
            __package__, "accumulated", name=self.perspective, notes=fence("notes", notes)
        )
