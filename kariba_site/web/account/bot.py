"""The settings page that marks one's account as a bot's."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from games.services import bot_accounts
from kariba_site.users import profile
from kariba_site.web.account.common import show
from kariba_site.web.forms import Form, posted
from kariba_site.web.pages import FORM, Request, done, faults_on, page, rate_limited


class BotForm(Form):
    sure = forms.BooleanField(label=_("I understand that this cannot be undone"))


@page(FORM, operation="become_bot")
def become_bot(request: Request) -> HttpResponse:
    form = BotForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            profile.become_bot(request.user)
            return done(request, gettext("This is a bot's account."), "become_bot")
    obstacle = "" if request.user.is_bot else bot_accounts.why_not(request.user)
    command = f'KARIBA_TOKEN=… kariba connect {settings.BASE_URL} "python3 mine.py"'
    return show(request, "bot", "tokens", form=form, obstacle=obstacle, command=command)
