"""What clients get about matches, described for the schema."""

from typing import get_args

from rest_framework.serializers import (
    BooleanField,
    CharField,
    DateTimeField,
    IntegerField,
    ListField,
)

from accounts.lib.api.pagination import page_of
from accounts.lib.api.serializers import Answer, OpenEnum, example, numbers, strings
from games.api import samples
from games.bots.levels import LEVELS
from games.engine.events import Event as AnyEvent
from games.engine.events import ForfeitReason
from games.engine.plans import Outcome
from games.engine.settings import OnTimeout, Pause, Variant, Visibility
from games.engine.state import Ending, LapseReason, SeatStatus, Status

PLANNED = "True if its player had left it ready. Left out otherwise."


class Person(Answer):
    user_id = CharField()
    username = CharField()
    animal = IntegerField()
    is_bot = BooleanField()


class MatchSettings(Answer):
    players = IntegerField()
    games = IntegerField()
    variant = OpenEnum(get_args(Variant))
    first_seat = IntegerField(allow_null=True, help_text="Null: by lot.")
    turn_seconds = IntegerField()
    on_timeout = OpenEnum(get_args(OnTimeout))
    visibility = OpenEnum(get_args(Visibility))
    rated = BooleanField()
    reserve_seconds = IntegerField(help_text="Each seat's reserve for the whole match.")
    pauses = ListField(child=OpenEnum(get_args(Pause)), help_text="When the clock stands still.")


class Seat(Answer):
    seat = IntegerField()
    user_id = CharField(allow_null=True)
    username = CharField(allow_null=True)
    animal = IntegerField(allow_null=True, help_text="The one that stands for this person, 1 to 8.")
    bot = OpenEnum(LEVELS, allow_null=True, help_text="A built-in bot's level.")
    is_bot = BooleanField(help_text="A program plays here: a built-in bot, or a bot's account.")
    status = OpenEnum(get_args(SeatStatus))
    entropy = CharField(allow_blank=True)
    misses = IntegerField(help_text="Turns missed in a row.")
    wants_abort = BooleanField()
    on_vacation = BooleanField()
    reserve_seconds = IntegerField(help_text="What it had left after its last move.")
    total = IntegerField(help_text="The sum of its scores in finished games.")
    rank = IntegerField(allow_null=True)


class Capture(Answer):
    animal = IntegerField()
    count = IntegerField()


class RecentMove(Answer):
    seat = IntegerField()
    animal = IntegerField()
    count = IntegerField()
    from_open = IntegerField()
    captured = Capture(allow_null=True)
    drew_count = IntegerField()
    open = numbers(help_text="The open row after the move.")
    planned = BooleanField(required=False, help_text=PLANNED)


class Game(Answer):
    number = IntegerField()
    first_seat = IntegerField()
    waterhole = numbers(help_text="Cards of each animal, mouse first.")
    gone = numbers(help_text="Cards of each animal chased so far, mouse first.")
    open = numbers()
    deck_count = IntegerField()
    hand_counts = numbers()
    scores = numbers()
    hand = numbers(allow_null=True, help_text="Your own; null for a watcher.")
    recent_moves = RecentMove(many=True, help_text="The last ten of this game, oldest first.")


class LegalMove(Answer):
    turn = IntegerField()
    animal = IntegerField()
    count = IntegerField()
    from_open = IntegerField()
    captures = Capture(allow_null=True)


class PlanOption(Answer):
    animal = IntegerField()
    count = IntegerField()
    from_open = IntegerField()
    min_chase = IntegerField(help_text="The fewest cards that it must chase.")
    legal = BooleanField(help_text="False if the open row lacks its cards.")
    captures = Capture(allow_null=True)
    fits = BooleanField(help_text="It is legal, and chases enough.")


class Plan(Answer):
    turn = IntegerField(help_text="The turn at which it was made.")
    options = PlanOption(many=True, help_text="Each with what it would do now.")
    chosen = IntegerField(allow_null=True, help_text="The index of the first option that fits now.")


class LastPlan(Answer):
    outcome = OpenEnum(get_args(Outcome))
    turn = IntegerField(help_text="The turn at which it ended.")
    options = PlanOption(many=True, help_text="As they stood then. Empty if its turn never came.")
    chosen = IntegerField(allow_null=True, help_text="The index of the option that was played.")


class Result(Answer):
    number = IntegerField()
    scores = numbers()
    secret = CharField()


class AbortLapse(Answer):
    reason = OpenEnum(get_args(LapseReason))
    seat = IntegerField(help_text="Who declined, withdrew, played on or forfeited.")


class TimeGiven(Answer):
    seat = IntegerField(help_text="Who gave it.")
    seconds = IntegerField()


class Clock(Answer):
    stopped_for = OpenEnum(
        [*get_args(Pause), "vacation", "review", "outage", "repair"],
        allow_null=True,
        help_text="Null while it runs.",
    )
    stopped_until = DateTimeField(allow_null=True, help_text="When it runs again.")
    stops_at = DateTimeField(
        allow_null=True, help_text="For the one to move: when it next stops, before the deadline."
    )
    reserve_from = DateTimeField(
        allow_null=True, help_text="When the mover begins to draw on their reserve, if any is left."
    )


@example(**samples.SUMMARY)
class MatchSummary(Answer):
    id = CharField()
    status = OpenEnum(get_args(Status))
    club = CharField(allow_null=True, help_text="The id of the club that it is held in.")
    tournament = CharField(allow_null=True, help_text="The id of the tournament that paired it.")
    round = IntegerField(allow_null=True, help_text="Its round in that tournament.")
    seq = IntegerField(help_text="That of the latest event.")
    updated_at = DateTimeField()
    finished_at = DateTimeField(allow_null=True, help_text="When it ended. It never changes.")
    ending = OpenEnum(get_args(Ending), allow_null=True, help_text="Why it ended.")
    ended_by = IntegerField(allow_null=True, help_text="The seat whose forfeit ended it.")
    settings = MatchSettings()
    seats = Seat(many=True)
    you = IntegerField(allow_null=True, help_text="Your seat.")
    seen_seq = IntegerField(allow_null=True, help_text="The last event that you marked as seen.")
    unread_messages = IntegerField(allow_null=True)
    turn = IntegerField(help_text="The number of the next move, from 1, across all games.")
    to_move = IntegerField(allow_null=True)
    deadline = DateTimeField(allow_null=True)


@example(**samples.VIEW)
class Match(MatchSummary):
    join_code = CharField(allow_null=True)
    join_url = CharField(allow_null=True, help_text="An invitation link.")
    unrated_reason = OpenEnum(["same_players"], allow_null=True)
    rematch_id = CharField(allow_null=True)
    commitments = strings(help_text="The SHA-256 of each game's secret.")
    game = Game(allow_null=True)
    legal_moves = LegalMove(many=True)
    plan = Plan(allow_null=True, help_text="Your own, while it waits.")
    last_plan = LastPlan(
        allow_null=True, help_text="What became of your plan, until you next move or plan."
    )
    results = Result(many=True)
    abort_lapse = AbortLapse(
        allow_null=True, help_text="Why the last offer to abort is gone, until your next move."
    )
    time_given = TimeGiven(many=True, help_text="The gifts of time for this turn.")
    clock = Clock(allow_null=True, help_text="That of the turn under way.")
    time_zone = CharField(allow_null=True, help_text="The zone of your own pauses in this match.")
    winners = numbers()


@example(**samples.EVENT)
class Event(Answer):
    """Every field that any event can have. The schema deals them out to a member for each type."""

    seq = IntegerField()
    type = OpenEnum([kind.type for kind in get_args(AnyEvent)])
    at = DateTimeField()
    deadline = DateTimeField(allow_null=True, help_text="The one in force after this event.")
    settings = MatchSettings(required=False)
    commitments = strings(required=False)
    seat = IntegerField(required=False)
    game_number = IntegerField(required=False)
    first_seat = IntegerField(required=False)
    open = numbers(required=False)
    hand = numbers(required=False, allow_null=True)
    turn = IntegerField(required=False)
    animal = IntegerField(required=False)
    count = IntegerField(required=False)
    from_open = IntegerField(required=False)
    captured = Capture(required=False, allow_null=True)
    auto = BooleanField(required=False)
    planned = BooleanField(required=False, help_text=PLANNED)
    reserve_used = IntegerField(required=False, help_text="In seconds. Left out if none.")
    drew_count = IntegerField(required=False)
    drew = numbers(required=False, allow_null=True)
    scores = numbers(required=False)
    secret = CharField(required=False)
    reason = CharField(required=False)
    seconds = IntegerField(required=False)
    totals = numbers(required=False)
    winners = numbers(required=False)


class RecordedMove(Answer):
    animal = IntegerField()
    count = IntegerField()
    from_open = IntegerField(required=False)
    auto = BooleanField(required=False)
    planned = BooleanField(required=False)


class RecordedGame(Answer):
    rules_version = IntegerField(required=False, help_text="1 if left out.")
    first_seat = IntegerField()
    commitment = CharField()
    secret = CharField()
    deck = numbers()
    moves = RecordedMove(many=True)
    scores = numbers()


class Forfeit(Answer):
    seat = IntegerField()
    turn = IntegerField()
    reason = OpenEnum(get_args(ForfeitReason))


@example(**samples.RECORD)
class Record(Answer):
    format = CharField()
    version = IntegerField()
    variant = OpenEnum(get_args(Variant))
    players = strings(nulls=True)
    entropy = strings()
    games = RecordedGame(many=True)
    forfeits = Forfeit(many=True, required=False)
    no_result = CharField(required=False, help_text="The status, if the match has no winners.")


MatchPage = page_of(MatchSummary)
THE_VIEW = {200: Match}
