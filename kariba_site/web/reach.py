"""Whether a player can hear of their turn while they are away, and what to offer if not."""

from django.db.models import Exists, OuterRef
from django.http import HttpResponse

from accounts import preferences
from accounts.emails import addresses
from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.models import LONG_TURNS, Seat
from kariba_site.web.pages import POST, Request, back, page

DECLINED = "declined_notices"  # a key of the user's preferences


def of(user: User, *, known_to_wait: bool = False) -> Json:
    """Says which note the player needs, if any: see `web/home/_reach.html`.

    `known_to_wait` spares looking for a slow match with another person.
    """
    if user.email:
        if user.email_verified:
            return {}
        return {"unconfirmed": True, "mail": addresses.last_verification_mail(user)}
    if user.preferences.get(DECLINED):
        return {}
    if address := addresses.disowned(user):
        return {"disowned": address}
    waits = known_to_wait or _waits_for_someone(user)
    return {"offer": True} if waits and not _has_a_channel(user) else {}


def _waits_for_someone(user: User) -> bool:
    """Whether they are in a slow match with a person. A bot answers before they have left."""
    others = Seat.objects.filter(match=OuterRef("pk"), user__isnull=False).exclude(user=user)
    return selectors.my_matches(user, "active").filter(LONG_TURNS, Exists(others)).exists()


def _has_a_channel(user: User) -> bool:
    return user.push_subscriptions.exists() or user.webhooks.filter(active=True).exists()


@page(POST, operation="change_preferences")
def decline(request: Request) -> HttpResponse:
    preferences.change(request.user, {DECLINED: True})
    return back(request)
