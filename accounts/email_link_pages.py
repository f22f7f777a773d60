"""The pages behind the links in mail. Scanners follow links, so only a POST changes anything.

The key in the address is the whole proof, so there is no cookie to forge a request with.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from accounts import operations, preferences
from accounts.emails import addresses, links, not_me_links
from accounts.lib.errors import Invalid, Refusal
from accounts.models import User
from accounts.services import password_reset

View = Callable[[HttpRequest, str], HttpResponse]


def link_page(view: View) -> View:
    """Runs a view under the rate limits of the operation of its name, and shows any refusal."""

    @csrf_exempt
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def handle(request: HttpRequest, key: str) -> HttpResponse:
        _speak_to_owner(request, key)
        try:
            with operations.rate_limited(view.__name__, request, None, {}):
                return view(request, key)
        except Invalid as error:
            fault = error.faults[0].detail
            return _page(request, 400, title=_("This link does not work"), text=fault)
        except Refusal as refusal:
            response = _page(request, 429, title=_("Try again later"), text=refusal.detail)
            response["Retry-After"] = refusal.extra["retry_after"]
            return response

    vars(handle)["public"] = True  # its forms need no sign-in
    return operations.performs(view.__name__, handle)


def _speak_to_owner(request: HttpRequest, key: str) -> None:
    """Switches to the language of the link's account, unless one was chosen in this browser."""
    if settings.LANGUAGE_COOKIE_NAME not in request.COOKIES and (
        language := links.language_of(key)
    ):
        translation.activate(language)


@link_page
def verify_email(request: HttpRequest, key: str) -> HttpResponse:
    user = addresses.verify(key) if request.method == "POST" else links.who_verifies(key)
    facts = {"name": user.username, "address": user.email}
    if user.email_verified:
        text = _("Mail for %(name)s now goes to %(address)s.") % facts
        return _page(request, title=_("Address confirmed"), text=text)
    text = _("Are you %(name)s, and is %(address)s your address?") % facts
    return _page(request, title=_("Confirm your address"), text=text, button=_("Yes, confirm it"))


@link_page
def disown_email(request: HttpRequest, key: str) -> HttpResponse:
    if request.method == "POST":
        addresses.disown(key)
    user, has_it = not_me_links.read(key)
    if not has_it:
        text = _("That account no longer has your address. Sorry for the trouble!")
        return _page(request, title=_("Address dropped"), text=text)
    text = _("Take %(address)s off the account of %(name)s? You will get no more mail about it.")
    text %= {"name": user.username, "address": user.email}
    return _page(request, title=_("This wasn't me"), text=text, button=_("Drop my address"))


@link_page
def unsubscribe(request: HttpRequest, key: str) -> HttpResponse:
    user = links.who_unsubscribes(key)
    if request.method == "POST":
        preferences.stop_email(user)
        text = _("You will get no more mail about matches. Your preferences can turn it back on.")
        return _page(request, title=_("Unsubscribed"), text=text)
    text = _("Stop all mail about your matches? Their clocks will keep running.")
    return _page(request, title=_("Unsubscribe"), text=text, button=_("Stop the mail"))


@link_page
def reset_password(request: HttpRequest, key: str) -> HttpResponse:
    user = links.who_resets(key)
    if request.method != "POST":
        return _password_form(request, user)
    try:
        password_reset.reset_password(key, request.POST.get("password", ""))
    except Invalid as error:
        return _password_form(request, user, [fault.detail for fault in error.faults])
    text = _("Every device and app was signed out. Log in with your new password.")
    return _page(request, title=_("Password changed"), text=text)


def _password_form(request: HttpRequest, user: User, faults: Sequence[str] = ()) -> HttpResponse:
    context = {
        "title": _("Choose a new password"),
        "text": _("This signs %(name)s out of every device and app.") % {"name": user.username},
        "name": user.username,
        "faults": faults,
    }
    return render(request, "accounts/reset.html", context, status=400 if faults else 200)


def _page(request: HttpRequest, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, "accounts/link.html", context, status=status)


urlpatterns = [
    path("verify-email/<str:key>", verify_email),
    path("verify-email/<str:key>/not-me", disown_email),
    path("reset-password/<str:key>", reset_password),
    path("unsubscribe/<str:key>", unsubscribe),
]
