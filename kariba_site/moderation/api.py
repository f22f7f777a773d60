"""Endpoints for players: reporting someone or a club, reading their sanctions, and appealing."""

from uuid import UUID

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api import pagination
from accounts.lib.api.serializers import Answer, Body, Choice, Id, Json, OpenEnum, Text, example
from accounts.lib.errors import Refusal, invalid
from accounts.services import profile
from games.api.chat import Prose
from kariba_site.moderation import cases, models, reports
from kariba_site.moderation.models import Report

PUBLIC_FIELDS = (
    *("id", "kind", "reason", "given_name", "created_at", "until", "lifted_at", "lift_reason"),
    *("appealed_at", "appeal", "appeal_answer"),
)


@example(username="бобо", reason="spam", text="The same advert in every match.")
class NewReport(Body):
    username = Text(max_length=150, required=False, help_text="Give this or `club`.")
    club = Id(source="club_id", required=False, allow_null=True, help_text="A club's id.")
    code = Text(max_length=64, required=False, help_text="For a private club that you are not in.")
    reason = Choice(Report.Reason.values)
    text = Prose(max_length=reports.MAX_TEXT_LENGTH, allow_blank=True, required=False)
    match = Id(source="match_id", required=False, allow_null=True, help_text="A match's id.")
    message = Id(source="message_id", required=False, allow_null=True, help_text="A message's id.")

    def validate(self, body: Json) -> Json:
        if not body.get("club_id"):
            if "username" not in body:
                raise invalid("username", "required", _("Name a player or a club."))
            return {name: body[name] for name in body.keys() - {"club_id", "code"}}
        of_a_player = {"username", "match_id", "message_id"}
        if any(map(body.get, of_a_player)):
            raise invalid("club", "unfit", _("A report of a club names nothing else."))
        return {name: body[name] for name in body.keys() - of_a_player}


@example(
    id="a83c6e15-0d74-4f29-9b5e-71c2d8f40a96",
    username="бобо",
    reason="spam",
    text="The same advert in every match.",
    match=None,
    message=None,
    club=None,
    status="open",
    at="2027-01-07T18:30:00Z",
)
class ReportReceipt(Answer):
    id = serializers.CharField()
    username = serializers.CharField(allow_null=True, help_text="Null for a club, or once erased.")
    reason = OpenEnum(Report.Reason.values)
    text = serializers.CharField()
    match = serializers.CharField(allow_null=True)
    message = serializers.CharField(allow_null=True)
    club = serializers.CharField(allow_null=True)
    status = OpenEnum(Report.Status.values)
    at = serializers.DateTimeField()


def report_view(report: Report) -> Json:
    """Gives a report as its reporter sees it: without the copy of the chat."""
    return {
        "id": report.id,
        "username": report.reported and report.reported.username,
        "reason": report.reason,
        "text": report.text,
        "match": report.match_id,
        "message": report.message_id,
        "club": report.club_id,
        "status": report.status,
        "at": report.created_at,
    }


class ReportsEndpoint(Endpoint):
    @operation(
        "create_report",
        scope="chat",
        body=NewReport,
        answers={201: ReportReceipt},
        errors=["not_found"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Report a player or a club. The moderators get a copy of the name and what was written."""
        create = reports.create_about_club if "club_id" in body else reports.create
        made = idempotency.once(request, lambda: create(self.user, **body).id)
        report = Report.objects.filter(pk=made).first()
        if report is None:
            raise Refusal("not_found", _("This report was dealt with, and is no longer kept."))
        return Response(report_view(report), 201)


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
    id = serializers.CharField()
    kind = OpenEnum([kind for kind in models.Sanction.Kind.values if kind != "note"])
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()
    until = serializers.DateTimeField(allow_null=True, help_text="Null: it has no end.")
    lifted_at = serializers.DateTimeField(allow_null=True)
    appealed_at = serializers.DateTimeField(allow_null=True)
    appeal = OpenEnum(["waiting", "granted", "rejected"], allow_null=True)
    appeal_answer = serializers.CharField(
        help_text="What the moderator who decided wrote to you, if anything."
    )
    lift_reason = serializers.CharField(help_text="Empty unless it was lifted.")
    given_name = serializers.CharField(
        help_text="The name that a `rename` gave you. Empty for other kinds."
    )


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
    @operation("appeal", scope="account", body=Appeal, answers={200: Sanction})
    def post(self, request: Request, sanction_id: UUID, body: Json) -> Response:
        """Ask for another look. You can do so once: a second call changes nothing."""
        return Response(sanction_view(cases.appeal(self.user, sanction_id, body["text"])))


urlpatterns = [
    path("reports", ReportsEndpoint.as_view()),
    path("me/sanctions", SanctionsEndpoint.as_view()),
    path("me/sanctions/<uuid:sanction_id>/appeal", AppealEndpoint.as_view()),
]
