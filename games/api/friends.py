"""Endpoints for friends, friend links, and finding people by name."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import friends
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Body, Json, OpenEnum, Text, example
from accounts.models import FriendLink as Link
from games import people
from games.api.responses import Person
from games.services import friendships

_BOBO = {"user_id": "c51e07a2-94d3-4b6f-8a10-3f7d2e9b6c45", "username": "бобо", "animal": 5}
_CODE = "5d1c0b7e9a34f2c86b01"


@example(**_BOBO, is_bot=False, status="friend")
class Friend(Person):
    status = OpenEnum(friends.SHOWN)


@example(**_BOBO, is_bot=False, relation="friend")
class FoundUser(Person):
    relation = OpenEnum(["friend", "opponent"], allow_null=True, help_text="Null for a stranger.")


@example(code=_CODE, url=f"https://kariba.example/befriend/{_CODE}")
class FriendLink(Answer):
    code = serializers.CharField()
    url = serializers.CharField(help_text="Whoever follows it can become your friend at once.")


@example(code=_CODE)
class FriendCode(Body):
    code = Text(max_length=64, help_text="The last part of a friend link.")


class UsersQuery(PageQuery):
    q = Text(max_length=150, default="", allow_blank=True, help_text="The start of a name.")


def link_view(link: Link) -> Json:
    return {"code": link.code, "url": friendships.url_of(link)}


class FriendsEndpoint(Endpoint):
    @operation("list_friends", scope="read", query=PageQuery, answers={200: page_of(Friend)})
    def get(self, request: Request, query: Json) -> Response:
        """Requests that you have received, your friends, then requests that you have sent."""
        rows = people.friendships(self.user)
        return page(request, query, rows, lambda row: people.friendship_view(row.other, row.status))

    @operation(
        "follow_friend_link",
        scope="chat",
        body=FriendCode,
        answers={200: Friend},
        errors=["not_found", "muted"],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Become a friend of whoever gave you a friend link. Doing it twice changes nothing.

        If they have declined or parted from you before, it only sends a request.
        """
        return Response(people.friendship_view(*friendships.follow_link(self.user, body["code"])))


class FriendEndpoint(Endpoint):
    @operation("add_friend", scope="chat", errors=["muted"])
    def put(self, request: Request, username: str) -> None:
        """Ask someone to be your friend, or accept their request."""
        friendships.ask(self.user, username)

    @operation("remove_friend", scope="chat")
    def delete(self, request: Request, username: str) -> None:
        """Withdraw your request, decline theirs, or part from a friend. They are not told."""
        friendships.end(self.user, username)


class FriendLinkEndpoint(Endpoint):
    @operation("get_friend_link", scope="chat", answers={200: FriendLink})
    def get(self, request: Request) -> Response:
        """Your friend link."""
        return Response(link_view(friendships.link_of(self.user)))

    @operation("replace_friend_link", scope="chat", answers={200: FriendLink})
    def post(self, request: Request) -> Response:
        """Replace your friend link. The old one stops working, and your friends stay."""
        return Response(link_view(friendships.replace_link(self.user)))


class UsersEndpoint(Endpoint):
    @operation("search_users", scope="read", query=UsersQuery, answers={200: page_of(FoundUser)})
    def get(self, request: Request, query: Json) -> Response:
        """People whom you can invite, by the start of their name.

        Friends come first, then recent opponents. With no `q`, only those are listed.
        """
        return page(request, query, people.search(self.user, query["q"]), people.person_view)
