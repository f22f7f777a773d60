import uuid

from django.db import models
from django.utils import timezone

from accounts.models import User
from games.chat.models import Message
from games.models import Match


class Report(models.Model):
    """It outlives the message and both accounts, until `reports.prune` takes it."""

    class Reason(models.TextChoices):
        ABUSE = "abuse"
        CHEATING = "cheating"
        STALLING = "stalling"
        SPAM = "spam"
        NAME = "name"
        OTHER = "other"

    class Status(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    reporter = models.ForeignKey(User, models.SET_NULL, null=True, related_name="reports_made")
    reported = models.ForeignKey(User, models.SET_NULL, null=True, related_name="reports_about")
    reason = models.CharField(max_length=16, choices=Reason)
    text = models.TextField(blank=True)
    match = models.ForeignKey(Match, models.PROTECT, null=True, related_name="+")
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    copy = models.JSONField()  # for moderators only: it may hold chat that a block hides
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"report {self.id}"
