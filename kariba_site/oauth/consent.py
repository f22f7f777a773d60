"""The page where a person authorizes an app."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from allauth.idp.oidc.views import AuthorizationView
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from oauthlib.common import add_params_to_uri

from accounts.auth.bearer import MEANINGS
from kariba_site.oauth import clients
from kariba_site.oauth.parameters import only

QUERY = (
    *("client_id", "redirect_uri", "response_type", "scope", "state", "nonce"),
    *("code_challenge", "code_challenge_method", "ui_locales"),
)
FORM = ("request", "scopes", "action", "csrfmiddlewaretoken")
SIGN_IN_AGAIN = "sign_in_again"  # a key of the session: the request that waits for a new sign-in


class ConsentPage(AuthorizationView):  # type: ignore[misc]
    template_name = "oauth/consent.html"
    http_method_names = ["get", "post"]

    def dispatch(self, request: Any) -> Any:
        prompts = " ".join(request.GET.getlist("prompt")).split()
        self.silent = "none" in prompts
        request.GET, request.POST = only(request.GET, QUERY), only(request.POST, FORM)
        request.META["QUERY_STRING"] = request.GET.urlencode()
        app = clients.find(request.GET.get("client_id", ""))
        if app is None or not clients.is_offered(app):
            return _refusal(request, _("This app is unknown here, or has been switched off."))
        if request.method == "POST" and not request.POST.get("request"):
            return _refusal(request, _("The form is incomplete. Start again from the app."))
        try:
            urlsplit(request.GET.get("redirect_uri", ""))
        except ValueError:
            return _refusal(request, _("The app's address is malformed."))
        asked = request.GET.getlist("redirect_uri")
        if not all(clients.has_redirect(app, uri) for uri in asked):
            return _refusal(
                request, _("The app asks to send you to an address that it has not registered.")
            )
        if _must_sign_in_again(request, prompts):
            return redirect_to_login(request.get_full_path())
        self.app = app
        response = super().dispatch(request)
        if response.status_code == 200 and not hasattr(response, "template_name"):
            response.status_code = 400  # allauth's page of error
        if sent_to := response.get("Location"):
            response["Location"] = _explained(sent_to, app.get_scopes())
        return response

    def get_form(self, form_class: Any = None) -> Any:
        """Lists the scopes as the settings do. allauth would sort them by their words."""
        form = super().get_form(form_class)
        asked = dict(form.fields["scopes"].choices)
        form.fields["scopes"].choices = [(each, asked[each]) for each in MEANINGS if each in asked]
        return form

    def get_initial(self) -> dict[str, Any]:
        """Leaves `account` unticked for an app that nobody answers for."""
        ticked = [each for each in self._scopes if self.app.owner_id or each != "account"]
        return {**super().get_initial(), "scopes": ticked}

    def render_to_response(self, context: dict[str, Any]) -> Any:
        """Shows the form, or sends an error to the app, whose address allauth has checked."""
        asked = self._request_info
        if not re.fullmatch(r"[\w-]{43}", asked.get("code_challenge") or "", re.ASCII):
            return _send_back(asked, "invalid_request", "Send a code_challenge made with S256.")
        if self.silent:
            return _send_back(asked, "consent_required", "The person is always asked.")
        destination = clients.destination_of(asked["redirect_uri"])
        return super().render_to_response(context | {"destination": destination})


def _must_sign_in_again(request: HttpRequest, prompts: list[str]) -> bool:
    """Holds a request with `prompt=login` until a sign-in, even if `prompt` is then left out."""
    challenge = request.GET.get("code_challenge", "")[:128]
    if "login" in prompts and request.user.is_authenticated:
        request.session[SIGN_IN_AGAIN] = challenge
    return bool(request.session.get(SIGN_IN_AGAIN) == challenge)


def _explained(location: str, allowed: list[str]) -> str:
    """Adds the scopes that the app may ask for to an `invalid_scope`, which comes bare."""
    sent = parse_qs(urlsplit(location).query)
    if sent.get("error") != ["invalid_scope"] or "error_description" in sent:
        return location
    words = f"This app may ask for: {' '.join(allowed)}."
    return str(add_params_to_uri(location, [("error_description", words)]))


def _refusal(request: HttpRequest, description: str) -> HttpResponse:
    return render(request, "idp/oidc/error.html", {"why": description}, status=400)


def _send_back(asked: dict[str, Any], error: str, description: str) -> HttpResponse:
    answer = {"error": error, "error_description": description, "state": asked.get("state")}
    sent = [(name, value) for name, value in answer.items() if value]
    location = add_params_to_uri(asked["redirect_uri"], sent)
    return HttpResponse(status=302, headers={"Location": location})  # the scheme may be an app's
