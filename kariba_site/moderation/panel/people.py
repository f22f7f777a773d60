"""Finding a person, reading their history, and acting on them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Prefetch, Q, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts import names, reserved_names
from accounts.models import FormerName, User
from accounts.names import marked
from games.chat.models import Message
from games.engine.payloads import Json
from games.ratings.selectors import profile
from kariba_site.moderation import cases, sanctions, staff
from kariba_site.moderation.cleanups import services as cleanups
from kariba_site.moderation.models import Report, Sanction
from kariba_site.moderation.panel import pages
from kariba_site.moderation.panel.pages import Reason, Request, Routes, action, paged, show

Kind = Sanction.Kind

HISTORY = 20
MAX_SEARCH_LENGTH = 150
ACTIONS = {
    Kind.WARNING: "Warn",
    Kind.MUTE: "Mute",
    Kind.SUSPENSION: "Suspend",
    Kind.BAN: "Ban",
    Kind.RENAME: "Force a rename",
}


class Told(Reason):
    """A reason that the person will read, and a note that they will not."""

    note = forms.CharField(required=False)


class Hiding(Told):
    hours = pages.length_field()
    report = forms.UUIDField(required=False, widget=forms.HiddenInput)
    take_over = forms.BooleanField(required=False)


class SanctionForm(Hiding):
    kind = forms.ChoiceField(label="Action", choices={**ACTIONS, Kind.NOTE: "Keep a private note"})


def histories(me: User, users: Sequence[User], besides: Sequence[Report] = ()) -> list[Json]:
    """Gives each user's family, latest reports, sanctions and clear-ups, in a few queries."""
    reports = cases.readable_by(me).exclude(pk__in=[each.pk for each in besides])
    reports = reports.select_related("reporter", "reported").order_by("-created_at")
    given = sanctions.readable_by(me).select_related("by")
    prefetch_related_objects(
        users,
        "guardian",
        Prefetch(
            "children", User.objects.filter(erasing_since=None).order_by("joined_at"), "wards"
        ),
        Prefetch("reports_made", reports[:HISTORY], "made"),
        Prefetch("reports_about", reports[:HISTORY], "received"),
        Prefetch("sanctions", given.order_by("-created_at")[:HISTORY], "given"),
    )
    hiding = cleanups.hiding_messages_of(users)
    return [
        _history(user) | {"hiding": [(pk, at) for whose, pk, at in hiding if whose == user.pk]}
        for user in users
    ]


def _history(user: Any) -> Json:
    reports = sorted({*user.made, *user.received}, key=lambda each: each.created_at, reverse=True)
    return {"user": user, "reports": reports[:HISTORY], "sanctions": user.given}


def search(request: Request) -> HttpResponse:
    """Finds people by any part of a present or former name. Whoever has just that name is first."""
    typed = request.GET.get("q", "").replace("\0", "")[:MAX_SEARCH_LENGTH]
    key = names.key_of(typed)
    former = FormerName.objects.filter(key__contains=key).order_by("-until")
    found = User.objects.filter(erasing_since=None).prefetch_related(
        Prefetch("former_names", former[:3], "formerly")
    )
    if key:
        found = found.filter(
            Q(username_key__contains=key)
            | Q(pk__in=former.values("user"))
            | Q(pk__in=reserved_names.held_for(typed).values("owner"))  # all that 0.1.0 kept
        ).alias(differs=~Q(username_key=key))
    rows = found.order_by("differs", "username_key") if key else found.order_by("username_key")
    return show(request, "people", "People", q=typed, **paged(request, rows))


def in_force(request: Request) -> HttpResponse:
    return show(
        request, "sanctions", "Sanctions in force", **paged(request, sanctions.restricting())
    )


def person(request: Request, user_id: UUID) -> HttpResponse:
    me, user = request.user, get_object_or_404(User, pk=user_id)
    return show(
        request,
        "person",
        marked(user.username, user.is_bot),
        subject=histories(me, [user])[0],
        profile=profile(user),
        objection=staff.objection(me, user),
        former_names=user.former_names.order_by("-until")[:HISTORY],
        actions=ACTIONS,
    )


@action(SanctionForm)
def give(request: Request, user_id: UUID, **form: Any) -> str:
    return _give(request.user, get_object_or_404(User, pk=user_id), **form)


@action()
def keep_note(request: Request, user_id: UUID, reason: str) -> str:
    sanctions.give(request.user, get_object_or_404(User, pk=user_id), Kind.NOTE, reason)
    return "The note is kept."


@action(Hiding)
def hide(request: Request, message_id: UUID, **form: Any) -> str:
    message = get_object_or_404(Message, pk=message_id)
    if message.author is None:
        return "That message has been erased."
    return _give(request.user, message.author, kind=Kind.HIDDEN_MESSAGE, message=message, **form)


def _give(
    me: User, user: User, hours: int | None, report: UUID | None, take_over: bool, **details: Any
) -> str:
    case = pages.case_behind(me, report, take_over)
    until = timezone.now() + timedelta(hours=hours) if hours else None
    sanction = sanctions.give(me, user, until=until, case=case, **details)
    name = marked(user.username, user.is_bot)
    done = f"Done: {sanction.get_kind_display().lower()} for {name}."
    return f"{done} The case is already closed." if case and case.closed_at else done


@action(Told)
def lift(request: Request, sanction_id: UUID, reason: str, note: str) -> str:
    sanction = get_object_or_404(Sanction, pk=sanction_id)
    sanctions.lift(request.user, sanction, reason, note=note)
    if sanction.kind != Kind.NOTE and cleanups.hiding_messages_of([sanction.user]):
        return "Lifted. A clear-up still hides messages of theirs: undo it from their history."
    return "Lifted."


@action(moderator=forms.BooleanField(required=False))
def appoint(request: Request, user_id: UUID, reason: str, moderator: bool) -> str:
    staff.appoint(request.user, get_object_or_404(User, pk=user_id), reason, moderator=moderator)
    return "They are a moderator now." if moderator else "They are no longer a moderator."


ROUTES: Routes = [
    ("people/", search, "people"),
    ("people/<uuid:user_id>/", person, "person"),
    ("people/<uuid:user_id>/sanction/", give, "give"),
    ("people/<uuid:user_id>/note/", keep_note, "note"),
    ("people/<uuid:user_id>/appoint/", appoint, "appoint"),
    ("messages/<uuid:message_id>/hide/", hide, "hide"),
    ("sanctions/", in_force, "sanctions"),
    ("sanctions/<uuid:sanction_id>/lift/", lift, "lift"),
]
