"""Django's admin site, with our pages in place of its tables. No model is registered on it."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import admin, auth
from django.contrib.auth.views import LogoutView, redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, path, reverse

from accounts.auth import mfa
from accounts.models import User
from accounts.operations import performs
from kariba_site.moderation import staff
from kariba_site.moderation.panel import (
    audit,
    cases,
    cleanups,
    clubs,
    front,
    matches,
    operations,
    people,
    reset_links,
    tournaments,
)


class Panel(admin.AdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        if not (isinstance(request.user, User) and staff.is_moderator(request.user)):
            return False
        passed = request.session.get(mfa.PASSED_SECOND_FACTOR) and mfa.is_on(request.user)
        return bool(passed) or not settings.STAFF_MFA

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Sends whoever may not come in yet to the site's sign-in or second-factor page."""
        user, front_page = request.user, reverse("admin:index")
        wanted = request.GET.get("next", front_page)
        if self.has_permission(request):
            return redirect(front_page)
        if isinstance(user, User):
            if not staff.is_moderator(user):
                raise PermissionDenied
            if not mfa.is_on(user):
                return redirect(f"{reverse('second_factor')}?{urlencode({'next': wanted})}")
            auth.logout(request)  # this session is older than the second factor
        return redirect_to_login(wanted)

    def get_urls(self) -> list[URLResolver | URLPattern]:
        parts = (
            *(front, cases, people, reset_links, matches, clubs, tournaments),
            *(cleanups, operations, audit),
        )
        pages = [
            path(route, performs("moderate", self.admin_view(view)), name=name)
            for part in parts
            for route, view, name in part.ROUTES
        ]
        sign_in = path("login/", performs("moderate", partial(self.login)), name="login")
        sign_out = path("logout/", performs("log_out", LogoutView.as_view()), name="logout")
        return [sign_in, sign_out, *pages]  # `admin_view` needs both


site = Panel()
