"""What the pages' forms share."""

from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from accounts.auth import passwords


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
