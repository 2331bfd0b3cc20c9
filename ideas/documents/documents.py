"""Saving an Idea's text: merging, restoring, and publishing a draft."""

from datetime import timedelta

from django.utils import timezone

from governance import db, trail
from governance.constitutions import protection
from governance.core import errors
from governance.core.errors import InvalidInput, NotFound
from governance.core.roles import Actor
from governance.core.text import check
from governance.core.trail.events import Event
from governance.live import relay
from ideas.agents import reach
from ideas.core.editing.anchors import Anchor, Place
from ideas.core.editing.outline import Outline
from ideas.documents import outlines, rights
from ideas.models.documents import Cause, Conflict, Receipt, Revision
from ideas.models.ideas import Idea

#: A burst of editing ends after this long a pause, or when it has lasted this long.
PAUSE = timedelta(minutes=1)
LONGEST_BURST = timedelta(minutes=10)


class IdeaEdited(Event):
    """Stands for a whole burst of saves, and names the first revision of it."""

    kind = "idea.edited"
    name: str
    revision: int
    cause: str
    draft: bool

    @property
    def summary(self) -> str:
        if self.cause == Cause.DRAFTED:
            return f"Began a draft of “{self.name}”"
        return f"{self.cause.capitalize()} {'a draft of ' * self.draft}“{self.name}”"


class IdeaPublished(Event):
    kind = "idea.published"
    name: str
    revision: int
    replaces: int
    rehearsal: str | None

    @property
    def summary(self) -> str:
        return f"Published revision {self.revision} of “{self.name}”"


class DraftDiscarded(Event):
    kind = "idea.draft_discarded"
    name: str
    #: The draft's last revision.
    revision: int

    @property
    def summary(self) -> str:
        return f"Discarded the draft of “{self.name}”"


def begin(idea: Idea, *, text: str, by: Actor) -> None:
    """Writes a new Idea's first revision. Its creator has checked the rights, and records the event."""
    _write(idea, text, Cause.CREATED, by)


def save(
    idea: Idea,
    *,
    text: str,
    base_revision: int | None = None,
    base_content: str | None = None,
    save_id: str = "",
    blocks: outlines.Blocks | None = None,
    by: Actor,
) -> None:
    """Merges the change from the base to `text` with whatever was saved meanwhile, and brings `idea` up to date.

    The base is a revision, or for someone who typed on while a save was under way, the text of that save.
    Without `blocks`, which block became which is guessed from their words.
    """
    from ideas.core.editing.merge import merge  # Every command would wait for the markdown parser.

    rights.require_edit(idea.subject, by=by)
    check(text, name="The document", field="content")
    if len(check(save_id, name="The save id", field="save_id")) > 200:
        raise InvalidInput("The save id is longer than 200 characters.", field="save_id")
    base = _base(idea, base_revision, base_content)
    old, new = blocks.outlines(base, text) if blocks else (base, text)
    since = blocks.since if blocks else base_revision
    # Every writer in the workspace waits for the transaction, so the merge is first tried outside it.
    seen, head = idea.head, outline(idea, since=since)
    merged = merge(old, theirs=head, ours=new)
    with db.write():
        reload(idea)
        if save_id and not Receipt.objects.get_or_create(idea=idea, sender=by.id, save_id=save_id)[1]:
            return
        if idea.head != seen:
            head = outline(idea, since=since)
            merged = merge(old, theirs=head, ours=new)
        if merged.text != head.text:
            _write(idea, merged.text, Cause.EDITED, by, change=(head, merged.outline))
        elif merged.outline.ids != head.ids:
            outlines.advance(idea, head, merged.outline, after=idea.head)
        Conflict.objects.bulk_create(
            Conflict(
                idea=idea,
                displaced=words,
                author=by.label,
                place=Place.at(merged.outline, start, end),
                **Anchor.at(merged.text, start, end)._asdict(),
            )
            for start, end, words in merged.clashes
        )


def replace(idea: Idea, *, text: str, by: Actor, cause: Cause = Cause.IMPORTED) -> None:
    """Saves `text` over the latest revision, as an import does."""
    rights.require_edit(idea.subject, by=by)
    with db.write():
        reload(idea)
        if text != latest(idea):
            _write(idea, text, cause, by)


def restore(idea: Idea, number: int, *, by: Actor) -> None:
    """Makes an old text the newest revision. Restoring the live one discards a draft."""
    rights.require_edit(idea.subject, by=by)
    with db.write():
        reload(idea)
        if idea.has_draft and number == idea.revision:
            discard(idea, by=by)
        elif (old := revision(idea, number)).erased:
            raise errors.Conflict(f"Revision {number} was erased, so it cannot be restored.")
        else:
            replace(idea, text=old.content, cause=Cause.RESTORED, by=by)


def begin_draft(idea: Idea, *, by: Actor) -> None:
    """From now on everyone's saves wait in a draft, until it is published or discarded."""
    rights.require_edit(idea.subject, by=by)
    with db.write():
        reload(idea)
        if not idea.has_draft:
            _write(idea, idea.content, Cause.DRAFTED, by)


def discard(idea: Idea, *, revision: int | None = None, by: Actor) -> None:
    """The draft stays in the history. With `revision`, only if the draft is still the one that was read."""
    rights.require_edit(idea.subject, by=by)
    with db.write():
        reload(idea)
        _require_draft(idea, revision, "discard")
        if not idea.revision:
            raise errors.Conflict(f"Nothing of “{idea.name}” is published to go back to. Delete it instead.")
        _write(idea, idea.content, Cause.DISCARDED, by)


def publish(idea: Idea, *, revision: int | None = None, rehearsal: str | None = None, by: Actor) -> None:
    """Gives the draft to the agents. With `revision`, only if the draft is still the one that was read."""
    rights.require_edit(idea.subject, by=by)
    protection.require_rehearsal(rehearsal)
    with db.write():
        reload(idea)
        if not reach.may_publish(idea, by=by):
            rights.require_admin("This Idea is protected, or shapes the gate's verdicts", by=by)
        _require_draft(idea, revision, "publish")
        replaces, idea.content, idea.revision = idea.revision, latest(idea), idea.head
        idea.updated_at = timezone.now()
        idea.save(update_fields=["content", "revision", "updated_at"])
        Revision.objects.filter(idea=idea, number=idea.head).update(draft=False)
        event = IdeaPublished(
            **_about(idea),
            revision=idea.head,
            replaces=replaces,
            rehearsal=rehearsal,
            texts={"content": idea.content},
        )
        trail.record(event, by=by)


def latest(idea: Idea) -> str:
    """The draft if there is one, and otherwise the live text."""
    return revision(idea, idea.head).content if idea.has_draft else idea.content


def outline(idea: Idea, *, since: int | None = None) -> Outline:
    """The latest text, as blocks with ids."""
    return outlines.of(idea, latest(idea), since=since)


def revision(idea: Idea, number: int) -> Revision:
    if not 1 <= number <= idea.head:
        raise NotFound(f"“{idea.name}” has no revision {number}. Its latest is {idea.head}.")
    return Revision.objects.defer("whole", "patch").get(idea=idea, number=number)


def reload(idea: Idea) -> None:
    """Inside `db.write()`, before changing it."""
    idea.refresh_from_db()
    if idea.deleted_at:
        raise NotFound(f"“{idea.name}” has been deleted. Undo the deletion to go on editing.")


def _require_draft(idea: Idea, read: int | None, verb: str) -> None:
    if not idea.has_draft:
        raise errors.Conflict(f"There is no draft to {verb}.")
    if read not in (None, idea.head):
        raise errors.Conflict(f"The draft has changed since revision {read}. Read it again first.")


def _undoes_draft(idea: Idea, text: str) -> bool:
    """A draft that reads as the live text again is over. One begun on purpose is not, or the next key were live."""
    if not (idea.has_draft and idea.revision and text == idea.content):
        return False
    return revision(idea, max(idea.revision, idea.discarded) + 1).cause != Cause.DRAFTED


def _base(idea: Idea, number: int | None, content: str | None) -> str:
    if content is not None and number is None:
        return check(content, name="The base", field="base_content")
    if content is not None or number is None:
        raise InvalidInput(
            "Say what was edited: either base_revision or base_content.", field="base_revision"
        )
    try:
        # Revision 0 is what an Idea reports while nothing of it is published.
        return revision(idea, number).content if number else ""
    except NotFound as error:
        raise InvalidInput(str(error), field="base_revision") from None


def _matched(idea: Idea, text: str) -> tuple[Outline, Outline]:
    from ideas.core.editing.matching import identify  # Every command would wait for the markdown parser.

    old = outline(idea)
    return old, identify(text, like=old)


def _write(
    idea: Idea, text: str, cause: Cause, by: Actor, change: tuple[Outline, Outline] | None = None
) -> None:
    """`change` is the latest revision and `text` as blocks, if the caller has them."""
    check(text, name="The document", field="content")
    change = change or (_matched(idea, text) if idea.head else None)
    cause = Cause.DISCARDED if _undoes_draft(idea, text) else cause
    draft = cause == Cause.DRAFTED or reach.saves_as_draft(idea, by=by)
    burst = _burst_to_join(idea, draft, by) if cause == Cause.EDITED else None
    idea.head += 1
    idea.updated_at = timezone.now()
    if not draft:
        idea.content, idea.revision = text, idea.head
    if cause == Cause.DISCARDED:
        idea.discarded = idea.head
    idea.save()
    Revision(
        idea=idea,
        number=idea.head,
        author=by.label,
        author_id=by.id,
        cause=cause,
        burst=burst or idea.head,
        draft=draft,
    ).write(text)
    if change:
        outlines.advance(idea, *change, after=idea.head - 1)
    if cause == Cause.DISCARDED:
        trail.record(DraftDiscarded(**_about(idea), revision=idea.head - 1), by=by)
    elif burst is None and cause != Cause.CREATED:
        event = IdeaEdited(
            **_about(idea), revision=idea.head, cause=cause, draft=draft, texts={"content": text}
        )
        trail.record(event, by=by)
    db.after_write(lambda: relay.touch(idea.subject))


def _burst_to_join(idea: Idea, draft: bool, by: Actor) -> int | None:
    now = timezone.now()
    revisions = Revision.objects.filter(idea=idea).defer("whole", "patch").order_by("-number")
    for earlier in revisions[:50]:
        if now - earlier.created_at > PAUSE or earlier.cause != Cause.EDITED or earlier.draft != draft:
            return None
        if earlier.author_id == by.id:
            return (
                earlier.burst
                if now - revisions.get(number=earlier.burst).created_at < LONGEST_BURST
                else None
            )
    return None


def _about(idea: Idea) -> dict[str, str]:
    reached = reach.agents_of(idea)
    return {"subject": idea.subject, "agent": reached[0].slug if len(reached) == 1 else "", "name": idea.name}
