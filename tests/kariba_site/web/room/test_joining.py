"""The waiting room and an invitation's link."""

import pytest

from games.bots.levels import LEVELS
from tests.support.api import PASSWORD, ok, start
from tests.support.chat import block
from tests.support.forms import KEY
from tests.support.limits import lower  # noqa: F401


def table(match):
    return f"/matches/{match['id']}"


def link(match):
    return f"/join/{match['join_code']}"


def statuses(player, match):
    return [seat["status"] for seat in player.view(match)["seats"]]


def test_the_host_sees_the_link_and_every_bot_level(browse, ana):
    match = ana.create()
    html = browse(ana).get(table(match)).text
    assert match["join_url"] in html
    assert all(f'<option value="{level}"' in html for level in LEVELS)


def test_a_watcher_sees_no_code_and_can_join_a_public_match(browse, ana, bobo):
    match = ana.create(visibility="public")
    html = browse(bobo).get(table(match)).text
    assert match["join_code"] not in html
    assert "Join the match" in html
    browse(bobo).post(f"{table(match)}/join", {"entropy": "abc"})
    assert ana.view(match)["seats"][1]["entropy"] == "abc"


def test_a_private_match_is_not_joined_or_seen_without_its_code(browse, ana, stranger):
    match, client = ana.create(), browse(stranger)
    assert client.post(f"{table(match)}/join").status_code == 404
    assert client.get(f"{table(match)}/seats")["HX-Redirect"] == table(match)
    assert statuses(ana, match) == ["playing", "open"]


def test_opening_a_link_seats_nobody_until_they_say_so(browse, ana, bobo):
    match, client = ana.create(), browse(bobo)
    assert "<bdi>ana</bdi> invites you" in client.get(link(match).lower()).text
    assert statuses(ana, match) == ["playing", "open"]
    assert [client.post(link(match)).url for _tap in range(2)] == [table(match)] * 2
    assert ana.view(match)["status"] == "active"


def test_the_link_of_a_started_match_leads_only_its_players_there(browse, ana, bobo, stranger):
    match = start(ana, bobo)
    assert browse(bobo).get(link(match)).url == table(match)
    assert browse(stranger).get(link(match)).status_code == 404


@pytest.mark.parametrize("registration", ["open", "invite"])
def test_a_link_survives_signing_up(browse, ana, settings, registration):
    settings.REGISTRATION = registration
    match, client = ana.create(), browse()
    assert f'href="/signup?next={link(match)}"' in client.get(link(match)).text
    account = {"username": "newcomer", "password": PASSWORD, "next": link(match)}
    assert client.post(f"/signup?next={link(match)}", account).url == table(match)
    assert ana.view(match)["seats"][1]["username"] == "newcomer"


def sign_in(client, player, onward):
    account = {"username": player.user.username, "password": PASSWORD, "next": onward}
    return client.post("/login", account)


def test_a_link_survives_signing_in_and_takes_a_reserved_seat(browse, ana, bobo):
    match = ana.create(invite=[bobo.user.username])
    assert sign_in(browse(), bobo, link(match)).url == table(match)
    assert ana.view(match)["status"] == "active"


def test_one_who_may_not_sit_is_signed_in_and_told_why(browse, ana, bobo):
    match, client = ana.create(), browse()
    block(ana, bobo)
    assert "You cannot join" in client.get(sign_in(client, bobo, link(match)).url).text
    assert statuses(ana, match) == ["playing", "open"]


@pytest.mark.parametrize("code", ["AAA-AAA-AAA", "%00", "-", "я" * 500])
def test_a_wrong_code_says_so_and_can_be_typed_again(browse, ana, code):
    for answer in (browse().get(f"/join/{code}"), browse(ana).post(f"/join/{code}")):
        assert answer.status_code == 404
        assert "No match is waiting" in answer.text


def test_a_dictated_code_is_typed_in_any_way(browse, ana):
    match = ana.create()
    typed = match["join_code"].lower().replace("-", " ")
    assert browse().get("/join", {"code": typed}).url == link(match)


def test_guessing_codes_is_limited(browse, lower):  # noqa: F811
    lower(codes=2)
    answers = [browse().get(f"/join/AAA-AAA-AA{each}").status_code for each in "BCD"]
    assert answers == [404, 404, 429]


def test_the_host_invites_withdraws_and_fills_with_bots(browse, ana, bobo):
    match, client, guest = ana.create(), browse(ana), {"username": bobo.user.username}
    client.post(f"{table(match)}/invite", guest)
    assert "Accept and play" in browse(bobo).get(table(match)).text
    client.post(f"{table(match)}/remove", guest)
    assert statuses(ana, match) == ["playing", "open"]
    client.post(f"{table(match)}/bots", {"level": "easy"})
    assert ana.view(match)["seats"][1]["bot"] == "easy"


def test_inviting_an_unknown_name_says_which(browse, ana):
    match = ana.create()
    form = {"username": "<nobody>", "next": table(match)}
    answer = browse(ana).post(f"{table(match)}/invite", form, follow=True)
    assert "Nobody is called &lt;nobody&gt;." in answer.text


def test_declining_twice_frees_the_seat_with_no_error(browse, ana, bobo):
    match, client = ana.create(invite=[bobo.user.username]), browse(bobo)
    assert [client.post(f"{table(match)}/leave", KEY)["Location"] for _ in range(2)] == ["/", "/"]
    assert statuses(ana, match) == ["playing", "open"]


def test_a_double_tap_makes_one_new_code(browse, ana):
    match, client = ana.create(), browse(ana)
    client.post(f"{table(match)}/code", KEY)
    first = ana.view(match)["join_code"]
    client.post(f"{table(match)}/code", KEY)
    assert match["join_code"] != first == ana.view(match)["join_code"]


def test_the_room_is_redrawn_only_on_a_change_and_left_at_the_start(browse, ana, bobo):
    match, client = ana.create(players=3), browse(ana)
    seats = f"{table(match)}/seats?shown={client.get(table(match)).context['room']['shown']}"
    assert client.get(seats).status_code == 204
    bobo.join(match)
    assert bobo.user.username in client.get(seats).text
    ok(ana.post(f"{table(match)}/bots", {}))
    assert client.get(seats)["HX-Redirect"] == table(match)


def test_the_waiting_room_tells_its_host_who_declined(browse, ana, bobo):
    url = f"/matches/{ana.create(invite=[bobo.user.username])['id']}"
    host = browse(ana)
    bobo.post(f"{url}/leave")
    assert "бобо declined your invitation" in host.get(url).text
    ana.post(f"{url}/invite", {"username": bobo.user.username})
    assert "declined" not in host.get(url).text
