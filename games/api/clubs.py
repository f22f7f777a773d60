"""Endpoints for finding, founding, joining and running clubs."""

from functools import partial
from typing import get_args
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of, page_of_list
from accounts.lib.api.serializers import (
    Answer,
    Body,
    Choice,
    Json,
    OpenEnum,
    Several,
    Text,
    example,
)
from games import selectors as match_selectors
from games.api.requests import Moment
from games.api.responses import MatchPage, Person
from games.clubs import models, selectors, services
from games.engine.state import Status

SAMPLE_ID, SAMPLE_CODE = "3f0c8a52-7d14-4e9b-b6a3-5c21e8d47f90", "K7M-2QX-9DW-4TB"
SAMPLE_TIME = "2027-01-07T18:30:00Z"
SAMPLE_PERSON: Json = {
    "user_id": "c51e07a2-94d3-4b6f-8a10-3f7d2e9b6c45",
    "username": "бобо",
    "animal": 3,
    "is_bot": False,
}


def long_text(most: int, **kwargs: object) -> Text:
    return Text(max_length=most, allow="\r\n\t", allow_blank=True, **kwargs)


@example(name="Thursday table", about="We play after school.")
class NewClub(Body):
    name = Text(max_length=models.MAX_NAME_LENGTH)
    about = long_text(models.MAX_ABOUT_LENGTH, default="")
    visibility = Choice(
        models.VISIBILITIES, default="private", help_text="Anyone can find and join a public club."
    )


@example(notice="No games next week.")
class ClubChanges(Body):
    name = Text(max_length=models.MAX_NAME_LENGTH, required=False)
    about = long_text(models.MAX_ABOUT_LENGTH, required=False)
    notice = long_text(models.MAX_NOTICE_LENGTH, required=False, help_text="Empty: unpin it.")
    visibility = Choice(models.VISIBILITIES, required=False)


@example(code=SAMPLE_CODE)
class JoiningClub(Body):
    code = Text(default="", allow_blank=True, allow_null=True, max_length=64)


class ClubMatchesQuery(PageQuery):
    status = Several(get_args(Status), help_text="Only matches with one of these.")


class ClubStandingsQuery(PageQuery):
    since = Moment(required=False, help_text="Only matches that finished then or later.")


@example(
    id=SAMPLE_ID,
    name="Thursday table",
    about="We play after school.",
    notice="",
    visibility="private",
    created_at=SAMPLE_TIME,
    member_count=12,
    role="organiser",
    join_code=SAMPLE_CODE,
    join_url=f"https://kariba.example/clubs/join/{SAMPLE_CODE}",
)
class Club(Answer):
    id = serializers.CharField()
    name = serializers.CharField()
    about = serializers.CharField()
    notice = serializers.CharField(help_text="What is pinned. Empty for an outsider.")
    visibility = OpenEnum(models.VISIBILITIES)
    created_at = serializers.DateTimeField()
    member_count = serializers.IntegerField()
    role = OpenEnum(models.ROLES, allow_null=True, help_text="Yours. Null for an outsider.")
    join_code = serializers.CharField(allow_null=True, help_text="For organisers only.")
    join_url = serializers.CharField(allow_null=True, help_text="For organisers only.")


@example(**SAMPLE_PERSON, role="member", joined_at=SAMPLE_TIME)
class ClubMember(Person):
    role = OpenEnum(models.ROLES)
    joined_at = serializers.DateTimeField()


@example(**SAMPLE_PERSON, at=SAMPLE_TIME)
class ClubBar(Person):
    at = serializers.DateTimeField()


@example(rank=1, **SAMPLE_PERSON, points=2.5, played=3, opponents_points=4.0, cards=81)
class ClubStanding(Answer):
    rank = serializers.IntegerField()
    user_id = serializers.CharField(allow_null=True, help_text="Null if they may not be named.")
    username = serializers.CharField(allow_null=True)
    animal = serializers.IntegerField(allow_null=True)
    is_bot = serializers.BooleanField()
    points = serializers.FloatField(help_text="Up to 1 for a match.")
    played = serializers.IntegerField()
    opponents_points = serializers.FloatField(help_text="The sum over those met, each once.")
    cards = serializers.IntegerField()


THE_CLUB, CLUB_PAGE = {200: Club}, {200: page_of(Club)}


class ClubsEndpoint(Endpoint):
    @operation("list_clubs", scope="read", query=PageQuery, answers=CLUB_PAGE)
    def get(self, request: Request, query: Json) -> Response:
        """Public clubs, oldest first."""
        show = partial(selectors.view, user=self.user)
        return page(request, query, selectors.public(self.user), show)

    @operation(
        "create_club",
        scope="play",
        body=NewClub,
        answers={201: Club},
        errors=["not_found", "muted"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Found a club, and be its first organiser."""
        club_id = idempotency.once(request, lambda: services.create(self.user, **body).id)
        view = selectors.view_for(self.user, club_id)
        return Response(view, 201, headers={"Location": f"{request.path}/{club_id}"})


class MyClubsEndpoint(Endpoint):
    @operation("list_my_clubs", scope="read", query=PageQuery, answers=CLUB_PAGE)
    def get(self, request: Request, query: Json) -> Response:
        """Your clubs, oldest first."""
        show = partial(selectors.view, user=self.user)
        return page(request, query, selectors.of(self.user), show)


class ClubEndpoint(Endpoint):
    @operation("get_club", scope="read", answers=THE_CLUB)
    def get(self, request: Request, club_id: UUID) -> Response:
        """A club of yours, or a public one."""
        return Response(selectors.view_for(self.user, club_id))

    @operation("change_club", scope="play", body=ClubChanges, answers=THE_CLUB, errors=["muted"])
    def patch(self, request: Request, club_id: UUID, body: Json) -> Response:
        """As an organiser, edit the club or pin a notice, of which its members are told.

        A club with a child in it cannot turn public.
        """
        return Response(selectors.view(services.change(self.user, club_id, **body), self.user))

    @operation("close_club", scope="play")
    def delete(self, request: Request, club_id: UUID) -> None:
        """As an organiser, close the club for good.

        Its open tables are called off. Matches that have begun go on for their players.
        """
        services.close(self.user, club_id)


class PreviewEndpoint(Endpoint):
    @operation("get_club_invite", scope="read", answers=THE_CLUB)
    def get(self, request: Request, code: str) -> Response:
        """The club that a join code opens."""
        return Response(selectors.view(selectors.by_code(code, self.user), self.user))


class CodeEndpoint(Endpoint):
    @operation(
        "replace_club_code", scope="play", answers=THE_CLUB, headers=[idempotency.KEY_HEADER]
    )
    def post(self, request: Request, club_id: UUID) -> Response:
        """As an organiser, get a new join code and link. The old ones stop working."""
        idempotency.once(request, lambda: services.replace_code(self.user, club_id).id)
        return Response(selectors.view_for(self.user, club_id))


class JoinEndpoint(Endpoint):
    @operation("join_club", scope="play", body=JoiningClub, answers=THE_CLUB)
    def post(self, request: Request, club_id: UUID, body: Json) -> Response:
        """Join a club. A private one needs its `code`. Joining twice changes nothing."""
        club = services.join(self.user, club_id, body["code"] or "")
        return Response(selectors.view(club, self.user))


class LeaveEndpoint(Endpoint):
    @operation("leave_club", scope="play", answers=THE_CLUB)
    def post(self, request: Request, club_id: UUID) -> Response:
        """Leave a club, and your seats at its open tables.

        If you were its last organiser, the longest-standing adult takes over. With none, it closes.
        """
        return Response(selectors.view(services.leave(self.user, club_id), self.user))


class MembersEndpoint(Endpoint):
    @operation(
        "list_club_members", scope="read", query=PageQuery, answers={200: page_of(ClubMember)}
    )
    def get(self, request: Request, club_id: UUID, query: Json) -> Response:
        """The club's members: organisers first, then by name."""
        return page(request, query, selectors.members(self.user, club_id), selectors.member_view)


class MemberEndpoint(Endpoint):
    @operation("remove_club_member", scope="play")
    def delete(self, request: Request, club_id: UUID, username: str) -> None:
        """As an organiser, put a member out. Unless barred, they may come back as anyone may."""
        services.remove(self.user, club_id, username)


class OrganiserEndpoint(Endpoint):
    @operation("appoint_organiser", scope="play")
    def put(self, request: Request, club_id: UUID, username: str) -> None:
        """As an organiser, make a member one too. A child cannot be one."""
        services.appoint(self.user, club_id, username)

    @operation("dismiss_organiser", scope="play")
    def delete(self, request: Request, club_id: UUID, username: str) -> None:
        """Step down, or make an organiser who joined after you a plain member.

        The last organiser cannot step down.
        """
        services.dismiss(self.user, club_id, username)


class BarsEndpoint(Endpoint):
    @operation("list_club_bars", scope="read", query=PageQuery, answers={200: page_of(ClubBar)})
    def get(self, request: Request, club_id: UUID, query: Json) -> Response:
        """For an organiser: those whom the club has barred, latest first."""
        return page(request, query, selectors.bars(self.user, club_id), selectors.bar_view)


class BarEndpoint(Endpoint):
    @operation("bar_from_club", scope="play")
    def put(self, request: Request, club_id: UUID, username: str) -> None:
        """As an organiser, keep someone from joining, and put them out if they are in."""
        services.bar(self.user, club_id, username)

    @operation("unbar_from_club", scope="play")
    def delete(self, request: Request, club_id: UUID, username: str) -> None:
        """As an organiser, lift a bar."""
        services.unbar(self.user, club_id, username)


class MatchesEndpoint(Endpoint):
    @operation(
        "list_club_matches",
        scope="read",
        query=ClubMatchesQuery,
        answers={200: MatchPage},
        errors=["forbidden"],
    )
    def get(self, request: Request, club_id: UUID, query: Json) -> Response:
        """For a member: the club's matches, newest first. The waiting ones are its lobby."""
        matches = selectors.matches(self.user, club_id, query.get("status"))
        return page(request, query, matches, partial(match_selectors.summary, user=self.user))


class StandingsEndpoint(Endpoint):
    @operation(
        "get_club_standings",
        scope="read",
        query=ClubStandingsQuery,
        answers={200: page_of(ClubStanding)},
    )
    def get(self, request: Request, club_id: UUID, query: Json) -> Response:
        """Standings from the club's finished matches, best first, with all who played in one."""
        rows = selectors.standings(self.user, club_id, query.get("since"))
        return page_of_list(request, query, rows)
