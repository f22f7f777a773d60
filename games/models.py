"""The tables of a match. `Event` is the truth; the others index it, and add who sits where."""

import uuid
from dataclasses import fields
from typing import Any, NoReturn

from django.db import models

from accounts.models import User
from games.engine.clock import has_long_turns
from games.engine.settings import LONG_TURN_SECONDS, LONG_WITH_RESERVE_SECONDS, Settings

# The matches of which `games.engine.clock.has_long_turns` holds.
LONG_TURNS = models.Q(turn_seconds__gte=LONG_WITH_RESERVE_SECONDS) & models.Q(
    turn_seconds__gte=LONG_TURN_SECONDS - models.F("reserve_seconds")
)
# What a seat holds of a person who has left it, or has been erased.
EMPTY_SEAT = {"user": None, "seen_seq": 0, "unread_messages": 0, "time_zone": "", "plan": None}


class Match(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    join_code = models.CharField(max_length=16, unique=True)
    rematch = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")
    club = models.ForeignKey(  # whose members may join and watch it
        "clubs.Club", models.SET_NULL, null=True, related_name="matches", db_index=False
    )
    tournament = models.ForeignKey(
        "tournaments.Tournament", models.PROTECT, null=True, related_name="matches", db_index=False
    )
    round = models.SmallIntegerField(null=True)  # of its tournament
    has_news = models.BooleanField(default=False, db_default=False)  # for its tournament's sweep
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField(db_index=True)
    postponed_until = models.DateTimeField(null=True)  # the sweep failed on it
    set_aside_at = models.DateTimeField(null=True)  # its log does not replay
    fault = models.TextField(default="", db_default="")  # and why

    # Derived from the log: see `games.store.index`.
    players = models.SmallIntegerField()
    games = models.SmallIntegerField()
    variant = models.CharField(max_length=16)
    first_seat = models.SmallIntegerField(null=True)
    turn_seconds = models.IntegerField()
    on_timeout = models.CharField(max_length=16)
    visibility = models.CharField(max_length=16)
    rated = models.BooleanField()
    reserve_seconds = models.IntegerField(default=0, db_default=0)
    pauses = models.JSONField(default=list, db_default=[])
    status = models.CharField(max_length=16)
    seq = models.IntegerField()
    turn = models.IntegerField()
    to_move = models.SmallIntegerField(null=True)
    bot_to_move = models.BooleanField(default=False)
    deadline = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True)  # the deadline, or the end of the wait for players
    glance = models.JSONField(null=True)  # while it is played: see `games.engine.view.glance`
    finished_at = models.DateTimeField(null=True)  # also of an aborted match
    ending = models.CharField(max_length=16, null=True)  # noqa: DJ001
    ended_by = models.SmallIntegerField(null=True)  # the seat whose forfeit ended it

    class Meta:
        verbose_name_plural = "matches"
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="sweep"),
            models.Index(fields=["due_at"], condition=models.Q(bot_to_move=True), name="thinking"),
            models.Index(fields=["status", "updated_at"], name="by_status"),
            models.Index(
                fields=["set_aside_at"],
                condition=models.Q(set_aside_at__isnull=False),
                name="set_aside",
            ),
            models.Index(
                fields=["created_at", "id"],
                condition=models.Q(status="waiting", visibility="public"),
                name="lobby",
            ),
            models.Index(
                fields=["created_at", "id"],
                condition=models.Q(status="active", visibility="public"),
                name="watch",
            ),
            models.Index(
                fields=["club", "created_at"],
                condition=models.Q(club__isnull=False),
                name="in_club",
            ),
            models.Index(
                fields=["club", "status", "finished_at"],
                condition=models.Q(club__isnull=False),
                name="in_club_by_status",
            ),
            models.Index(
                fields=["tournament", "status"],
                condition=models.Q(tournament__isnull=False),
                name="in_tournament",
            ),
            models.Index(fields=["tournament"], condition=models.Q(has_news=True), name="has_news"),
        ]

    def __str__(self) -> str:
        return f"match {self.id}"

    @property
    def settings(self) -> Settings:
        return Settings(**{each.name: getattr(self, each.name) for each in fields(Settings)})

    @property
    def waits_for_vacation(self) -> bool:
        clock = Settings(turn_seconds=self.turn_seconds, reserve_seconds=self.reserve_seconds)
        return self.tournament_id is None and has_long_turns(clock)


class Seat(models.Model):
    match = models.ForeignKey(Match, models.PROTECT, related_name="seats", db_index=False)
    number = models.SmallIntegerField()
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="seats", db_index=False)
    seen_seq = models.IntegerField(default=0)
    unread_messages = models.IntegerField(default=0)
    # The player's on sitting down, while a match with pauses lasts. No log holds it.
    time_zone = models.CharField(max_length=64, default="", db_default="")
    plan = models.JSONField(null=True)  # for its player's eyes only: see `games.store.plans`
    # Stands for an erased player in a club's standings, where others' tie-breaks count on them.
    alias = models.UUIDField(null=True)

    # Derived from the log.
    status = models.CharField(max_length=16)
    bot = models.CharField(max_length=16, null=True)  # noqa: DJ001
    entropy = models.CharField(max_length=64)
    misses = models.SmallIntegerField()
    wants_abort = models.BooleanField(default=False)
    reserve_seconds = models.IntegerField(default=0, db_default=0)
    total = models.SmallIntegerField()
    rank = models.SmallIntegerField(null=True)
    turns_taken = models.SmallIntegerField(default=0)  # counted when the match has finished
    turns_missed = models.SmallIntegerField(default=0)
    # The match's `finished_at`, so that one index tells a player's live matches from their past.
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "number"], name="one_row_for_a_seat"),
            models.UniqueConstraint(fields=["user", "match"], name="one_seat_for_a_user"),
        ]
        indexes = [
            models.Index(  # with all that a profile adds up
                fields=[
                    "user",
                    "-ended_at",
                    "match",
                    "status",
                    "rank",
                    "turns_taken",
                    "turns_missed",
                ],
                name="history",
            ),
            models.Index(  # for one's record against someone
                fields=["user", "match", "rank"],
                condition=models.Q(rank__isnull=False),
                name="ranked",
            ),
            models.Index(
                fields=["user", "unread_messages"],
                condition=models.Q(unread_messages__gt=0),
                name="unread_chat",
            ),
        ]

    def __str__(self) -> str:
        return f"seat {self.number} of match {self.match_id}"


class Departure(models.Model):
    """Someone who had a seat before the start, so that their devices can learn that it is gone."""

    match = models.ForeignKey(Match, models.PROTECT, related_name="departures")
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    seq = models.IntegerField()
    at = models.DateTimeField()
    removed = models.BooleanField()  # by the creator, so they may not come back uninvited

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "match"], name="one_departure")]

    def __str__(self) -> str:
        return f"departure from match {self.match_id}"


class Game(models.Model):
    """A game that has been dealt. Its deck and secret stay in the log."""

    match = models.ForeignKey(Match, models.PROTECT, related_name="dealt", db_index=False)
    number = models.SmallIntegerField()

    # Derived from the log.
    first_seat = models.SmallIntegerField()
    commitment = models.CharField(max_length=64)
    scores = models.JSONField(null=True)  # once played to its end

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "number"], name="one_row_for_a_game"),
        ]

    def __str__(self) -> str:
        return f"game {self.number} of match {self.match_id}"


class Event(models.Model):
    match = models.ForeignKey(Match, models.PROTECT, related_name="events", db_index=False)
    seq = models.IntegerField()
    type = models.CharField(max_length=32)
    version = models.SmallIntegerField()
    payload = models.JSONField()
    at = models.DateTimeField()
    deadline = models.DateTimeField(null=True)  # the one in force after this event

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "seq"], name="one_event_a_place")]

    def __str__(self) -> str:
        return f"event {self.seq} of match {self.match_id}"

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("The log changes only through games.store.log.save.")

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Nothing leaves the log.")


class Heartbeat(models.Model):
    """When a part of the service was last known to run."""

    part = models.CharField(max_length=16, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.part} at {self.at}"


class Outage(models.Model):
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"outage from {self.started_at} to {self.ended_at}"


class ClockStep(models.Model):
    """The wall clock went back. See `games.store.clock_steps`."""

    back_from = models.DateTimeField()
    back_to = models.DateTimeField()
    shown_from = models.DateTimeField()  # times from this to `back_from` may have reached clients
    followed = models.BooleanField(default=False)  # by the stored times outside the logs

    def __str__(self) -> str:
        return f"step from {self.back_from} back to {self.back_to}"
