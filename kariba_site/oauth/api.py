"""Endpoints for the OAuth apps that a user has registered, and those they have authorized."""

from allauth.idp.oidc.models import Client
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Body, Boolean, Json, Text, example, strings
from accounts.models import Token
from kariba_site.oauth import clients, grants

APP = {
    "id": "9b1c0d7e5a3f4c6d8e2f1a0b3c4d5e6f",
    "name": "Pocket Waterhole",
    "redirect_uris": ["org.example.waterhole:/done"],
    "confidential": False,
    "active": True,
    "created_at": "2027-01-07T18:30:00Z",
}


@example(name=APP["name"], redirect_uris=APP["redirect_uris"])
class NewApp(Body):
    name = Text(
        max_length=clients.MAX_NAME_LENGTH,
        help_text="People see it when they are asked to let the app in.",
    )
    redirect_uris = serializers.ListField(
        child=Text(max_length=clients.MAX_URI_LENGTH),
        min_length=1,
        max_length=clients.MAX_URIS,
        help_text="https, http on a loopback address, or a scheme with a dot in it.",
    )
    confidential = Boolean(default=False, help_text="It runs on a server, and can keep a secret.")


@example(**APP)
class App(Answer):
    id = serializers.CharField(help_text="OAuth's `client_id`.")
    name = serializers.CharField()
    redirect_uris = strings()
    confidential = serializers.BooleanField()
    active = serializers.BooleanField(help_text="False once a moderator has switched it off.")
    created_at = serializers.DateTimeField()


@example(**APP, secret=None)
class RegisteredApp(App):
    secret = serializers.CharField(allow_null=True, help_text="`client_secret`. Shown only now.")


@example(
    id="3c9e1f52-7b0a-4d8e-a6c4-5f2d9b8e7a10",
    app_id=APP["id"],
    app_name=APP["name"],
    scopes=["read", "play"],
    created_at="2027-01-07T18:30:00Z",
    used_at="2027-01-09T08:00:00Z",
)
class Grant(Answer):
    id = serializers.CharField()
    app_id = serializers.CharField()
    app_name = serializers.CharField()
    scopes = strings()
    created_at = serializers.DateTimeField()
    used_at = serializers.DateTimeField(help_text="When the app last fetched a token.")


def app_view(app: Client) -> Json:
    return {
        "id": app.id,
        "name": app.name,
        "redirect_uris": app.get_redirect_uris(),
        "confidential": app.type == Client.Type.CONFIDENTIAL,
        "active": clients.is_on(app),
        "created_at": app.created_at,
    }


def grant_view(grant: Token, access: grants.Access | None = None) -> Json:
    return {
        "id": grant.id,
        "app_id": grant.app_id,
        "app_name": clients.name_shown(grant.app) if grant.app else "",
        "scopes": access.scopes if access else grant.scopes.split(),
        "created_at": grant.created_at,
        "used_at": (access or grant).used_at,
    }


class AppsEndpoint(Endpoint):
    @operation("list_apps", scope="account", query=PageQuery, answers={200: page_of(App)})
    def get(self, request: Request, query: Json) -> Response:
        """The OAuth apps that you have registered."""
        return page(request, query, clients.of(self.user), app_view)

    @operation("create_app", scope="account", body=NewApp, answers={201: RegisteredApp})
    def post(self, request: Request, body: Json) -> Response:
        """Register an app, so that people can sign in to it with OAuth."""
        app, secret = clients.register(self.user, **body)
        return Response(app_view(app) | {"secret": secret}, 201)


class AppEndpoint(Endpoint):
    @operation("delete_app", scope="account")
    def delete(self, request: Request, app_id: str) -> None:
        """Delete your app. Everyone is signed out of it."""
        clients.delete(self.user, app_id)


class GrantsEndpoint(Endpoint):
    @operation("list_grants", scope="account", query=PageQuery, answers={200: page_of(Grant)})
    def get(self, request: Request, query: Json) -> Response:
        """The apps that you have let in: one entry for each, however often you did."""
        rows, access = grants.one_for_each_app(self.user), grants.access_by_app(self.user)
        return page(request, query, rows, lambda row: grant_view(row, access.get(row.app_id)))


class GrantEndpoint(Endpoint):
    @operation("revoke_grant", scope="account")
    def delete(self, request: Request, grant_id: str) -> None:
        """Sign an app out on every device. Its tokens, streams, webhooks and pushes end."""
        grants.revoke(self.user, grant_id)


urlpatterns = [
    path("me/apps", AppsEndpoint.as_view()),
    path("me/apps/<str:app_id>", AppEndpoint.as_view()),
    path("me/grants", GrantsEndpoint.as_view()),
    path("me/grants/<str:grant_id>", GrantEndpoint.as_view()),
]
