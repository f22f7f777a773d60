import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.lib.models import PlainModel
from accounts.models import User
from games.chat.models import Message
from games.clubs.models import Club
from games.models import Match


def in_words(hours: int) -> str:
    count, unit = (hours, "hour") if hours % 24 or hours < 72 else (hours // 24, "day")
    return f"{count} {unit}{'' if count == 1 else 's'}"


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
    def summary(self) -> str:
        """Its kind and length, in English and without names, as in "mute for 3 days"."""
        kind = self.kind.replace("_", " ")
        if self.until is None:
            is_one_off = self.kind in (self.Kind.WARNING, self.Kind.NOTE)
            return kind if is_one_off else f"{kind} with no end"
        return f"{kind} for {in_words(round((self.until - self.created_at) / timedelta(hours=1)))}"

    @property
    def appeal(self) -> str | None:
        """How its appeal stands, if it has one: `waiting`, `granted` or `rejected`."""
        if self.appealed_at is None:
            return None
        if self.lifted_at and self.lifted_at <= (self.appeal_closed_at or self.lifted_at):
            return "granted"
        return "rejected" if self.appeal_closed_at else "waiting"

    @property
    def is_in_force(self) -> bool:
        return self.lifted_at is None and (self.until is None or self.until > timezone.now())


class Report(PlainModel):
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
    club = models.ForeignKey(Club, models.SET_NULL, null=True, related_name="+")  # or a person
    about = models.UUIDField(db_index=True)  # `reported` or `club`, even once that is gone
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

    @property
    def is_about_a_club(self) -> bool:
        return "club" in self.copy


class AuditEntry(PlainModel):
    """One act of staff. It has no foreign keys, to outlive its subjects; triggers refuse edits."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.UUIDField(db_index=True)
    action = models.CharField(max_length=32)
    user = models.UUIDField(null=True, db_index=True)
    match = models.UUIDField(null=True, db_index=True)
    club = models.UUIDField(null=True, db_index=True)
    target = models.CharField(max_length=100, blank=True)
    reason = models.TextField(blank=True)
    detail = models.TextField(blank=True)  # how long, how many, or which


class Notice(models.Model):
    """The announcement that staff show on every page. There is one row at most."""

    text = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return self.text


class Cleanup(models.Model):
    """Many actions that a moderator ordered at once. Its steps say what they are."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"clear-up {self.id}"


class CleanupStep(models.Model):
    """One action of a clear-up: a sanction for one person, or something done in one match."""

    class Action(models.TextChoices):
        SANCTION = "sanction"
        CALL_OFF = "call_off"
        HIDE = "hide"
        ABORT = "abort"
        ANNUL = "annul"
        EXTEND = "extend"

    class Status(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        LEFT = "left"  # it could not be done, and `why_not` says why
        RESTORING = "restoring"
        UNDONE = "undone"
        STOPPED = "stopped"  # the clear-up was undone first

    cleanup = models.ForeignKey(Cleanup, models.CASCADE, related_name="steps")
    action = models.CharField(max_length=16, choices=Action)
    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    match = models.ForeignKey(Match, models.PROTECT, null=True, related_name="+", db_index=False)
    sanction = models.ForeignKey(Sanction, models.CASCADE, null=True, related_name="+")
    since = models.DateTimeField(null=True)  # from when messages are hidden
    hours = models.IntegerField(null=True)  # of an extension
    messages = models.ManyToManyField(Message, related_name="cleanup_steps")
    why_not = models.CharField(max_length=200, blank=True)

    # The work that is left. The reason moves to the audit trail, which takes names out of it.
    due_at = models.DateTimeField(null=True, db_index=True)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.action} in clear-up {self.cleanup_id}"


class DailyActivity(models.Model):
    """What happened on the site in one UTC day, counted for the panel's charts."""

    day = models.DateField(primary_key=True)
    players = models.IntegerField(default=0)
    moves = models.IntegerField(default=0)
    sign_ups = models.IntegerField(default=0)
    reports = models.IntegerField(default=0)
    started_at = models.DateTimeField(null=True)  # when a worker last began to count
    counted_at = models.DateTimeField(null=True)  # the figures hold up to this moment

    def __str__(self) -> str:
        return f"activity on {self.day}"
