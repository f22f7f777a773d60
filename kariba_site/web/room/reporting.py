"""The page for reporting someone to the moderators."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from games.chat import selectors as chat
from games.chat.models import Message
from games.models import Seat
from kariba_site.moderation import reports
from kariba_site.moderation.models import Report
from kariba_site.moderation.reports import MAX_TEXT_LENGTH
from kariba_site.web.forms import Form, posted, to_table
from kariba_site.web.pages import FORM, Request, faults_on, page, rate_limited

REASONS = {
    Report.Reason.ABUSE.value: _("Insults or threats"),
    Report.Reason.CHEATING.value: _("Cheating"),
    Report.Reason.STALLING.value: _("Stalling on purpose"),
    Report.Reason.SPAM.value: _("Spam"),
    Report.Reason.NAME.value: _("An offensive name"),
    Report.Reason.OTHER.value: _("Something else"),
}


class ReportForm(Form):
    username = forms.CharField(
        label=_("The player's name"),
        max_length=150,
        widget=forms.TextInput({"dir": "auto", "autocapitalize": "none"}),
    )
    reason = forms.ChoiceField(
        label=_("What is wrong?"), choices=list(REASONS.items()), widget=forms.RadioSelect
    )
    text = forms.CharField(
        label=_("Tell us more, if you like"),
        required=False,
        widget=forms.Textarea({"rows": 4, "dir": "auto", "maxlength": MAX_TEXT_LENGTH}),
    )
    match = forms.UUIDField(required=False, widget=forms.HiddenInput)
    message = forms.UUIDField(required=False, widget=forms.HiddenInput)


@page(FORM, operation="create_report")
def report(request: Request) -> HttpResponse:
    form = ReportForm(posted(request), initial=request.GET.dict())
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            given = dict(form.cleaned_data)
            ids = {"match_id": given.pop("match"), "message_id": given.pop("message")}
            reports.create(request.user, **given, **ids)
            messages.success(request, _("Thank you. The moderators will look into it."))
            return _onward(request, form.cleaned_data["match"])
    shown = {"form": form, "quoted": _quoted(request, form["message"].value())}
    return render(request, "web/room/report.html", shown)


def _onward(request: Request, match_id: UUID | None) -> HttpResponse:
    if match_id and Seat.objects.filter(match=match_id, user=request.user).exists():
        return to_table(match_id)
    return HttpResponseRedirect("/")


def _quoted(request: Request, message_id: str | None) -> Message | None:
    with suppress(ValueError, Message.DoesNotExist):
        message = Message.objects.get(pk=UUID(message_id or ""))
        return chat.said_at(message.match_id, request.user).get(pk=message.pk)
    return None
