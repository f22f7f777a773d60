"""A form's key, which names one showing of the form and whom it was shown to.

This library's `{% csrf_token %}` takes the place of Django's in every template, and adds the key.
"""

import json
import secrets

from django import template
from django.conf import settings
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.html import format_html

from accounts.models import User

FIELD = "form_key"
NOT_CONTENT = ("csrfmiddlewaretoken", "entropy", "read")  # may differ between two taps

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    if not (request := getattr(context, "request", None)):
        return ""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="{}" value="{}">',
        context.get("csrf_token") or get_token(request),  # the former is made once for a page
        FIELD,
        new_key(user_of(request)),
    )


def new_key(reader: User | None) -> str:
    return _signed(secrets.token_hex(16), reader)


def was_shown_to(request: HttpRequest, reader: User | None) -> bool:
    """Says whether the posted form was shown to this user or, for None, to a visitor."""
    key = request.POST.get(FIELD, "")
    return constant_time_compare(key, _signed(key.partition(".")[0], reader))


def secret_of(request: HttpRequest) -> str:
    """Digests the form's address, key and content: with other content it is another request."""
    content = sorted(each for each in request.POST.lists() if each[0] not in NOT_CONTENT)
    sent = json.dumps([request.get_full_path(), content])
    return salted_hmac("form secret", sent, algorithm="sha256").hexdigest()


def is_from_our_page(request: HttpRequest) -> bool:
    """Says whether the browser vouches that a page of this site sent the request."""
    ours = (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS)
    return request.headers.get("Origin") in ours


def user_of(request: HttpRequest) -> User | None:
    user = getattr(request, "user", None)
    return user if isinstance(user, User) else None


def _signed(nonce: str, reader: User | None) -> str:
    signature = salted_hmac("form key", f"{nonce} {reader and reader.pk}", algorithm="sha256")
    return f"{nonce}.{signature.hexdigest()[:32]}"
