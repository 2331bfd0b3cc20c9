"""Constitutions in a workspace."""

from governance import workspace
from governance.core.constitution import Constitution
from governance.llm.base import Layer
from governance.models.constitutions import StoredConstitution


def live(name: str) -> Constitution:
    """The published version of the constitution called `name`."""
    return Constitution.default()


def layer(name: str) -> Layer:
    """The published version, as the first layer of an agent's system prompt."""
    return Layer(
        "Constitution", live(name).as_prompt(), "The agent's constitution", constitution=name, revision=1
    )


@workspace.seeds
def _seed() -> None:
    StoredConstitution.objects.get_or_create(name="default")
