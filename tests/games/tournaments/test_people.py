"""Who may enter, and what leaving, sanctions, clubs, erasure and seasons do to a tournament."""

from datetime import datetime, timedelta

import pytest

from accounts.models import User
from accounts.restrictions import FOR_GOOD
from games import access
from games.engine.settings import Settings
from games.models import Match
from games.ratings.models import RatingChange
from games.ratings.weekly_limit import MATCHES_A_WEEK
from games.store import log
from games.tournaments import creation, services
from games.tournaments.models import Tournament
from kariba_site.ops import pruning
from kariba_site.users import erasure
from tests.support import clubs
from tests.support import tournaments as t
from tests.support.api import ok, refusal
from tests.support.clock import START

FORBIDDEN, NOT_FOUND = (403, "forbidden"), (404, "not_found")


def change(player, **columns):
    User.objects.filter(pk=player.user.pk).update(**columns)


def names(player, tournament):
    return [row["username"] for row in player.every(f"{tournament['path']}/standings")]


def endings():
    return sorted(Match.objects.values_list("ending", flat=True), key=str)


def test_leaving_frees_a_place_before_the_start_and_resigns_after_it(ana, bobo, stranger, sign_up):
    cora = sign_up("cora")
    made = t.organise(ana, ana, bobo, stranger, cora)
    assert ok(cora.post(f"{made['path']}/leave"))["player_count"] == 3
    assert refusal(cora.get(made["path"])) == NOT_FOUND
    ok(ana.post(f"{made['path']}/start"))
    assert ok(bobo.post(f"{made['path']}/leave"))["you"] == "left"
    assert endings() == [None, "resigned", "resigned"]
    assert t.table_of(made) == {"ana": 1, "stranger": 1, "бобо": 0}


def test_a_removed_player_forfeits_and_cannot_come_back(ana, bobo, stranger, sign_up):
    cora = sign_up("cora")
    made = t.organise(ana, ana, bobo, stranger, cora, visibility="public")
    ok(ana.post(f"{made['path']}/remove", {"username": "cora"}))
    assert refusal(cora.post(f"{made['path']}/join", {"code": made["join_code"]})) == FORBIDDEN
    ok(ana.post(f"{made['path']}/start"))
    ok(ana.post(f"{made['path']}/remove", {"username": "Stranger"}))
    assert endings() == [None, "removed", "removed"]
    assert sorted(names(ana, made)) == ["ana", "stranger", "бобо"]
    for name in ("ana", "nobody"):
        assert refusal(ana.post(f"{made['path']}/remove", {"username": name})) == (400, "invalid")


def test_an_organiser_decides_no_rated_match_but_a_moderator_may(ana, bobo, stranger):
    made = t.organise(ana, ana, bobo, stranger, start=True, match={"rated": True})
    ok(ana.post(f"{made['path']}/remove", {"username": "stranger"}))
    ok(ana.post(f"{made['path']}/cancel"))
    assert len(t.active(t.swept(made))) == 3
    other = t.organise(ana, ana, bobo, start=True, match={"rated": True})
    services.cancel_by_moderator(other["id"])
    assert t.swept(other).matches.get().ending == "cancelled"
    assert not RatingChange.objects.exists()


def test_rated_matches_share_out_first_seats_and_keep_the_weekly_limit(db):
    count = MATCHES_A_WEEK + 1
    tournament = t.running(t.users(2), rounds=count, match=Settings(rated=True))
    starters = []
    for _ in range(count):
        (match,) = t.active(tournament)
        starters.append(match.seats.all()[match.to_move].user_id)
        t.win_round(tournament)
    assert starters == starters[:2] * 3
    assert starters[0] != starters[1]
    rated = tournament.matches.order_by("round").values_list("rated", flat=True)
    assert list(rated) == [True] * MATCHES_A_WEEK + [False]
    assert RatingChange.objects.count() == 2 * MATCHES_A_WEEK


def test_a_block_avoids_no_pairing(ana, bobo):
    ok(ana.put("/me/blocks/бобо"), 204)
    assert len(t.active(t.organise(ana, ana, bobo, start=True))) == 1


def test_streams_are_open_to_whom_the_matches_are(ana, bobo, stranger, sign_up):
    organiser, cora = sign_up("organiser"), sign_up("cora")
    made = t.organise(organiser, ana, bobo, cora, start=True)
    match = Match.objects.exclude(seats__user=cora.user).get()
    users = [each.user for each in (organiser, cora, stranger)]

    def watchers():
        pairs = access.private_watchers([match.id], [user.id for user in users])
        asked = [user for user in users if access.may_watch(log.load(match.id), user)]
        assert pairs == {(match.id, user.id) for user in asked}
        return [user.username for user in asked]

    assert watchers() == ["organiser", "cora"]
    ok(organiser.post(f"{made['path']}/remove", {"username": "cora"}))
    assert watchers() == ["organiser"]


def test_a_bot_enters_only_where_bots_may(ana, bobo):
    change(bobo, is_bot=True)
    closed = t.organise(ana, visibility="public")
    assert refusal(bobo.post(f"{closed['path']}/join")) == FORBIDDEN
    made = t.organise(ana, ana, bobo, start=True, bots=True)
    rows = ana.every(f"{made['path']}/standings")
    assert {row["username"]: row["is_bot"] for row in rows} == {"ana": False, "бобо": True}


def test_a_child_enters_only_its_clubs_unrated_tournaments(ana, bobo, stranger):
    club = clubs.found(ana, bobo)
    change(bobo, guardian=ana.user)
    for outside in (t.organise(stranger, visibility="public"), t.organise(ana)):
        code = outside["join_code"]
        assert refusal(bobo.post(f"{outside['path']}/join", {"code": code})) == NOT_FOUND
        assert refusal(bobo.get(outside["path"])) == NOT_FOUND
        assert refusal(bobo.get(f"/tournament-invites/{code}")) == NOT_FOUND
    assert bobo.every("/tournaments") == []
    rated = t.organise(ana, club=club["id"], match={"rated": True})
    assert refusal(bobo.post(f"{rated['path']}/join")) == FORBIDDEN
    assert refusal(bobo.post("/tournaments", {"name": "Mine", "format": "swiss"})) == FORBIDDEN

    public = {"visibility": "public"}
    made = t.organise(ana, ana, bobo, start=True, club=club["id"], match=public, **public)
    assert (made["visibility"], made["match"]["visibility"]) == ("private", "private")
    assert refusal(stranger.get(made["path"])) == NOT_FOUND
    t.win_round(made, [bobo.user])

    bobo.user.memberships.all().delete()  # and whoever joins later is a stranger to it
    clubs.join(stranger, club)
    assert names(stranger, made) == [None, "ana"]
    assert stranger.every(f"{made['path']}/matches") == []
    assert stranger.every(f"{made['path']}/seasons")[0]["winners"][0]["username"] is None


def test_a_clubs_tournament_follows_its_membership(ana, bobo, stranger, sign_up):
    cora = sign_up("cora")
    club = clubs.found(ana, bobo, stranger, cora)
    body = {"name": "Mine", "format": "swiss", "club": club["id"]}
    assert refusal(bobo.post("/tournaments", body)) == FORBIDDEN
    made = t.organise(ana, ana, bobo, stranger, cora, format="swiss", club=club["id"])
    ok(cora.post(f"{club['path']}/leave"))
    assert refusal(cora.post(f"{made['path']}/join", {"code": made["join_code"]})) == NOT_FOUND
    assert ok(ana.post(f"{made['path']}/start"))["player_count"] == 3
    assert len(ana.every(f"{club['path']}/matches?status=active")) == 1

    ok(stranger.post(f"{club['path']}/leave"))
    assert (len(t.active(made)), stranger.every("/me/tournaments")) == (1, [])
    (second,) = t.active(t.win_round(made))
    assert {seat.user for seat in second.seats.all()} == {ana.user, bobo.user}
    ok(ana.delete(club["path"]), 204)
    assert (t.swept(made).cancel_reason, len(t.active(made))) == ("club_closed", 1)


def test_a_suspended_player_is_nameless_and_sits_out_until_it_ends(ana, bobo, stranger):
    made = t.organise(ana, ana, bobo, stranger, start=True, format="swiss")
    change(stranger, suspended_until=FOR_GOOD)
    assert set(names(ana, made)) == {"ana", "бобо", None}
    tournament = t.win_round(made)
    assert [len(each.players) for each in tournament.pairings.filter(round=2)] == [2]
    change(stranger, suspended_until=None)
    assert t.win_round(made).pairings.filter(round=3).count() == 2


def test_a_sanction_withholds_what_an_organiser_offers_and_wrote(ana, bobo, stranger):
    made = t.organise(ana, bobo, visibility="public")
    change(ana, suspended_until=FOR_GOOD)
    assert stranger.every("/tournaments") == []
    assert refusal(stranger.post(f"{made['path']}/join", {"code": made["join_code"]})) == NOT_FOUND
    seen = ok(bobo.get(made["path"]))
    assert (seen["name"], seen["organiser"]) == (f"#{made['id'][:6]}", None)
    change(stranger, muted_until=FOR_GOOD)
    body = {"name": "Words", "format": "swiss", "visibility": "public"}
    assert refusal(stranger.post("/tournaments", body)) == (403, "muted")


def test_an_erasure_takes_the_names_and_changes_nobodys_standing(ana, bobo, stranger):
    done = t.organise(ana, ana, bobo, stranger, start=True)
    t.win_round(done, [ana.user, bobo.user])
    going = t.organise(ana, bobo, stranger, start=True, repeat=True)
    waiting = t.organise(ana, ana, bobo)
    before = bobo.every(f"{done['path']}/standings")

    erasure.erase(ana.user)

    assert not User.objects.filter(username="ana").exists()
    nobody = {"user_id": None, "username": None, "animal": None}
    assert bobo.every(f"{done['path']}/standings") == [before[0] | nobody, *before[1:]]
    assert set(Tournament.objects.values_list("name", flat=True)) == {""}
    assert ok(bobo.get(waiting["path"]))["cancel_reason"] == "abandoned"
    assert (t.win_round(going).status, Tournament.objects.count()) == ("finished", 3)


def test_a_league_reopens_invites_its_players_and_lists_its_winners(clock, ana, bobo, sign_up):
    organiser, quitter, pest = (sign_up(name) for name in ("organiser", "quitter", "pest"))
    first = t.organise(organiser, ana, bobo, quitter, pest, start=True, repeat=True)
    ok(quitter.post(f"{first['path']}/leave"))
    ok(organiser.post(f"{first['path']}/remove", {"username": "pest"}))
    t.win_round(first, [bobo.user])

    path = f"/tournaments/{ok(ana.get(first['path']))['next_season']}"
    second = ok(ana.get(path))
    assert (second["season"], second["you"], second["player_count"]) == (2, "invited", 0)
    assert datetime.fromisoformat(second["starts_at"]) == START + timedelta(weeks=1)
    assert refusal(quitter.get(path)) == NOT_FOUND
    code = ok(organiser.get(path))["join_code"]
    assert refusal(pest.post(f"{path}/join", {"code": code})) == FORBIDDEN
    for player in (ana, bobo):
        ok(player.post(f"{path}/join"))
    clock.skip(weeks=1)
    t.win_round(t.swept(second), [ana.user])
    seasons = ana.every(f"{path}/seasons?limit=1")
    won = [(each["season"], [w["username"] for w in each["winners"]]) for each in seasons]
    assert won == [(2, ["ana"]), (1, ["бобо"])]

    services.rename(second["id"], "Plain league")
    assert [each["name"] for each in ana.every("/me/tournaments")] == ["Plain league"] * 3
    ok(organiser.post(f"/tournaments/{ok(ana.get(path))['next_season']}/cancel"))
    clock.skip(weeks=2)
    assert (t.swept(second).status, Tournament.objects.count()) == ("finished", 3)


@pytest.mark.parametrize("stopped", [False, True])
def test_the_sites_own_league_reopens_though_nobody_came(clock, ana, stopped):
    at = START + timedelta(days=1)
    made = creation.create(None, "Monthly", "swiss", visibility="public", starts_at=at, repeat=True)
    assert refusal(ana.post(f"/tournaments/{made.id}/cancel")) == FORBIDDEN
    if stopped:
        services.cancel_by_moderator(made.id)
    clock.skip(days=1)
    t.swept(made)
    offered = [
        (each["season"], each["organiser"]) for each in ana.every("/tournaments?status=open")
    ]
    assert offered == ([] if stopped else [(2, None)])


def test_pruning_takes_only_what_was_cancelled_before_its_start(clock, ana, bobo):
    made = [t.organise(ana, ana, bobo, start=start) for start in (False, True)]
    for each in made:
        ok(ana.post(f"{each['path']}/cancel"))
    for days, left in ((29, 2), (1, 1)):
        clock.skip(days=days)
        pruning.prune()
        assert Tournament.objects.count() == left
    assert str(Tournament.objects.get().id) == made[1]["id"]
