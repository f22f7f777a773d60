"""The routes that OAuth libraries call. They speak forms and OAuth's errors, unlike our API."""

import json
import re
from typing import Any

from allauth.idp.oidc import views
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from oauthlib.oauth2 import MismatchingRedirectURIError

from accounts.auth.allauth_internals import extract_basic_auth
from accounts.auth.bearer import MEANINGS, secrets_matching
from kariba_site.oauth import clients, grants
from kariba_site.oauth.parameters import only

APP = ("client_id", "client_secret")
EXCHANGE = (*APP, "grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "scope")
AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]
VERIFIER = re.compile(r"[\w.~-]{43,128}", re.ASCII)  # RFC 7636, 4.1


@csrf_exempt
@require_POST
def token(request: Any) -> Any:
    request.POST = only(request.POST, EXCHANGE)
    if (kind := request.POST.get("grant_type")) not in clients.GRANT_TYPES:
        detail = "Send a form whose grant_type is authorization_code or refresh_token."
        return _error("unsupported_grant_type" if kind else "invalid_request", detail)
    if refusal := _malformed(request):
        return refusal
    response = _exchange(request)
    code = secrets_matching(request.POST.get("code", "")).first()
    if code and code.data.get("reused"):  # someone else may hold its tokens
        grants.end(code.user_id, code.get_grant_id())
    return _corrected(request, response)


@transaction.atomic
def _exchange(request: HttpRequest) -> Any:
    refresh = None
    if request.POST["grant_type"] == "refresh_token":
        refresh = secrets_matching(request.POST.get("refresh_token", "")).first()
        if refresh and not grants.lock(refresh):
            return _error("invalid_grant", "This grant has ended. Sign in again.")
    response = views.token(request)
    if response.status_code == 200:
        fresh = secrets_matching(json.loads(response.content)["refresh_token"]).get()
        if refresh:
            grants.pass_on_scopes(refresh, fresh)
            grants.note_spent(refresh)
        grants.note_issue(fresh)
        clients.note_use(fresh.client_id)
    elif refresh and grants.is_replayed(refresh) and response.status_code != 401:
        grants.end(refresh.user_id, refresh.get_grant_id())
    return response


@csrf_exempt
@require_POST
def revoke(request: Any) -> Any:
    """Ends the whole grant of either kind of token, so `token_type_hint` is not needed."""
    request.POST = only(request.POST, (*APP, "token"))
    if refusal := _malformed(request):
        return refusal
    secret = secrets_matching(request.POST.get("token", "")).first()
    with transaction.atomic():
        if secret:
            grants.lock(secret)  # before its secrets, as a refresh does
        response = views.revoke(request)
        if secret and not secrets_matching(request.POST["token"]).exists():
            grants.end(secret.user_id, secret.get_grant_id())
    caller = extract_basic_auth(request.headers)[0] or request.POST.get("client_id")
    if response.status_code == 200 and secret and secret.client_id != caller:  # RFC 7009, 2.1
        return _error("invalid_grant", "This token was given to another app.")
    return _corrected(request, response)


@require_safe
def discovery(request: HttpRequest) -> JsonResponse:
    base = settings.BASE_URL
    return JsonResponse(
        {
            "issuer": base,
            "authorization_endpoint": f"{base}/oauth/authorize",
            "token_endpoint": f"{base}/oauth/token",
            "revocation_endpoint": f"{base}/oauth/revoke",
            "registration_endpoint": f"{base}/oauth/register",
            "jwks_uri": f"{base}/.well-known/jwks.json",
            "scopes_supported": list(MEANINGS),
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": clients.GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "prompt_values_supported": ["none", "login", "consent", "select_account"],
            "ui_locales_supported": list(dict(settings.LANGUAGES)),
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
        }
    )


def _malformed(request: HttpRequest) -> JsonResponse | None:
    if request.META.get("QUERY_STRING"):
        return _error("invalid_request", "Send parameters in the body, not in the address.")
    if "\0" in (extract_basic_auth(request.headers)[0] or ""):
        return _error("invalid_request", "The Authorization header is malformed.")
    if any(len(values) > 1 for _, values in request.POST.lists()):
        return _error("invalid_request", "Send each parameter once.")
    if not all(map(VERIFIER.fullmatch, request.POST.getlist("code_verifier"))):
        return _error("invalid_request", "A code_verifier is 43 to 128 of A-Z a-z 0-9 - . _ ~")
    return None


def _corrected(request: HttpRequest, response: Any) -> Any:
    """Corrects oauthlib's errors where they differ from RFC 6749, section 5.2."""
    if response.status_code == 401 and "Authorization" in request.headers:
        response["WWW-Authenticate"] = 'Basic realm="Kariba"'
    mismatch = MismatchingRedirectURIError.description
    if response.status_code == 400 and mismatch in response.text:
        return _error("invalid_grant", mismatch)
    return response


def _error(code: str, description: str) -> JsonResponse:
    return JsonResponse({"error": code, "error_description": description}, status=400)
