"""One page for judging a case."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.dateparse import parse_datetime

from accounts.models import User
from games.engine.payloads import Json
from games.models import Match
from games.selectors import summary, with_seats
from kariba_site.moderation import cases
from kariba_site.moderation.models import Report
from kariba_site.moderation.panel import people
from kariba_site.moderation.panel.pages import Request, Routes, action, paged, show


def closed(request: Request) -> HttpResponse:
    reports = cases.readable_by(request.user).filter(closed_at__isnull=False)
    rows = reports.select_related("reporter", "reported").order_by("-closed_at")
    return show(request, "closed", "Closed reports", **paged(request, rows))


def case(request: Request, report_id: UUID) -> HttpResponse:
    me = request.user
    report = _report(me, report_id)
    reports = list(cases.reports_in(report).select_related("reporter"))
    match = with_seats(Match.objects.filter(pk__in=[report.match_id])).first()
    concerned = dict.fromkeys([report.reported, *(each.reporter for each in reports)])
    histories = people.histories(me, [each for each in concerned if each], reports)
    name = report.reported.username if report.reported else "an erased account"
    return show(
        request,
        "case",
        f"Appeal by {name}" if report.appeal_of_id else f"Report about {name}",
        report=report,
        reports=reports,
        chat=_chat(reports),
        match=match and summary(match, me),
        claimant=cases.claimant(report),
        objection=cases.objection(me, report),
        subject=histories[0] if report.reported else None,
        reporters=histories[1:] if report.reported else histories,
        form=people.SanctionForm(initial={"report": report.id}),
    )


def _chat(reports: list[Report]) -> list[Json]:
    """Merges the reports' copies of the chat into one conversation."""
    reported = {each.copy["message"]["id"] for each in reports if each.copy["message"]}
    said = {line["number"]: line for each in reports for line in each.copy["chat"]}
    return [
        {**line, "at": parse_datetime(line["at"]), "reported": line["id"] in reported}
        for _, line in sorted(said.items())
    ]


@action(forms.Form, take_over=forms.BooleanField(required=False))
def claim(request: Request, report_id: UUID, take_over: bool) -> str:
    cases.claim(request.user, _report(request.user, report_id), take_over=take_over)
    return "The case is yours."


@action(forms.Form)
def release(request: Request, report_id: UUID) -> str:
    cases.release(request.user, _report(request.user, report_id))
    return "The case is free for anyone."


@action(seen=forms.IntegerField())
def close(request: Request, report_id: UUID, reason: str, seen: int) -> HttpResponse:
    cases.close(request.user, _report(request.user, report_id), reason, seen)
    messages.success(request, "The case is closed.")
    return redirect("admin:index")


def _report(me: User, report_id: UUID) -> Report:
    return get_object_or_404(cases.readable_by(me), pk=report_id)


ROUTES: Routes = [
    ("reports/", closed, "closed"),
    ("reports/<uuid:report_id>/", case, "case"),
    ("reports/<uuid:report_id>/claim/", claim, "claim"),
    ("reports/<uuid:report_id>/release/", release, "release"),
    ("reports/<uuid:report_id>/close/", close, "close"),
]
