"""Serializers for what clients send. They check shape: the services say what is allowed."""

from datetime import UTC, datetime
from typing import Any, get_args

from rest_framework import serializers
from rest_framework.fields import empty

from accounts.lib.api.pagination import MAX_LIMIT, PageQuery
from accounts.lib.api.serializers import (
    Body,
    Boolean,
    Choice,
    Id,
    Integer,
    QueryString,
    Several,
    Text,
    example,
)
from games.bots.levels import LEVELS
from games.engine import settings as limits
from games.engine.cards import Animal
from games.engine.settings import OnTimeout, Pause, Settings, Variant, Visibility
from games.engine.shuffle import MAX_ENTROPY_LENGTH
from games.engine.state import Status
from games.services.creation import usual_turn
from games.services.lobby import REASONS

DEFAULTS = Settings()


def entropy_field() -> Text:
    return Text(
        default="",
        allow_blank=True,
        trim_whitespace=False,
        max_length=MAX_ENTROPY_LENGTH,
        help_text="Random characters that go into the shuffle. Public for good.",
    )


def reserve_field(**kwargs: Any) -> Integer:
    return Integer(
        min_value=0,
        max_value=limits.MAX_RESERVE_SECONDS,
        help_text="Each seat's, for the whole match. Drawn on once a turn's time is used up.",
        **kwargs,
    )


def pauses_field(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(
        child=Choice(get_args(Pause)),
        help_text="The clock stands still from 22:00 to 08:00, or on Saturday and Sunday, in the "
        "zone that the mover had on sitting down.",
        **kwargs,
    )


@example(players=2, games=3, entropy="k3v9x0")
class NewMatch(Body):
    players = Integer(
        min_value=limits.MIN_PLAYERS, max_value=limits.MAX_PLAYERS, default=DEFAULTS.players
    )
    games = Integer(min_value=1, max_value=limits.MAX_GAMES, default=DEFAULTS.games)
    variant = Choice(get_args(Variant), default=DEFAULTS.variant)
    first_seat = Integer(min_value=0, allow_null=True, default=None, help_text="Null: by lot.")
    turn_seconds = Integer(
        min_value=1,
        max_value=limits.MAX_TURN_SECONDS,
        default=usual_turn(),
        help_text="At least the `min_turn_seconds` of `/server`.",
    )
    reserve_seconds = reserve_field(default=DEFAULTS.reserve_seconds)
    pauses = pauses_field(default=list)
    on_timeout = Choice(get_args(OnTimeout), default=DEFAULTS.on_timeout)
    visibility = Choice(get_args(Visibility), default=DEFAULTS.visibility)
    invite = serializers.ListField(
        child=Text(max_length=150), default=list, help_text="Usernames. Each gets a reserved seat."
    )
    bots = serializers.ListField(
        child=Choice(list(LEVELS)), default=list, help_text="They take the last seats."
    )
    rated = Boolean(default=False)
    club = Id(
        allow_null=True,
        default=None,
        help_text="A club of yours. The match is then private, and its members may join and watch.",
    )
    entropy = entropy_field()


@example(players=2, entropy="k3v9x0")
class Wishes(Body):
    """What is left out may be anything in a match to join, and is the default in a new one."""

    players = Integer(min_value=limits.MIN_PLAYERS, max_value=limits.MAX_PLAYERS, required=False)
    games = Integer(min_value=1, max_value=limits.MAX_GAMES, required=False)
    variant = Choice(get_args(Variant), required=False)
    turn_seconds = Integer(min_value=1, max_value=limits.MAX_TURN_SECONDS, required=False)
    reserve_seconds = reserve_field(required=False)
    pauses = pauses_field(required=False)
    on_timeout = Choice(get_args(OnTimeout), required=False)
    rated = Boolean(required=False)
    entropy = entropy_field()


@example(entropy="p81mzq")
class Rematch(Body):
    entropy = entropy_field()


@example(seq=8)
class Seen(Body):
    seq = Integer(min_value=0, required=False, help_text="Default: the latest.")


@example(code="K7M-2QX-9DW", entropy="p81mzq")
class Joining(Body):
    code = Text(default="", allow_blank=True, allow_null=True, max_length=64)
    entropy = entropy_field()


@example(reason="too_fast")
class Leaving(Body):
    reason = Choice(REASONS, required=False, help_text="The host is told it, in words.")


class Ignored(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        return None


@example(turn=6, animal=7, count=2)
class NewMove(Body):
    has_few_forms = True

    turn = Integer(help_text="The view's `turn`. It makes a retry safe.")
    animal = Integer(min_value=int(min(Animal)), max_value=int(max(Animal)))
    count = Integer(min_value=1)
    from_open = Integer(min_value=0, default=0, help_text="How many come from the open row.")
    captures = Ignored(
        required=False, allow_null=True, help_text="Ignored, so a legal move can be sent as it is."
    )


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        # An unescaped + in a query string arrives as a space.
        spaced = isinstance(value, str) and value[-6:-5] == " " and "T" in value
        text = f"{value[:-6]}+{value[-5:]}" if spaced else value
        return super().to_internal_value(text).astimezone(UTC)


class MyMatchesQuery(PageQuery):
    status = Several(get_args(Status), help_text="Only matches with one of these.")
    expand = Choice(["view"], required=False, help_text="Makes each row the whole view.")
    my_turn = serializers.BooleanField(required=False, allow_null=True)
    updated_since = Moment(required=False, help_text="Only those changed since, oldest first.")

    def get_fields(self) -> dict[str, Any]:
        other = Text(required=False, max_length=150, help_text="Only those with this player.")
        return {**super().get_fields(), "with": other}  # a keyword, so it cannot be declared


class EventsQuery(QueryString):
    after = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=MAX_LIMIT)


class PauseNames(serializers.CharField):
    """Pauses with commas between them, or `none`."""

    takes_several = True

    def get_value(self, dictionary: Any) -> Any:
        return dictionary.get(self.field_name) or empty  # a blank one narrows nothing

    def run_validation(self, *args: Any, **kwargs: Any) -> Any:
        text = super().run_validation(*args, **kwargs)
        names = [] if text == "none" else text.split(",")
        return pauses_field().run_validation(names)


class LobbyQuery(PageQuery):
    players = serializers.IntegerField(min_value=0, max_value=99, required=False)
    games = serializers.IntegerField(min_value=0, max_value=99, required=False)
    variant = Choice(get_args(Variant), required=False)
    on_timeout = Choice(get_args(OnTimeout), required=False)
    rated = serializers.BooleanField(required=False)
    min_turn_seconds = serializers.IntegerField(
        source="turn_seconds__gte", min_value=0, max_value=10**9, required=False
    )
    max_turn_seconds = serializers.IntegerField(
        source="turn_seconds__lte", min_value=0, max_value=10**9, required=False
    )
    min_reserve_seconds = serializers.IntegerField(
        source="reserve_seconds__gte", min_value=0, max_value=10**9, required=False
    )
    max_reserve_seconds = serializers.IntegerField(
        source="reserve_seconds__lte", min_value=0, max_value=10**9, required=False
    )
    pauses = PauseNames(
        max_length=64, required=False, help_text="Just these, with commas between them, or `none`."
    )
