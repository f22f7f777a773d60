"""Failed deliveries, registration codes, the notice and apps."""

from uuid import UUID

from allauth.idp.oidc.models import Client
from django import forms
from django.conf import settings
from django.db.models import F, Value
from django.http import Http404, HttpResponse

from accounts.models import Letter
from games.notifications.models import Delivery
from kariba_site.moderation import site_tools
from kariba_site.moderation.panel.pages import Request, Routes, action, paged, show
from kariba_site.oauth import clients


def overview(request: Request) -> HttpResponse:
    facts = {"notice": site_tools.notice(), "registration": settings.REGISTRATION}
    return show(request, "operations", "Operations", **facts)


def failed(request: Request) -> HttpResponse:
    """Lists failed deliveries without their addresses, since a webhook's is a secret."""
    shared = ("id", "finished_at", "error")
    deliveries = Delivery.objects.filter(status="failed").values(
        *shared,
        what=F("notification__type"),
        way=F("channel"),
        username=F("notification__user__username"),
        is_bot=F("notification__user__is_bot"),
    )
    letters = Letter.objects.filter(status="failed").values(
        *shared,
        what=F("kind"),
        way=Value("email"),
        username=F("user__username"),
        is_bot=F("user__is_bot"),
    )
    rows = deliveries.union(letters, all=True).order_by("-finished_at")
    return show(request, "failed", "Failed deliveries", **paged(request, rows))


def apps(request: Request) -> HttpResponse:
    typed = request.GET.get("q", "").replace("\0", "")
    found = Client.objects.filter(name__icontains=typed).select_related("owner")
    return show(request, "apps", "Apps", q=typed, **paged(request, found.order_by("-created_at")))


@action(text=forms.CharField(required=False))
def set_notice(request: Request, text: str, reason: str) -> str:
    site_tools.set_notice(request.user, text, reason)
    return "The notice is up." if text else "The notice is down."


@action(uses=forms.IntegerField(), days=forms.IntegerField())
def issue_code(request: Request, uses: int, days: int, reason: str) -> str:
    code = site_tools.issue_code(request.user, uses, days, reason)
    return f"The code is {code}. It is shown only now."


@action(forms.Form)
def retry(request: Request, delivery_id: UUID) -> str:
    site_tools.retry(request.user, delivery_id)
    return "It will be tried again."


@action(on=forms.BooleanField(required=False))
def switch(request: Request, app_id: str, reason: str, on: bool) -> str:
    if not (app := clients.find(app_id)):
        raise Http404
    site_tools.switch_app(request.user, app, reason, on=on)
    return "The app is on." if on else "The app is off, and everyone is signed out of it."


ROUTES: Routes = [
    ("operations/", overview, "operations"),
    ("operations/notice/", set_notice, "set_notice"),
    ("operations/code/", issue_code, "issue_code"),
    ("deliveries/", failed, "failed"),
    ("deliveries/<uuid:delivery_id>/retry/", retry, "retry"),
    ("apps/", apps, "apps"),
    ("apps/<str:app_id>/switch/", switch, "switch"),
]
