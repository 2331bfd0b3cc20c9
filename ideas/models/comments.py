"""Comments on a passage of an Idea."""

from django.db import models
from django.utils import timezone

from governance.db import new_id
from ideas.models.documents import Anchored
from ideas.models.ideas import Idea


class Comment(Anchored):
    idea = models.ForeignKey(Idea, models.CASCADE, related_name="+")
    author = models.TextField()
    text = models.TextField()
    replies: "models.Manager[Reply]"


class Reply(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="replies")
    author = models.TextField()
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]
