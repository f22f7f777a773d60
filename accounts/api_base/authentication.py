"""Checks a request's bearer token, and that it has the scope that the route needs."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.auth import bearer, tokens
from accounts.lib.errors import Refusal
from accounts.models import Token, User


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token]:
        scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise Refusal("not_authenticated", _("Send the header `Authorization: Bearer TOKEN`."))
        token = bearer.use(secret.strip())
        return token.user, token


class HasScope(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        handler = getattr(view, str(request.method).lower(), None)
        scope = getattr(handler, "scope", None)
        if scope and not tokens.allows(request.auth, scope):  # type: ignore[arg-type]
            detail = _("This needs a token with the scope `%(scope)s`.") % {"scope": scope}
            raise Refusal("forbidden", detail)
        return True


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = ["token", "oauth2"]

    def get_security_requirement(self, auto_schema: Any) -> list[dict[str, list[Any]]]:
        scope = getattr(auto_schema.view, auto_schema.method.lower()).scope
        return [{"token": []}, *({"oauth2": [each]} for each in tokens.scopes_allowing(scope))]

    def get_security_definition(self, auto_schema: Any) -> list[dict[str, Any]]:
        flow = {
            "authorizationUrl": f"{settings.BASE_URL}/oauth/authorize",
            "tokenUrl": f"{settings.BASE_URL}/oauth/token",
            "refreshUrl": f"{settings.BASE_URL}/oauth/token",
            "scopes": {scope: str(meaning) for scope, meaning in bearer.MEANINGS.items()},
        }
        pkce = {"description": "PKCE with S256 is required.", "flows": {"authorizationCode": flow}}
        return [{"type": "http", "scheme": "bearer"}, {"type": "oauth2", **pkce}]
