"""One page for judging a case."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.dateparse import parse_datetime

from accounts.models import User
from accounts.names import marked
from games.chat import selectors as chat
from games.chat.models import Message
from games.engine.payloads import Json
from games.models import Match
from games.selectors import summary, with_seats
from kariba_site.moderation import cases, staff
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
    appealed = report.appeal_of
    is_about_me = cases.is_about(me, report)  # and so must not tell who made it
    evidence = cases.evidence_for(appealed) if appealed and not is_about_me else []
    reporters = [] if is_about_me else [each.reporter for each in reports]
    concerned = dict.fromkeys([report.reported, *reporters])
    histories = people.histories(me, [each for each in concerned if each], reports)
    about = report.reported
    name = marked(about.username, about.is_bot) if about else "an erased account"
    if report.is_about_a_club:
        name = f"the club {report.copy['club']['name']}"
    return show(
        request,
        "case",
        f"Appeal by {name}" if appealed else f"Report about {name}",
        report=report,
        reports=reports,
        appealed=[appealed] if appealed else [],
        evidence=evidence,
        is_about_me=is_about_me,
        scenes=_scenes(me, [*reports, *evidence], appealed.message if appealed else None),
        claimant=cases.claimant(report),
        objection=cases.objection(me, report),
        objection_to_acting=(
            staff.club_objection(me, report.club_id)
            if report.club_id
            else staff.objection(me, report.reported)
        ),
        subject=histories[0] if report.reported else None,
        reporters=histories[1:] if report.reported else histories,
        actions=people.ACTIONS,
    )


def _scenes(me: User, reports: list[Report], hidden: Message | None) -> list[Json]:
    """Gives each match that the reports or the hidden message are about, with its chat."""
    said: dict[UUID, dict[int, Json]] = {}
    if hidden and hidden.author:
        said[hidden.match_id] = {hidden.number: chat.message_view(hidden)}
    for report in reports:
        if report.match_id:
            copy = {line["number"]: _copied(line) for line in report.copy["chat"]}
            said.setdefault(report.match_id, {}).update(copy)
    reported = {each.copy["message"]["id"] for each in reports if each.copy["message"]}
    ids = [line["id"] for lines in said.values() for line in lines.values()]
    today = {str(each.id): each for each in Message.objects.filter(pk__in=ids)}

    def shown(line: Json) -> Json:
        message = today.get(str(line["id"])) or Message()
        return {
            **line,
            "text": message.text if message == hidden and message.text else line["text"],
            "reported": line["id"] in reported,
            "appealed": message == hidden,
            "hidden": message.hidden,
            "erased": message.author_id is None,
        }

    return [
        {
            "match": summary(match, me),
            "chat": [shown(line) for _, line in sorted(said[match.id].items())],
        }
        for match in with_seats(Match.objects.filter(pk__in=said).order_by("created_at"))
    ]


def _copied(line: Json) -> Json:
    return {**line, "at": parse_datetime(line["at"])}


@action(forms.Form, take_over=forms.BooleanField(required=False))
def claim(request: Request, report_id: UUID, take_over: bool) -> str:
    cases.claim(request.user, _report(request.user, report_id), take_over=take_over)
    return "The case is yours."


@action(forms.Form)
def release(request: Request, report_id: UUID) -> str:
    cases.release(request.user, _report(request.user, report_id))
    return "The case is free for anyone."


@action(
    seen=forms.IntegerField(),
    answer=forms.CharField(required=False),
    take_over=forms.BooleanField(required=False),
)
def close(
    request: Request, report_id: UUID, reason: str, seen: int, answer: str, take_over: bool
) -> HttpResponse:
    report = _report(request.user, report_id)
    if take_over:
        cases.take_over_if_held(request.user, report)
    cases.close(request.user, report, reason, seen, answer)
    messages.success(request, "The case is closed.")
    return redirect("admin:index")


def _report(me: User, report_id: UUID) -> Report:
    return get_object_or_404(cases.open_to(me), pk=report_id)


ROUTES: Routes = [
    ("reports/", closed, "closed"),
    ("reports/<uuid:report_id>/", case, "case"),
    ("reports/<uuid:report_id>/claim/", claim, "claim"),
    ("reports/<uuid:report_id>/release/", release, "release"),
    ("reports/<uuid:report_id>/close/", close, "close"),
]
