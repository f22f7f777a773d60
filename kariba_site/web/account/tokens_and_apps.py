"""The settings pages for personal tokens and OAuth apps."""

from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.auth.bearer import MEANINGS
from accounts.auth.tokens import SCOPES
from accounts.models import Token
from accounts.services import personal_tokens
from kariba_site.oauth import clients, grants
from kariba_site.web.account.common import show, warn_of_unknown_origins
from kariba_site.web.forms import Form, posted
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, page, rate_limited


class TokenForm(Form):
    name = forms.CharField(label=_("What it is for"), max_length=personal_tokens.MAX_NAME_LENGTH)
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"),
        choices=[(scope, MEANINGS[scope]) for scope in SCOPES],
        initial=["read"],
        widget=forms.CheckboxSelectMultiple,
    )


class AppForm(Form):
    name = forms.CharField(label=_("The app's name"), max_length=60)
    redirect_uris = forms.CharField(
        label=_("Redirect addresses, one on each line"), widget=forms.Textarea({"rows": 2})
    )
    confidential = forms.BooleanField(
        label=_("It runs on a server, and can keep a secret"), required=False
    )

    def clean_redirect_uris(self) -> list[str]:
        return str(self.cleaned_data["redirect_uris"]).split()


@page(FORM, operation="create_token")
def tokens(request: Request) -> HttpResponse:
    form, secret = TokenForm(posted(request)), ""
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            secret = personal_tokens.create(request.user, **form.cleaned_data).secret
            form = TokenForm()
    rows = _with_scopes(personal_tokens.of(request.user))
    return show(request, "tokens", form=form, secret=secret, tokens=rows)


@page(POST, operation="revoke_token")
def revoke_token(request: Request, token_id: UUID) -> HttpResponse:
    personal_tokens.revoke(request.user, token_id)
    return done(request, gettext("The token no longer works."), "tokens")


@page(FORM, operation="create_app")
def apps(request: Request) -> HttpResponse:
    form, made, secret = AppForm(posted(request)), None, None
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            made, secret = clients.register(request.user, **form.cleaned_data)
            form = AppForm()
    own = [(app, clients.is_on(app)) for app in clients.of(request.user)]
    let_in = _let_in(request)
    return show(request, "apps", form=form, made=made, secret=secret, apps=own, grants=let_in)


@page(POST, operation="delete_app")
def delete_app(request: Request, app_id: str) -> HttpResponse:
    clients.delete(request.user, app_id)
    return done(request, gettext("The app is deleted."), "apps")


@page(POST, operation="revoke_grant")
def revoke_grant(request: Request, grant_id: UUID) -> HttpResponse:
    grants.revoke(request.user, str(grant_id))
    warn_of_unknown_origins(request)
    return done(request, gettext("The app is signed out."), "apps")


def _let_in(request: Request) -> list[tuple[Token, str, grants.Access, list[object]]]:
    by_app = grants.access_by_app(request.user)
    return [
        (row, clients.name_shown(row.app), access, [MEANINGS[scope] for scope in access.scopes])
        for row in grants.one_for_each_app(request.user)
        if (access := by_app.get(row.app_id))
    ]


def _with_scopes(rows: QuerySet[Token]) -> list[tuple[Token, list[object]]]:
    return [(row, [MEANINGS.get(scope, scope) for scope in row.scopes.split()]) for row in rows]
