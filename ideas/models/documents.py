"""The revisions of an Idea's text, the saves that made them, and the words that a merge displaced."""

import json
from functools import cached_property, reduce

from django.db import models
from django.utils import timezone

from governance.db import new_id
from governance.erasure.place import ERASED
from ideas.core.editing import patches
from ideas.core.editing.anchors import Anchor, Place
from ideas.core.editing.outline import Outline
from ideas.models.ideas import Idea

#: At least one revision in this many is stored whole, which bounds the work of opening any.
WHOLE_EVERY = 64


class Cause(models.TextChoices):
    CREATED = "created"
    EDITED = "edited"
    IMPORTED = "imported"
    RESTORED = "restored"
    DRAFTED = "drafted", "Draft begun"
    DISCARDED = "discarded", "Draft discarded"


class Revision(models.Model):
    id = models.BigAutoField(primary_key=True)
    idea = models.ForeignKey(Idea, models.CASCADE, related_name="revisions")
    idea_id: str
    number = models.PositiveIntegerField()
    author = models.TextField()
    author_id = models.TextField()
    cause = models.CharField(max_length=16, choices=Cause)
    #: The number of the revision that began its author's burst of editing, which the trail has an event for.
    burst = models.PositiveIntegerField()
    #: No agent has been given it.
    draft = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)
    # Last, so that SQLite can list revisions without reading through their texts.
    whole = models.TextField()
    #: In place of `whole`: how its text is made from that of the revision before.
    patch = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["idea", "number"], name="one_revision_a_number")]

    @property
    def url(self) -> str:
        return f"/ideas/{self.idea_id}/revisions/{self.number}/"

    @cached_property
    def content(self) -> str:
        # One statement, since an erasure in between could blank a text that the next one then no longer needs.
        earlier = Revision.objects.filter(idea=self.idea_id, number__lte=self.number)
        start = earlier.filter(patch__isnull=True).order_by("-number").values("number")[:1]
        rows = earlier.filter(number__gte=models.Subquery(start)).order_by("number")
        (text, _), *later = rows.values_list("whole", "patch")
        return reduce(patches.apply, (patch for _, patch in later if patch is not None), text)

    @property
    def erased(self) -> bool:
        return self.content == ERASED

    def write(self, text: str) -> None:
        """Stores a new revision: as a patch, if that saves room."""
        self.whole = self.content = text
        if self.number % WHOLE_EVERY != 1:
            patch = patches.make(Revision(idea_id=self.idea_id, number=self.number - 1).content, text)
            if 2 * len(json.dumps(patch)) < len(text):
                self.whole, self.patch = "", patch
        self.save(force_insert=True)

    def overwrite(self, text: str) -> None:
        """Leaves every other revision's text as it is."""
        revisions = Revision.objects.filter(idea=self.idea_id)
        for following in revisions.filter(number=self.number + 1, patch__isnull=False):
            revisions.filter(id=following.id).update(whole=following.content, patch=None)
        revisions.filter(id=self.id).update(whole=text, patch=None)


class Receipt(models.Model):
    """A save that has been applied. Its sender may not know that, and send it again."""

    id = models.BigAutoField(primary_key=True)
    idea = models.ForeignKey(Idea, models.CASCADE, related_name="+")
    sender = models.TextField()
    save_id = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["idea", "sender", "save_id"], name="one_receipt_a_save")
        ]


class Anchored(models.Model):
    """Something about a passage, which read `quote` at the time."""

    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    quote = models.TextField()
    before = models.TextField()
    after = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True)
    #: Its `Place` in the latest revision. One from before blocks had ids gets it with the next save.
    place = models.JSONField(null=True)

    class Meta:
        abstract = True

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.quote, self.before, self.after)

    def place_in(self, latest: Outline) -> Place:
        if self.place:
            return Place(*self.place)
        start = self.anchor.find(latest.text)
        return (
            Place("", None, self.quote) if start is None else Place.at(latest, start, start + len(self.quote))
        )

    def span_in(self, latest: Outline) -> tuple[int, int] | None:
        """Where its words are in the text, unless they are gone."""
        return self.place_in(latest).span(latest)


class Conflict(Anchored):
    """Two saves replaced the same words. The later one's `quote` stands, in place of the `displaced` words."""

    idea = models.ForeignKey(Idea, models.CASCADE, related_name="+")
    displaced = models.TextField()
    #: Who made the later save.
    author = models.TextField()
