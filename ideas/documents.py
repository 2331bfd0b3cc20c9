"""Saving an Idea's text."""

from django.utils import timezone

from governance import db
from governance.core.roles import Actor
from ideas import reach
from ideas.models.documents import Revision
from ideas.models.ideas import Idea


def begin(idea: Idea, *, text: str, by: Actor) -> None:
    """Writes a new Idea's first revision. Its creator has checked the rights, and records the event."""
    _write(idea, text, by)


def replace(idea: Idea, *, text: str, by: Actor) -> None:
    """Saves `text` over the latest revision, as an import does."""
    with db.write():
        _write(idea, text, by)


def latest(idea: Idea) -> str:
    """The draft if there is one, and otherwise the live text."""
    return Revision.objects.get(idea=idea, number=idea.head).content


def _write(idea: Idea, text: str, by: Actor) -> None:
    as_draft = reach.saves_as_draft(idea, by=by)
    idea.head += 1
    idea.updated_at = timezone.now()
    Revision.objects.create(idea=idea, number=idea.head, content=text, author=by.label)
    if not as_draft:
        idea.content, idea.revision = text, idea.head
    idea.save()
