"""What live.js fetches: a ticket to open a stream, and the number of turns that wait."""

from django.http import HttpResponse, JsonResponse

from accounts.auth import tickets
from games import selectors
from kariba_site.web.pages import POST, Request, page


@page(POST, operation="create_ticket")
def ticket(request: Request) -> HttpResponse:
    token = tickets.token_of_session(request.user, request.session.session_key or "")
    return JsonResponse({"ticket": tickets.issue(token)})


@page(operation="list_matches")
def turns(request: Request) -> HttpResponse:
    return JsonResponse({"waiting": selectors.turns_waiting(request.user)})
