"""Failed deliveries, registration codes, the notice and apps."""

from uuid import UUID

from allauth.idp.oidc.models import Client
from django import forms
from django.conf import settings
from django.db.models import F, Value
from django.http import Http404, HttpRequest, HttpResponse

from accounts.models import Letter, User
from games.notifications.models import Delivery
from kariba_site.moderation import operations
from kariba_site.moderation.panel.pages import Reason, Routes, action, paged, show
from kariba_site.oauth import clients


class NewNotice(Reason):
    text = forms.CharField(max_length=300, required=False)


class NewCode(Reason):
    uses = forms.IntegerField(min_value=1, max_value=1000)
    days = forms.IntegerField(min_value=1, max_value=365)


class Switch(Reason):
    on = forms.BooleanField(required=False)


def overview(request: HttpRequest) -> HttpResponse:
    facts = {"notice": operations.notice(), "registration": settings.REGISTRATION}
    return show(request, "operations", "Operations", **facts)


def failed(request: HttpRequest) -> HttpResponse:
    """Addresses stay out of sight: a webhook's is a secret."""
    shared = ("id", "finished_at", "error")
    deliveries = Delivery.objects.filter(status="failed").values(
        *shared,
        what=F("notification__type"),
        way=F("channel"),
        name=F("notification__user__username"),
    )
    letters = Letter.objects.filter(status="failed").values(
        *shared, what=F("kind"), way=Value("email"), name=F("user__username")
    )
    rows = deliveries.union(letters, all=True).order_by("-finished_at")
    return show(request, "failed", "Failed deliveries", **paged(request, rows))


def apps(request: HttpRequest) -> HttpResponse:
    typed = request.GET.get("q", "").replace("\0", "")
    found = Client.objects.filter(name__icontains=typed).select_related("owner")
    return show(request, "apps", "Apps", q=typed, **paged(request, found.order_by("-created_at")))


@action(NewNotice)
def set_notice(request: HttpRequest, me: User, text: str, reason: str) -> str:
    operations.set_notice(me, text, reason)
    return "The notice is up." if text else "The notice is down."


@action(NewCode)
def issue_code(request: HttpRequest, me: User, uses: int, days: int, reason: str) -> str:
    return f"The code is {operations.issue_code(me, uses, days, reason)}. It is shown only now."


@action(forms.Form)
def retry(request: HttpRequest, me: User, delivery_id: UUID) -> str:
    operations.retry(me, delivery_id)
    return "It will be tried again."


@action(Switch)
def switch(request: HttpRequest, me: User, app_id: str, reason: str, on: bool) -> str:
    if not (app := clients.find(app_id)):
        raise Http404
    operations.switch_app(me, app, reason, on=on)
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
