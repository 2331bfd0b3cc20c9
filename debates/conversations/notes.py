"""What an agent's perspectives hold in one conversation, and a person's corrections to it."""

from collections.abc import Sequence
from typing import cast

from debates.conversations import chats
from debates.models.conversations import Conversation
from governance.core.errors import NotFound
from governance.core.roles import Actor
from ideas.core.perspective import Observation, PerspectiveSystem, Position
from ideas.core.perspective.memory import Category, Scope
from ideas.perspectives import catalog, memory


def systems(conversation: Conversation) -> list[PerspectiveSystem]:
    return [
        memory.system(attachment, conversation=conversation.id, user=conversation.user)
        for attachment in catalog.attachments(conversation.agent)
    ]


def observe(
    conversation: str,
    name: str,
    *,
    content: str,
    category: str = "insight",
    confidence: float = 0.5,
    by: Actor,
) -> Observation:
    with memory.correcting():
        return system(conversation, name, by=by).observe(content, cast(Category, category), confidence)


def forget(conversation: str, name: str, observation: str, *, by: Actor) -> None:
    with memory.correcting():
        if not system(conversation, name, by=by).forget(observation):
            raise NotFound(f"{name} holds no observation {observation!r}. It may have been forgotten.")


def take_position(
    conversation: str,
    name: str,
    *,
    claim: str,
    reasoning: str = "",
    confidence: float = 0.5,
    supporting_observations: Sequence[str] = (),
    scope: str | None = None,
    by: Actor,
) -> Position:
    """Without a `scope`, it goes where the agent's attachment says."""
    with memory.correcting():
        holder = system(conversation, name, by=by)
        return holder.position(
            claim, reasoning, confidence, supporting_observations, scope=cast(Scope, scope)
        )


def challenge(conversation: str, name: str, position: str, *, evidence: str, by: Actor) -> Position:
    with memory.correcting():
        return system(conversation, name, by=by).challenge(position, evidence)


def forget_position(conversation: str, name: str, position: str, *, by: Actor) -> None:
    with memory.correcting():
        if not system(conversation, name, by=by).forget_position(position):
            raise NotFound(f"{name} holds no position {position!r}. It may have been forgotten.")


def system(conversation_id: str, name: str, *, by: Actor) -> PerspectiveSystem:
    """One perspective of the conversation of `by`. Changes count to the latest turn, and are erased with it."""
    conversation = chats.own(conversation_id, by=by)
    attachment = catalog.attachments(conversation.agent).filter(perspective__name=name).first()
    if attachment is None:
        raise NotFound(f"The perspective {name!r} is not attached to {conversation.agent.name}.")
    run = chats.turns(conversation).reverse()[0].run_id
    return memory.system(attachment, conversation=conversation.id, user=by.id, by=by, run=run)
