"""The page that lists bots' accounts, to invite one from."""

from django.http import HttpResponse
from django.shortcuts import render

from games.services import bot_accounts
from kariba_site.web.home.lists import page_of
from kariba_site.web.pages import Request, page


@page(operation="list_bots")
def bots(request: Request) -> HttpResponse:
    found = page_of(request, bot_accounts.listed(request.user))
    return render(request, "web/home/bots.html", {"page": found})
