"""The caller's notifications, and how their deliveries went."""

from functools import partial

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import preferences
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import MAX_LIMIT, PageQuery, page_at_once, page_of
from accounts.lib.api.serializers import Answer, Body, Id, Json, OpenEnum, example, strings
from accounts.models import User
from games.notifications import inbox, messages
from games.notifications.models import Delivery, Notification

SAMPLE_ID = "0b9c2f4e-6a1d-4c7b-8e35-92d7f1a4c608"


class NotificationDelivery(Answer):
    id = serializers.CharField()
    channel = OpenEnum(preferences.CHANNELS)
    status = OpenEnum(["waiting", "sent", "failed", "cancelled"])
    attempts = serializers.IntegerField()
    error = serializers.CharField(allow_null=True, help_text="Why the last attempt failed.")


@example(
    id=SAMPLE_ID,
    type="your_turn",
    match="7e4a1c90-3b2d-4f68-a5c1-d08b6e2f9a37",
    turn=4,
    title="Your turn against ana",
    lines=["Move by Saturday 9 January 2027, 18:30 (UTC).", "ana played 2 mice."],
    url="https://kariba.example/matches/7e4a1c90-3b2d-4f68-a5c1-d08b6e2f9a37",
    data={},
    at="2027-01-07T18:30:00Z",
    read=False,
    deliveries=[],
)
@extend_schema_serializer(component_name="Notice")  # as released
class InboxItem(Answer):
    id = serializers.CharField()
    type = OpenEnum(preferences.TYPES)
    match = serializers.CharField(allow_null=True, help_text="The match's id.")
    turn = serializers.IntegerField(allow_null=True)
    title = serializers.CharField(help_text="In your language, as its mail and push have it.")
    lines = strings(help_text="Plain text, the most urgent first.")
    url = serializers.CharField(help_text="The page to open.")
    data = serializers.DictField(help_text="Further facts, which depend on the type.")  # type: ignore[assignment]
    at = serializers.DateTimeField()
    read = serializers.BooleanField(help_text="Also true once it asks for nothing any more.")
    deliveries = NotificationDelivery(many=True)


@example(unread=1)
class Unread(Answer):
    unread = serializers.IntegerField(help_text="In the whole inbox.")


@example(results=[InboxItem.sample], next=None, unread=1)
class Inbox(page_of(InboxItem), Unread):  # type: ignore[misc]
    pass


class InboxQuery(PageQuery):
    unread = serializers.BooleanField(default=False, help_text="Leave out what has been read.")


@example(ids=[SAMPLE_ID])
@extend_schema_serializer(component_name="ReadNotices")  # as released
class MarkRead(Body):
    ids = serializers.ListField(child=Id(), required=False, max_length=MAX_LIMIT)
    match = Id(required=False, help_text="Only those about this match.")


def inbox_item_view(notification: Notification) -> Json:
    return {
        "id": notification.id,
        "type": notification.type,
        "match": notification.match_id,
        "turn": notification.turn,
        "data": notification.facts | messages.friend_in(notification),
        "at": notification.at,
        "read": getattr(notification, "counts_as_read", notification.read),
        "deliveries": [_delivery_view(each) for each in notification.deliveries.all()],
    }


def _with_words(rows: list[Notification], reader: User) -> list[Json]:
    with messages.language_of(reader):
        worded = zip(rows, messages.compose_all(rows), strict=True)
    return [
        inbox_item_view(row) | {"title": words.title, "lines": list(words.lines), "url": words.url}
        for row, words in worded
    ]


def _delivery_view(delivery: Delivery) -> Json:
    return {
        "id": delivery.id,
        "channel": delivery.channel,
        "status": delivery.status,
        "attempts": delivery.attempts,
        "error": delivery.error or None,
    }


class InboxEndpoint(Endpoint):
    @operation("list_notifications", scope="read", query=InboxQuery, answers={200: Inbox})
    def get(self, request: Request, query: Json) -> Response:
        """Your notifications, newest first."""
        if query["unread"]:
            rows, count = inbox.unread_with_count(self.user)
        else:
            rows, count = inbox.listed(self.user), inbox.count_unread(self.user)
        show_all = partial(_with_words, reader=self.user)
        response = page_at_once(request, query, rows.prefetch_related("deliveries"), show_all)
        response.data["unread"] = count
        return response


class ReadEndpoint(Endpoint):
    @operation("read_notifications", scope="play", body=MarkRead, answers={200: Unread})
    def post(self, request: Request, body: Json) -> Response:
        """Mark notifications as read: those that you name, or else all."""
        inbox.mark_read(self.user, **body)
        return Response({"unread": inbox.count_unread(self.user)})
