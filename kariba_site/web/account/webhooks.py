"""One's webhooks, and how their deliveries went."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts import preferences
from accounts.lib import send_errors
from games.notifications import origins, webhooks
from games.notifications.models import Webhook
from kariba_site.web.account.common import show
from kariba_site.web.account.notifications import TYPE_NAMES
from kariba_site.web.forms import Form, posted
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, page, rate_limited

DELIVERIES_SHOWN = 30
FORMATS = {"discord": "Discord", "slack": "Slack", "standard": _("My own program (signed JSON)")}


class WebhookForm(Form):
    url = forms.CharField(
        label=_("The webhook's address"),
        max_length=2000,
        widget=forms.URLInput({"placeholder": "https://", "autocomplete": "off"}),
    )
    format = forms.ChoiceField(label=_("It leads to"), choices=list(FORMATS.items()))


@page(FORM, operation="create_webhook")
def listing(request: Request) -> HttpResponse:
    form = WebhookForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            made = webhooks.create(
                request.user, form.cleaned_data["url"], form.cleaned_data["format"]
            )
            return _show_one(request, made, secret=made.secret)
    rows = [(row, origins.of(row)) for row in webhooks.of(request.user)]
    return show(request, "webhooks", form=form, webhooks=rows)


@page(operation="get_webhook")
def one(request: Request, webhook_id: UUID) -> HttpResponse:
    return _show_one(request, webhooks.find(request.user, webhook_id))


@page(POST, operation="test_webhook")
def send_test(request: Request, webhook_id: UUID) -> HttpResponse:
    with rate_limited(request):
        webhooks.send_test(request.user, webhook_id)
    return done(request, gettext("A test is on its way."), "webhook", webhook_id)


@page(POST, operation="change_webhook")
def switch(request: Request, webhook_id: UUID) -> HttpResponse:
    with rate_limited(request):
        webhooks.set_active(request.user, webhook_id, active=request.POST.get("active") == "on")
    return done(request, gettext("Saved."), "webhook", webhook_id)


@page(POST, operation="change_webhook")
def choose_types(request: Request, webhook_id: UUID) -> HttpResponse:
    with rate_limited(request):
        webhooks.set_types(request.user, webhook_id, request.POST.getlist("types") or None)
    return done(request, gettext("Saved."), "webhook", webhook_id)


@page(POST, operation="delete_webhook")
def delete(request: Request, webhook_id: UUID) -> HttpResponse:
    webhooks.delete(request.user, webhook_id)
    return done(request, gettext("The webhook is deleted."), "webhooks")


def _show_one(request: Request, webhook: Webhook, secret: str = "") -> HttpResponse:
    newest = webhook.deliveries.select_related("notification").order_by("-created_at", "id")
    names = {**TYPE_NAMES, "test": _("A test")}
    rows = [
        (each, names.get(each.notification.type), send_errors.translated(each.error))
        for each in newest[:DELIVERIES_SHOWN]
    ]
    shown = {"webhook": webhook, "format": FORMATS[webhook.format], "deliveries": rows}
    types = [(kind, TYPE_NAMES[kind]) for kind in preferences.of(request.user)["channels"]]
    made_by = origins.of(webhook)
    return show(
        request, "webhook", "webhooks", secret=secret, types=types, made_by=made_by, **shown
    )
