"""Accounts from which a program plays: becoming one, the mark, and whom they meet."""

import pytest
from django.test import Client

from accounts.lib.errors import Invalid, Refusal
from accounts.models import User
from accounts.restrictions import FOR_GOOD
from games.engine.settings import Settings
from games.services import bot_accounts, lobby
from tests.support.api import faults, ok, refusal, start
from tests.support.tournaments import paired

FORBIDDEN = (403, "forbidden")


def as_bot(player):
    assert ok(player.post("/me/bot"))["is_bot"]
    player.user.refresh_from_db()
    return player


@pytest.fixture
def robo(sign_up):
    return as_bot(sign_up("robo"))


def browser(player):
    client = Client()
    client.force_login(player.user)
    return client


def text(client, path):
    answer = client.get(path)
    assert answer.status_code == 200
    return answer.content.decode()


def newest_notice(player):
    return ok(player.get("/me/notifications"))["results"][0]


def names_listed(player):
    return [row["username"] for row in player.every("/bots?limit=1")]


def test_profiles_seats_and_the_export_say_who_is_a_bot(ana, robo):
    match = ana.create(players=4, invite=["robo"], bots=["easy"])
    [row] = ana.every("/matches")
    for shown in (match, row):
        assert [seat["is_bot"] for seat in shown["seats"]] == [False, True, False, True]
    assert [ok(ana.get(f"/users/{name}"))["is_bot"] for name in ("ana", "robo")] == [False, True]
    assert ok(robo.get("/me/export"))["account"]["is_bot"]


def test_the_mark_is_for_good(robo):
    as_bot(robo)
    assert faults(robo.patch("/me", {"is_bot": False})) == {"is_bot": ["unknown_field"]}


def test_becoming_a_bot_changes_its_matches(ana, bobo, clock):
    match = start(ana, bobo)
    clock.skip(seconds=5)
    as_bot(bobo)
    assert ana.view(match)["updated_at"] > match["updated_at"]


def test_a_seat_in_a_rated_match_is_a_bar_for_good(ana):
    match = ana.create(rated=True)
    ok(ana.post(f"/matches/{match['id']}/leave"))
    assert refusal(ana.post("/me/bot")) == FORBIDDEN
    assert not ok(ana.get("/me"))["is_bot"]


def test_an_invitation_to_a_rated_match_is_a_bar_only_while_it_stands(ana, bobo):
    match = ana.create(rated=True, invite=["бобо"])
    assert refusal(bobo.post("/me/bot")) == FORBIDDEN
    ok(ana.post(f"/matches/{match['id']}/leave"))
    as_bot(bobo)


def test_neither_a_child_nor_its_guardian_becomes_a_bot(ana, bobo):
    User.objects.filter(pk=bobo.user.pk).update(guardian=ana.user)
    for each in (ana, bobo):
        with pytest.raises(Refusal, match="child"):
            bot_accounts.become_bot(each.user)


@pytest.mark.parametrize(("allows_bots", "status"), [(True, 200), (False, 403)])
def test_a_player_of_a_tournament_becomes_a_bot_only_if_it_allows_them(ana, allows_bots, status):
    body = {"name": "Cup", "format": "round_robin", "bots": allows_bots}
    ok(ana.post(f"/tournaments/{ok(ana.post('/tournaments', body), 201)['id']}/join"))
    assert ana.post("/me/bot").status_code == status


def test_no_way_leads_into_a_rated_match(ana, robo):
    assert faults(robo.post("/matches", {"rated": True})) == {"rated": ["unfit"]}
    assert faults(robo.post("/matches/find", {"rated": True})) == {"rated": ["unfit"]}
    inviting = ana.post("/matches", {"rated": True, "invite": ["robo"]})
    assert faults(inviting) == {"invite": ["unavailable"]}
    match = ana.create(rated=True)
    joining = robo.post(f"/matches/{match['id']}/join", {"code": match["join_code"]})
    assert refusal(joining) == FORBIDDEN
    with pytest.raises(Invalid):
        paired(Settings(rated=True), {ana.user: "", robo.user: ""})


def test_a_request_that_began_before_the_mark_gets_no_rated_seat(ana, bobo):
    match, as_it_was = ana.create(rated=True), User.objects.get(pk=bobo.user.pk)
    as_bot(bobo)
    with pytest.raises(Refusal, match="no bots"):
        lobby.join(as_it_was, match["id"], match["join_code"])


def test_it_sits_with_people_by_their_invitation_or_code(ana, robo):
    invited = ana.create(invite=["robo"])
    assert ok(robo.post(f"/matches/{invited['id']}/join"))["status"] == "active"
    assert robo.join(ana.create())["status"] == "active"


@pytest.mark.parametrize("bot_hosts", [False, True])
def test_people_and_bots_never_meet_through_the_lobby(ana, robo, bot_hosts):
    host, seeker = (robo, ana) if bot_hosts else (ana, robo)
    match = host.create(visibility="public")
    assert seeker.every("/lobby") == []
    assert refusal(seeker.post(f"/matches/{match['id']}/join")) == FORBIDDEN
    found = ok(seeker.post("/matches/find"))
    assert (found["status"], found["id"] == match["id"]) == ("waiting", False)


def test_a_persons_offer_leaves_the_lobby_once_a_bot_is_in_it(ana, bobo, robo):
    ana.create(players=3, visibility="public", invite=["robo"])
    assert bobo.every("/lobby") == []


def test_bots_find_and_invite_each_other(robo, bobo):
    as_bot(bobo).create(invite=["robo"])
    ok(robo.post("/matches/find"))
    assert ok(bobo.post("/matches/find"))["status"] == "active"


def test_it_invites_no_person_even_to_a_rematch(ana, robo):
    assert faults(robo.post("/matches", {"invite": ["ana"]})) == {"invite": ["unavailable"]}
    match = start(ana, robo)
    ok(ana.post(f"/matches/{match['id']}/resign"))
    rematch = f"/matches/{match['id']}/rematch"
    assert refusal(robo.post(rematch)) == FORBIDDEN
    ok(ana.post(rematch))
    assert ok(robo.post(rematch))["status"] == "active"


def test_the_list_has_the_bots_that_one_can_invite(ana, robo, sign_up):
    for name in ("Zed", "blocked", "suspended", "closed"):
        as_bot(sign_up(name))
    ok(ana.put("/me/blocks/blocked"), 204)
    User.objects.filter(username="suspended").update(suspended_until=FOR_GOOD)
    User.objects.filter(username="closed").update(is_active=False)
    assert names_listed(ana) == ["robo", "Zed"]
    assert names_listed(robo) == ["blocked", "robo", "Zed"]


def test_a_bot_is_invited_from_the_page_and_marked_wherever_it_shows(ana, robo):
    client = browser(ana)
    assert 'name="invite" value="robo"' in text(client, "/bots")
    room = client.post("/new-match", {"invite": "robo", "against": "friend"})["Location"]
    assert "robo (bot)" in text(client, room)
    ok(robo.post(f"{room}/join"))
    ok(robo.post(f"{room}/messages", {"text": "Beep"}), 201)
    assert newest_notice(ana)["title"] == "robo (bot) wrote in your match's chat"
    for path in ("/", room, f"{room}/chat", "/inbox", "/bots", "/users/robo"):
        shown = text(client, path)
        assert "robo (bot)" in shown, path
        assert "<bdi>robo</bdi>" not in shown, path


def test_blocking_a_bot_from_the_table_names_it_as_one(ana, robo):
    client, path = browser(ana), f"/matches/{start(ana, robo)['id']}/block/{robo.user.id}"
    assert "Block <bdi>robo (bot)</bdi>?" in text(client, path)
    assert "You have blocked robo (bot)." in client.post(path, follow=True).text
    assert [each["username"] for each in ana.every("/me/blocks")] == ["robo"]


def test_the_page_warns_and_asks_before_it_marks(ana):
    client = browser(ana)
    assert "This is for good" in text(client, "/settings/bot")
    client.post("/settings/bot")
    assert not ok(ana.get("/me"))["is_bot"]
    client.post("/settings/bot", {"sure": "on"})
    assert ok(ana.get("/me"))["is_bot"]
    assert "kariba connect" in text(client, "/settings/bot")


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("later", "They cannot play just now. Ask again later."),
        ("too_fast", "The clock is too fast for them."),
        ("too_slow", "The clock is too slow for them."),
        ("variant", "They do not play this kind of match."),
        ("other", "They would rather not play this match."),
    ],
)
def test_the_host_is_told_why_a_guest_declined(ana, robo, reason, words):
    room = f"/matches/{ana.create(invite=['robo'])['id']}"
    ok(robo.post(f"{room}/leave", {"reason": reason}))
    notice = newest_notice(ana)
    assert (notice["title"], notice["lines"][0]) == ("robo (bot) declined your invitation", words)
    assert notice["data"]["reason"] == reason
    assert words in text(browser(ana), room)


def test_a_reason_given_on_the_page_reaches_the_host_in_their_language(ana, bobo):
    ok(ana.patch("/me", {"language": "bg"}))
    room = f"/matches/{ana.create(invite=['бобо'])['id']}"
    client = browser(bobo)
    assert 'name="reason" value="too_fast"' in text(client, room)
    client.post(f"{room}/leave", {"reason": "too_fast"})
    assert newest_notice(ana)["lines"][0] == "Предпочита повече време за ход."


def test_an_unknown_reason_declines_nothing(ana, bobo):
    match = ana.create(invite=["бобо"])
    answer = bobo.post(f"/matches/{match['id']}/leave", {"reason": "bored"})
    assert faults(answer) == {"reason": ["invalid_choice"]}
    with pytest.raises(Invalid):
        lobby.leave(bobo.user, match["id"], "bored")
    assert ana.view(match)["seats"][1]["status"] == "invited"
