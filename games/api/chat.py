"""Endpoints of a match's chat."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Body, Integer, Json, Text, example
from games import access
from games.chat import selectors, services
from games.chat.models import MAX_LENGTH, Message
from games.store import log

MAX_NUMBER = 2**31 - 1


class Prose(Text):
    """A field for text of several lines. Any line ending becomes one character."""

    def __init__(self, **kwargs: object) -> None:
        super().__init__(allow="\n\r\t", **kwargs)

    def to_internal_value(self, data: object) -> str:
        return super().to_internal_value(data).replace("\r\n", "\n").replace("\r", "\n")


@example(text="Good game!")
class NewMessage(Body):
    text = Prose(max_length=MAX_LENGTH)


@example(
    id="5d0f8b3a-27c6-4e91-b4a8-6c1e9f7d2035",
    match="7e4a1c90-3b2d-4f68-a5c1-d08b6e2f9a37",
    number=1,
    user_id="c51e07a2-94d3-4b6f-8a10-3f7d2e9b6c45",
    username="бобо",
    is_bot=False,
    text="Good game!",
    at="2027-01-07T18:30:00Z",
)
class ChatMessage(Answer):
    id = serializers.CharField()
    match = serializers.CharField(help_text="The match's id.")
    number = serializers.IntegerField(help_text="Its place in the chat. There may be gaps.")
    user_id = serializers.CharField()
    username = serializers.CharField()
    is_bot = serializers.BooleanField()
    text = serializers.CharField(help_text="Plain text, never markup.")
    at = serializers.DateTimeField()


class ChatQuery(PageQuery):
    after = serializers.IntegerField(
        min_value=0, max_value=MAX_NUMBER, default=0, help_text="Only those above this number."
    )
    newest_first = serializers.BooleanField(default=False)


@example(number=1)
class ReadMessages(Body):
    number = Integer(min_value=0, required=False, help_text="The last one read. Default: all.")


@example(unread_messages=0)
class UnreadMessages(Answer):
    unread_messages = serializers.IntegerField()


class MessagesEndpoint(Endpoint):
    @operation("list_messages", scope="read", query=ChatQuery, answers={200: page_of(ChatMessage)})
    def get(self, request: Request, match_id: UUID, query: Json) -> Response:
        """The chat of a match that you play in, oldest first."""
        selectors.require_player(log.load(match_id), self.user)
        messages = selectors.visible(match_id, self.user).filter(number__gt=query["after"])
        if query["newest_first"]:
            messages = messages.order_by("-number")
        return page(request, query, messages, selectors.message_view)

    @operation(
        "send_message",
        scope="chat",
        body=NewMessage,
        answers={201: ChatMessage},
        errors=["muted"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Write to the other players, before, during or after the match."""
        sent = idempotency.once(request, lambda: services.send(self.user, match_id, **body).id)
        return Response(selectors.message_view(Message.objects.get(pk=sent)), 201)


class ReadEndpoint(Endpoint):
    @operation("read_messages", scope="chat", body=ReadMessages, answers={200: UnreadMessages})
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Mark the chat as read, on all your devices."""
        table = services.mark_read(self.user, match_id, **body)
        seat = table.seats[access.own_seat(table, self.user)]
        return Response({"unread_messages": seat.unread_messages})
