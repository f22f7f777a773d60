"""What moderators decided, in a browser. It is all that a suspended player's session can see."""

from typing import cast
from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import restrictions
from accounts.emails import pages
from accounts.lib.errors import Refusal
from accounts.models import User
from kariba_site.moderation import cases
from kariba_site.moderation.appeals_api import MAX_APPEAL_LENGTH

OPEN_WHILE_SUSPENDED = (
    "language",
    "manifest",
    "service_worker",
    "offline",
    "sanctions",
    "appeal",
    "login",
    "logout",
    "export",
    "erase",
    "rules",
    "terms",
    "privacy",
)


class AppealForm(forms.Form):
    text = forms.CharField(max_length=MAX_APPEAL_LENGTH)


@never_cache
@login_required
def sanctions(request: HttpRequest, form: AppealForm | None = None) -> HttpResponse:
    user = cast(User, request.user)
    context = {
        "sanctions": cases.sanctions_of(user),
        "suspended": restrictions.applies(user, "suspended"),
        "longest": MAX_APPEAL_LENGTH,
        "form": form,
    }
    return render(request, "web/sanctions.html", context)


@require_POST
@login_required
def appeal(request: HttpRequest, sanction_id: UUID) -> HttpResponse:
    if not (form := AppealForm(request.POST)).is_valid():
        return sanctions(request, form)
    try:
        cases.appeal(cast(User, request.user), sanction_id, form.cleaned_data["text"])
    except Refusal:
        raise Http404 from None
    return redirect("sanctions")


class Suspensions(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_view: object) -> HttpResponse | None:
        user, route = request.user, request.resolver_match
        if not (isinstance(user, User) and restrictions.applies(user, "suspended")):
            return None
        if route and route.view_name in OPEN_WHILE_SUSPENDED:
            return None
        if route and route.func.__module__ == pages.__name__:  # a mail's link needs no session
            return None
        response = sanctions(request)
        response.status_code = 403
        return response
