"""A new match in one tap: against a bot, a friend, or whoever is looking for one."""

from dataclasses import replace
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts import idempotency, operations
from accounts.lib.errors import invalid
from accounts.models import User
from games.api.requests import DEFAULTS, NewMatch, Wishes
from games.engine.settings import Settings
from games.services import lobby, pairing
from kariba_site.web.forms import posted
from kariba_site.web.home.forms import NewMatchForm
from kariba_site.web.pages import FORM, Request, checked, faults_on, page, rate_limited
from kariba_site.web.room.posts import new_key, once, to_table

FIND_MATCH = operations.declared("find_match")
FIRST_MATCH = "/first-match"


@page(FORM, operation="create_match")
def new_match(request: Request) -> HttpResponse:
    form = NewMatchForm(posted(request))
    finding = request.POST.get("against") == "anyone"
    operation, make = (FIND_MATCH, _find) if finding else ("", _create)
    if form.is_valid():
        with faults_on(form), rate_limited(request, operation=operation):
            return to_table(once(request, lambda: make(request.user, form)))
    return render(request, "web/home/new_match.html", {"form": form, "key": new_key()})


def first_match(user: User, entropy: str) -> str:
    """A gentle start: the easy bot, and the first move."""
    settings = replace(DEFAULTS, first_seat=0, turn_seconds=lobby.usual_turn())
    given = Wishes(data={"entropy": entropy, "turn_seconds": settings.turn_seconds})
    entropy = entropy if given.is_valid() else ""
    return idempotency.once(
        user, FIRST_MATCH, None, lambda: lobby.create(user, settings, entropy, ["easy"]).match.id
    )


def _create(user: User, form: NewMatchForm) -> UUID:
    body = checked(NewMatch, form.new_match(with_bots=form.data.get("against") == "bot"))
    seating = {name: body.pop(name) for name in ("entropy", "bots", "invite")}
    return lobby.create(user, Settings(**body), **seating).match.id


def _find(user: User, form: NewMatchForm) -> UUID:
    if form.cleaned_data["invite"]:
        raise invalid("invite", "unfit", _("To invite someone by name, choose “Play a friend”."))
    wishes = checked(Wishes, form.wishes())
    entropy = wishes.pop("entropy")
    return pairing.find(user, wishes, entropy)
