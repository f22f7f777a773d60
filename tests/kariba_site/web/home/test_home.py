import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.bots.levels import LEVELS
from games.models import Match
from tests.support.api import ok, play_out, start
from tests.support.chat import chat_of
from tests.support.oauth import hidden_fields


def ask(client, against, **options):
    return client.post("/new-match", {"against": against, **options})


def made(player, answer):
    return player.view({"id": answer["Location"].removeprefix("/matches/")})


def test_a_visitor_gets_the_front_page(browse):
    assert "/signup?next=/first-match" in browse().get("/").text


def test_matches_come_in_order_of_urgency(browse, ana, bobo):
    mine, invited = start(ana, bobo), bobo.create(invite=["ana"])
    theirs, waiting, over = start(bobo, ana), ana.create(), start(ana, bobo)
    play_out(over, ana, bobo)
    page = browse(ana).get("/").text
    order = ["Your turn", mine["id"], "Invitations", invited["id"], "Their turn", theirs["id"]]
    order += ["Waiting for players", waiting["id"], "Finished", over["id"]]
    assert sorted(order, key=page.index) == order


def test_more_matches_cost_no_more_queries(browse, ana, bobo, django_assert_max_num_queries):
    client = browse(ana)
    start(ana, bobo)
    with CaptureQueriesContext(connection) as few:
        client.get("/")
    most = len(few)
    for _ in range(5):
        start(ana, bobo)
    with django_assert_max_num_queries(most):
        client.get("/")


def test_a_live_update_holds_only_the_lists(browse, ana, bobo):
    match = start(ana, bobo)
    part = browse(ana).get("/", headers={"HX-Request": "true"}).text
    assert match["id"] in part
    assert "/new-match" not in part


@pytest.mark.parametrize("level", LEVELS)
def test_bots_of_the_chosen_level_fill_the_table(browse, ana, level):
    view = made(ana, ask(browse(ana), "bot", level=level, players=4, entropy="k3v9"))
    assert [seat["bot"] for seat in view["seats"]] == [None, level, level, level]
    assert (view["status"], view["seats"][0]["entropy"]) == ("active", "k3v9")


def test_a_friend_is_invited_with_the_chosen_options(browse, ana, bobo):
    options = {"games": 3, "variant": "open_play", "turn_seconds": 3600, "on_timeout": "forfeit"}
    answer = ask(browse(ana), "friend", invite=" бобо, ", public="on", i_start="on", **options)
    view = made(bobo, answer)
    assert view["settings"].items() >= (options | {"visibility": "public", "first_seat": 0}).items()
    assert view["seats"][1]["status"] == "invited"


@pytest.mark.parametrize(("chosen", "guests", "seats"), [(2, 3, 4), (2, 2, 3), (4, 1, 4)])
def test_the_table_has_a_seat_for_each_guest(browse, ana, sign_up, chosen, guests, seats):
    names = [sign_up(f"guest{number}").user.username for number in range(guests)]
    answer = ask(browse(ana), "friend", invite=", ".join(names), players=chosen)
    assert made(ana, answer)["settings"]["players"] == seats


def test_two_who_look_for_a_match_find_each_other(browse, ana, bobo):
    first, second = ask(browse(ana), "anyone"), ask(browse(bobo), "anyone")
    assert first["Location"] == second["Location"]
    assert made(ana, first)["status"] == "active"


def test_one_tap_works_where_turns_must_be_long(browse, ana, settings):
    settings.MIN_TURN_SECONDS = 5 * 86400
    assert made(ana, ask(browse(ana), "friend"))["settings"]["turn_seconds"] == 5 * 86400


def test_a_double_tap_makes_one_match(browse, ana):
    client = browse(ana)
    fields = hidden_fields(client.get("/").text)
    assert ask(client, "bot", **fields)["Location"] == ask(client, "bot", **fields)["Location"]
    assert Match.objects.count() == 1


@pytest.mark.parametrize(
    ("against", "options", "words"),
    [
        ("bot", {"rated": "on"}, "A rated match has no bots"),
        ("bot", {"invite": "бобо"}, "too few seats"),
        ("friend", {"invite": "<nobody>"}, "Nobody is called &lt;nobody&gt;"),
        ("friend", {"players": "9"}, "Select a valid choice"),
        ("friend", {"entropy": "x" * 999}, "64 characters at most"),
        ("anyone", {"invite": "бобо"}, "To invite someone by name"),
    ],
)
def test_bad_options_are_explained_and_kept(browse, ana, bobo, against, options, words):
    page = ask(browse(ana), against, games=7, **options).text
    assert words in page
    assert '<option value="7" selected>' in page
    assert not Match.objects.exists()


def test_new_matches_count_against_the_limit(browse, ana, lower):
    lower(matches=1)
    assert [ask(browse(ana), "friend").status_code for _ in range(2)] == [302, 200]
    assert Match.objects.count() == 1


@pytest.mark.parametrize(
    "query", ["players=3", "pace=quick", "stakes=unrated", "variant=open_play", "games=x&players=3"]
)
def test_the_lobby_filters_public_matches(browse, ana, bobo, query):
    wanted = bobo.create(visibility="public", players=3, turn_seconds=90, variant="open_play")
    other, private = bobo.create(visibility="public", rated=True), bobo.create(players=3)
    assert other["id"] in browse(ana).get("/lobby?page=nonsense").text
    page = browse(ana).get(f"/lobby?{query}").text
    assert [each["id"] in page for each in (wanted, other, private)] == [True, False, False]
    assert "90 seconds for a turn" in page


def test_a_profile_charts_the_rating_and_keeps_private_matches_private(browse, ana, bobo, stranger):
    private = start(ana, bobo, rated=True, first_seat=None)
    public = start(ana, bobo, visibility="public")
    for match in (private, public):
        play_out(match, ana, bobo)
    now = ana.get("/users/ana").json()["rating"]["value"]
    page = browse(stranger).get("/users/ANA").text
    assert f"The rating went from 1500 to {now}." in page
    assert (public["id"] in page, private["id"] in page) == (True, False)
    assert f"<td>{now}?</td>" in browse(stranger).get("/leaderboard").text


def test_an_unknown_player_has_no_profile(browse, ana):
    assert browse(ana).get("/users/nobody").status_code == 404


def test_a_player_is_blocked_and_unblocked_from_their_profile(browse, ana, bobo):
    client = browse(ana)
    assert "You have blocked" in client.post("/users/бобо/block", follow=True).text
    assert ana.user.blocks.count() == 1
    assert "Invite to a match" in client.post("/users/бобо/block", {"lift": ""}, follow=True).text
    assert ana.user.blocks.count() == 0


def test_the_inbox_links_to_the_match_and_is_read_on_request(browse, ana, bobo):
    match, client = bobo.create(invite=["ana"]), browse(ana)
    page = client.get("/inbox").text
    assert "You are invited to play with бобо" in page
    assert f"/matches/{match['id']}" in page
    assert ana.user.notifications.filter(read=False).exists()
    assert "Mark all as read" not in client.post("/inbox", follow=True).text
    assert not ana.user.notifications.filter(read=False).exists()


def test_an_invitation_is_accepted_from_the_list(browse, ana, bobo):
    match, client = bobo.create(invite=["ana"]), browse(ana)
    address = f"/matches/{match['id']}/join"
    assert f'action="{address}"' in client.get("/").text
    assert made(ana, client.post(address))["status"] == "active"


def test_a_form_that_meets_its_limit_gets_words_and_no_server_error(browse, ana, bobo, lower):
    lower(reports=1)
    client, fields = browse(ana), {"username": "бобо", "reason": "abuse"}
    pages = [client.post("/report", fields, follow=True).text for _ in range(2)]
    assert ["Too many attempts" in page for page in pages] == [False, True]


def test_the_inbox_leaves_out_the_turns_that_are_over(browse, ana, bobo):
    play_out(start(ana, bobo), ana, bobo)
    start(ana, bobo)
    page = browse(ana).get("/inbox").text
    assert page.count("Your turn against") == page.count("The last card was played.") == 1


def test_a_profile_shows_its_players_results_but_not_their_unread_chat(browse, ana, bobo):
    match = start(ana, bobo, visibility="public")
    ok(ana.post(chat_of(match), {"text": "Bye!"}), 201)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    assert "1 new message" in browse(bobo).get("/").text
    page = browse(ana).get("/users/бобо").text
    assert "Place 2" in page
    assert "new message" not in page


def test_more_notices_cost_no_more_queries(browse, ana, bobo, django_assert_max_num_queries):
    client = browse(ana)
    start(ana, bobo)
    with CaptureQueriesContext(connection) as few:
        client.get("/inbox")
    most = len(few)
    for _ in range(5):
        start(ana, bobo)
    with django_assert_max_num_queries(most):
        assert client.get("/inbox").text.count("Your turn against бобо") == 6


def test_a_declined_invitation_does_not_tell_who_sat_down_later(browse, ana, bobo, stranger):
    match = bobo.create(invite=["ana"])
    ok(ana.post(f"/matches/{match['id']}/leave"))
    stranger.join(match)
    page = browse(ana).get("/inbox").text + str(ana.every("/me/notifications"))
    assert "You are invited to play with бобо" in page
    assert "stranger" not in page
    assert f"/matches/{match['id']}" not in page


@pytest.mark.parametrize(
    ("language", "words"), [("en", "8 Jan 2027, 01:00"), ("bg", "8 ян 2027, 01:00")]
)
def test_dates_follow_the_readers_language_and_zone(clock, browse, ana, bobo, language, words):
    ok(ana.patch("/me", {"language": language, "time_zone": "Pacific/Auckland"}))
    start(ana, bobo)
    assert words in browse(ana).get("/inbox").text


def test_the_inbox_leaves_out_past_invitations_and_starts(browse, ana, bobo):
    match, client = ana.create(invite=[bobo.user.username], first_seat=0), browse(bobo)
    assert "You are invited" in client.get("/inbox").text
    bobo.join(match)
    page = client.get("/inbox").text
    assert ("You are invited" in page, "has started" in page) == (False, True)
    ana.move(match)
    bobo.move(match)
    assert "has started" not in client.get("/inbox").text
