"""The forms for a club's texts, for opening a table in it, and for reporting it."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from games.clubs.models import MAX_ABOUT_LENGTH, MAX_NAME_LENGTH, MAX_NOTICE_LENGTH
from games.engine.settings import Settings
from kariba_site.web.forms import Form
from kariba_site.web.home.forms import NewMatchForm
from kariba_site.web.room.reporting import ReportForm

VISIBILITIES = [
    ("private", _("Private: only people with the link can join")),
    ("public", _("Public: anyone can find it and join")),
]


def _text_box(most: int) -> forms.Textarea:
    return forms.Textarea({"rows": 3, "dir": "auto", "maxlength": most})


class ClubForm(Form):
    name = forms.CharField(
        label=_("The club's name"),
        widget=forms.TextInput({"dir": "auto", "maxlength": MAX_NAME_LENGTH}),
    )
    about = forms.CharField(
        label=_("A few words about it (optional)"),
        required=False,
        widget=_text_box(MAX_ABOUT_LENGTH),
    )
    visibility = forms.ChoiceField(
        label=_("Who may join?"), choices=VISIBILITIES, initial="private", widget=forms.RadioSelect
    )


class NoticeForm(Form):
    notice = forms.CharField(
        label=_("Pinned notice"),
        help_text=_("It stands at the top of the club's page. Empty the box to take it down."),
        required=False,
        widget=_text_box(MAX_NOTICE_LENGTH),
    )


class TableForm(NewMatchForm):
    """A new match's form, without bots or a public table: a club's table is for its members."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        del self.fields["level"], self.fields["public"]
        self.fields["invite"].help_text = _("Put commas between names. Any member can join too.")

    def settings(self, guests: int = 0) -> Settings:
        self.cleaned_data["public"] = False
        return super().settings(guests)


class ClubReportForm(ReportForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields = {name: self.fields[name] for name in ("reason", "text")}
        reason: Any = self.fields["reason"]
        reason.choices = [each for each in reason.choices if each[0] != "stalling"]
