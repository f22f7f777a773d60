"""Chat messages and bookmarks. They stay outside the log, to be hidden and erased."""

import uuid

from django.db import models
from django.utils import timezone

from accounts.models import User
from games.models import Match

MAX_LENGTH = 1000


class Message(models.Model):
    """One message. Erasure empties the row and keeps it, so no number is ever used twice."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    match = models.ForeignKey(Match, models.PROTECT, related_name="messages", db_index=False)
    number = models.IntegerField()  # from 1, given under the match's lock
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="messages")
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "number"], name="one_message_a_place"),
        ]

    def __str__(self) -> str:
        return f"message {self.number} of match {self.match_id}"


class Bookmark(models.Model):
    """How far a player has read. `Seat.unread_messages` is counted from it."""

    match = models.ForeignKey(Match, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    number = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "match"], name="one_bookmark")]

    def __str__(self) -> str:
        return f"bookmark in match {self.match_id}"
