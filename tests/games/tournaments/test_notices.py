import re

import pytest

from accounts import restrictions
from accounts.models import User
from games.notifications import inbox
from games.notifications.models import Notification, Webhook
from games.tournaments import services
from games.wording.tournaments import TYPES
from tests.support import notices
from tests.support import tournaments as t
from tests.support.api import ok


@pytest.fixture
def post(monkeypatch):
    return notices.Post(monkeypatch)


def reachable(player):
    notices.verify(player)
    player.user.push_subscriptions.create(endpoint="https://push.example/1", p256dh="k", auth="a")
    Webhook.objects.create(user=player.user, url="https://hooks.example/", format="json")


def deliver(clock):
    for _ in range(2):  # a run ends after a few seconds, and "your turn" waits before its mail
        notices.deliver_after(clock, minutes=30)
        while notices.sweep():
            pass


def told(player):
    rows = [each for each in notices.inbox(player) if each["type"] in TYPES]
    return sorted(" | ".join([each["title"], *each["lines"]]) for each in rows)


def test_eleven_matches_that_start_or_stop_together_make_one_mail_and_one_push(clock, ana, post):
    reachable(ana)
    organiser, *others = t.users(12)
    tournament = t.running([ana.user, *others], "round_robin", organiser)
    deliver(clock)
    assert post.types("email") == post.types("push") == ["tournament_started"]
    own_turns = len(ana.every("/matches?my_turn=true"))
    assert post.types("webhook").count("your_turn") == own_turns >= 5
    assert "You have 11 new matches to play." in told(ana)[0]

    services.cancel(organiser, tournament.id)
    t.swept(tournament)
    deliver(clock)
    assert (
        post.types("email") == post.types("push") == ["tournament_started", "tournament_cancelled"]
    )


def test_a_removal_makes_one_mail(clock, ana, post):
    reachable(ana)
    organiser, *others = t.users(3)
    tournament = t.running([ana.user, *others], "round_robin", organiser)
    services.remove(organiser, tournament.id, "ana")
    deliver(clock)
    assert sorted(post.types("email")) == ["tournament_removed", "tournament_started"]


def test_later_turns_are_told_and_so_is_the_first_if_the_start_is_not(clock, ana, bobo, post):
    for player in (ana, bobo):
        notices.verify(player)
        ok(player.patch("/me/preferences", {"channels": {"tournament_started": {"email": False}}}))
    made = t.organise(ana, ana, bobo, start=True)
    deliver(clock)
    t.move(t.active(made)[0])
    deliver(clock)
    assert post.types("email") == ["your_turn", "your_turn"]


def test_each_step_is_told_in_both_languages(clock, ana, bobo, stranger, sign_up):
    organiser, players = sign_up("organiser"), (ana, bobo, stranger)
    swiss = {"format": "swiss", "rounds": 2, "repeat": True, "match": {"turn_seconds": 172800}}
    made = t.organise(organiser, *players, start=True, **swiss)
    (match,) = t.active(made)
    rested = next(each for each in players if not each.user.seats.exists())
    loser = next(each for each in players if each.user == match.seats.all()[1].user)
    t.win_round(made)
    t.win_round(made, [rested.user])
    (second,) = ana.every("/me/tournaments?status=open")
    assert [each["read"] for each in notices.inbox(ana) if "invited" in each["type"]] == [False]
    assert told(ana)[-1].endswith("before it starts, on Thursday 14 January 2027, 12:00 (UTC).")
    for player in (rested, loser):
        ok(player.post(f"/tournaments/{second['id']}/join"))
    ok(organiser.post(f"/tournaments/{second['id']}/remove", {"username": loser.user.username}))
    services.rename(second["id"], "Winter league")
    services.cancel_by_moderator(second["id"])

    assert [each["read"] for each in notices.inbox(ana) if "invited" in each["type"]] == [True]
    assert told(rested) == [
        "A moderator has changed your tournament's name to Winter league, season 2 | "
        "Nothing else about it has changed.",
        "Round 2 of Winter league has begun | You have 1 new match to play. | 2 days for a turn.",
        f"Winter league has ended | First place: {rested.user.username}. | You are number 1 of 3.",
        "Winter league has started | You have a bye in this round, which is worth one point.",
        "Winter league, season 2 was cancelled | A moderator cancelled it.",
        "You are invited to Winter league, season 2",
    ]
    assert told(loser)[-1].endswith("from Winter league, season 2 | The organiser removed you.")
    assert [text.partition(" | ")[0] for text in told(organiser)] == [
        "A moderator has changed your tournament's name to Winter league, season 2",
        "Winter league has ended",
        "Winter league has started",
        "Winter league, season 2 was cancelled",
    ]
    ended = next(each for each in notices.inbox(ana) if each["type"] == "tournament_finished")
    assert ended["url"].endswith(made["path"])
    assert ended["data"]["tournament"] == made["id"]

    User.objects.update(language="bg")
    rows = [row for each in (rested, loser) for row in notices.inbox(each) if row["type"] in TYPES]
    assert {row["type"] for row in rows} == set(TYPES) - {"tournament_opened"}
    assert all(re.search("[а-я]", line) for row in rows for line in (row["title"], *row["lines"]))


def club_of(organiser, *members):
    club = ok(organiser.post("/clubs", {"name": "Otters"}), 201)["id"]
    for member in members:
        member.memberships.create(club_id=club)
    return club


def test_a_clubs_members_hear_of_a_tournament_that_they_could_join(ana, bobo, stranger):
    [child] = t.users(1)
    User.objects.filter(pk=child.pk).update(guardian=ana.user)
    club = club_of(ana, bobo.user, child)
    made = t.organise(ana, club=club, match={"rated": True})
    assert told(bobo) == [
        "Your club has a new tournament: Winter league | Join before its organiser starts it."
    ]
    assert told(ana) == told(stranger) == list(child.notifications.all()) == []
    assert len(bobo.every("/me/notifications?unread=true")) == 1
    ok(bobo.post(f"{made['path']}/join"))
    assert bobo.every("/me/notifications?unread=true") == []
    User.objects.update(language="bg")
    assert all(re.search("[а-я]", each) for each in told(bobo)[0].split(" | "))


def test_a_new_season_is_told_once_to_each_member(ana, bobo, stranger):
    club = club_of(ana, bobo.user, stranger.user)
    t.win_round(t.organise(ana, ana, bobo, start=True, club=club, repeat=True))
    rows = Notification.objects.filter(tournament__season=2).values_list("user", "type")
    invited = [(each.user.id, "tournament_invited") for each in (ana, bobo)]
    assert sorted(rows) == sorted([*invited, (stranger.user.id, "tournament_opened")])


def test_a_suspended_winner_reads_their_own_name(ana):
    t.win_round(t.running([ana.user, *t.users(1)], "round_robin"), [ana.user])
    User.objects.filter(pk=ana.user.pk).update(suspended_until=restrictions.FOR_GOOD)
    assert any("First place: ana." in each for each in told(ana))


def test_the_end_names_only_a_winner_whom_the_standings_name(ana):
    winner, loser = t.users(2)
    User.objects.filter(pk=winner.pk).update(guardian=ana.user)
    club = club_of(ana, winner, loser)
    t.win_round(t.running([winner, loser], "round_robin", ana.user, club=club), [winner])

    def first_place():
        return told(ana)[0].split(" | ")[1]

    assert first_place() == "First place: player0."
    winner.memberships.all().delete()
    assert first_place() == "First place: A former player."
    User.objects.filter(pk=winner.pk).update(guardian=None)
    assert first_place() == "First place: player0."
    User.objects.filter(pk=winner.pk).update(suspended_until=restrictions.FOR_GOOD)
    assert first_place() == "First place: A former player."


def test_many_winners_are_counted_and_not_named(ana):
    t.win_round(t.running(t.users(8), organiser=ana.user, rounds=1))
    assert told(ana)[0].split(" | ")[1] == "4 players share first place."


def test_the_start_gives_the_last_day(clock, ana, bobo):
    t.organise(ana, ana, bobo, start=True, round_seconds=4 * 3600)
    assert told(bobo)[0].endswith("It ends by Thursday 7 January 2027, 15:58 (UTC) at the latest.")


def test_the_start_stands_for_its_matches_starts_in_the_inbox(clock, ana):
    t.running([*t.users(4), ana.user], "round_robin")
    deliver(clock)
    unread = [each["type"] for each in ana.every("/me/notifications?unread=true")]
    assert sorted(unread) == ["tournament_started", "your_turn", "your_turn"]
    assert sorted(each.type for each in inbox.news(ana.user)) == sorted(unread)
