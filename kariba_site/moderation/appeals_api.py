"""Endpoints that list the caller's sanctions, and take one appeal against each."""

from uuid import UUID

from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DateTimeField

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api import pagination
from accounts.lib.api.serializers import Answer, Body, Json, OpenEnum, Text, example
from accounts.services import profile
from kariba_site.moderation import cases, models

PUBLIC_FIELDS = (
    *("id", "kind", "reason", "given_name", "created_at", "until", "lifted_at", "lift_reason"),
    *("appealed_at", "appeal", "appeal_answer"),
)


@example(
    id="0b6f2f0e-3c1d-4b8a-9d55-7e2a6c4f1d90",
    kind="mute",
    reason="Insults in chat.",
    created_at="2027-01-07T18:30:00Z",
    until="2027-01-14T18:30:00Z",
    lifted_at=None,
    appealed_at=None,
    appeal=None,
    appeal_answer="",
    lift_reason="",
    given_name="",
)
class Sanction(Answer):
    id = CharField()
    kind = OpenEnum([kind for kind in models.Sanction.Kind.values if kind != "note"])
    reason = CharField()
    created_at = DateTimeField()
    until = DateTimeField(allow_null=True, help_text="Null: it has no end.")
    lifted_at = DateTimeField(allow_null=True)
    appealed_at = DateTimeField(allow_null=True)
    appeal = OpenEnum(["waiting", "granted", "rejected"], allow_null=True)
    appeal_answer = CharField(help_text="What the moderator who decided wrote to you, if anything.")
    lift_reason = CharField(help_text="Empty unless it was lifted.")
    given_name = CharField(help_text="The name that a `rename` gave you. Empty for other kinds.")


@example(text="That was a joke between sisters.")
class Appeal(Body):
    text = Text(max_length=cases.MAX_APPEAL_LENGTH, allow="\r\n")


def sanction_view(sanction: models.Sanction) -> Json:
    return {name: getattr(sanction, name) for name in PUBLIC_FIELDS}


class SanctionsEndpoint(Endpoint):
    @operation(
        "list_sanctions",
        scope="account",
        query=pagination.PageQuery,
        answers={200: pagination.page_of(Sanction)},
    )
    def get(self, request: Request, query: Json) -> Response:
        """What moderators have decided about you, newest first.

        After a forced rename your old name signs in, until you have read this list.
        """
        profile.forget_former_name(self.user)
        return pagination.page(request, query, cases.sanctions_of(self.user), sanction_view)


class AppealEndpoint(Endpoint):
    @operation(
        "appeal", scope="account", body=Appeal, answers={200: Sanction}, errors=["not_found"]
    )
    def post(self, request: Request, sanction_id: UUID, body: Json) -> Response:
        """Ask for another look. You can do so once: a second call changes nothing."""
        return Response(sanction_view(cases.appeal(self.user, sanction_id, body["text"])))


urlpatterns = [
    path("me/sanctions", SanctionsEndpoint.as_view()),
    path("me/sanctions/<uuid:sanction_id>/appeal", AppealEndpoint.as_view()),
]
