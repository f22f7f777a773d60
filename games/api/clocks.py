"""Endpoints about time: giving more of it, and vacation."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Answer, Body, Integer, Json, example
from games import selectors
from games.api.play import NOT_NOW
from games.api.requests import Moment
from games.api.responses import THE_VIEW
from games.clocks import timeouts, vacation
from games.engine.settings import MAX_TURN_SECONDS


@example(seconds=86400, turn=6)
class MoreTime(Body):
    seconds = Integer(
        min_value=1, max_value=MAX_TURN_SECONDS, required=False, help_text="Default: one turn's."
    )
    turn = Integer(required=False, help_text="If given, the time goes to this turn or to none.")


class MoreTimeEndpoint(Endpoint):
    @operation(
        "give_more_time",
        scope="play",
        body=MoreTime,
        answers=THE_VIEW,
        errors=[*NOT_NOW, "stale_turn"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Give the player to move more time: up to 30 days in all for one turn."""
        seconds, turn = body.get("seconds"), body.get("turn")
        idempotency.once(
            request, lambda: timeouts.give_time(self.user, match_id, seconds, turn).match.id
        )
        return Response(selectors.view_for(self.user, match_id))


@example(
    active=True,
    remaining_seconds=2505600,
    starts_at="2027-01-06T18:30:00Z",
    ends_at="2027-02-05T18:30:00Z",
)
class Vacation(Answer):
    active = serializers.BooleanField()
    remaining_seconds = serializers.IntegerField(help_text="What is in the bank.")
    starts_at = serializers.DateTimeField(allow_null=True, help_text="If planned or under way.")
    ends_at = serializers.DateTimeField(allow_null=True, help_text="Unless you come back sooner.")


@example(starts_at=None, ends_at="2027-01-17T18:00:00Z")
class NewVacation(Body):
    starts_at = Moment(allow_null=True, default=None, help_text="Within a year. Null: now.")
    ends_at = Moment(allow_null=True, default=None, help_text="Null: when the bank is empty.")


class VacationEndpoint(Endpoint):
    @operation("get_vacation", scope="read", answers={200: Vacation})
    def get(self, request: Request) -> Response:
        """Your vacation, and what is left in its bank."""
        return Response(vacation.vacation_view(self.user))

    @operation("start_vacation", scope="play", body=NewVacation, answers={200: Vacation})
    def post(self, request: Request, body: Json) -> Response:
        """Stop your clocks in matches with turns of 12 hours or more.

        Turns of an hour or more count too, if the reserve makes up the 12 hours. The bank holds
        30 days, and refills by one day in twelve. If you are away already, only `ends_at` can
        change.
        """
        vacation.start(self.user, body["starts_at"], body["ends_at"])
        return Response(vacation.vacation_view(self.user))

    @operation("end_vacation", scope="play", answers={200: Vacation})
    def delete(self, request: Request) -> Response:
        """Come back, or call off a planned vacation."""
        vacation.end(self.user)
        return Response(vacation.vacation_view(self.user))
