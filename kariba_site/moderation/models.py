import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from games.chat.models import Message
from games.models import Match


class Sanction(models.Model):
    """Something that a moderator did to a person, or noted about them."""

    class Kind(models.TextChoices):
        WARNING = "warning", _("Warning")
        MUTE = "mute", _("Mute")
        SUSPENSION = "suspension", _("Suspension")
        BAN = "ban", _("Ban")
        RENAME = "rename", _("Forced rename")
        HIDDEN_MESSAGE = "hidden_message", _("Hidden message")
        NOTE = "note", "Private note"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="sanctions")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    reason = models.TextField()  # the person reads it, unless the kind is a note
    note = models.TextField(blank=True)  # for staff only
    report = models.UUIDField(null=True)  # of the case that led to it, which may since be pruned
    message = models.ForeignKey(Message, models.PROTECT, null=True, related_name="+")
    former_name = models.CharField(max_length=150, blank=True)
    given_name = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    until = models.DateTimeField(null=True)
    lifted_at = models.DateTimeField(null=True)
    lift_reason = models.TextField(blank=True)  # the person reads it
    lift_note = models.TextField(blank=True)  # for staff only
    appealed_at = models.DateTimeField(null=True)
    appeal_closed_at = models.DateTimeField(null=True)  # here, as the appeal itself gets pruned
    appeal_answer = models.TextField(blank=True)  # the person reads it
    due_at = models.DateTimeField(null=True, db_index=True)  # when the sweep has work for it

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def is_in_force(self) -> bool:
        return self.lifted_at is None and (self.until is None or self.until > timezone.now())


class Report(models.Model):
    """A complaint or an appeal. It outlives the message and both accounts, until it is pruned."""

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
    about = models.UUIDField(db_index=True)  # `reported`, even once erased
    appeal_of = models.ForeignKey(Sanction, models.CASCADE, null=True, related_name="+")
    claimed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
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


class AuditEntry(models.Model):
    """One act of staff. It has no foreign keys, to outlive its subjects; triggers refuse edits."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.UUIDField(db_index=True)
    action = models.CharField(max_length=32)
    user = models.UUIDField(null=True, db_index=True)
    match = models.UUIDField(null=True, db_index=True)
    target = models.CharField(max_length=100, blank=True)
    reason = models.TextField(blank=True)
    detail = models.TextField(blank=True)  # how long, how many, or which

    def __str__(self) -> str:
        return f"audit entry {self.pk}"


class Notice(models.Model):
    """The announcement that staff show on every page. There is one row at most."""

    text = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return self.text
