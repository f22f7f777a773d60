"""Reporting someone to the moderators."""

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Answer, Body, Choice, Json, OpenEnum, Text, example
from accounts.lib.errors import Refusal
from games.api.chat import Prose
from games.api.notifications.inbox import Id
from kariba_site.moderation import reports
from kariba_site.moderation.models import Report


@example(username="бобо", reason="spam", text="The same advert in every match.")
class NewReport(Body):
    username = Text(max_length=150)
    reason = Choice(Report.Reason.values)
    text = Prose(max_length=reports.MAX_TEXT_LENGTH, allow_blank=True, required=False)
    match = Id(source="match_id", required=False, allow_null=True, help_text="A match's id.")
    message = Id(source="message_id", required=False, allow_null=True, help_text="A message's id.")


@example(
    id="a83c6e15-0d74-4f29-9b5e-71c2d8f40a96",
    username="бобо",
    reason="spam",
    text="The same advert in every match.",
    match=None,
    message=None,
    status="open",
    at="2027-01-07T18:30:00Z",
)
class ReportReceipt(Answer):
    id = serializers.CharField()
    username = serializers.CharField(allow_null=True, help_text="Null once they are erased.")
    reason = OpenEnum(Report.Reason.values)
    text = serializers.CharField()
    match = serializers.CharField(allow_null=True)
    message = serializers.CharField(allow_null=True)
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
        "status": report.status,
        "at": report.created_at,
    }


class ReportsEndpoint(Endpoint):
    @operation(
        "create_report",
        scope="chat",
        body=NewReport,
        answers={201: ReportReceipt},
        errors=["not_found", "idempotency_key_reused"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Report someone to the moderators, who get a copy of the name and the chat."""
        made = idempotency.once(request, lambda: reports.create(self.user, **body).id)
        report = Report.objects.filter(pk=made).first()
        if report is None:
            raise Refusal("not_found", _("This report was dealt with, and is no longer kept."))
        return Response(report_view(report), 201)


urlpatterns = [path("reports", ReportsEndpoint.as_view())]
