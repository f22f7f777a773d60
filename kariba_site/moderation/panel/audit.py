"""Reading the audit trail."""

from datetime import UTC, datetime, time
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.choices import CallableChoiceIterator

from accounts.models import User
from kariba_site.moderation import audit
from kariba_site.moderation.models import AuditEntry
from kariba_site.moderation.panel.pages import Request, Routes, paged, show


class Person(forms.CharField):
    """A field that takes a user's name or id. An erased user has only an id."""

    def clean(self, value: str | None) -> UUID | None:
        if not (text := super().clean(value)):
            return None
        if user := User.objects.named(text):
            return user.id
        try:
            return UUID(text)
        except ValueError:
            raise forms.ValidationError("Nobody has this name or id.") from None


class Action(forms.CharField):
    """A field that takes an action's code or its label, in any case."""

    def clean(self, value: str | None) -> str:
        text = super().clean(value).lower()
        known = (code for code, label in audit.ACTIONS.items() if label.lower() == text)
        return next(known, text)


def _actions() -> list[tuple[str, str]]:
    recorded = AuditEntry.objects.values_list("action", flat=True).distinct().order_by("action")
    codes = dict.fromkeys([*audit.ACTIONS, *recorded])
    return [("", "Any"), *((code, audit.label(code)) for code in codes)]


class Filter(forms.Form):
    actor = Person(label="By (a name or id)", required=False)
    user = Person(label="About (a name or id)", required=False)
    action = Action(required=False, widget=forms.Select(choices=CallableChoiceIterator(_actions)))
    match = forms.UUIDField(required=False)
    club = forms.UUIDField(required=False)
    target = forms.CharField(required=False, widget=forms.HiddenInput)
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))

    def entries(self, moderator: User) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        wanted = {name: value for name, value in self.cleaned_data.items() if value}
        if since := wanted.pop("since", None):
            wanted["at__gte"] = datetime.combine(since, time.min, UTC)
        if until := wanted.pop("until", None):
            wanted["at__lte"] = datetime.combine(until, time.max, UTC)
        found = audit.readable_by(moderator)
        if about := wanted.pop("user", None):
            found = found.filter(audit.concerning(about))
        return found.filter(**wanted).order_by("-id")


def trail(request: Request) -> HttpResponse:
    form = Filter(request.GET)
    page = paged(request, form.entries(request.user))
    page["rows"] = list(audit.lines(page["rows"]))
    return show(request, "audit", "Audit trail", form=form, **page)


def export(request: Request) -> HttpResponse:
    form = Filter(request.GET)
    if not form.is_valid():
        return trail(request)
    download = {"Content-Disposition": 'attachment; filename="kariba-audit.csv"'}
    text = audit.as_csv(form.entries(request.user).iterator())
    return HttpResponse(text, "text/csv; charset=utf-8", headers=download)


ROUTES: Routes = [("audit/", trail, "audit"), ("audit.csv", export, "audit_csv")]
