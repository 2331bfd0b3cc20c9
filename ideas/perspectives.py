"""Perspectives in a workspace."""

from governance.llm.base import Layer
from ideas.models.agents import Agent


def layers(agent: Agent, *, conversation: str = "", user: str = "") -> tuple[Layer, ...]:
    """The last layers of the agent's prompt. `user` is an actor's id."""
    return ()
