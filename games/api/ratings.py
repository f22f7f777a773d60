"""Profiles, rating histories and the leaderboard."""

import itertools
from collections.abc import Iterator
from functools import partial
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    BooleanField,
    CharField,
    DateTimeField,
    FloatField,
    IntegerField,
)

from accounts import friends
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api import pagination
from accounts.lib.api.pagination import PageQuery
from accounts.lib.api.serializers import Answer, Json, OpenEnum, example
from accounts.models import User
from games import people
from games.api import samples
from games.api.responses import MatchPage
from games.ratings import models, scale, selectors
from games.selectors import summary

_ANA = samples.VIEW["seats"][0]
_RATING = {"value": 1605, "matches": 1, "provisional": True}


class Rating(Answer):
    value = IntegerField()
    matches = IntegerField()
    provisional = BooleanField(help_text=f"Until {scale.PROVISIONAL_MATCHES} rated matches.")


class Results(Answer):
    played = IntegerField()
    won = IntegerField(help_text="Shared first places count.")
    forfeited = IntegerField()


class HeadToHead(Answer):
    played = IntegerField(help_text="Finished matches with both of you, private ones too.")
    won = IntegerField(help_text="You ranked higher.")
    lost = IntegerField()
    tied = IntegerField()


@example(
    id=_ANA["user_id"],
    username="ana",
    animal=3,
    is_bot=False,
    joined_at=samples.NOW,
    rating=_RATING,
    results={"played": 4, "won": 3, "forfeited": 0},
    in_time=0.98,
    against_me={"played": 3, "won": 1, "lost": 2, "tied": 0},
    friendship="friend",
)
class Profile(Answer):
    id = CharField()
    username = CharField()
    animal = IntegerField()
    is_bot = BooleanField(help_text="A program plays from this account.")
    joined_at = DateTimeField()
    rating = Rating()
    results = Results()
    in_time = FloatField(allow_null=True, help_text="The share of turns taken in time, 0 to 1.")
    against_me = HeadToHead(help_text="Your results against them. All 0 on your own profile.")
    friendship = OpenEnum(friends.SHOWN, allow_null=True, help_text="As in `/me/friends`.")


@example(at=samples.NOW, match=samples.VIEW["id"], before=1500, after=1605, reversed=False)
class RatingChange(Answer):
    at = DateTimeField()
    match = CharField(allow_null=True, help_text="Null for someone else's private match.")
    before = IntegerField()
    after = IntegerField()
    reversed = BooleanField(help_text="The match was annulled, and this change taken back.")


@example(rank=1, user_id=_ANA["user_id"], username="ana", animal=3, rating=_RATING)
class Ranked(Answer):
    rank = IntegerField()
    user_id = CharField()
    username = CharField()
    animal = IntegerField()
    rating = Rating()


def _profile(username: str, viewer: User) -> Response:
    player = selectors.player_named(username, viewer)
    return Response(selectors.profile(player) | people.between(viewer, player))


class ProfileEndpoint(Endpoint):
    @operation("get_profile", scope="read", answers={200: Profile})
    def get(self, request: Request, username: str) -> Response:
        """A player's rating and results, over all their finished matches."""
        return _profile(username, self.user)


class ProfileByIdEndpoint(Endpoint):
    @operation("get_profile_by_id", scope="read", answers={200: Profile})
    def get(self, request: Request, user_id: UUID) -> Response:
        """The same profile by a player's id, which outlasts a change of name."""
        return _profile(selectors.name_of(user_id), self.user)


class PublicMatchesEndpoint(Endpoint):
    @operation("list_public_matches", scope="read", query=PageQuery, answers={200: MatchPage})
    def get(self, request: Request, username: str, query: Json) -> Response:
        """A player's finished public matches, newest first."""
        matches = selectors.public_matches(selectors.player_named(username, self.user))
        return pagination.page(request, query, matches, partial(summary, user=self.user))


class HistoryEndpoint(Endpoint):
    @operation(
        "list_rating_changes",
        scope="read",
        query=PageQuery,
        answers={200: pagination.page_of(RatingChange)},
    )
    def get(self, request: Request, username: str, query: Json) -> Response:
        """A player's rating history, newest first."""
        changes = selectors.history(selectors.player_named(username, self.user))
        show = partial(selectors.change_view, viewer=self.user)
        return pagination.page(request, query, changes, show)


class LeaderboardQuery(PageQuery):
    friends = BooleanField(default=False, help_text="Ranks only you and your friends.")


class LeaderboardEndpoint(Endpoint):
    @operation(
        "get_leaderboard",
        scope="read",
        query=LeaderboardQuery,
        answers={200: pagination.page_of(Ranked)},
    )
    def get(self, request: Request, query: Json) -> Response:
        """Everyone who has played a rated match, best first, with provisional ratings last."""
        ratings = selectors.leaderboard()
        if query["friends"]:
            ratings = selectors.among_friends(self.user, ratings)
        places: Iterator[int] | None = None

        def ranked(rating: models.Rating) -> Json:
            nonlocal places
            places = places or itertools.count(selectors.place_of(rating, ratings))
            who = {"user_id": rating.user_id, "username": rating.user.username}
            who["animal"] = rating.user.animal
            return {"rank": next(places), **who, "rating": selectors.rating_view(rating)}

        return pagination.page(request, query, ratings, ranked)
