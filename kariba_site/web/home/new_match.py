"""The page that creates or finds a match: against a bot, a friend or anyone."""

from contextlib import suppress
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts import idempotency, names, operations
from accounts.lib.errors import Invalid, invalid
from accounts.models import User
from games.engine.settings import Settings
from games.services import creation, pairing
from kariba_site.web.forms import posted, to_table
from kariba_site.web.home.forms import NewMatchForm
from kariba_site.web.pages import FORM, Request, faults_on, page, rate_limited

FIND_MATCH = operations.declared("find_match")
FIRST_MATCH = "/first-match"


@page(FORM, operation="create_match")
def new_match(request: Request) -> HttpResponse:
    form = NewMatchForm(posted(request))
    finding = request.POST.get("against") == "anyone"
    operation, make = (FIND_MATCH, _find) if finding else ("", _create)
    if form.is_valid():
        with faults_on(form), rate_limited(request, operation=operation):
            return to_table(make(request.user, form))
    return render(request, "web/home/new_match.html", {"form": form})


def first_match(user: User, entropy: str) -> str:
    """Starts a newcomer's match against the easy bot, with the first move theirs."""
    settings = Settings(first_seat=0, turn_seconds=creation.usual_turn())

    def create() -> UUID:
        with suppress(Invalid):  # bad entropy must not spoil a sign-up
            return creation.create(user, settings, entropy, ["easy"]).match.id
        return creation.create(user, settings, bots=["easy"]).match.id

    return idempotency.once(user, FIRST_MATCH, None, create)


def _create(user: User, form: NewMatchForm) -> UUID:
    guests = form.cleaned_data["invite"].replace(",", " ").split()
    if (tapped := form.data.get("with")) and names.key_of(tapped) not in map(names.key_of, guests):
        guests.append(tapped)
    settings = form.settings(len(guests))
    free = max(settings.players - 1 - len(guests), 1) if form.data.get("against") == "bot" else 0
    bots = [form.cleaned_data["level"] or "normal"] * free
    return creation.create(user, settings, form.data.get("entropy", ""), bots, guests).match.id


def _find(user: User, form: NewMatchForm) -> UUID:
    if form.cleaned_data["invite"]:
        raise invalid("invite", "unfit", _("To invite someone by name, choose “Play a friend”."))
    return pairing.find(user, form.wishes(), form.data.get("entropy", ""))
