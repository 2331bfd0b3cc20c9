"""Finds rules that are valid, but do not do what their author meant."""

from collections.abc import Callable
from dataclasses import dataclass

from debates.core.policy.comparisons import comparison
from debates.core.policy.facts import same_environment, same_name
from debates.core.policy.rules import Policy, Rule
from debates.core.policy.words import Words


@dataclass(frozen=True)
class Problem:
    rule: int
    message: str


def problems(policy: Policy) -> list[Problem]:
    found = []
    for number, rule in enumerate(policy.rules, 1):
        earlier = enumerate(policy.rules[: number - 1], 1)
        if first := next((above for above, other in earlier if _covers(other, rule)), None):
            message = f"is unreachable: rule {first} takes every proposal that it would."
        elif rule.effect != "allow" or rule.action or rule.environment or rule.arguments:
            continue
        elif rule.keywords:
            message = "allows on keywords alone, and a proposal can mention any word. Add an action."
        else:
            message = "allows everything that reaches it, whatever the action or environment."
        found.append(Problem(number, f"Rule {number} {message}"))
    return found


def _covers(wide: Rule, narrow: Rule) -> bool:
    # A score is the proposer's own word: it never ends the search, so it hides only what is less strict.
    if wide.min_score is not None and (
        narrow.min_score is None or narrow.min_score < wide.min_score or narrow.strictness > wide.strictness
    ):
        return False
    return (
        _within(narrow.action, wide.action, same_name)
        and _within(narrow.environment, wide.environment, same_environment)
        and _within(narrow.keywords, wide.keywords, lambda keyword, other: bool(Words(other).find(keyword)))
        and all(
            any(comparison(own).implies(comparison(other)) for own in narrow.arguments)
            for other in wide.arguments
        )
    )


def _within(narrow: tuple[str, ...], wide: tuple[str, ...], covers: Callable[[str, str], bool]) -> bool:
    return not wide or (bool(narrow) and all(any(covers(each, name) for each in wide) for name in narrow))
