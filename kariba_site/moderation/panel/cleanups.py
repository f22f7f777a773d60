"""Clearing up after people, and ruling on many matches: choosing, the preview, and progress."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from accounts.lib.errors import Invalid
from accounts.models import User
from games.engine.payloads import Json
from kariba_site.moderation import cases, staff
from kariba_site.moderation.cleanups import plans, services
from kariba_site.moderation.matches import MAX_EXTENSION_HOURS
from kariba_site.moderation.models import Cleanup, CleanupStep
from kariba_site.moderation.panel import pages
from kariba_site.moderation.panel.pages import Request, Routes, action, paged, show
from kariba_site.moderation.panel.people import ACTIONS

Action, Status = CleanupStep.Action, CleanupStep.Status

HIDDEN_BY_DEFAULT = timedelta(days=30)
LEFT_SHOWN = 50
SANCTIONS = [(kind.value, ACTIONS[kind]) for kind in plans.SANCTIONS]
STEP_WORDS = {
    Action.SANCTION: "Sanctions",
    Action.CALL_OFF: "Waiting matches to call off",
    Action.ABORT: "Matches to abort",
    Action.HIDE: "Chats with messages to hide",
    Action.ANNUL: "Matches to annul",
    Action.EXTEND: "Deadlines to extend",
}


class Ids(forms.Field):
    """The rows that were ticked in a list."""

    widget = hidden_widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[UUID]:
        if not 1 <= len(value or ()) <= plans.MOST_CHOSEN:
            raise forms.ValidationError(f"Tick from 1 to {plans.MOST_CHOSEN} rows first.")
        return [forms.UUIDField().clean(each) for each in dict.fromkeys(value)]


class OrderForm(forms.Form):
    people = Ids()
    report = forms.UUIDField(required=False, widget=forms.HiddenInput)
    sanction = forms.ChoiceField(choices=[("", "None"), *SANCTIONS], required=False)
    hours = pages.length_field()
    hide = forms.BooleanField(required=False)
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    call_off = forms.BooleanField(required=False)
    abort = forms.BooleanField(required=False)
    annul = forms.BooleanField(required=False)
    opponent = forms.CharField(required=False, max_length=150)

    def clean_people(self) -> list[User]:
        found = list(
            User.objects.filter(pk__in=self.cleaned_data["people"]).order_by("username_key")
        )
        if not found:
            raise forms.ValidationError("These accounts have been erased.")
        return found

    def clean_since(self) -> date | None:
        since: date | None = self.cleaned_data["since"]
        if self.cleaned_data.get("hide") and not (since and since.year > 1):
            raise forms.ValidationError("Say from which day to hide messages.")
        return since

    def clean_opponent(self) -> User | None:
        name = self.cleaned_data["opponent"]
        if name and not self.cleaned_data.get("annul"):
            raise forms.ValidationError("Tick the box to annul matches, or leave this empty.")
        if name and not User.objects.named(name):
            raise forms.ValidationError(f"Nobody is called {name}.")
        return User.objects.named(name) if name else None


class RulingForm(forms.Form):
    matches = Ids()
    ruling = forms.ChoiceField(choices={each: each for each in plans.RULINGS})
    hours = forms.IntegerField(required=False, min_value=1, max_value=MAX_EXTENSION_HOURS)


def choose(request: Request) -> HttpResponse:
    """Asks what to do. It starts with what can be undone, and with nothing that is final."""
    asked = request.GET.copy()
    if "sanction" not in asked:
        since = (timezone.now() - HIDDEN_BY_DEFAULT).date().isoformat()
        asked.update({"sanction": "suspension", "hide": "on", "since": since})
    return _choices(request, OrderForm(asked))


def _choices(request: Request, form: OrderForm) -> HttpResponse:
    if "people" in form.errors:
        return _back_to("people", request, form)
    chosen = form.cleaned_data["people"]
    return show(request, "cleanup_choose", "Clear up", form=form, people=chosen)


def preview(request: Request) -> HttpResponse:
    form = OrderForm(request.GET)
    if not form.is_valid():
        return _choices(request, form)
    order = _order(form.cleaned_data)
    case = cases.open_to(request.user).filter(pk__in=[form.cleaned_data["report"]]).first()
    barred = plans.barred(request.user, order.people)
    acted_on = [each for each in order.people if each not in barred]
    said = (plans.messages_of(each.pk, order.hide_since) for each in acted_on if order.hide_since)
    return show(
        request,
        "cleanup_preview",
        "Clear up: preview",
        **_summary(request.user, plans.for_people(request.user, order)),
        form=form,
        order=order,
        people=acted_on,
        barred=barred.items(),
        claimant=case and cases.claimant(case),
        message_count=sum(each.count() for each in said),
    )


def preview_rulings(request: Request) -> HttpResponse:
    form = RulingForm(request.GET)
    if not form.is_valid():
        return _back_to("matches", request, form)
    asked = form.cleaned_data
    try:
        planned = plans.for_matches(asked["matches"], asked["ruling"], asked["hours"])
    except Invalid as error:
        form.add_error("hours", error.faults[0].detail)
        return _back_to("matches", request, form)
    return show(
        request,
        "rulings_preview",
        "Rule on matches: preview",
        **_summary(request.user, planned),
        form=form,
        hours=asked["hours"],
        unfit=len(asked["matches"]) - len(planned),
    )


def _summary(me: User, planned: Sequence[CleanupStep]) -> Json:
    """Counts the steps, and asks about the first matches whether `me` may rule on them."""
    ruled = [step.match_id for step in planned if step.match_id and step.action != Action.HIDE]
    asked = ruled[: plans.MOST_CHOSEN]
    return {
        "counts": dict(Counter(str(step.action) for step in planned)),
        "left": [(each, why) for each in asked if (why := staff.match_objection(me, each))],
        "unchecked": len(ruled) - len(asked),
    }


def _back_to(page: str, request: Request, form: forms.Form) -> HttpResponse:
    pages.report_faults(request, form)
    return redirect(f"admin:{page}")


def _order(asked: Json) -> plans.Order:
    return plans.Order(
        people=asked["people"],
        sanction=asked["sanction"],
        until=timezone.now() + timedelta(hours=asked["hours"]) if asked["hours"] else None,
        call_off=asked["call_off"],
        abort=asked["abort"],
        hide_since=datetime.combine(asked["since"], time.min, UTC) if asked["hide"] else None,
        annul=asked["annul"],
        opponent=asked["opponent"],
    )


@action(
    OrderForm,
    reason=forms.CharField(),
    note=forms.CharField(required=False),
    take_over=forms.BooleanField(required=False),
)
def start(request: Request, reason: str, note: str, take_over: bool, **asked: Any) -> HttpResponse:
    case = pages.case_behind(request.user, asked["report"], take_over)
    cleanup = services.clear_up(request.user, _order(asked), reason, note, case)
    return redirect("admin:cleanup", cleanup.id)


@action(RulingForm, reason=forms.CharField())
def start_rulings(request: Request, reason: str, **asked: Any) -> HttpResponse:
    chosen, ruling = asked["matches"], asked["ruling"]
    cleanup = services.rule_on(request.user, chosen, ruling, reason, asked["hours"])
    return redirect("admin:cleanup", cleanup.id)


@action(note=forms.CharField(required=False))
def undo(request: Request, cleanup_id: UUID, reason: str, note: str) -> str:
    services.undo(request.user, get_object_or_404(Cleanup, pk=cleanup_id), reason, note)
    return "Whatever can come back is being restored."


def progress(request: Request, cleanup_id: UUID) -> HttpResponse:
    cleanup = get_object_or_404(Cleanup.objects.select_related("by"), pk=cleanup_id)
    counted = cleanup.steps.values_list("action", "status").annotate(steps=Count("pk"))
    tally = {(kind, status): steps for kind, status, steps in counted}
    rows = [
        (words, states)
        for kind, words in STEP_WORDS.items()
        if (states := [(each, tally[kind, each]) for each in Status if (kind, each) in tally])
    ]
    pending = cleanup.steps.filter(due_at__isnull=False)
    total, to_do = sum(tally.values()), pending.count()
    return show(
        request,
        "cleanup",
        "Clear-up",
        cleanup=cleanup,
        people=services.people_of(cleanup),
        rows=rows,
        total=total,
        finished=total - to_do,
        postponed=pending.filter(due_at__gt=timezone.now()).count(),
        left=cleanup.steps.exclude(why_not="").order_by("pk")[:LEFT_SHOWN],
        can_undo=services.can_be_undone(cleanup),
        lifts=services.sanctions_in_force(cleanup).exists(),
    )


def history(request: Request) -> HttpResponse:
    page = paged(request, Cleanup.objects.select_related("by").order_by("-created_at"))
    steps = CleanupStep.objects.filter(cleanup__in=page["rows"]).values("cleanup")
    counted = steps.annotate(
        total=Count("pk"),
        to_do=Count("pk", filter=Q(due_at__isnull=False)),
        people=Count("user", distinct=True),
        name=Max("user__username"),
        bots_name=Max("user__username", filter=Q(user__is_bot=True)),
    )
    facts = {each["cleanup"]: each for each in counted}
    page["rows"] = [(each, facts.get(each.pk)) for each in page["rows"]]
    return show(request, "cleanups", "Clear-ups", **page)


ROUTES: Routes = [
    ("clear-ups/", history, "cleanups"),
    ("clear-ups/new/", choose, "cleanup_choose"),
    ("clear-ups/preview/", preview, "cleanup_preview"),
    ("clear-ups/start/", start, "cleanup_start"),
    ("clear-ups/<uuid:cleanup_id>/", progress, "cleanup"),
    ("clear-ups/<uuid:cleanup_id>/undo/", undo, "cleanup_undo"),
    ("matches/rulings/preview/", preview_rulings, "rulings_preview"),
    ("matches/rulings/start/", start_rulings, "rulings_start"),
]
