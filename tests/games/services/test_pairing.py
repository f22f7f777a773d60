import pytest

from accounts.models import Block
from games.ratings.weekly_limit import MATCHES_A_WEEK
from tests.support import notices
from tests.support.api import fields_at_fault, ok, refusal, start


def over(creator, *others, **options):
    match = start(creator, *others, **options)
    for other in others:
        ok(other.post(f"/matches/{match['id']}/resign"))
    return match


def rematch(player, match):
    return player.post(f"/matches/{match['id']}/rematch")


def find(player, **wishes):
    return ok(player.post("/matches/find", wishes))


def test_the_first_call_makes_the_rematch_and_the_other_accepts_it(ana, bobo):
    match = over(ana, bobo, games=3)
    again = ok(rematch(bobo, match))
    assert again["settings"] == match["settings"] | {"first_seat": None}
    assert [seat["status"] for seat in again["seats"]] == ["playing", "invited"]
    assert notices.types(ana)[-1] == "invited"
    assert ok(rematch(bobo, match)) == again
    assert ana.view(match)["rematch_id"] == again["id"]
    for _ in range(2):
        accepted = ok(rematch(ana, match))
        assert (accepted["id"], accepted["status"], accepted["you"]) == (again["id"], "active", 1)


def test_a_rematch_is_for_the_players_of_a_match_that_is_over(ana, bobo, stranger):
    assert refusal(rematch(ana, start(ana, bobo))) == (409, "match_not_finished")
    assert refusal(rematch(stranger, over(ana, bobo))) == (404, "not_found")
    assert refusal(rematch(stranger, over(ana, bobo, visibility="public"))) == (403, "forbidden")


def test_a_rematch_against_bots_starts_at_once(ana):
    match = ana.create(players=3, bots=["easy", "normal"])
    ok(ana.post(f"/matches/{match['id']}/resign"))
    again = ok(rematch(ana, match))
    assert again["status"] == "active"
    assert [seat["bot"] for seat in again["seats"]] == [None, "easy", "normal"]


def test_one_who_declined_a_rematch_may_think_again(ana, bobo):
    match = over(ana, bobo)
    ok(bobo.post(f"/matches/{ok(rematch(ana, match))['id']}/leave"))
    assert ok(rematch(bobo, match))["status"] == "active"


def test_a_rematch_that_was_called_off_makes_way_for_a_new_one(ana, bobo):
    match = over(ana, bobo)
    first = ok(rematch(ana, match))
    ok(ana.post(f"/matches/{first['id']}/leave"))
    second = ok(rematch(bobo, match))
    assert (second["status"], second["you"]) == ("waiting", 0)
    assert first["id"] != second["id"] == ana.view(match)["rematch_id"]
    assert ok(rematch(ana, match))["status"] == "active"
    for player in (ana, bobo):
        ok(player.post(f"/matches/{second['id']}/abort"))
    assert ok(rematch(ana, match))["id"] not in (first["id"], second["id"])


@pytest.mark.usefixtures("no_rate_limits")
def test_finding_a_rated_match_passes_over_one_that_would_turn_unrated(ana, bobo, stranger):
    for _ in range(MATCHES_A_WEEK):
        bobo.join(ana.create(rated=True))
    offer = ana.create(rated=True, visibility="public")
    assert find(bobo, rated=True)["status"] == "waiting"
    assert find(stranger, rated=True)["id"] == offer["id"]


def test_a_rematch_leaves_out_someone_who_is_blocked(ana, bobo):
    match = over(ana, bobo)
    Block.objects.create(blocker=bobo.user, blocked=ana.user)
    assert ok(rematch(ana, match))["seats"][1]["status"] == "open"
    assert "invited" not in notices.types(bobo)
    assert refusal(rematch(bobo, match)) == (403, "forbidden")


def test_finding_joins_the_oldest_public_match_that_fits(clock, ana, bobo):
    made = []
    for options in ({"visibility": "private"}, {"games": 1}, {}, {}):
        made.append(ana.create(**{"visibility": "public", "games": 3} | options))
        clock.skip(seconds=1)
    found = find(bobo, games=3)
    assert (found["id"], found["status"]) == (made[2]["id"], "active")


def test_finding_opens_one_public_match_when_none_fits(ana, bobo):
    opened = find(ana, players=3, rated=True)
    assert {"players": 3, "rated": True, "visibility": "public"}.items() <= (
        opened["settings"].items()
    )
    assert find(ana, players=3, rated=True)["id"] == opened["id"]
    assert find(bobo, rated=False)["id"] != opened["id"]


def test_finding_passes_over_someone_who_is_blocked(ana, bobo):
    Block.objects.create(blocker=ana.user, blocked=bobo.user)
    assert find(ana)["id"] != find(bobo)["id"]


def test_a_repeated_find_gets_the_match_that_the_first_one_started(ana, bobo):
    match = find(ana)
    for _ in range(2):
        assert ok(bobo.post("/matches/find", {}, {"Idempotency-Key": "k"}))["id"] == match["id"]


@pytest.mark.parametrize(
    ("wishes", "field"),
    [({"turn_seconds": 1}, "turn_seconds"), ({"rated": True, "turn_seconds": 600}, "rated")],
)
def test_wishes_that_no_match_could_meet_are_refused(ana, wishes, field):
    assert fields_at_fault(ana.post("/matches/find", wishes)) == [field]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("", "ab"),
        ("rated=true", "a"),
        ("rated=false", "b"),
        ("players=3", "b"),
        ("games=3&on_timeout=forfeit", "b"),
        ("min_turn_seconds=601", "a"),
        ("max_turn_seconds=600", "b"),
        ("players=3&rated=true", ""),
    ],
)
def test_the_lobby_can_be_filtered(ana, bobo, query, wanted):
    quick = {"players": 3, "games": 3, "turn_seconds": 600, "on_timeout": "forfeit"}
    made = {
        "a": ana.create(visibility="public", rated=True),
        "b": ana.create(visibility="public", **quick),
    }
    listed = bobo.every(f"/lobby?limit=1&{query}")
    assert [each["id"] for each in listed] == [made[name]["id"] for name in wanted]
