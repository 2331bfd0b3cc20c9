"""Reads what each app adds to the workbench from its `wiring.py`.

The tables hold dotted paths, so every process sees all of them and imports only what it calls.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from django.conf import settings
from django.utils.module_loading import import_string

#: Each lane has its own queue and its own workers, so bulk work never holds up the gate.
Lane = Literal["gate", "live", "bulk"]
Table = Literal[
    "seeds",
    "erasers",
    "offshoots",
    "places",
    "indexes",
    "inbox",
    "protected",
    "agents",
    "grants",
    "outcome_watchers",
    "rehearsed",
]


@dataclass(frozen=True)
class Job:
    """A kind of run. `work` and `on_end` take the run; `on_end` commits with its end, however it ends."""

    work: str
    lane: Lane = "live"
    on_end: str = ""
    #: Whether a publication may name such a run as its rehearsal.
    rehearses: bool = False


@dataclass(frozen=True, kw_only=True)
class Wiring:
    #: By the name that runs store, which must therefore never change.
    jobs: Mapping[str, Job] = field(default_factory=dict)
    #: The seconds between two rounds of each. Every server and worker does them, maybe at the same moment.
    chores: Mapping[str, float] = field(default_factory=dict)
    #: Each adds what a new workspace starts with, and must be safe to repeat.
    seeds: Sequence[str] = ()
    #: Each takes a run's id, and blanks the copies of that run's words in its own tables.
    erasers: Sequence[str] = ()
    #: Each takes a run's id, and lists the runs that were made from its words, and so are erased with it.
    offshoots: Sequence[str] = ()
    #: Each is a `Places`: which of the app's text columns hold people's words, and how those are erased.
    places: Sequence[str] = ()
    #: Each rids a full-text index of the words that were erased.
    indexes: Sequence[str] = ()
    #: The inbox's sources, in the order in which it shows them.
    inbox: Sequence[str] = ()
    #: Each lists subjects that shape the gate's verdicts, such as `agent:judge` or `constitution:default`.
    protected: Sequence[str] = ()
    #: Each lists agents' slugs.
    agents: Sequence[str] = ()
    #: SQL for the `slug` and `state` of archived and paused agents, so that finding a token stays one query.
    stopped_agents: str = ""
    #: Each lists what is given by name, as pairs such as ("deploy-bot", "the policy releases").
    grants: Sequence[str] = ()
    #: Each takes predictions with the outcomes that they had before, inside the write that changes those.
    outcome_watchers: Sequence[str] = ()
    #: Each takes an agent's slug and a candidate's digest, and lists its finished rehearsals, newest first.
    rehearsed: Sequence[str] = ()


def load(table: Table) -> list[Any]:
    """What the table names in every app, from the lowest app up."""
    return [import_string(path) for wiring in _apps() for path in getattr(wiring, table)]


@cache
def jobs() -> dict[str, Job]:
    return {kind: job for wiring in _apps() for kind, job in wiring.jobs.items()}


def chores() -> dict[str, float]:
    return {path: seconds for wiring in _apps() for path, seconds in wiring.chores.items()}


def agent_slugs() -> list[str]:
    return sorted(slug for source in load("agents") for slug in source())


@cache
def stopped_agents_sql() -> str:
    return " UNION ".join(wiring.stopped_agents for wiring in _apps() if wiring.stopped_agents)


def _apps() -> list[Wiring]:
    return [import_string(f"{app}.wiring.WIRING") for app in settings.APPS]
