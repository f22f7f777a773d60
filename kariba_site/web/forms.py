"""What the pages' forms share: fields, and reading what was posted."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils.translation import gettext as _

from accounts.auth import passwords
from accounts.lib.errors import invalid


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
