"""A tournament, who is in it, and who was paired with whom. Results stay in the matches."""

import uuid

from django.db import models
from django.utils import timezone

from accounts.models import User
from games.engine.settings import Settings
from games.models import Match

ROUND_ROBIN, SWISS = FORMATS = ("round_robin", "swiss")
STATUSES = ("open", "running", "finished", "cancelled")
LIVE = ("open", "running")
CANCEL_REASONS = ("organiser", "moderator", "too_few_players", "abandoned", "club_closed")
ENTRY_STATUSES = ("invited", "playing", "left", "removed", "absent")

MAX_NAME_LENGTH = 60
MAX_PLAYERS = {ROUND_ROBIN: 20, SWISS: 500}
USUAL_ROUNDS, MAX_ROUNDS = 3, 10


class Tournament(models.Model):
    """A tournament, or one season of a league. Show its name through `wording.tournaments`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)  # empty once erased
    name_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    organiser = models.ForeignKey(User, models.SET_NULL, null=True, related_name="organised")
    by_site = models.BooleanField(default=False)  # it never had an organiser
    club = models.ForeignKey("clubs.Club", models.SET_NULL, null=True, related_name="tournaments")
    visibility = models.CharField(max_length=16)  # private, public or club
    join_code = models.CharField(max_length=16, unique=True)
    format = models.CharField(max_length=16)
    rounds = models.SmallIntegerField()
    match_settings = models.JSONField()
    bots = models.BooleanField(default=False)  # bots' accounts may enter
    longest_seconds = models.BigIntegerField()

    repeat = models.BooleanField(default=False)
    series = models.UUIDField()  # the id of its first season
    season = models.IntegerField(default=1)

    status = models.CharField(max_length=16, default="open")
    cancel_reason = models.CharField(max_length=16, blank=True)
    round = models.SmallIntegerField(default=0)  # the latest that has been paired
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)  # also follows its matches' results
    starts_at = models.DateTimeField(null=True)  # once it has started, when it did
    ends_by = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)  # also of a cancelled one

    # What calls the sweep: see `games.tournaments.sweep`.
    has_work = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True)
    outages_until = models.DateTimeField(null=True)  # while it runs: those counted in `ends_by`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["series", "season"], name="one_season")]
        indexes = [
            models.Index(fields=["visibility", "created_at"], name="tournament_list"),
            models.Index(fields=["id"], condition=models.Q(has_work=True), name="tournament_work"),
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="tournament_due"
            ),
            models.Index(
                fields=["outages_until"],
                condition=models.Q(outages_until__isnull=False),
                name="tournament_running",
            ),
        ]

    def __str__(self) -> str:
        return f"tournament {self.id}"

    @property
    def settings(self) -> Settings:
        return Settings(**self.match_settings)

    @property
    def neutral_name(self) -> str:
        """What it is called when its own name may not be shown."""
        return f"#{self.series.hex[:6]}"


class Entry(models.Model):
    """One person's place in a tournament. It outlives an erasure, with no name."""

    tournament = models.ForeignKey(
        Tournament, models.CASCADE, related_name="entries", db_index=False
    )
    user = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="tournament_entries", db_index=False
    )
    status = models.CharField(max_length=16, default="playing")
    entropy = models.CharField(max_length=64, blank=True)  # for each of their matches
    joined_at = models.DateTimeField(default=timezone.now)
    number = models.SmallIntegerField(null=True)  # by lot, for all who were there at the start

    # Derived from the matches once it has finished, for profiles and the list of past winners.
    rank = models.SmallIntegerField(null=True)
    points = models.FloatField(null=True)

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["user", "tournament"], name="one_entry_for_a_user"),
            models.UniqueConstraint(fields=["tournament", "number"], name="one_entry_a_number"),
        ]

    def __str__(self) -> str:
        return f"entry {self.pk} in tournament {self.tournament_id}"


class Pairing(models.Model):
    """One table of a round, or a bye. A round's pairings are stored together, before any match."""

    tournament = models.ForeignKey(
        Tournament, models.CASCADE, related_name="pairings", db_index=False
    )
    round = models.SmallIntegerField()
    number = models.SmallIntegerField()  # within the round, the leaders' table first
    players = models.JSONField()  # their entries' numbers, in seat order; one alone has a bye
    is_pending = models.BooleanField()  # its match has yet to be started
    match = models.OneToOneField(Match, models.PROTECT, null=True, related_name="pairing")
    seconds_given = models.IntegerField(default=0)  # to its match, by moderators and repairs

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tournament", "round", "number"], name="one_pairing")
        ]

    def __str__(self) -> str:
        return f"table {self.number} of round {self.round} in tournament {self.tournament_id}"
