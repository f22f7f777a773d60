"""What every page shares. A view parses, calls the service that the API calls, and renders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts import operations, presence
from accounts.lib.errors import CODES, Invalid, Refusal, invalid
from accounts.models import User
from kariba_site.api.problems import as_refusal

View = Callable[..., HttpResponseBase]

GET, POST, FORM = ("GET", "HEAD"), ("POST",), ("GET", "HEAD", "POST")


class Request(HttpRequest):
    """A request from someone who is signed in."""

    user: User


def page(
    methods: Sequence[str] = GET,
    operation: str = "",
    *,
    public: bool = False,
    repeatable: bool = False,
) -> Callable[[View], View]:
    """Declares an uncached page, which performs one of `accounts.operations`.

    A refusal becomes an error page or, after a POST, a message on the page that they were on.
    A form that is sent twice gets its first answer again, without the view. A `repeatable` view
    runs again instead: its service acts once by itself, and its answer is better made afresh.
    """

    def decorate(view: View) -> View:
        @never_cache
        @require_http_methods(list(methods))
        @wraps(view)
        def handle(request: HttpRequest, **route: Any) -> HttpResponseBase:
            if not (public or request.user.is_authenticated):
                return _to_sign_in(request)
            try:
                writes, whole = request.method == "POST", "HX-Request" not in request.headers
                presence.mark_back(request.user, operation, writes=writes, opens_a_page=whole)
                return view(request, **route)
            except Exception as error:
                if not (refusal := as_refusal(error)):
                    raise
            if refusal.code == "unavailable":
                return bare_error_page(503, in_words(refusal))
            if request.method == "POST" and refusal.code != "not_found":
                messages.error(request, in_words(refusal))
                return back(request)
            return error_page(request, CODES[refusal.code][0], in_words(refusal))

        vars(handle).update(public=public, repeatable=repeatable)  # for `sending.middleware`
        return operations.performs(operation, handle) if operation else handle

    return decorate


def user_of(request: HttpRequest) -> User | None:
    """Gives who is signed in, on a page that visitors may see too."""
    return request.user if isinstance(request.user, User) else None


def rate_limited(
    request: Any, fields: Mapping[str, Any] | None = None, operation: str = ""
) -> AbstractContextManager[None]:
    """Runs its block under the rate limits of the page's operation, or of another one."""
    name = operation or request.resolver_match.func.operation
    return operations.rate_limited(name, request, user_of(request), fields or {})


@contextmanager
def faults_on(form: forms.Form) -> Iterator[None]:
    """Shows a refusal as the form's errors. Put before `rate_limited`, it catches that too."""
    try:
        yield
    except Invalid as error:
        for fault in error.faults:
            field = fault.field.rpartition(".")[2]  # a form is flat: `digest.at` is its `at`
            form.add_error(field if field in form.fields else None, fault.detail)
    except Refusal as refusal:
        form.add_error(None, in_words(refusal))


@contextmanager
def not_found_at(field: str) -> Iterator[None]:
    """Blames a field for "not found", since a mistyped name or code is no missing page."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        raise invalid(field, "unknown", refusal.detail) from refusal


def done(request: HttpRequest, text: object, route: str, *args: object) -> HttpResponse:
    """Redirects to a page that says what was done."""
    messages.success(request, str(text))
    return redirect(route, *args)


def back(request: HttpRequest, default: str = "/") -> HttpResponse:
    """Redirects to the form's `next`, or else to the page that the form was on."""
    for url in (request.POST.get("next"), request.headers.get("Referer")):
        if url and url.isprintable() and url_has_allowed_host_and_scheme(url, request.get_host()):
            return HttpResponseRedirect(url)
    return HttpResponseRedirect(default)


def error_page(request: HttpRequest, status: int, text: str) -> HttpResponse:
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return bare_error_page(status, text)
    return render(request, "web/error.html", _error_context(status, text), status=status)


def bare_error_page(status: int, text: str) -> HttpResponse:
    """Renders an error with no user and no query, since the database may be what failed."""
    html = render_to_string("web/error.html", _error_context(status, text))
    return HttpResponse(html, status=status)


def _error_context(status: int, text: str) -> dict[str, object]:
    headings = {
        403: _("This page is closed to you"),
        404: _("Nothing at this waterhole"),
        429: _("Not so fast"),
    }
    heading = headings.get(status, _("Something is wrong"))
    return {"status": status, "heading": heading, "text": text}


def in_words(refusal: Refusal) -> str:
    """Gives a refusal's words, as the API does, but for those that speak of routes or numbers."""
    if isinstance(refusal, Invalid):
        return " ".join(fault.detail for fault in refusal.faults)
    if refusal.extra.get("needs_upgrade"):
        return refusal.detail
    words = {
        "not_found": _("There is nothing here, or it is not yours to see."),
        "stale_turn": _("The match has moved on. Here it is as it stands now."),
        "not_your_turn": _("It is not your turn."),
        "unavailable": _("The server cannot answer just now. Try again in a moment."),
    }
    return words.get(refusal.code, refusal.detail)


def _to_sign_in(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:  # or the sign-in page would land inside this one
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return redirect_to_login(request.get_full_path() if request.method in GET else "/")
