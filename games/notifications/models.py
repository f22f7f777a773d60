import uuid
from datetime import datetime
from functools import cache
from typing import Any

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.utils import timezone

from accounts.lib.models import PlainModel
from accounts.models import Friendship, User
from games.models import Match, Seat

CALLS_TO_MOVE = ("your_turn", "deadline_near")
# A query must have these very terms for SQLite to use the index that has them.
NO_CALL_TO_MOVE = ~Q(type="your_turn") & ~Q(type="deadline_near")
CHILD_DEADLINE, CHILD_REQUEST = "child_deadline_near", "child_friend_request"
ABOUT_A_CHILD = (CHILD_DEADLINE, CHILD_REQUEST, "child_sanctioned", "child_sanction_lifted")
ABOUT_A_TURN = (*CALLS_TO_MOVE, CHILD_DEADLINE, "time_given", "deadline_moved")
DEPARTURES = ("invitation_declined", "player_left")  # before the start, told to the host
ABOUT_FRIENDS = ("friend_request", "friend_added")
SENT_WHILE_OPEN = ("friend_request", "invited", "removed", "abort_offered", "message")
ENDED_WITH_THE_MATCH = (  # `is_answered` holds of these once their match is over
    *ABOUT_A_TURN,
    *DEPARTURES,
    *("invited", "match_started", "stand_in_moved", "abort_offered", "abort_declined"),
)


class Notification(models.Model):
    """One cause, told to one person: a row of the outbox, and then of their inbox.

    It holds ids and numbers, never names or cards. Its words are written when it is read or sent.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    type = models.CharField(max_length=32)
    match = models.ForeignKey(Match, models.CASCADE, null=True, related_name="+", db_index=False)
    club = models.ForeignKey(
        "clubs.Club", models.CASCADE, null=True, related_name="+", db_index=False
    )
    tournament = models.ForeignKey(
        "tournaments.Tournament", models.CASCADE, null=True, related_name="+", db_index=False
    )
    actor = models.ForeignKey(  # the player who caused it
        User, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    seq = models.IntegerField(null=True)  # of the event that caused it
    turn = models.IntegerField(null=True)
    data = models.JSONField(null=True)
    at = models.DateTimeField(null=True)  # when it reached the inbox; a reminder waits outside
    read = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True)  # when to hand it to the channels; then null

    class Meta:
        indexes = [
            models.Index(fields=["user", "at"], name="inbox"),
            models.Index(
                fields=["user", "match", "turn"], condition=Q(at__isnull=False), name="about_match"
            ),
            models.Index(
                fields=["user", "read", "type", "at", "match"],
                condition=NO_CALL_TO_MOVE,
                name="unread",
            ),
            models.Index(fields=["at"], name="by_age"),
            models.Index(
                fields=["tournament"],
                condition=models.Q(tournament__isnull=False),
                name="about_tournament",
            ),
            models.Index(fields=["club"], condition=Q(club__isnull=False), name="about_club"),
            models.Index(
                fields=["actor", "user", "at"],
                condition=models.Q(actor__isnull=False),
                name="caused_by",
            ),
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="outbox"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.id}"

    @property
    def facts(self) -> dict[str, Any]:
        return self.data or {}

    def is_current(self, now: datetime) -> bool:
        """Whether it is still worth sending. A call to move or a question is, until answered."""
        if self.type == "message" and self.read:
            return False
        if self.type in SENT_WHILE_OPEN:
            row = Notification.objects.filter(pk=self.pk).alias(answered=is_answered(self.type))
            return not row.filter(answered=True).exists()
        if self.match is None or self.type not in ABOUT_A_TURN:
            return True
        if self.match.status != "active" or self.match.turn != self.turn:
            return False
        has_time = bool(self.match.deadline and self.match.deadline > now)
        return has_time or self.type not in ("deadline_near", CHILD_DEADLINE)


@cache
def is_answered(*among: str) -> Case:
    """Says of a notification, in SQL, whether what it asked of its reader is done or gone.

    The SQL costs far more to write than to run. A caller that cares for few types names them.
    """
    seats = Seat.objects.filter(match=OuterRef("match"))
    own = seats.filter(user=OuterRef("user"))
    alike = Notification.objects.filter(
        user=OuterRef("user"), match=OuterRef("match"), type=OuterRef("type"), at__isnull=False
    )
    is_latest = ~Exists(alike.filter(seq__gt=OuterRef("seq")))
    asked = Friendship.objects.filter(user=OuterRef("user"), other=OuterRef("actor"))
    running = Q(match__status="active")
    still_asks: dict[tuple[str, ...], Q] = {
        ABOUT_A_TURN: running & Q(match__turn=F("turn")),
        ("invited",): Q(match__status="waiting") & Exists(own.filter(status="invited")) & is_latest,
        DEPARTURES: Q(match__status="waiting"),
        ("removed",): Q(~Exists(own)),
        # A tournament's own notice stands for the starts of all the matches of a round.
        ("match_started",): running
        & Q(match__turn__lte=F("match__players"), match__tournament__isnull=True),
        ("stand_in_moved",): running
        & Exists(own.filter(status="playing", misses__gt=0))
        & is_latest,
        ("abort_offered",): running
        & Q(Exists(seats.filter(wants_abort=True)), Exists(own.filter(wants_abort=False)))
        & Q(is_latest),
        ("friend_request",): Q(Exists(asked.filter(status="received"))),
        ("abort_declined",): running,
        ("message",): Q(Exists(own.filter(unread_messages__gt=0))),
    }
    wanted = [types for types in still_asks if not among or set(types) & set(among)]
    return Case(
        *(When(Q(type__in=types) & still_asks[types], then=False) for types in wanted),
        When(type__in=[each for types in wanted for each in types], then=True),
        default=False,
    )


class Target(PlainModel):
    """Somewhere that notifications go, and who asked for that. See `origins`."""

    token = models.ForeignKey(
        "accounts.Token", models.CASCADE, null=True, related_name="+"
    )  # it ends with
    # False for a row that 0.1.0 stored, which the database's default fills in.
    origin_known = models.BooleanField(default=True, db_default=False)

    class Meta:
        abstract = True


class Webhook(Target):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="webhooks")
    url = models.TextField()
    format = models.CharField(max_length=16)
    secret = models.CharField(max_length=100)
    types = models.JSONField(null=True)  # what it hears; null: what the preferences say
    active = models.BooleanField(default=True)
    failures = models.IntegerField(default=0)  # attempts that failed in a row
    failing_since = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)


class PushSubscription(Target):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="push_subscriptions")
    endpoint = models.TextField(unique=True)
    p256dh = models.CharField(max_length=100)
    auth = models.CharField(max_length=32)
    created_at = models.DateTimeField(default=timezone.now)


class Delivery(models.Model):
    """One notification on its way through one channel. Every attempt goes under this id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    notification = models.ForeignKey(Notification, models.CASCADE, related_name="deliveries")
    channel = models.CharField(max_length=16)  # email, webhook or push
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    subscription = models.ForeignKey(PushSubscription, models.CASCADE, null=True, related_name="+")
    status = models.CharField(max_length=16, default="waiting")  # then sent, failed or cancelled
    attempts = models.SmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)  # why the last attempt failed
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True)  # the next attempt, or the end of a lease
    finished_at = models.DateTimeField(null=True)
    held_for = models.UUIDField(null=True)  # the reader, once their preferences have put it off

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(
                fields=["held_for"],
                condition=Q(held_for__isnull=False, due_at__isnull=False),
                name="held",
            ),
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="due"),
            models.Index(  # in the senders' very order, or each look may sort the whole backlog
                fields=["channel", "due_at", "created_at"],
                condition=models.Q(due_at__isnull=False),
                name="due_by_channel",
            ),
            models.Index(
                fields=["finished_at"], condition=models.Q(status="failed"), name="failed"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.channel} delivery {self.id}"
