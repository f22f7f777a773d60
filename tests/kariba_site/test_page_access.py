"""Who may open each page, and send each form. A club's own are in `test_access.py`.

A child plays its club's founder, who has chosen "friends only". A new page of a match, a player
or a child fails here until it has a row.
"""

import re
import uuid
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from django.test import Client
from django.urls import URLResolver

from accounts import friends, preferences
from accounts.models import User
from games.chat.models import Message
from games.clubs.models import Membership
from games.models import Match, Seat
from games.store import log
from kariba_site.web import urls
from tests.kariba_site.test_access import undone
from tests.kariba_site.web.table.test_table import form_for
from tests.support import clubs, tournaments
from tests.support.api import PASSWORD, ok, start
from tests.support.family import admit, child_of

pytestmark = pytest.mark.usefixtures("no_rate_limits")

CHILD, CLUB, WORDS = "little-mia", "Thursday table", "only for the table"


class Statuses(NamedTuple):
    child: int  # has a seat
    guardian: int  # is not in the club
    organiser: int
    member: int
    former: int  # has left the club
    friend: int  # of the child's opponent
    stranger: int


def seen(child, watchers, outsiders):
    return Statuses(child, *[watchers] * 3, *[outsiders] * 3)


OUTSIDERS = ("former", "friend", "stranger")
MATCH, PLAYER, FAMILY = "matches/<match_id>", "users/<username>", "family/<child_id>"
WATCHED = seen(200, 200, 404)
PAGES = {  # The match is running, so its room, replay and record have nothing to show.
    MATCH: WATCHED,
    f"{MATCH}/board": WATCHED,
    f"{MATCH}/plan": seen(302, 302, 404),
    f"{MATCH}/seats": seen(204, 204, 204),
    f"{MATCH}/chat": seen(200, 302, 404),
    f"{MATCH}/actions": WATCHED,
    f"{MATCH}/replay": seen(302, 302, 404),
    f"{MATCH}/replay/frame": seen(409, 409, 404),
    f"{MATCH}/replay/analysis": seen(302, 302, 302),
    f"{MATCH}/record": seen(409, 409, 404),
    PLAYER: WATCHED,
    f"{PLAYER}/together": WATCHED,
    FAMILY: Statuses(403, 200, 404, 404, 404, 404, 404),
}
NOBODY, SEATED, GUARDIAN = (), ("child",), ("guardian",)
FORMS = {  # who can change the match, its chat, or the child's account, friends or clubs by it
    **{f"{MATCH}/{each}": SEATED for each in ("move", "resign", "abort", "chat")},
    **{
        f"{MATCH}/{each}": NOBODY
        for each in (
            *("plan/confirm", "plan/drop", "seen", "join", "leave", "invite", "remove", "bots"),
            *("code", "chat/read", "more-time", "abort/withdraw", "abort/decline"),
            *("rematch", "block/<user_id>"),
        )
    },
    f"{PLAYER}/block": NOBODY,
    **{
        f"{FAMILY}/{each}": GUARDIAN
        for each in ("friends/remove", "clubs/<club_id>/remove", "password", "release", "erase")
    },
    **{
        f"{FAMILY}/{each}": NOBODY
        for each in ("friends/add", "clubs/add", "clubs/<club_id>/add", "export")
    },
}


def routes_under(patterns, prefix=""):
    for each in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from routes_under(each.url_patterns, route)
        else:
            yield route


ROUTES = list(routes_under(urls.urlpatterns))


@pytest.fixture
def scene(sign_up):
    host = sign_up("host")
    people = {role: sign_up(role) for role in Statuses._fields[1:]}
    child = child_of(people["guardian"], CHILD, host)
    club = clubs.found(host, *(people[each] for each in ("organiser", "member", "former")))
    admit(people["guardian"], child, club)
    ok(host.put(f"{club['path']}/organisers/organiser"), 204)
    friends.make(host.user, people["friend"].user)
    preferences.change(host.user, {"contact": "friends"})
    match = start(child, host, club=club["id"])
    ok(child.post(f"/matches/{match['id']}/messages", {"text": WORDS}), 201)
    tournament = tournaments.organise(host, host, child, club=club["id"])
    ok(people["former"].post(f"{club['path']}/leave"))

    browsers = {role: Client() for role in Statuses._fields}
    for role, player in (people | {"child": child}).items():
        browsers[role].force_login(player.user)
    names = {
        "match_id": match["id"],
        "club_id": club["id"],
        "tournament_id": tournament["id"],
        "child_id": child.user.id,
        "user_id": child.user.id,
        "username": CHILD,
        "code": match["join_code"],
        "status": "active",
        "number": 1,
    }
    secrets = log.load(match["id"]).state.secrets

    def ask(role, method, route, form=None):
        """Gives the answer, which must hold nothing that is kept from this person."""
        path = "/" + re.sub(r"<(\w+)>", lambda it: str(names.get(it[1], uuid.uuid4())), route)
        answer = getattr(browsers[role], method)(path, form)
        kept = [*secrets, club["join_code"]] if role != "organiser" else [*secrets]
        if role != "child":
            kept += [WORDS]
        if role in OUTSIDERS:
            kept += [CLUB] if CHILD in path else [CLUB, CHILD]
        assert [each for each in kept if each.encode() in answer.content] == [], (role, route)
        assert answer.status_code < 500, (role, route)
        return answer

    return SimpleNamespace(ask=ask, child=child.user, match=match)


def test_every_page_of_a_match_a_player_and_a_child_has_a_row():
    assert {each for each in ROUTES if each.startswith((MATCH, PLAYER, FAMILY))} == {*PAGES, *FORMS}


def test_a_page_lets_in_only_whom_it_should(scene):
    found = {
        route: Statuses(
            *(scene.ask(role, "get", route, {"since": 0}).status_code for role in Statuses._fields)
        )
        for route in PAGES
    }
    assert [each for each in found.items() if each not in PAGES.items()] == []


def test_a_form_acts_only_for_whom_it_should(scene):
    form = {"username": "host", "password": PASSWORD, "new_password": "mice-chase-lions"}
    form |= {"sure": "on", "text": "Hello", "level": "easy"}
    form |= form_for(scene.match)

    def state():
        return [
            list(rows)
            for rows in (
                Match.objects.order_by("pk").values("seq", "join_code"),
                Seat.objects.order_by("pk").values("user", "status"),
                Membership.objects.order_by("pk").values(),
                Message.objects.order_by("pk").values("text"),
                User.objects.filter(pk=scene.child.pk).values("username", "password", "guardian"),
                scene.child.friendships.order_by("pk").values(),
            )
        ]

    def acts(role, route):
        with undone():
            scene.ask(role, "post", route, form)
            return state() != before

    before = state()
    found = {
        route: tuple(role for role in Statuses._fields if acts(role, route)) for route in FORMS
    }
    assert [each for each in found.items() if each not in FORMS.items()] == []


@pytest.mark.parametrize("role", Statuses._fields)
def test_no_page_at_all_shows_what_is_kept_from_someone(scene, role):
    opened = {route for route in ROUTES if scene.ask(role, "get", route).status_code == 200}
    assert {"", "inbox", "friends", "clubs"} <= opened
    in_the_club = role in ("child", "organiser", "member")
    assert ("clubs/<club_id>" in opened) == in_the_club
    assert ("clubs/<club_id>/manage" in opened) == (role == "organiser")
    assert role == "guardian" or ("tournaments/<tournament_id>" in opened) == in_the_club
