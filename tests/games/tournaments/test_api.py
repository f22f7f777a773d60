from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from games.tournaments import creation, models, services
from tests.support import tournaments as t
from tests.support.api import faults, ok, refusal
from tests.support.clock import START
from tests.support.queries import statements

DAY = 86400
NEW = {"name": "Winter league", "format": "swiss"}


def test_a_round_robin_runs_from_its_making_to_its_standings(clock, ana, bobo, sign_up):
    organiser, cora = sign_up("organiser"), sign_up("cora")
    made = t.organise(organiser, ana, bobo, cora, round_seconds=7 * DAY)
    path = made["path"]
    assert (made["status"], made["round"], made["ends_by"], made["you"]) == ("open", 0, None, None)
    assert 6 * DAY < made["longest_seconds"] <= 7 * DAY
    assert (made["match"]["turn_seconds"], made["match"]["reserve_seconds"]) == (3600, 51 * 3600)

    started = ok(organiser.post(f"{path}/start"))
    assert (started["status"], started["round"], started["moves_a_day"]) == ("running", 1, 8)
    ends_by = datetime.fromisoformat(started["ends_by"])
    assert ends_by == START + timedelta(seconds=made["longest_seconds"])
    matches = organiser.every(f"{path}/matches?limit=2")
    assert [(m["status"], m["round"], m["tournament"]) for m in matches] == [
        ("active", 1, made["id"])
    ] * 3
    assert len(ana.every(f"{path}/matches?mine=true")) == 2

    t.win_round(made, [ana.user, bobo.user])
    assert ok(cora.get(path))["status"] == "finished"
    columns = ("rank", "username", "points", "played", "opponents_points", "cards")
    assert [tuple(row[c] for c in columns) for row in cora.every(f"{path}/standings?limit=2")] == [
        (1, "ana", 2, 2, 1, 0),
        (2, "бобо", 1, 2, 2, 0),
        (3, "cora", 0, 2, 3, 0),
    ]
    (result,) = bobo.every("/users/ana/tournaments")
    assert (result["id"], result["rank"], result["points"]) == (made["id"], 1, 2)
    assert sign_up("stranger").every("/users/ana/tournaments") == []


@pytest.mark.parametrize(
    ("body", "field", "code"),
    [
        ({"name": " "}, "name", "blank"),
        ({"format": "knockout"}, "format", "invalid_choice"),
        ({"rounds": 11}, "rounds", "max_value"),
        ({"format": "round_robin", "rounds": 2}, "rounds", "unfit"),
        ({"format": "round_robin", "match": {"players": 3}}, "match.players", "unfit"),
        ({"match": {"first_seat": 0}}, "match.first_seat", "unfit"),
        ({"match": {"bots": ["easy"]}}, "match.bots", "unknown_field"),
        ({"match": {"rated": True, "turn_seconds": 600}}, "match.rated", "unfit"),
        ({"match": {"rated": True}, "bots": True}, "bots", "rated"),
        ({"match": {"rated": True}, "round_seconds": DAY}, "round_seconds", "too_short"),
        ({"match": {"turn_seconds": 60}, "round_seconds": DAY}, "round_seconds", "unfit"),
        ({"starts_at": "2020-01-01T00:00:00Z"}, "starts_at", "out_of_range"),
        ({"starts_at": "9999-12-31T23:00:00Z"}, "starts_at", "out_of_range"),
    ],
)
def test_what_is_not_allowed_is_refused_by_its_field(ana, body, field, code):
    assert faults(ana.post("/tournaments", NEW | body)) == {field: [code]}


def test_the_slowest_settings_still_have_a_last_day(ana, bobo):
    slowest = {"games": 9, "turn_seconds": 30 * DAY, "reserve_seconds": 30 * DAY}
    match = slowest | {"pauses": ["nights", "weekends"]}
    started = t.organise(ana, ana, bobo, start=True, format="swiss", rounds=10, match=match)
    assert datetime.fromisoformat(started["ends_by"]) > timezone.now() + timedelta(days=170_000)


def test_a_repeated_key_makes_one_tournament(ana):
    made = [ok(ana.post("/tournaments", NEW, {"Idempotency-Key": "k"}), 201) for _ in range(2)]
    assert made[0] == made[1]
    assert (made[0]["rounds"], len(ana.every("/me/tournaments"))) == (3, 1)


def test_a_private_one_takes_its_code_and_joining_twice_changes_nothing(ana, bobo):
    made = t.organise(ana)
    join, code = f"{made['path']}/join", made["join_code"]
    assert refusal(bobo.post(join, {"code": "AAA-AAA-AAA"})) == (404, "not_found")
    assert ok(bobo.get(f"/tournament-invites/{code.lower()}"))["join_code"] is None
    first = ok(bobo.post(join, {"code": code, "entropy": "first"}))
    assert ok(bobo.post(join, {"entropy": "second"})) == first
    ok(ana.post(join))
    ok(ana.post(f"{made['path']}/start"))
    assert ok(bobo.post(join))["you"] == "playing"
    (match,) = bobo.every("/matches")
    assert match["seats"][match["you"]]["entropy"] == "first"


def test_each_step_is_refused_when_it_is_too_soon_or_too_late(ana, bobo, stranger, monkeypatch):
    monkeypatch.setitem(models.MAX_PLAYERS, "round_robin", 2)
    path = t.organise(ana, ana, visibility="public")["path"]
    assert refusal(ana.post(f"{path}/start")) == (409, "too_few_players")
    ok(bobo.post(f"{path}/join"))
    assert refusal(stranger.post(f"{path}/join")) == (409, "tournament_full")
    assert ok(ana.post(f"{path}/start")) == ok(ana.post(f"{path}/start"))
    assert refusal(stranger.post(f"{path}/join")) == (409, "tournament_started")
    assert ok(ana.post(f"{path}/cancel")) == ok(ana.post(f"{path}/cancel"))
    assert refusal(stranger.post(f"{path}/join")) == (409, "tournament_over")
    assert refusal(ana.post(f"{path}/start")) == (409, "tournament_over")


def test_nobody_organises_or_enters_too_many(ana, bobo, monkeypatch):
    monkeypatch.setattr(creation, "MAX_ORGANISED", 2)
    monkeypatch.setattr(services, "MAX_ENTERED", 1)
    first, second = t.organise(ana, bobo), t.organise(ana, visibility="public")
    assert faults(ana.post("/tournaments", NEW)) == {"name": ["too_many"]}
    assert refusal(bobo.post(f"{second['path']}/join")) == (403, "forbidden")
    ok(ana.post(f"{first['path']}/cancel"))
    ok(bobo.post(f"{second['path']}/join"))
    ok(ana.post("/tournaments", NEW), 201)


def test_the_lists_hold_what_is_public_and_what_is_mine(ana, bobo, stranger):
    begun = t.organise(ana, ana, bobo, start=True)["id"]
    public = t.organise(ana, visibility="public")["id"]

    def ids(player, path):
        return [each["id"] for each in player.every(path)]

    assert ids(stranger, "/tournaments") == ids(bobo, "/tournaments?status=open") == [public]
    assert ids(stranger, "/tournaments?status=running") == ids(stranger, "/me/tournaments") == []
    assert ids(ana, "/me/tournaments?limit=1") == [begun, public]
    assert ids(bobo, "/me/tournaments") == ids(ana, "/me/tournaments?status=running") == [begun]


def test_polling_finds_nothing_new_until_a_result_comes(ana, bobo, stranger):
    made = t.organise(ana, ana, bobo, stranger, start=True)
    t.swept(made)
    held = {"If-None-Match": ana.get(made["path"])["ETag"]}
    t.move(t.active(made)[0])
    t.swept(made)
    assert ana.get(made["path"], held).status_code == 304
    t.forfeit(t.active(made)[0], 0)
    t.swept(made)
    assert ana.get(made["path"], held).status_code == 200


def test_reading_takes_as_many_queries_whatever_the_size(ana, no_rate_limits):
    def queries(size):
        players = t.users(size, f"of{size}-")
        made = t.running(players, organiser=ana.user, visibility="public", rounds=1, repeat=True)
        t.win_round(made)
        paths = [
            f"/tournaments/{made.id}{end}" for end in ("", "/standings", "/matches", "/seasons")
        ]
        with statements() as captured:
            for path in (*paths, "/tournaments", "/me/tournaments"):
                ok(ana.get(path))
        return len(captured)

    ok(ana.get("/me"))  # a token notes its first use
    assert queries(2) == queries(9)


@pytest.mark.parametrize(
    ("match", "days"),
    [({}, 42), ({"rated": True}, 42), ({"games": 2}, 84), ({"pauses": ["nights"]}, 90)],
)
def test_a_swiss_with_no_clock_has_rounds_of_weeks(ana, match, days):
    made = t.organise(ana, format="swiss", match=match)
    assert 0.9 * days < made["longest_seconds"] / 86400 <= days


def test_a_swiss_keeps_the_clock_that_is_asked_for(ana):
    match = t.organise(ana, format="swiss", match={"turn_seconds": 172800})["match"]
    assert (match["turn_seconds"], match["reserve_seconds"]) == (172800, 0)
