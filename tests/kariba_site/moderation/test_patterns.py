import pytest

from games.models import Seat
from games.services import invitations
from kariba_site.moderation import patterns
from tests.support.api import ok, start


def resign(loser, *others, times=1, after_turns=0):
    for _ in range(times):
        match = start(loser, *others)
        for turn in range(after_turns):
            (loser, *others)[turn % 2].move(match)
        ok(loser.post(f"/matches/{match['id']}/resign"))


def time_out(clock, late, other, times=1):
    for _ in range(times):
        start(late, other, on_timeout="forfeit")
    clock.wait(days=2, seconds=1)


def pairs():
    shown = ("name", "winner_name", "quick", "together", "played")
    return [tuple(row[name] for name in shown) for row in patterns.feeding_pairs()]


def late():
    shown = ("name", "missed", "taken", "played")
    return [tuple(row[name] for name in shown) for row in patterns.late_players()]


def test_a_pair_shows_from_its_third_quick_forfeit(ana, bobo, stranger):
    resign(ana, bobo, times=2)
    resign(ana, stranger)
    resign(bobo, ana)
    assert pairs() == []
    resign(ana, bobo)
    assert pairs() == [("ana", "бобо", 3, 4, 5)]
    row = patterns.feeding_pairs()[0]
    assert (row["user"], row["winner"]) == (ana.user.id, bobo.user.id)


@pytest.mark.parametrize(("after_turns", "shown"), [(9, 1), (10, 0)])
def test_a_forfeit_is_quick_up_to_the_tenth_turn(ana, bobo, after_turns, shown):
    resign(ana, bobo, times=2)
    resign(ana, bobo, after_turns=after_turns)
    assert len(pairs()) == shown


def test_a_pair_must_make_up_half_of_the_losers_matches(ana, bobo, stranger):
    resign(ana, bobo, times=3)
    resign(stranger, ana, times=2)
    resign(ana, stranger)
    assert pairs() == [("ana", "бобо", 3, 3, 6)]
    resign(ana, stranger)
    assert pairs() == []


def test_forfeits_to_a_bot_make_no_pair(ana):
    for _ in range(3):
        ok(ana.post(f"/matches/{ana.create(bots=['easy'], first_seat=0)['id']}/resign"))
    assert pairs() == []


def test_a_player_is_late_from_the_third_match_with_a_missed_turn(clock, ana, bobo):
    time_out(clock, ana, bobo, times=2)
    resign(ana, bobo, after_turns=2)
    assert late() == []
    time_out(clock, ana, bobo)
    assert late() == [("ana", 3, 1, 4)]


def test_both_lists_look_back_30_days(clock, ana, bobo):
    time_out(clock, ana, bobo, times=3)
    clock.skip(days=30)
    assert (pairs(), late()) == ([("ana", "бобо", 3, 3, 3)], [("ana", 3, 0, 3)])
    clock.skip(seconds=1)
    assert (pairs(), late()) == ([], [])


def test_a_busy_player_is_not_listed_and_pushes_nobody_off(clock, sign_up, ana, bobo, monkeypatch):
    monkeypatch.setattr(patterns, "ROWS", 1)
    busy = sign_up("busy")
    time_out(clock, ana, bobo, times=3)
    time_out(clock, busy, bobo, times=4)
    for number in range(5):
        resign(sign_up(f"other{number}"), busy)
    Seat.objects.filter(user=busy.user).update(turns_taken=15)
    assert (pairs(), late()) == ([("ana", "бобо", 3, 3, 3)], [("ana", 3, 0, 3)])


def shunned():
    rows = patterns.shunned_newcomers()
    return [(row["who"].username, row["blocked"], row["declined"]) for row in rows]


def decline(guest, host):
    match = host.create(invite=[guest.user.username])
    assert guest.post(f"/matches/{match['id']}/leave").status_code < 300


def test_a_new_account_shows_once_three_people_turn_away(clock, sign_up, ana, bobo, stranger):
    pest = sign_up("pest")
    for guest in (ana, ana, bobo):
        decline(guest, pest)
    withdrawn = pest.create(invite=["stranger"])
    invitations.remove(pest.user, withdrawn["id"], "stranger")
    assert ana.put("/me/blocks/pest").status_code < 300
    assert shunned() == []
    assert stranger.put("/me/blocks/pest").status_code < 300
    assert shunned() == [("pest", 2, 2)]
    clock.skip(days=30, seconds=1)
    assert shunned() == []


def test_a_newcomer_shows_once_three_people_decline_their_friend_request(ana, sign_up):
    for name in ("one", "two", "three"):
        assert patterns.shunned_newcomers() == []
        asked = sign_up(name)
        ok(ana.put(f"/me/friends/{name}"), 204)
        ok(asked.delete("/me/friends/ana"), 204)
    [row] = patterns.shunned_newcomers()
    assert (row["who"], row["declined"]) == (ana.user, 3)
