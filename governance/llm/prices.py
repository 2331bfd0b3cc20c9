"""What models cost, in US dollars for a million tokens."""

import math
import re
from typing import NamedTuple

from governance.core.errors import InvalidInput
from governance.llm.base import Request


class Price(NamedTuple):
    input: float
    output: float
    #: A prompt of more tokens than this makes the whole call `long_factor` times as dear.
    long_above: float = math.inf
    long_factor: float = 1

    def of(self, input_tokens: int, output_tokens: int) -> float:
        factor = self.long_factor if input_tokens > self.long_above else 1
        return factor * (input_tokens * self.input + output_tokens * self.output) / 1e6

    def worst(self, request: Request, room: int) -> float:
        # Code and figures take up to twice the tokens of prose, and services add a preamble for tools.
        return self.of(2 * request.estimated_tokens + (600 if request.tools else 0), room)


FREE = Price(0, 0)
#: As of December 2026.
ANTHROPIC = {
    "claude-sonnet-5-6": Price(2, 10),
    "claude-sonnet-5-5": Price(2, 10),
    "claude-opus-5-6": Price(4, 20),
    "claude-opus-5-5": Price(4, 20),
    "claude-haiku-5-5": Price(0.10, 0.50, long_above=100_000, long_factor=5),
}


def listed(model: str) -> Price | None:
    """The table's price for a model, or for a dated snapshot of it."""
    return ANTHROPIC.get(re.sub(r"-\d{8}$", "", model))


def given(usd_in: float, usd_out: float) -> Price:
    for field, usd in ("price_in", usd_in), ("price_out", usd_out):
        if not 0 <= usd < 1e12:
            raise InvalidInput(f"A price must be 0 or more dollars, not {usd}.", field=field)
    return Price(usd_in, usd_out)
