"""What the pages' forms share: fields, reading what was posted, and surviving a double tap."""

import json
import secrets
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils.translation import gettext as _

from accounts import idempotency
from accounts.auth import passwords
from accounts.lib.errors import invalid
from kariba_site.web.pages import Request

NOT_CONTENT = ("csrfmiddlewaretoken", "entropy", "read")  # may differ between two taps


class Form(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"label_suffix": ""})


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def password_field(label: Any, *, new: bool = False, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password" if new else "current-password"})
    return forms.CharField(
        label=label, max_length=passwords.MAX_LENGTH, strip=False, widget=widget, **options
    )


def email_field(label: Any, **options: Any) -> forms.EmailField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.EmailField(label=label, max_length=254, widget=widget, **options)


def new_key() -> str:
    """Makes the `key` that a form carries for `once`."""
    return secrets.token_urlsafe(16)


def once(request: Request, make: Callable[[], object]) -> str:
    """Runs `make` once for a double tap. The same form with other content is a new request."""
    if not request.POST.get("key"):
        return str(make())
    content = sorted(each for each in request.POST.lists() if each[0] not in NOT_CONTENT)
    return idempotency.once(request.user, f"{request.path} {json.dumps(content)}", None, make)


def to_table(match_id: UUID | str) -> HttpResponse:
    return HttpResponseRedirect(f"/matches/{match_id}")


def number_in(fields: QueryDict, name: str) -> int:
    text = fields.get(name, "")
    if not (text.isdecimal() and len(text) < 10):
        raise invalid(name, "invalid", _("This page is out of date. Please try again."))
    return int(text)


def username_field(label: Any, max_length: int = 150, **options: Any) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "username", "autocapitalize": "none"})
    return forms.CharField(label=label, max_length=max_length, widget=widget, **options)


def code_field(label: Any, inputmode: str = "text", **options: Any) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "one-time-code", "inputmode": inputmode})
    return forms.CharField(label=label, max_length=64, widget=widget, **options)
