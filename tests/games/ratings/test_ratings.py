import pytest

from games.ratings import services
from games.ratings.models import Rating
from games.store import log
from games.store.verify import verify
from tests.support.api import fields_at_fault, ok, play_out, refusal, start

NEW = {"value": 1500, "matches": 0, "provisional": True}


def rated(*players, **options):
    return start(*players, rated=True, first_seat=None, **options)


def resign(player, match):
    return ok(player.post(f"/matches/{match['id']}/resign"))


def beat(winner, loser, **options):
    return resign(loser, rated(winner, loser, **options))


def after_a_round(match, *players):
    for _ in players:
        players[players[0].view(match)["to_move"]].move(match)
    return match


def profile(player):
    return ok(player.get(f"/users/{player.user.username}"))


def rating(player):
    return profile(player)["rating"]


def history(player, viewer=None):
    return (viewer or player).every(f"/users/{player.user.username}/ratings?limit=2")


def reverse(match):
    with log.locked(match["id"]) as table:
        services.reverse(table)


def test_a_newcomer_has_a_number_and_no_results(ana):
    shown = profile(ana)
    assert (shown["rating"], shown["in_time"]) == (NEW, None)
    assert shown["results"] == {"played": 0, "won": 0, "forfeited": 0}


@pytest.mark.parametrize("name", ["nobody", "a%00b"])
@pytest.mark.parametrize("route", ["", "/matches", "/ratings"])
def test_an_unknown_name_has_no_profile(ana, name, route):
    assert refusal(ana.get(f"/users/{name}{route}")) == (404, "not_found")


@pytest.mark.parametrize("unfit", [{"bots": ["easy"]}, {"first_seat": 0}, {"turn_seconds": 43199}])
def test_a_rated_match_must_be_a_fair_one(ana, unfit):
    assert fields_at_fault(ana.post("/matches", {"rated": True, **unfit})) == ["rated"]


def test_a_match_that_is_played_out_orders_the_ratings_as_its_ranks(ana, bobo, stranger):
    players = (ana, bobo, stranger)
    ranks = [seat["rank"] for seat in play_out(rated(*players), *players)["seats"]]
    values = [rating(player)["value"] for player in players]
    assert [1 + sum(other > value for other in values) for value in values] == ranks
    assert [profile(player)["in_time"] for player in players] == [1, 1, 1]


def test_resigning_is_a_rated_loss_once(ana, bobo):
    match = beat(ana, bobo)
    resign(bobo, match)
    assert (rating(ana)["value"], rating(bobo)["value"]) == (1605, 1395)
    assert [(each["before"], each["after"]) for each in history(bobo)] == [(1500, 1395)]
    assert profile(ana)["results"] == {"played": 1, "won": 1, "forfeited": 0}
    assert profile(bobo)["results"] == {"played": 1, "won": 0, "forfeited": 1}


@pytest.mark.parametrize("on_timeout", ["forfeit", "autoplay"])
def test_letting_a_match_time_out_is_a_rated_loss(clock, ana, bobo, on_timeout):
    match = rated(ana, bobo, on_timeout=on_timeout)
    while (view := ana.view(match))["status"] == "active":
        ana.move(match) if view["to_move"] == 0 else clock.wait(days=2, seconds=1)
    assert rating(bobo)["value"] < 1500 < rating(ana)["value"]
    assert profile(bobo)["in_time"] == 0


def test_being_the_last_to_forfeit_gains_nothing(ana, bobo, stranger, sign_up):
    match = rated(ana, bobo, stranger, last := sign_up("last"))
    for player in (bobo, stranger, last):
        resign(player, match)
    assert rating(bobo)["value"] < rating(last)["value"] <= 1500 < rating(ana)["value"]


def test_the_share_in_time_counts_own_turns_until_a_forfeit(clock, ana, bobo):
    match = start(ana, bobo)
    for _ in range(3):
        ana.move(match)
        bobo.move(match)
    clock.wait(days=2, seconds=1)
    resign(bobo, match)
    assert (profile(ana)["in_time"], profile(bobo)["in_time"]) == (0.75, 1)


def test_unrated_and_aborted_matches_change_no_rating(ana, bobo):
    resign(bobo, start(ana, bobo))
    match = rated(ana, bobo)
    for player in (ana, bobo):
        ok(player.post(f"/matches/{match['id']}/abort"))
    assert rating(ana) == rating(bobo) == NEW
    assert ana.every("/leaderboard") == []


def test_the_sixth_match_of_a_week_among_the_same_people_is_unrated(clock, ana, bobo, stranger):
    for pair in [(ana, bobo), (bobo, ana)] * 2 + [(ana, bobo)]:
        assert beat(*pair)["unrated_reason"] is None
    before = rating(ana)
    sixth = beat(ana, bobo)
    assert (sixth["settings"]["rated"], sixth["unrated_reason"]) == (False, "same_players")
    assert (rating(ana), verify(sixth["id"])) == (before, [])
    assert rated(ana, stranger)["settings"]["rated"]
    clock.skip(days=7, seconds=1)
    for player in (ana, bobo):
        again = ok(player.post(f"/matches/{sixth['id']}/rematch"))
    assert (again["status"], again["settings"]["rated"]) == ("active", True)


def test_a_rating_settles_with_its_tenth_match(clock, ana, bobo):
    for _ in range(10):
        assert rating(ana)["provisional"]
        last = resign(bobo, after_a_round(rated(ana, bobo), ana, bobo))
        clock.skip(days=2)
    assert not rating(ana)["provisional"]
    changes = history(ana)
    assert [each["after"] for each in changes[1:]] == [each["before"] for each in changes[:-1]]
    reverse(last)
    assert rating(ana)["provisional"]


@pytest.mark.parametrize("moves", [0, 1])
def test_a_match_in_which_a_seat_never_moved_counts_but_settles_nothing(ana, sign_up, moves):
    for friend in map(sign_up, ("one", "two")):
        for _ in range(5):
            match = rated(ana, friend)
            if moves:
                (ana, friend)[match["to_move"]].move(match)
            resign(friend, match)
        assert rating(friend)["value"] < 1500
    assert rating(ana) == {"value": 2039, "matches": 10, "provisional": True}


def test_the_leaderboard_numbers_its_places_across_pages(sign_up):
    rows = {"high": (30, False), "low": (20, False), "new": (40, True), "newer": (40, True)}
    for name, (mu, provisional) in rows.items():
        player = sign_up(name)
        Rating.objects.create(user=player.user, mu=mu, matches=1, provisional=provisional)
    board = player.every("/leaderboard?limit=1")
    assert board == player.every("/leaderboard")
    assert [each["rank"] for each in board] == [1, 2, 3, 4]
    assert [each["rating"]["value"] for each in board] == [1700, 1300, 2100, 2100]


def test_others_are_shown_only_finished_public_matches(clock, ana, bobo, stranger):
    private = beat(ana, bobo)
    clock.skip(seconds=1)
    public = beat(ana, bobo, visibility="public")
    start(ana, bobo, visibility="public")
    assert [each["id"] for each in stranger.every("/users/ANA/matches")] == [public["id"]]
    assert [each["match"] for each in history(ana, stranger)] == [public["id"], None]
    assert [each["match"] for each in history(ana)] == [public["id"], private["id"]]


def test_reversing_takes_back_one_match_once_and_keeps_later_ones(clock, ana, bobo, stranger):
    first = beat(ana, bobo)
    clock.skip(seconds=1)
    beat(ana, stranger)
    untouched = rating(stranger)
    for _ in range(2):
        reverse(first)
    later, earlier = history(ana)
    assert (later["reversed"], earlier["reversed"]) == (False, True)
    assert rating(ana)["value"] == pytest.approx(1500 + later["after"] - later["before"], abs=1)
    assert (rating(bobo), rating(stranger), rating(ana)["matches"]) == (NEW, untouched, 1)


def test_a_rated_match_is_finished_and_reversed_without_an_erased_player(ana, bobo):
    match = rated(ana, bobo)
    bobo.user.delete()
    resign(ana, match)
    assert rating(ana)["value"] == 1395
    reverse(match)
    assert rating(ana) == NEW


def test_the_link_to_a_next_page_escapes_a_name(sign_up, ana):
    bobo = sign_up("бобо")
    for _ in range(2):
        beat(ana, bobo, visibility="public")
    following = ok(ana.get("/users/бобо/matches?limit=1"))["next"]
    assert "/users/%D0%B1%D0%BE%D0%B1%D0%BE/matches?" in following
