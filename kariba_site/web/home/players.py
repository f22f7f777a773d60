"""The pages about players: a profile, blocking from it, and the leaderboard."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from games import wording
from games.engine.payloads import Json
from games.ratings import selectors
from games.services import blocking
from kariba_site.web.charts import Chart, Series, line_chart
from kariba_site.web.home.lists import match_rows, page_of
from kariba_site.web.pages import POST, Request, page

CHANGES_DRAWN = 100
NO_READING_PROGRESS = {"seen_seq": None, "unread_messages": None}  # nobody else's business


@page(operation="get_profile")
def profile(request: Request, username: str) -> HttpResponse:
    player = selectors.player_named(username)
    history = selectors.history(player).filter(reversed=False)[:CHANGES_DRAWN]
    changes = [selectors.change_view(change, request.user) for change in history]
    shown, matches = selectors.profile(player), page_of(request, selectors.public_matches(player))
    context = {
        "player": shown,
        "changes": changes,
        "chart": changes and _chart(changes[::-1], shown["rating"]["value"]),
        "rows": [row | NO_READING_PROGRESS for row in match_rows(matches, player, request.user)],
        "page": matches,
        "blocked": request.user.blocks.filter(blocked=player).exists(),
    }
    return render(request, "web/home/profile.html", context)


def _chart(changes: list[Json], now: int) -> Chart:
    values = [changes[0]["before"], *(change["after"] for change in changes)]
    if values[-1] != now:  # an earlier match was annulled since
        values.append(now)
    facts = {"first": values[0], "last": now, "best": max(values)}
    words = _("The rating went from %(first)d to %(last)d. Its highest was %(best)d.") % facts
    start, end = (wording.dated(timezone.localtime(changes[at]["at"])) for at in (0, -1))
    return line_chart([Series(_("Rating"), values)], words, start, end)


@page(POST, operation="block_user")
def block(request: Request, username: str) -> HttpResponse:
    change = blocking.unblock if "lift" in request.POST else blocking.block
    change(request.user, username)
    return redirect("profile", username)


@page(operation="get_leaderboard")
def leaderboard(request: Request) -> HttpResponse:
    found = page_of(request, selectors.leaderboard(), 50)
    rows = [
        {"place": place, "user": rating.user, **selectors.rating_view(rating)}
        for place, rating in enumerate(found, found.start_index())
    ]
    own = selectors.leaderboard().filter(user=request.user).first()
    context = {"rows": rows, "page": found, "place": own and selectors.place_of(own)}
    return render(request, "web/home/leaderboard.html", context)
