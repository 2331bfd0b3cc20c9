"""Agents and their prompts, as the API and `--json` give them."""

from typing import Any

from governance.core.values import Value
from ideas.identity import Prompt
from ideas.models.agents import Agent


class AgentReport(Value):
    id: int
    slug: str
    name: str
    role: str
    goal: str
    blueprint: str
    backend: str | None
    model: str
    allowed_backends: list[str]
    constitution: str | None
    archived: bool

    @classmethod
    def of(cls, agent: Agent) -> "AgentReport":
        derived: dict[str, Any] = {
            "backend": agent.backend.name if agent.backend else None,
            "constitution": agent.constitution.name if agent.constitution else None,
            "archived": agent.archived_at is not None,
        }
        return cls(
            **{name: getattr(agent, name) for name in cls.model_fields.keys() - derived.keys()}, **derived
        )


class LayerReport(Value):
    name: str
    idea: str | None
    constitution: str | None
    revision: int | None
    reason: str
    tokens: int


class PromptReport(Value):
    text: str
    layers: list[LayerReport]
    #: An estimate.
    tokens: int
    limit: int | None

    @classmethod
    def of(cls, prompt: Prompt) -> "PromptReport":
        layers = [LayerReport.model_validate(layer, from_attributes=True) for layer in prompt.layers]
        return cls(text=prompt.text, layers=layers, tokens=prompt.tokens, limit=prompt.limit)
