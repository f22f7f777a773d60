"""The endpoints that open a stream, with the API's usual checks, errors and schema."""

from typing import Any, cast
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse
from rest_framework import serializers
from rest_framework.request import Request

from accounts.api.ticket import TicketAuthentication
from accounts.api_base.authentication import BearerAuthentication
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Json, QueryString
from accounts.lib.errors import invalid
from accounts.models import Token
from games import access
from games.api import samples
from games.store import log
from kariba_site.streams import slots
from kariba_site.streams.stream import ADMISSION_HEADER, Admission, message

MEDIA_TYPE = "text/event-stream"
LAST_EVENT_ID = OpenApiParameter(
    "Last-Event-ID", str, "header", description="The last `id` that you had. It wins over `after`."
)
NEWS = {
    "type": "match_changed",
    "match": "0b6f6f0e-6c1d-4b5e-9a57-2f1f3c1f7a10",
    "seq": 9,
    "status": "active",
    "my_turn": True,
    "left": False,
    "updated_at": "2027-01-07T18:30:00Z",
}


class StreamQuery(QueryString):
    after = serializers.IntegerField(
        min_value=0, max_value=10**14, required=False, help_text="The last `id` that you had."
    )


def _answers(sample: bytes) -> dict[Any, OpenApiResponse]:
    example = OpenApiExample("example", sample.decode(), media_type=MEDIA_TYPE)
    return {(200, MEDIA_TYPE): OpenApiResponse(str, "Server-Sent Events", [example])}


class StreamEndpoint(Endpoint):
    authentication_classes = [TicketAuthentication, BearerAuthentication]

    def admit(self, match_id: UUID | None, query: Json) -> HttpResponse:
        token = cast(Token, self.request.auth)
        after = _resume_after(self.request, query)
        admission = Admission(token.id, self.user.id, match_id, after, slots.take(self.user))
        headers = {ADMISSION_HEADER: admission.to_header(), "X-Accel-Buffering": "no"}
        return HttpResponse(content_type=MEDIA_TYPE, headers=headers)


def _resume_after(request: Request, query: Json) -> int | None:
    """Gives the id to resume after. A reconnecting browser's header is newer than its query."""
    if not (last := request.headers.get("Last-Event-ID")):
        return query.get("after")
    header = StreamQuery(data={"after": last})
    if not header.is_valid():
        raise invalid("Last-Event-ID", "invalid", _("Send an `id` that this stream gave you."))
    return int(header.validated_data["after"])


class MatchStreamEndpoint(StreamEndpoint):
    @operation(
        "stream_events",
        scope="read",
        query=StreamQuery,
        answers=_answers(message(samples.EVENT, cast(int, samples.EVENT["seq"]))),
        errors=["rate_limited"],
        headers=[LAST_EVENT_ID],
    )
    def get(self, request: Request, match_id: UUID, query: Json) -> HttpResponse:
        """The log as you may see it, and then each event as it happens.

        A message's `id` is the event's `seq`, and its `data` is the event. Players also get new
        chat, as messages with `event: chat` and no `id`.
        """
        access.viewer_seat(log.load(match_id), self.user)
        return self.admit(match_id, query)


class MyStreamEndpoint(StreamEndpoint):
    @operation(
        "stream_my_matches",
        scope="read",
        query=StreamQuery,
        answers=_answers(message(NEWS, 1799346600000)),
        errors=["rate_limited"],
        headers=[LAST_EVENT_ID],
    )
    def get(self, request: Request, query: Json) -> HttpResponse:
        """Hear which of your matches change.

        Quick changes to one match may come as one message, and resuming may repeat a message.
        """
        return self.admit(None, query)


urlpatterns = [
    path("matches/<uuid:match_id>/stream", MatchStreamEndpoint.as_view()),
    path("me/stream", MyStreamEndpoint.as_view()),
]
