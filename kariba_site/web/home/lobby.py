"""Public matches: the lobby of those that wait, finding one there, and those to watch."""

from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from accounts import operations
from games import selectors
from games.services import pairing
from kariba_site.web import tournament_links
from kariba_site.web.forms import to_table
from kariba_site.web.home.forms import LobbyFilter
from kariba_site.web.home.lists import match_rows, page_of
from kariba_site.web.pages import FORM, Request, faults_on, page, rate_limited

FIND_MATCH = operations.declared("find_match")


@page(FORM, operation="list_lobby")
def lobby(request: Request) -> HttpResponse:
    """Both buttons post the filters, so one that was changed but not yet applied counts too."""
    posted = request.method == "POST"
    form = LobbyFilter(request.POST if posted else request.GET)
    is_valid = form.is_valid()
    wishes, pace = form.wanted()
    query = urlencode({name: value for name, value in form.cleaned_data.items() if value})
    if posted and is_valid:
        if "find" not in request.POST:
            return HttpResponseRedirect(f"{request.path}?{query}")
        with faults_on(form), rate_limited(request, operation=FIND_MATCH):
            entropy = request.POST.get("entropy", "")
            return to_table(pairing.find(request.user, wishes, entropy, pace=pace))
    found = page_of(request, pairing.offers(request.user, wishes, pace))
    context = {"form": form, "rows": match_rows(found, request.user), "page": found}
    context["tournaments"] = tournament_links.open_to(request.user)
    return render(request, "web/home/lobby.html", context | {"query": query})


@page(operation="list_watch")
def watch(request: Request) -> HttpResponse:
    found = page_of(request, selectors.to_watch(request.user))
    context = {"rows": match_rows(found, request.user), "page": found}
    return render(request, "web/home/watch.html", context)
