"""What clients send and get about tournaments."""

from typing import get_args

from rest_framework.serializers import (
    BooleanField,
    CharField,
    DateTimeField,
    FloatField,
    IntegerField,
)

from accounts.lib.api.pagination import PageQuery, page_of
from accounts.lib.api.serializers import (
    Answer,
    Body,
    Boolean,
    Choice,
    Id,
    Integer,
    OpenEnum,
    Several,
    Text,
    example,
)
from games.api import requests, samples
from games.api.responses import MatchSettings
from games.engine import settings as limits
from games.engine.settings import OnTimeout, Variant, Visibility
from games.tournaments import lengths, models

ID = "3f6d2b18-9c4e-4a57-b0d3-71e8a5c2f964"
ANA = {
    "user_id": "c41f7a2e-5b08-4d93-a6e1-2f9b8d70c35a",
    "username": "ana",
    "animal": 3,
    "is_bot": False,
}


class TournamentMatch(Body):
    """The settings of each match. What is left out has a match's default."""

    players = Integer(min_value=limits.MIN_PLAYERS, max_value=limits.MAX_PLAYERS, required=False)
    games = Integer(min_value=1, max_value=limits.MAX_GAMES, required=False)
    variant = Choice(get_args(Variant), required=False)
    first_seat = Integer(allow_null=True, required=False, help_text="Only null is allowed.")
    turn_seconds = Integer(min_value=1, max_value=limits.MAX_TURN_SECONDS, required=False)
    reserve_seconds = requests.reserve_field(required=False)
    pauses = requests.pauses_field(required=False)
    on_timeout = Choice(get_args(OnTimeout), required=False)
    visibility = Choice(get_args(Visibility), required=False)
    rated = Boolean(required=False)


@example(name="Winter league", format="round_robin", round_seconds=2592000)
class NewTournament(Body):
    name = Text(max_length=models.MAX_NAME_LENGTH)
    format = Choice(models.FORMATS)
    rounds = Integer(
        min_value=1,
        max_value=models.MAX_ROUNDS,
        allow_null=True,
        default=None,
        help_text=f"Of a Swiss: {models.USUAL_ROUNDS} if left out. A round robin has one.",
    )
    round_seconds = Integer(
        min_value=lengths.SHORTEST_ROUND,
        max_value=lengths.LONGEST_ROUND,
        allow_null=True,
        default=None,
        help_text="The most that a round may last. It chooses the turn and the reserve. "
        "A Swiss with no clock gets two weeks for each game.",
    )
    match = TournamentMatch(required=False)
    club = Id(allow_null=True, default=None, help_text="One that you organise. For its members.")
    visibility = Choice(get_args(Visibility), default="private")
    starts_at = requests.Moment(allow_null=True, default=None, help_text="Null: when you start it.")
    repeat = Boolean(default=False, help_text="Open the next season when this one ends.")
    bots = Boolean(default=False, help_text="Let bots' accounts enter.")


@example(code="K7M-2QX-9DW", entropy="p81mzq")
class TournamentJoining(requests.Joining):
    pass


@example(username="ana")
class TournamentRemoval(Body):
    username = Text(max_length=150)


class MyTournamentsQuery(PageQuery):
    status = Several(models.STATUSES)


class TournamentsQuery(MyTournamentsQuery):
    club = Id(required=False, help_text="Only this club's.")


class TournamentMatchesQuery(PageQuery):
    round = IntegerField(min_value=1, max_value=models.MAX_ROUNDS, required=False)
    mine = BooleanField(default=False, help_text="Only those in which you sit.")


class TournamentPlayer(Answer):
    user_id = CharField(allow_null=True, help_text="Null for someone erased or suspended.")
    username = CharField(allow_null=True)
    animal = IntegerField(allow_null=True)
    is_bot = BooleanField()


@example(
    id=ID,
    name="Winter league",
    status="running",
    cancel_reason=None,
    format="round_robin",
    rounds=1,
    round=1,
    match=samples.SUMMARY["settings"],
    organiser=ANA,
    club=None,
    visibility="private",
    bots=False,
    repeat=False,
    series=ID,
    season=1,
    next_season=None,
    player_count=6,
    max_players=20,
    you="playing",
    may_manage=True,
    join_code="K7M-2QX-9DW",
    join_url="https://kariba.example/tournaments/join/K7M-2QX-9DW",
    longest_seconds=2466780,
    moves_a_day=5,
    created_at="2027-01-05T09:00:00Z",
    updated_at="2027-01-07T18:30:00Z",
    starts_at="2027-01-07T18:30:00Z",
    ends_by="2027-02-05T07:43:00Z",
    finished_at=None,
)
class Tournament(Answer):
    id = CharField()
    name = CharField()
    status = OpenEnum(models.STATUSES)
    cancel_reason = OpenEnum(models.CANCEL_REASONS, allow_null=True)
    format = OpenEnum(models.FORMATS)
    rounds = IntegerField()
    round = IntegerField(help_text="The latest that has begun. 0 before the start.")
    match = MatchSettings()
    organiser = TournamentPlayer(allow_null=True, help_text="Null for the site's own.")
    club = CharField(allow_null=True, help_text="The club's id.")
    visibility = OpenEnum(get_args(Visibility))
    bots = BooleanField(help_text="Bots' accounts may enter.")
    repeat = BooleanField()
    series = CharField(help_text="The same in all seasons of a league.")
    season = IntegerField()
    next_season = CharField(allow_null=True, help_text="Its id, once it has opened.")
    player_count = IntegerField()
    max_players = IntegerField()
    you = OpenEnum(models.ENTRY_STATUSES, allow_null=True, help_text="Your part in it.")
    may_manage = BooleanField(help_text="You may start it, cancel it and remove players.")
    join_code = CharField(allow_null=True, help_text="For its organiser and players.")
    join_url = CharField(allow_null=True)
    longest_seconds = IntegerField(help_text="The most that it can last.")
    moves_a_day = IntegerField(help_text="About how many it asks of a player, as it is filled now.")
    created_at = DateTimeField()
    updated_at = DateTimeField(help_text="It also changes with the standings.")
    starts_at = DateTimeField(allow_null=True, help_text="When it will start, or did.")
    ends_by = DateTimeField(allow_null=True, help_text="The latest that it can end.")
    finished_at = DateTimeField(allow_null=True, help_text="When it ended, or was cancelled.")


@example(
    **ANA, rank=1, points=2.5, played=3, opponents_points=3.5, cards=84, number=4, status="playing"
)
class TournamentStanding(TournamentPlayer):
    rank = IntegerField(help_text="Equal rows share one.")
    points = FloatField()
    played = IntegerField(help_text="Finished matches. A bye is not among them.")
    opponents_points = FloatField(help_text="The sum over those met.")
    cards = IntegerField()
    number = IntegerField(allow_null=True, help_text="Drawn by lot at the start.")
    status = OpenEnum(models.ENTRY_STATUSES, help_text="`absent` never moved, and is not paired.")


class SeasonWinner(TournamentPlayer):
    points = FloatField()


@example(id=ID, season=1, finished_at="2027-02-01T20:15:00Z", winners=[{**ANA, "points": 4.5}])
class Season(Answer):
    id = CharField()
    season = IntegerField()
    finished_at = DateTimeField()
    winners = SeasonWinner(many=True, help_text="All who came first, if they scored at all.")


@example(
    id=ID, name="Winter league", season=1, finished_at="2027-02-01T20:15:00Z", rank=1, points=4.5
)
class TournamentResult(Answer):
    id = CharField(help_text="The tournament's.")
    name = CharField()
    season = IntegerField()
    finished_at = DateTimeField()
    rank = IntegerField()
    points = FloatField()


TournamentPage, StandingPage = page_of(Tournament), page_of(TournamentStanding)
SeasonPage, ResultPage = page_of(Season), page_of(TournamentResult)
