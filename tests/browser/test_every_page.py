"""Each page on a phone, in both languages and themes. Where screenshots are kept, also wide."""

import os
from itertools import islice, product
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in
from tests.support.chat import chat_of
from tests.support.server import PASSWORD, moves_of

SIZES = {"phone": {"width": 360, "height": 640}, "desktop": {"width": 1280, "height": 800}}
ANALYSIS_MS = 180_000
THEMES = ("light", "dark")
SETTINGS = (
    *("profile", "email", "password", "second-factor", "notifications", "push", "webhooks"),
    *("vacation", "blocks", "tokens", "apps", "export", "erase", "bot"),
)
IN_A_CLUB = ("standings", "members", "bars", "manage", "new-table", "leave", "close")
IN_A_TOURNAMENT = ("standings", "seasons", "players", "leave", "cancel")
FOR_VISITORS = {
    "front": "/",
    **{name: f"/{name}" for name in ("signup", "login", "forgot-password", "offline")},
    **{name: f"/{name}" for name in ("rules", "terms", "privacy")},
    "invitation": "/join/{code}",
    "friend-link": "/befriend/{friend_code}",
    "club-invitation": "/clubs/join/{club_code}",
    "club-link-lapsed": "/clubs/join/LAPSED",
    "tournament-invitation": "/tournaments/join/{tournament_code}",
    "tournament-link-lapsed": "/tournaments/join/LAPSED",
    "not-found": "/nowhere",
    "mail-link": "/verify-email/lapsed",
    "unknown-app": "/oauth/authorize",
}
FOR_PLAYERS = {
    "home": "/",
    "new-match": "/new-match",
    "code": "/join",
    "bots": "/bots",
    "watch": "/watch",
    **{name: f"/{name}" for name in ("lobby", "inbox", "leaderboard", "settings", "sanctions")},
    **{f"settings-{name}": f"/settings/{name}" for name in SETTINGS},
    "profile": "/users/{rival}",
    "together": "/users/{rival}/together",
    "friends": "/friends",
    "family": "/family",
    "report": "/report?username={rival}",
    "join": "/join/{code}",
    "waiting": "/matches/{waiting}",
    "table": "/matches/{active}",
    "plan": "/matches/{four}/plan",
    "finished": "/matches/{finished}",
    "table-of-four": "/matches/{four}",
    "finished-by-four": "/matches/{four_finished}",
    "replay-of-four": "/matches/{four_finished}/replay?turn=9",
    "resigned": "/matches/{resigned}",
    "resign": "/matches/{active}/resign",
    "chat": "/matches/{active}/chat",
    "replay": "/matches/{finished}/replay",
    "analysis": "/matches/{finished}/replay?turn=9",
    "clubs": "/clubs",
    "club": "/clubs/{club}",
    "club-found": "/clubs/new",
    "club-from-outside": "/clubs/{public_club}",
    "club-report": "/clubs/{public_club}/report",
    "club-results": "/clubs/{club}/matches/finished",
    **{f"club-{name}": f"/clubs/{{club}}/{name}" for name in IN_A_CLUB},
    "tournaments": "/tournaments",
    "tournament-new": "/tournaments/new",
    "tournaments-of-a-club": "/tournaments/club/{club}",
    "tournament-open": "/tournaments/{open_tournament}",
    "tournament-round-robin": "/tournaments/{round_robin}",
    "tournament-swiss": "/tournaments/{swiss}",
    "tournament-round": "/tournaments/{swiss}/rounds/1",
    **{f"tournament-{name}": f"/tournaments/{{swiss}}/{name}" for name in IN_A_TOURNAMENT},
    "consent": "/oauth/authorize?{consent}",
}
ABOUT = "Three generations, one deck of cards. Newcomers are welcome, and mice are feared."
LONG_NAMES = (
    *("Aleksandra_Konstantinopolska99", "александър_константинов_младши"),
    *("Bartholomew.Featherstonehaugh", "Wolfeschlegelsteinhausenberger"),
)
REFUSALS = {"not-found": 404, "club-link-lapsed": 404, "mail-link": 400, "unknown-app": 400}
REFUSALS |= {"tournament-link-lapsed": 404}


def change(player, **changes):
    body = {"password": PASSWORD, **changes}
    answer = player.http.patch("/api/v1/me", json=body, headers=player.headers)
    player.username = answer.raise_for_status().json()["username"]
    return player


def played(players, moves=None, **settings):
    match = players[0].create(players=len(players), **settings)
    for guest in players[1:]:
        guest.join(match).raise_for_status()
    list(islice(moves_of(match, players), moves))
    return match


def clubs_of(organiser, *others):
    """A club with a match at each stage, and a public one that the organiser is not in."""
    *members, barred = others
    texts = {"name": "The Grand Old Waterhole Society of Lower Konstantinopolska", "about": ABOUT}
    club = organiser.post("/clubs", texts).raise_for_status().json()
    path = f"/clubs/{club['id']}"
    for member in members:
        member.post(f"{path}/join", {"code": club["join_code"]}).raise_for_status()
    notice = {"notice": "We meet on Sunday at six.\nBring a friend!"}
    for answer in (
        organiser.http.patch(f"/api/v1{path}", json=notice, headers=organiser.headers),
        organiser.put(f"{path}/bars/{barred.username}", None),
        organiser.put(f"{path}/organisers/{members[0].username}", None),
    ):
        answer.raise_for_status()
    played([organiser, *members], club=club["id"])
    played(members, 5, club=club["id"])
    members[0].create(players=3, club=club["id"])
    texts = {"name": "W" * 60, "about": ABOUT, "visibility": "public"}
    public = barred.post("/clubs", texts).raise_for_status().json()
    return {"club": club["id"], "club_code": club["join_code"], "public_club": public["id"]}


def tournaments_of(organiser, *others):
    """One that is open, a round robin with a result, and a Swiss with a bye."""

    def held(players, *, start=True, **options):
        name = "The Great Midwinter Stampede of Lower Konstantinopolska"
        body = {"name": name, "format": "round_robin", "round_seconds": 30 * 86400, **options}
        made = organiser.post("/tournaments", body).raise_for_status().json()
        path = f"/tournaments/{made['id']}"
        for player in players:
            player.post(f"{path}/join", {"code": made["join_code"]}).raise_for_status()
        if start:
            organiser.post(f"{path}/start").raise_for_status()
        return made

    waiting = held(others, start=False, name="W" * 60, repeat=True)
    round_robin = held([organiser, *others[:2]])
    others[1].post(f"/tournaments/{round_robin['id']}/leave").raise_for_status()
    return {
        "open_tournament": waiting["id"],
        "tournament_code": waiting["join_code"],
        "round_robin": round_robin["id"],
        "swiss": held([organiser, *others[:2]], format="swiss")["id"],
    }


@pytest.fixture(scope="module")
def world(server):
    """A player with a match at each stage, and the blanks of the addresses. All names are long."""
    everyone = [change(server.player(), username=name) for name in LONG_NAMES]
    player, rival = players = everyone[:2]
    change(player, email="aleksandra.konstantinopolska@mail.example.org")
    finished = played(players, visibility="public", rated=True)
    active, resigned = (played(players, 6, first_seat=0) for _ in range(2))
    rival.post(f"/matches/{resigned['id']}/resign").raise_for_status()
    four = played(everyone, 9, first_seat=0, games=3, variant="open_play")
    four_finished = played(everyone, visibility="public")
    played(everyone[1:], 4, visibility="public")  # to watch
    rival.create(players=4, invite=[player.username, everyone[2].username])
    declined = player.create(invite=[rival.username])
    rival.post(f"/matches/{declined['id']}/leave", {"reason": "too_slow"}).raise_for_status()
    rival.post(chat_of(active), {"text": "Good luck! " + "ha" * 60}).raise_for_status()
    for asker, asked in ((player, rival), (rival, player), (everyone[2], player)):
        path = f"/api/v1/me/friends/{asked.username}"
        asker.http.put(path, headers=asker.headers).raise_for_status()
    child = {"username": "Konstantina_Aleksandrova_Mlada", "password": PASSWORD}
    child_id = player.post("/me/children", child).raise_for_status().json()["id"]
    player.put(f"/me/children/{child_id}/friends/{everyone[3].username}", None).raise_for_status()
    home = "org.example.app:/done"
    app = rival.post("/me/apps", {"name": "Pocket", "redirect_uris": [home]}).raise_for_status()
    consent = {"client_id": app.json()["id"], "redirect_uri": home, "response_type": "code"}
    consent |= {"scope": "read play", "code_challenge": "c" * 43, "code_challenge_method": "S256"}
    return player, {
        "rival": rival.username,
        "friend_code": rival.get("/me/friend-link").json()["code"],
        "code": rival.create(visibility="public")["join_code"],
        "waiting": player.create(players=4, invite=[rival.username])["id"],
        "active": active["id"],
        "finished": finished["id"],
        "resigned": resigned["id"],
        "four": four["id"],
        "four_finished": four_finished["id"],
        "consent": urlencode(consent),
        **clubs_of(*everyone),
        **tournaments_of(*everyone),
    }


@pytest.fixture(scope="module")
def cookies():
    """Of one sign-in, for all the pages."""
    return []


def analyse(page):
    for button in page.locator("#analysis button").all():  # there is none once it is made
        button.click()
    page.locator("#analysis ol").wait_for(timeout=ANALYSIS_MS)


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"][:120]) for each in serious for node in each["nodes"]]


@pytest.mark.parametrize("name", [*FOR_VISITORS, *FOR_PLAYERS])
def test_a_page_is_accessible_and_fits_a_phone(
    name, world, cookies, new_page, screenshot, console_errors
):
    player, blanks = world
    options = {"viewport": SIZES["phone"], "reduced_motion": "reduce", "service_workers": "block"}
    keeping = "KARIBA_TEST_SCREENSHOTS" in os.environ
    faults = []
    for language in ("en", "bg"):
        page = new_page(locale=language, **options)
        if name in FOR_PLAYERS:
            cookies[:] = cookies or sign_in(page, player).context.cookies()
            page.context.add_cookies(cookies)
        answer = page.goto((FOR_VISITORS | FOR_PLAYERS)[name].format(**blanks))
        assert answer.status == REFUSALS.get(name, 200)
        assert page.locator("html").get_attribute("lang") == language
        if name == "analysis":
            analyse(page)
        if name in REFUSALS:
            assert str(answer.status) in console_errors.pop(0)
        for size, theme in product(SIZES if keeping else ["phone"], THEMES):
            page.set_viewport_size(SIZES[size])
            page.emulate_media(color_scheme=theme)
            screenshot(page, f"{name}-{language}-{size}-{theme}")
            assert page.evaluate("document.documentElement.scrollWidth") <= SIZES[size]["width"]
            if (language, size) == ("en", "phone"):
                assert serious_faults(page) == [], theme
        page.set_viewport_size(SIZES["phone"])
        faults += [(language, fault) for fault in layout_faults(page)]
        screenshot(page, f"{name}-{language}-unfolded")
        page.close()
    assert faults == []
