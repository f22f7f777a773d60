"""The Family page's forms."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from kariba_site.web.account.common import FinalForm, ProofForm
from kariba_site.web.forms import Form, password_field


class ChildForm(Form):
    username = forms.CharField(
        label=_("The child's name"),
        help_text=_("A nickname is best. Only its friends and clubs see it."),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )
    password = password_field(
        _("The child's password"), new=True, help_text=_("A few words make a good one.")
    )


class PasswordForm(ProofForm):
    new_password = password_field(_("The child's new password"), new=True)
    field_order = ["new_password"]


class ReleaseForm(FinalForm):
    invitation = forms.CharField(label=_("Invitation code"), max_length=64)
    field_order = ["invitation"]

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(user, *args, **options)
        if settings.REGISTRATION != "invite":
            del self.fields["invitation"]
