"""Endpoints with which a guardian looks after a child. All work while the guardian is suspended."""

from functools import partial
from uuid import UUID

from django.http import StreamingHttpResponse
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import children
from accounts.api.auth import PROOF_ERRORS, Proof, code_field, password_field
from accounts.api.me import username_field
from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Body, Json, example
from accounts.models import User
from games import people, selectors
from games.api.friends import Friend
from games.api.responses import MatchPage
from games.clubs import selectors as clubs
from games.clubs.models import Club
from kariba_site.api.privacy import Export
from kariba_site.users import export, family


@example(username="mia", password="mice-chase-lions")  # noqa: S106
class NewChild(Body):
    username = username_field()
    password = password_field()


@example(
    id="9a1f3c52-7d0e-4b68-a4c9-2e5b8f6d1c07",
    username="mia",
    animal=1,
    joined_at="2027-01-07T18:30:00Z",
)
class Child(Answer):
    id = serializers.CharField()
    username = serializers.CharField()
    animal = serializers.IntegerField()
    joined_at = serializers.DateTimeField()


@example(id="3b8e5d14-6f2a-4c97-b0d3-71a9c4e2f856", name="Year 4")
class ChildClub(Answer):
    id = serializers.CharField()
    name = serializers.CharField()


@example(code="")
class ChildClubCode(Body):
    code = code_field("The club's join code. You need none for a club of your own.")


@example(password="zebras-drink-at-dusk", new_password="giraffes-look-down")  # noqa: S106
class ChildPassword(Proof):
    new_password = password_field()


@example(password="zebras-drink-at-dusk")  # noqa: S106
class ChildRelease(Proof):
    invitation = code_field("A code that would let one register. Ignored where anyone may.")


def child_view(child: User) -> Json:
    return {name: getattr(child, name) for name in ("id", "username", "animal", "joined_at")}


def club_view(club: Club) -> Json:
    return {"id": club.id, "name": clubs.texts(club)["name"]}


class ChildrenEndpoint(Endpoint):
    @operation("list_children", scope="account", query=PageQuery, answers={200: page_of(Child)})
    def get(self, request: Request, query: Json) -> Response:
        """The children whom you look after, oldest account first."""
        return page(request, query, children.of(self.user), child_view)

    @operation(
        "create_child",
        scope="account",
        body=NewChild,
        answers={201: Child},
        errors=["not_found"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Open a child's account, with you as its guardian and first friend.

        It counts as a sign-up, so a server that takes no new players refuses it.
        """
        save = partial(family.save_child, self.user, family.prepare_child(self.user, **body))
        child_id = idempotency.once(request, lambda: save().id, {"username": body["username"]})
        return Response(child_view(children.own_child(self.user, child_id)), 201)


class ChildEndpoint(Endpoint):
    def child(self, child_id: UUID) -> User:
        return children.own_child(self.user, child_id)


class FriendsEndpoint(ChildEndpoint):
    @operation(
        "list_child_friends", scope="account", query=PageQuery, answers={200: page_of(Friend)}
    )
    def get(self, request: Request, child_id: UUID, query: Json) -> Response:
        """Requests that wait for your answer, the child's friends, then requests that you sent."""
        rows = people.friendships(self.child(child_id), for_guardian=True)
        return page(request, query, rows, lambda row: people.friendship_view(row.other, row.status))


class FriendEndpoint(ChildEndpoint):
    @operation("add_child_friend", scope="account", errors=["muted"])
    def put(self, request: Request, child_id: UUID, username: str) -> None:
        """Ask someone to be the child's friend, or accept their request.

        For another child, its guardian answers. Two children of yours are friends at once.
        """
        family.add_friend(self.child(child_id), username)

    @operation("remove_child_friend", scope="account")
    def delete(self, request: Request, child_id: UUID, username: str) -> None:
        """Withdraw a request, decline one, or part the child from a friend."""
        family.remove_friend(self.child(child_id), username)


class ClubsEndpoint(ChildEndpoint):
    @operation(
        "list_child_clubs", scope="account", query=PageQuery, answers={200: page_of(ChildClub)}
    )
    def get(self, request: Request, child_id: UUID, query: Json) -> Response:
        """The child's clubs, oldest first."""
        return page(request, query, clubs.of(self.child(child_id)), club_view)


class ClubEndpoint(ChildEndpoint):
    @operation("add_child_to_club", scope="account", body=ChildClubCode)
    def put(self, request: Request, child_id: UUID, club_id: UUID, body: Json) -> None:
        """Let the child into a private club. It can then play with all its members."""
        family.let_into_club(self.child(child_id), club_id, body.get("code") or "")

    @operation("remove_child_from_club", scope="account")
    def delete(self, request: Request, child_id: UUID, club_id: UUID) -> None:
        """Take the child out of a club. Its running matches go on."""
        family.take_out_of_club(self.child(child_id), club_id)


class MatchesEndpoint(ChildEndpoint):
    @operation("list_child_matches", scope="account", query=PageQuery, answers={200: MatchPage})
    def get(self, request: Request, child_id: UUID, query: Json) -> Response:
        """The child's matches, its own turns first. `you` is its seat, and no row has a hand.

        You may watch those that have begun.
        """
        child = self.child(child_id)
        show = partial(selectors.summary, user=child)
        live, *past = selectors.my_matches_in_parts(child)
        return page(request, query, live, show, past)


class PasswordEndpoint(ChildEndpoint):
    @operation("set_child_password", scope="account", body=ChildPassword, errors=PROOF_ERRORS)
    def post(self, request: Request, child_id: UUID, body: Json) -> None:
        """Set the child's password, which signs it out everywhere. `password` is your own."""
        family.set_password(self.child(child_id), **body)


class ExportEndpoint(ChildEndpoint):
    @operation("export_child", scope="account", answers={200: Export})
    def get(self, request: Request, child_id: UUID) -> StreamingHttpResponse:
        """Everything that is held about the child, but for secrets and a running match's hand."""
        child = self.child(child_id)
        return export.as_download(export.pieces(child, for_guardian=True), child)


class DeletionEndpoint(ChildEndpoint):
    @operation("erase_child", scope="account", body=Proof, errors=PROOF_ERRORS)
    def post(self, request: Request, child_id: UUID, body: Json) -> None:
        """Erase the child's account. This cannot be undone. `password` is your own."""
        family.erase(self.child(child_id), **body)


class ReleaseEndpoint(ChildEndpoint):
    @operation("make_child_ordinary", scope="account", body=ChildRelease, errors=PROOF_ERRORS)
    def post(self, request: Request, child_id: UUID, body: Json) -> None:
        """Let the child's account become an ordinary one. This cannot be undone.

        `password` is your own. Where registering needs an invitation, so does this.
        """
        family.make_ordinary(self.child(child_id), **{name: it or "" for name, it in body.items()})


CHILD = "me/children/<uuid:child_id>"

urlpatterns = [
    path("me/children", ChildrenEndpoint.as_view()),
    path(f"{CHILD}/friends", FriendsEndpoint.as_view()),
    path(f"{CHILD}/friends/<str:username>", FriendEndpoint.as_view()),
    path(f"{CHILD}/clubs", ClubsEndpoint.as_view()),
    path(f"{CHILD}/clubs/<uuid:club_id>", ClubEndpoint.as_view()),
    path(f"{CHILD}/matches", MatchesEndpoint.as_view()),
    path(f"{CHILD}/password", PasswordEndpoint.as_view()),
    path(f"{CHILD}/export", ExportEndpoint.as_view()),
    path(f"{CHILD}/deletion", DeletionEndpoint.as_view()),
    path(f"{CHILD}/release", ReleaseEndpoint.as_view()),
]
