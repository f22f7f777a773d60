"""Django's middleware for pages. The API passes it by, so no cookie ever signs a call in."""

from typing import Any

from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest
from django.middleware.csrf import CsrfViewMiddleware
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin


class ForPages(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        if request.path_info.startswith("/api/"):
            return self.get_response(request)
        return super().__call__(request)


class Sessions(ForPages, SessionMiddleware):
    pass


class Locale(ForPages, LocaleMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        response = super().process_response(request, response)
        translation.deactivate()  # this thread's next request may be the API's
        return response


class Csrf(ForPages, CsrfViewMiddleware):
    pass


class Authentication(ForPages, AuthenticationMiddleware):
    pass


class Messages(ForPages, MessageMiddleware):
    pass
