"""Perspectives: how an agent looks at things, and what it has noticed and concluded so far."""

from ideas.core.perspective.analysis import Analysis, Opinion, analyze, review_in_parallel
from ideas.core.perspective.definition import Perspective
from ideas.core.perspective.memory import Challenge, Observation, Position, Snapshot
from ideas.core.perspective.store import MemoryStore, Place, Store
from ideas.core.perspective.system import PerspectiveSystem

__all__ = [
    "Analysis",
    "Challenge",
    "MemoryStore",
    "Observation",
    "Opinion",
    "Perspective",
    "PerspectiveSystem",
    "Place",
    "Position",
    "Snapshot",
    "Store",
    "analyze",
    "review_in_parallel",
]
