"""The ways in which a call to a model fails."""

from typing import Literal

from governance.core.errors import RunFailed
from governance.llm.base import LLMResponse

Cause = Literal[
    "unreachable", "key", "rate_limit", "server", "timeout", "ended_early", "too_long", "bad_request",
    "refused", "cut_off",
]  # fmt: skip


class ModelError(RunFailed):
    """The service gave no usable reply. `partial` holds what it sent and charged before that."""

    def __init__(self, message: str, *, cause: Cause, partial: LLMResponse | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.partial = partial


class InvalidReply(RunFailed):
    """The model answered, but not in the form that was asked for."""

    cause = "invalid_reply"


class CostLimitExceeded(RunFailed):
    cause = "budget"
