"""Getting into a tournament and out of it: its link, joining and leaving."""

from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games.store import join_codes
from games.tournaments import selectors, services
from games.tournaments.models import LIVE
from kariba_site.web import tournament_links
from kariba_site.web.pages import FORM, POST, Request, page, rate_limited
from kariba_site.web.tournaments import terms


@page(operation="get_tournament_invite", public=True)
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Shows the terms. Signing in leads back here, since joining commits someone for weeks."""
    user = request.user if isinstance(request.user, User) else None
    onward = {"sign_in_query": urlencode({"next": tournament_links.link_to(code)}, safe="/")}
    try:
        with rate_limited(request, {"code": code}):
            found = selectors.by_code(code, user)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return render(request, "web/tournaments/no_tournament.html", onward, status=404)
    view = terms.row(found, user)
    if view["status"] != "open" or view["may_manage"] or view["you"] == "playing":
        return redirect("tournament", found.id)
    shown = {
        "tournament": view,
        "code": join_codes.tidy(code),
        "takes_newcomers": settings.REGISTRATION != "closed",
        **terms.offer(found, view, user),
    }
    return render(request, "web/tournaments/invitation.html", shown | onward)


@page(POST, operation="join_tournament")
def join(request: Request, tournament_id: UUID) -> HttpResponse:
    code, entropy = (request.POST.get(name, "") for name in ("code", "entropy"))
    with rate_limited(request, {"code": code}):
        services.join(request.user, tournament_id, code, entropy)
    messages.success(request, _("You are in the tournament."))
    return redirect("tournament", tournament_id)


@page(FORM, operation="leave_tournament")
def leave(request: Request, tournament_id: UUID) -> HttpResponse:
    view = terms.row(selectors.tournament_for(request.user, tournament_id), request.user)
    if view["you"] not in ("playing", "invited") or view["status"] not in LIVE:
        return redirect("tournament", tournament_id)
    is_warned = view["status"] == "open" or "resigning" in request.POST  # it may have just started
    if request.method != "POST" or not is_warned:
        return render(request, "web/tournaments/leave.html", {"tournament": view})
    with rate_limited(request):
        services.leave(request.user, tournament_id)
    messages.success(request, _("You have left the tournament."))
    return redirect("tournaments")
