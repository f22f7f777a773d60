"""Makes every form act once, for the person it was shown to, however often it is sent."""

import base64
import logging
import re
import time
from http import HTTPStatus
from http.cookies import SimpleCookie
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from games.engine.payloads import Json
from kariba_site.web.pages import back
from kariba_site.web.sending import keys, submissions, typed, unsent

SHOWN_AGAIN_SECONDS = 600  # an answer may sign a browser in, or show a secret
LARGEST_ANSWER = 4 * 1024 * 1024
REFUSED = "refused"  # a cookie: the secret of the form whose content the next page should get back
REFILL_SECONDS = 60

logger = logging.getLogger(__name__)


class SendOnce(MiddlewareMixin):
    """Answers a repeated form as the first one was answered, cookies and all.

    It stands outside the middleware for sessions, CSRF and messages, so as to see their cookies.
    """

    def process_view(self, request: Any, view: object, *_route: object) -> HttpResponse | None:
        if not _is_our_form(request):
            return None
        user = keys.user_of(request)
        is_theirs = keys.was_shown_to(request, user) or keys.was_shown_to(request, None)
        if user and not is_theirs:
            return _refuse_for_another(request, user.username)
        if is_theirs and keys.is_from_our_page(request) and request.META.get("CSRF_COOKIE"):
            request.csrf_processing_done = True  # signing in elsewhere outdates a page's token
        if not getattr(view, "repeatable", False) and (earlier := _claim(request)):
            return earlier  # which may be what signed them out
        return None if is_theirs or _is_for_visitors(view) else _refuse_signed_out(request)

    def process_response(self, request: Any, response: Any) -> Any:
        if cookies := getattr(request, "repeated_cookies", None):
            response.cookies = cookies  # without the removal of a session that the first replaced
        try:
            if secret := getattr(request, "claimed_form", None):
                _settle(request, response, secret)
            elif request.method == "GET" and REFUSED in request.COOKIES:
                _refill(request, response)
        except Error:  # the work is done, so its answer must still go out
            logger.warning("A form's answer was not kept or not found.", exc_info=True)
        return response


def _is_our_form(request: HttpRequest) -> bool:
    if request.method != "POST" or re.match(settings.CORS_URLS_REGEX, request.path_info):
        return False
    is_foreign = "Origin" in request.headers and not keys.is_from_our_page(request)
    return not is_foreign and keys.FIELD in request.POST


def _is_for_visitors(view: object) -> bool:
    return getattr(view, "public", False) or getattr(view, "operation", "") == "log_out"


def _claim(request: Any) -> HttpResponse | None:
    """Gives what a repeat gets. None means that this request is the one to act."""
    secret = keys.secret_of(request)
    try:
        if answer := submissions.claim(secret):
            return _repeat(request, answer)
    except submissions.StillWorking:
        text = _("This was sent a moment ago, and the server is still working on it.")
        if unsent.is_script(request):
            return unsent.in_plain_words(503, text)
        return unsent.explain(request, 503, text)
    request.claimed_form = secret
    return None


def _refuse_signed_out(request: HttpRequest) -> HttpResponse:
    text = _("Nothing was sent, because you are signed out. Sign in, and then send it again.")
    return unsent.explain(request, 403, text, sign_in=True)


def _refuse_for_another(request: HttpRequest, name: str) -> HttpResponse:
    text = _(
        "Nothing was sent: that page was opened under another account, "
        "and you are now signed in as %(name)s."
    )
    return unsent.explain(request, 403, text % {"name": name}, sign_in=True)


def _settle(request: HttpRequest, response: Any, secret: str) -> None:
    """Keeps the answer. After an error status nothing was done, so the form may act next time."""
    if (
        response.status_code >= HTTPStatus.BAD_REQUEST
        or response.streaming
        or len(response.content) > LARGEST_ANSWER
    ):
        submissions.release(secret)
        return
    answer: Json = {}
    said = messages.get_messages(request)
    if "Location" in response and any(each.level == messages.ERROR for each in said):
        answer |= {"action": request.path, "typed": typed.typed_in(request)}
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(
            REFUSED, secret, REFILL_SECONDS, secure=secure, httponly=True, samesite="Lax"
        )
    set_now = {name: each.value for name, each in response.cookies.items()}
    answer |= {
        "at": time.time(),
        "browsers": [_browser(request.COOKIES), _browser(request.COOKIES | set_now)],
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [[name, each.value, dict(each)] for name, each in response.cookies.items()],
        "content": base64.b64encode(response.content).decode(),
    }
    submissions.keep(secret, answer, keys.user_of(request))


def _repeat(request: Any, answer: Json) -> HttpResponse:
    """Gives the first answer again, to the browser that it was meant for and only for a while."""
    is_fresh = time.time() - answer["at"] < SHOWN_AGAIN_SECONDS
    if not (is_fresh and _browser(request.COOKIES) in answer["browsers"]):
        if unsent.is_script(request):
            return HttpResponse(status=204)
        messages.info(request, _("This form was sent before, so nothing more was done."))
        return back(request)
    request.repeated_cookies = cookies = SimpleCookie()
    for name, value, attributes in answer["cookies"]:
        cookies[name] = value
        cookies[name].update(attributes)
    content = base64.b64decode(answer["content"])
    return HttpResponse(content, status=answer["status"], headers=answer["headers"])


def _browser(cookies: dict[str, str]) -> list[str]:
    names = (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)
    return [cookies.get(name, "") for name in names]


def _refill(request: HttpRequest, response: Any) -> None:
    """Gives a refused form its content back, on the page that the refusal led to."""
    is_page = response.get("Content-Type", "").startswith("text/html") and not response.streaming
    if response.status_code != HTTPStatus.OK or not is_page or unsent.is_script(request):
        return
    response.delete_cookie(REFUSED, samesite="Lax")
    answer = submissions.answer_to(request.COOKIES[REFUSED])
    if answer and "typed" in answer and _browser(request.COOKIES) in answer["browsers"]:
        response.content = typed.refill(
            response.text, request.path, answer["action"], answer["typed"]
        )
