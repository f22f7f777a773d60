"""Django's error handlers: a page for a person, and a problem document under /api/."""

import sys
from functools import cache

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from kariba_site.api import problems
from kariba_site.api.middleware import is_api
from kariba_site.web.pages import bare_error_page, error_page, in_words
from kariba_site.web.sending import unsent
from kariba_site.web.shell.policy import POLICY


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return problems.bad_request(exception)
    if isinstance(exception, RequestDataTooBig):
        return bare_error_page(400, _("That is too much to send at once. Go back and shorten it."))
    return bare_error_page(400, _("The server cannot read this request. Check the address."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, _("You may not open this page."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answers a failed CSRF check. One of our own forms is offered again, with a new token."""
    if unsent.can_be_offered_again(request):
        why = _("Nothing was sent: the page was too old, or cookies are blocked.")
        return unsent.explain(request, 403, why)
    text = _(
        "Nothing was changed: the form was too old, or cookies are blocked. "
        "Go back, reload the page and try again."
    )
    response = error_page(request, 400, text)  # headed as a fault, and not as a closed page
    response.status_code = 403
    if "HX-Request" in request.headers:  # htmx shows no error page; a reload brings a new token
        response["HX-Refresh"] = "true"
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return problems.not_found()
    return error_page(request, 404, _("There is nothing here, or it is not yours to see."))


def server_error(request: HttpRequest) -> HttpResponse:
    if is_api(request):
        return problems.server_error()
    refusal = problems.as_refusal(error) if (error := sys.exception()) else None
    if refusal and refusal.code == "unavailable":
        return bare_error_page(503, in_words(refusal))
    return bare_error_page(500, _("We made a mistake, and it has been logged. Try again."))


@cache
def busy_page(status: int, text: str) -> HttpResponse:
    """Answers a request that got no thread, and so meets no middleware. Each is rendered once."""
    response = bare_error_page(status, text)
    response["Content-Length"] = len(response.content)
    response["Content-Security-Policy"] = POLICY
    response["Cache-Control"], response["Retry-After"] = "no-store", "2"
    return response
