"""The base of every validated, frozen value."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Value(BaseModel):
    # Building validators on first use keeps them out of every command's start-up.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def explain(error: ValidationError) -> str:
    """Pydantic's findings as one plain line."""
    problems = []
    for problem in error.errors()[:5]:
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
