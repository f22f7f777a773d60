"""`POST /oauth/register`: an app registers itself, with no account (RFC 7591)."""

from typing import Any

from allauth.idp.oidc.views import ClientRegistrationView
from django.http import HttpRequest, JsonResponse
from django.utils import translation

from accounts import operations
from accounts.lib.api.codec import from_json
from accounts.lib.errors import Invalid, Refusal, invalid
from kariba_site.oauth import clients
from kariba_site.oauth.parameters import without_habitual

OPERATION = operations.declared("oauth_register")
TEXTS = ("client_name", "scope", "token_endpoint_auth_method")
LISTS = ("redirect_uris", "grant_types", "response_types")
NEEDED = {"grant_types": "authorization_code", "response_types": "code"}


class RegistrationView(ClientRegistrationView):  # type: ignore[misc]
    """allauth reads the request and words the answer. What is stored is `clients`' business.

    Every such app is public and gets the code flow with refresh tokens, whatever else it asks
    for. The answer says so, as section 3.2.1 allows. Other metadata is ignored, and never fetched.
    """

    @translation.override("en")  # a description is ASCII, for the app's author (section 3.2.2)
    def post(self, request: HttpRequest) -> Any:
        try:
            response = super().post(request)
        except Invalid as refusal:
            about_uris = refusal.faults[0].field == "redirect_uris"
            code = "invalid_redirect_uri" if about_uris else "invalid_client_metadata"
            response = _error(400, code, refusal)
        except Refusal as refusal:
            response = _error(429, "temporarily_unavailable", refusal)
            response["Retry-After"] = refusal.extra["retry_after"]
        response["Cache-Control"] = "no-store"
        return response

    def _get_client_metadata(self) -> dict[str, Any]:
        given = from_json(self.request.body)
        if not isinstance(given, dict):
            raise invalid("body", "invalid", "Send a JSON object.")
        known = {name: given[name] for name in (*TEXTS, *LISTS) if given.get(name) is not None}
        for name, value in known.items():
            _check(name, value)
        scope = without_habitual(known.get("scope", ""))
        return known | {"scope": scope, "token_endpoint_auth_method": "none"}

    def _form_valid(self, form: Any, **_asked: Any) -> JsonResponse:
        """Stands in for allauth's, which hashes two unused secrets inside a write transaction."""
        asked = form.cleaned_data
        with operations.rate_limited(OPERATION, self.request, None, {}):
            app = clients.register_unowned(
                asked["client_name"], asked["redirect_uris"], asked["scope"]
            )
        return JsonResponse(self._serialize_client(app, form, ""), status=201)


def _check(name: str, value: object) -> None:
    """Checks a field's type, since allauth's form would read a number as text, or text as JSON."""
    if name in TEXTS:
        if not isinstance(value, str):
            raise invalid(name, "invalid", "Send a string.")
    elif not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
        raise invalid(name, "invalid", "Send an array of strings.")
    elif name in NEEDED and NEEDED[name] not in value:
        raise invalid(name, "invalid", f"Only `{NEEDED[name]}` signs people in here.")


def _error(status: int, code: str, refusal: Refusal) -> JsonResponse:
    return JsonResponse({"error": code, "error_description": refusal.detail}, status=status)
