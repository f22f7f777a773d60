"""The pages about players: a profile, blocking from it, the leaderboard and the bots' accounts."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import children, friends
from accounts.models import User
from games import people, wording
from games.engine.payloads import Json
from games.models import Match
from games.ratings import selectors
from games.selectors import my_matches_in_parts
from games.services import blocking, bot_accounts
from games.tournaments import selectors as tournaments
from games.wording.tournaments import title_of
from kariba_site.web.charts import Chart, Series, line_chart
from kariba_site.web.home.lists import match_rows, page_of
from kariba_site.web.pages import POST, Request, page
from kariba_site.web.paging import first_page, uncounted_page

CHANGES_DRAWN = 100
SHARED_MATCHES_SHOWN = 3
TOURNAMENTS_SHOWN = 10
NO_READING_PROGRESS = {"seen_seq": None, "unread_messages": None}  # nobody else's business


@page(operation="get_profile")
def profile(request: Request, username: str) -> HttpResponse:
    player = selectors.player_named(username, request.user)
    history = selectors.history(player).filter(reversed=False)[:CHANGES_DRAWN]
    changes = [selectors.change_view(change, request.user) for change in history]
    shown = selectors.profile(player)
    matches = uncounted_page(request, selectors.public_matches(player))
    context = {
        "player": shown,
        "changes": changes,
        "chart": changes and _chart(changes[::-1], shown["rating"]["value"]),
        "rows": [row | NO_READING_PROGRESS for row in match_rows(matches, player, request.user)],
        "page": matches,
        "places": [
            tournaments.result_view(entry) | {"title": title_of(entry.tournament)}
            for entry in tournaments.results_of(player, request.user)[:TOURNAMENTS_SHOWN]
        ],
        "is_child": player.is_child,
        "is_family": children.are_family(request.user, player),
        "blocked": request.user.blocks.filter(blocked=player).exists(),
    }
    if player != request.user:
        shared = first_page(*_shared(request.user, player), size=SHARED_MATCHES_SHOWN)
        context |= people.between(request.user, player)
        context["together"] = match_rows(shared, request.user)
        context["more_together"] = shared.has_next
    return render(request, "web/home/profile.html", context)


@page(operation="list_matches")
def together(request: Request, username: str) -> HttpResponse:
    player = selectors.player_named(username, request.user)
    found = uncounted_page(request, *_shared(request.user, player))
    context = {"player": player, "rows": match_rows(found, request.user), "page": found}
    return render(request, "web/home/together.html", context)


def _shared(user: User, other: User) -> list[QuerySet[Match]]:
    return [people.shared_with(other, part) for part in my_matches_in_parts(user)]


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
    ratings, of_friends = selectors.leaderboard(), "friends" in request.GET
    if of_friends:
        ratings = selectors.among_friends(request.user, ratings)
    found = page_of(request, ratings, 50)
    rows = [
        {"place": place, "user": rating.user, **selectors.rating_view(rating)}
        for place, rating in enumerate(found, found.start_index())
    ]
    own = ratings.filter(user=request.user).first()
    context = {"rows": rows, "page": found, "place": own and selectors.place_of(own, ratings)}
    context |= {"of_friends": of_friends, "has_friends": friends.of(request.user).exists()}
    return render(request, "web/home/leaderboard.html", context)


@page(operation="list_bots")
def bots(request: Request) -> HttpResponse:
    found = page_of(request, bot_accounts.listed(request.user))
    return render(request, "web/home/bots.html", {"page": found})
