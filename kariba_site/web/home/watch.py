"""The page of public matches that are being played, to pick one to watch."""

from django.http import HttpResponse
from django.shortcuts import render

from games import selectors
from kariba_site.web.home.lists import match_rows, page_of
from kariba_site.web.pages import Request, page


@page(operation="list_watch")
def watch(request: Request) -> HttpResponse:
    found = page_of(request, selectors.to_watch(request.user))
    context = {"rows": match_rows(found, request.user), "page": found}
    return render(request, "web/home/watch.html", context)
