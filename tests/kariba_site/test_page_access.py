"""Who may open each page, and send each form. A new one needs a row in `support/page_routes.py`.

The moderators' panel has its own table, in `moderation/panel/test_access.py`. `/readyz` is left
out, since its answer depends on the time and not on who asks.
"""

import re

import pytest
from django.test import Client

from games.clubs.models import Club
from games.tournaments.models import Entry, Tournament
from tests.accounts.test_operations import views
from tests.support import tournaments
from tests.support.api import ok
from tests.support.circle import undone
from tests.support.page_routes import (
    ANSWERS,
    CLUB,
    EVERYONE,
    FAMILY,
    FORMS,
    MATCH,
    PAGES,
    TOURNAMENT,
    Scene,
    plain,
)

pytestmark = pytest.mark.usefixtures("no_rate_limits")

ROUTES = {re.sub(r"<\w+:", "<", route) for route, _ in views()}
ROUTES = {each for each in ROUTES if not each.startswith(("api/", "admin/", "readyz"))}


@pytest.fixture
def scene(db):
    return Scene()


def test_every_page_and_form_has_a_row(ana, client):
    """A route with no row for a method must refuse that method."""
    client.force_login(ana.user)
    assert {plain(row.route) for row in PAGES + ANSWERS + FORMS} == ROUTES
    for send, table in ((client.get, PAGES), (client.post, ANSWERS + FORMS)):
        routes = ROUTES - {plain(row.route) for row in table}
        paths = (
            "/" + re.sub(r"<\w+>", str(ana.user.id), each.replace("<number>", "1"))
            for each in routes
        )
        assert [path for path in paths if send(path).status_code != 405] == []


def test_a_page_lets_in_only_whom_it_should(scene):
    wrong = [
        f"{method} {row.route} ({row.match}): {tuple(found)}"
        for method, table in (("get", PAGES), ("post", ANSWERS))
        for row in table
        if (found := scene.statuses(method, row)) != row.wanted
    ]
    assert not wrong, "\n".join(wrong)


def test_a_form_acts_only_for_whom_it_should(scene):
    wrong = []
    for row in FORMS:
        path = scene.path(row)
        found = tuple(role for role in EVERYONE if scene.acts(role, path, row))
        wrong += [f"{row.route}: {found}"] if found != row.wanted else []
    assert not wrong, "\n".join(wrong)


def test_a_public_club_lets_an_outsider_look_and_join_and_nothing_more(scene):
    Club.objects.update(visibility="public", notice="For members' eyes")
    opened = {}
    for row in (each for each in PAGES if each.route.startswith(CLUB)):
        answer = scene.browsers["stranger"].get(scene.path(row))
        opened[row.route.removeprefix(CLUB)] = answer.status_code
        assert "eyes" not in answer.text, row.route
        assert scene.club["join_code"] not in answer.text, row.route
    assert opened == {
        **dict.fromkeys(("", "/standings", "/members", "/report"), 200),
        **dict.fromkeys(("/matches/<status>", "/manage", "/bars", "/close"), 403),
        "/tables": 204,
        "/new-table": 404,
        "/leave": 302,
    }
    scene.leaks = lambda *_: []  # its name is for all to see
    forms = [each for each in FORMS if each.route.startswith(CLUB)]
    acting = [row.route for row in forms if scene.acts("stranger", scene.path(row), row)]
    assert acting == [f"{CLUB}/join", f"{CLUB}/report"]


def test_a_visitor_is_sent_to_sign_in_from_a_club_a_tournament_a_match_and_a_family(scene):
    for send, table in ((Client().get, PAGES), (Client().post, ANSWERS + FORMS)):
        for row in table:
            if row.route.startswith((CLUB, TOURNAMENT, MATCH, FAMILY)):
                assert send(scene.path(row))["Location"].startswith("/login"), row.route


# The pages of a private tournament that is no club's, for its organiser, a player and a stranger.
TOURNAMENT_PAGES = {
    **dict.fromkeys(("", "/standings", "/standings.csv", "/rounds/1", "/seasons"), (200, 200, 404)),
    **dict.fromkeys(("/players", "/cancel"), (200, 403, 404)),
    "/news": (200, 200, 204),
    "/mine": (200, 200, 200),  # it lists one's own matches and nothing else
    "/leave": (302, 200, 404),
}
TOURNAMENT_FORMS = {  # whose sending changes an open one, with no code
    **dict.fromkeys(("/start", "/remove", "/cancel"), (True, False, False)),
    "/join": (True, False, False),
    "/leave": (False, True, False),
}


def test_a_tournaments_pages_let_in_only_whom_they_should(sign_up):
    chair, player, outsider, seat = map(sign_up, ("chair", "player", "outsider", "seat"))
    url, browsers = tournaments.organise(chair, player, seat)["path"], []
    for visitor in (chair, player, outsider):
        browsers.append(Client())
        browsers[-1].force_login(visitor.user)

    def state():
        return [list(each.objects.order_by("pk").values()) for each in (Tournament, Entry)]

    def changes(browser, path):
        before = state()
        with undone():
            browser.post(url + path, {"username": "seat"})
            return state() != before

    for path, changed in TOURNAMENT_FORMS.items():
        assert tuple(changes(browser, path) for browser in browsers) == changed, path
    ok(chair.post(f"{url}/start"))
    for path, statuses in TOURNAMENT_PAGES.items():
        answers = [browser.get(url + path) for browser in browsers]
        assert tuple(each.status_code for each in answers) == statuses, path
        assert "Winter league" not in answers[-1].text, path
