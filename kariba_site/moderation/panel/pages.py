"""What the panel's pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.lib.errors import Invalid, Refusal
from accounts.models import User
from games.engine.errors import BrokenLog, RuleError
from games.engine.payloads import Json
from kariba_site.moderation import cases
from kariba_site.moderation.audit import MAX_REASON_LENGTH
from kariba_site.moderation.models import Report

View = Callable[..., HttpResponse]
Action = Callable[..., str | HttpResponse]  # a string is a message for the moderator
Routes = list[tuple[str, View, str]]

PAGE_SIZE = 50
TEXT_BOXES = ("reason", "note", "answer")
LENGTHS = {1: "1 hour", 24: "1 day", 72: "3 days", 168: "1 week", 720: "30 days", 8760: "1 year"}


class Request(HttpRequest):
    """A request from a moderator."""

    user: User


class Reason(forms.Form):
    reason = forms.CharField()


def show(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    shared = {"title": title, "lengths": LENGTHS}
    with translation.override("en"):
        return render(request, f"panel/{template}.html", shared | context)


def paged(request: HttpRequest, rows: QuerySet[Any, Any]) -> Json:
    """Gives one page of rows. It does not count pages, which would read the whole table."""
    text = request.GET.get("page", "")
    number = max(1, int(text)) if text.isdecimal() and len(text) < 7 else 1
    found = list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
    following = number + 1 if len(found) > PAGE_SIZE else None
    return {"rows": found[:PAGE_SIZE], "previous_page": number - 1, "next_page": following}


def action(base: type[forms.Form] = Reason, **fields: forms.Field) -> Callable[[Action], View]:
    """Makes a POST view of an action, which gets the values of `base`'s fields and `fields`."""
    form_class = type("ActionForm", (base,), fields)

    def decorate(act: Action) -> View:
        @require_POST
        @wraps(act)
        def view(request: HttpRequest, **route: Any) -> HttpResponse:
            form = form_class(request.POST)
            if not form.is_valid():
                report_faults(request, form)
                return _back(request)
            try:
                outcome = act(request, **route, **form.cleaned_data)
            except Invalid as error:
                messages.error(request, " ".join(fault.detail for fault in error.faults))
                if not any(fault.field in TEXT_BOXES for fault in error.faults):
                    _quote_typed(request)
            except (Refusal, RuleError, BrokenLog) as error:
                messages.error(request, str(error))
                _quote_typed(request)
            else:
                if isinstance(outcome, HttpResponse):
                    return outcome
                messages.success(request, outcome)
            return _back(request)

        return view

    return decorate


def report_faults(request: HttpRequest, form: forms.Form) -> None:
    for name, faults in form.errors.items():
        messages.error(request, f"{name.capitalize()}: {' '.join(map(str, faults))}")


def case_behind(me: User, report: UUID | None, take_over: bool) -> Report | None:
    """Finds the case that an action was sent from, if any, and takes it over if that was ticked."""
    case = get_object_or_404(cases.open_to(me), pk=report) if report else None
    if case and take_over:
        cases.take_over_if_held(me, case)
    return case


def length_field() -> forms.TypedChoiceField:
    """Asks how many hours a sanction lasts. None is no end."""
    choices = [("", "No end"), *LENGTHS.items()]
    return forms.TypedChoiceField(
        label="For", choices=choices, coerce=int, empty_value=None, required=False
    )


def _quote_typed(request: HttpRequest) -> None:
    """Shows what was typed, for when things have moved on and the form may be gone."""
    if typed := [text for name in TEXT_BOXES if (text := request.POST.get(name, "").strip())]:
        quoted = " ".join(f"“{text[:MAX_REASON_LENGTH]}”" for text in typed)
        messages.info(request, f"You had typed: {quoted}")


def _back(request: HttpRequest) -> HttpResponse:
    came_from = request.POST.get("back", "")
    is_ours = came_from.startswith("/admin/") and came_from.isprintable()
    if is_ours and url_has_allowed_host_and_scheme(came_from, None):
        return HttpResponse(status=303, headers={"Location": iri_to_uri(came_from)})
    return redirect("admin:index")
