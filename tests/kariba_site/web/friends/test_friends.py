import pytest

from accounts import friends, preferences
from accounts.models import User
from games.models import Match
from games.ratings.models import Rating
from games.services import friendships
from tests.support.api import PASSWORD, ok, start
from tests.support.queries import statements


def link_of(player):
    return f"/befriend/{friendships.link_of(player.user).code}"


def finished(winner, loser):
    match = start(winner, loser)
    ok(loser.post(f"/matches/{match['id']}/resign"))
    return f"/matches/{match['id']}"


def test_asking_from_a_profile_and_accepting_from_the_inbox(browse, ana, stranger):
    his, hers = browse(stranger), browse(ana)
    assert "Add as a friend" in his.get("/users/ana").text
    asked = his.post("/friends/add", {"username": "ana", "next": "/users/ana"}, follow=True)
    assert "Friend request sent" in asked.text
    assert "Accept stranger as a friend" in hers.get("/inbox").text
    after = hers.post("/friends/add", {"username": "stranger", "next": "/inbox"}, follow=True)
    assert "stranger is now your friend" in after.text
    assert "wants to be your friend" not in after.text
    assert "Remove from friends" in his.get("/users/ana").text
    his.post("/friends/remove", {"username": "ana"})
    assert not friends.are_friends(ana.user, stranger.user)


def test_a_result_offers_to_ask_the_opponent_once(browse, ana, stranger):
    client, table = browse(ana), finished(ana, stranger)
    assert "Add <bdi>stranger</bdi> as a friend" in client.get(table).text
    after = client.post("/friends/add", {"username": "stranger", "next": table}, follow=True)
    assert "You have asked stranger" in after.text
    assert "</bdi> as a friend" not in after.text


@pytest.mark.parametrize(
    ("name", "fault"),
    [("nobody", "Nobody has this name."), ("ana", "You cannot be your own friend.")],
)
def test_a_wrong_name_is_explained_beside_what_was_typed(browse, ana, name, fault):
    page = browse(ana).post("/friends", {"username": name}).text
    assert fault in page
    assert f'value="{name}"' in page


def test_home_starts_a_match_in_one_tap_and_shows_a_newcomer_nothing(browse, ana, bobo, stranger):
    client = browse(ana)
    ana.create(bots=["easy"])
    stranger.create(invite=["ana"])
    assert "companions" not in client.get("/").text
    friends.make(ana.user, bobo.user)
    finished(ana, stranger)
    home = client.get("/").text
    assert home.index('name="with" value="stranger"') < home.index('name="with" value="бобо"')
    table = client.post("/new-match", {"with": "бобо", "invite": "БОБО", "games": 3})["Location"]
    match = Match.objects.get(pk=table.rpartition("/")[2])
    assert (match.games, match.seats.get(status="invited").user) == (3, bobo.user)


def test_names_are_suggested(browse, ana, bobo, stranger):
    friends.make(ana.user, bobo.user)
    assert browse(ana).get("/names").json() == {"names": ["бобо"]}
    assert browse(ana).get("/names?q=St").json() == {"names": ["stranger"]}
    assert browse().get("/names?q=St").status_code == 302


@pytest.mark.parametrize("door", ["signup", "login"])
def test_a_link_survives_signing_up_or_in(browse, ana, door):
    client, link = browse(), link_of(ana)
    if door == "login":
        User.objects.create_user("mira", PASSWORD)
    assert f'href="/{door}?next={link}"' in client.get(link).text
    fields = {"username": "mira", "password": PASSWORD, "next": link}
    assert "Become friends" in client.post(f"/{door}", fields, follow=True).text
    assert not friends.of(ana.user)  # opening a link agrees to nothing
    assert 'name="with" value="ana"' in client.post(link, follow=True).text
    assert "<bdi>ana</bdi> is your friend" in client.get(link).text


def test_a_replaced_link_says_that_it_does_not_work(browse, ana, bobo):
    old = link_of(ana)
    page = browse(ana).post("/friends/link", follow=True).text
    assert (old in page, link_of(ana) in page) == (False, True)
    for answer in (browse().get(old), browse(bobo).post(old), browse().get("/befriend/a%00")):
        assert (answer.status_code, "Ask your friend for a new one" in answer.text) == (404, True)


def test_friends_only_is_chosen_on_the_page_and_told_in_the_chat(browse, ana, bobo):
    client, table = browse(ana), f"/matches/{start(ana, bobo)['id']}"
    assert "from your friends only" not in client.get(table).text
    for contact in ("friends", "nonsense"):
        client.post("/friends/contact", {"contact": contact})
        assert preferences.friends_only(User.objects.get(pk=ana.user.pk))
    assert "from your friends only" in client.get(table).text


def test_a_profile_shows_matches_together_to_those_two_alone(browse, ana, bobo, stranger):
    tables = [finished(ana, bobo) for _ in range(4)]
    friends.make(stranger.user, bobo.user)
    profile = browse(ana).get("/users/бобо").text
    assert "<dt>Your wins</dt><dd>4</dd>" in profile
    assert sum(table in profile for table in tables) == 3
    assert "All your matches together" in profile
    assert all(table in browse(ana).get("/users/бобо/together").text for table in tables)
    for path in ("/users/бобо", "/users/бобо/together"):
        assert not any(table in browse(stranger).get(path).text for table in tables)
    assert browse(stranger).get(tables[0]).status_code == 404


def test_the_leaderboard_offers_friends_only_to_someone_who_has_any(browse, ana, bobo, stranger):
    for player, mu in ((stranger, 30), (bobo, 28), (ana, 26)):
        Rating.objects.create(user=player.user, mu=mu, matches=1)
    assert "Friends only" not in browse(ana).get("/leaderboard").text
    friends.make(ana.user, bobo.user)
    assert 'href="?friends"' in browse(ana).get("/leaderboard").text
    page = browse(ana).get("/leaderboard?friends").text
    assert ("You are in place 2." in page, "stranger" in page) == (True, False)


@pytest.mark.parametrize("path", ["/", "/friends", "/inbox"])
def test_a_page_takes_no_more_queries_with_more_friends(browse, ana, path):
    def queries_with(numbers):
        for number in numbers:
            friends.make(ana.user, User.objects.create_user(f"friend{number}"))
            friendships.ask(User.objects.create_user(f"asker{number}"), "ana")
        client.get(path)
        with statements() as seen:
            assert client.get(path).status_code == 200
        return len(seen)

    client = browse(ana)
    assert queries_with([0]) == queries_with(range(1, 6))
