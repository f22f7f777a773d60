"""A result or a miss is told once, and not to someone who knows it."""

from games.notifications.sweep import sweep
from tests.support.api import ok, start
from tests.support.notices import Post, inbox, types, verify

DAY = 24 * 3600
WARNING = "One more miss loses the match."


def unread(player):
    return [each["type"] for each in player.every("/me/notifications?unread=true")]


def lose_on_time(clock, *players):
    start(*players, turn_seconds=DAY, on_timeout="forfeit")
    clock.wait(days=1, seconds=1)
    sweep()


def test_the_result_of_ones_own_resignation_is_not_unread(ana, bobo):
    ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))
    assert (unread(ana), unread(bobo)) == (["match_finished"], [])
    assert types(bobo)[-1] == "match_finished"


def test_one_who_resigned_earlier_still_hears_who_won(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    for player in (ana, bobo):
        ok(player.post(f"/matches/{match['id']}/resign"))
    assert (unread(ana), unread(bobo)) == (["match_finished"], [])


def test_a_loss_on_time_is_one_notice_for_a_person_and_two_for_a_program(
    clock, monkeypatch, browse, ana, bobo
):
    post = Post(monkeypatch)
    verify(ana)
    ok(ana.post("/me/webhooks", {"url": "https://example.org/hook"}), 201)
    lose_on_time(clock, ana, bobo)
    sweep()
    assert unread(ana) == post.types("email") == ["match_finished"]
    assert {"timed_out", "match_finished"} <= set(post.types("webhook"))
    assert browse(ana).get("/inbox").text.count("You ran out of time") == 1


def test_without_mail_of_results_the_loss_on_time_is_mailed(clock, monkeypatch, ana, bobo):
    post = Post(monkeypatch)
    verify(ana)
    ok(ana.patch("/me/preferences", {"channels": {"match_finished": {"email": False}}}))
    lose_on_time(clock, ana, bobo)
    assert post.types("email") == ["timed_out"]


def test_a_loss_on_time_in_a_match_that_goes_on_has_its_own_notice(
    clock, monkeypatch, browse, ana, bobo, stranger
):
    post = Post(monkeypatch)
    verify(ana)
    lose_on_time(clock, ana, bobo, stranger)
    assert "timed_out" in unread(ana)
    assert post.types("email") == ["timed_out"]
    assert "You ran out of time against" in browse(ana).get("/inbox").text


def test_only_the_second_miss_warns_of_the_third(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=DAY)
    clock.wait(days=1, seconds=1)
    bobo.move(match)
    clock.wait(days=1, seconds=1)
    misses = [each for each in inbox(ana) if each["type"] == "stand_in_moved"]
    assert [WARNING in each["lines"] for each in misses] == [False, True]
    assert [each["data"]["misses"] for each in misses] == [1, 2]


def test_a_stand_ins_last_card_is_told_by_the_result_alone(clock, monkeypatch, browse, ana, bobo):
    post, players = Post(monkeypatch), (ana, bobo)
    match = view = start(*players, turn_seconds=DAY)
    while view["game"]["hand_counts"][view["to_move"]] > 1:  # one card at a time
        view = players[view["to_move"]].move(match)
    verify(absent := players[view["to_move"]])
    clock.wait(days=1, seconds=1)
    sweep()
    assert types(absent)[-2:] == ["stand_in_moved", "match_finished"]
    assert unread(absent) == post.types("email") == ["match_finished"]
    page = browse(absent).get("/inbox").text
    assert ("A stand-in played" in page, "A stand-in moved for you" in page) == (True, False)
