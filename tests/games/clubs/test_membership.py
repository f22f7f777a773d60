"""Founding, joining, running and closing a club."""

from datetime import timedelta

import pytest

from accounts.lib.errors import Refusal
from games.clubs import limits, services
from games.clubs.models import Club
from games.models import Match
from games.notifications.models import Notification
from games.wording.clubs import TYPES
from kariba_site.ops import pruning
from tests.support import clubs
from tests.support.api import faults, ok, refusal, start
from tests.support.clubs import roles
from tests.support.queries import statements


def told(player):
    rows = reversed(player.every("/me/notifications"))
    return [row for row in rows if row["type"] in TYPES]


def titles(player):
    return [row["title"] for row in told(player)]


def test_the_founder_is_the_organiser_of_a_private_club(ana, stranger):
    again = {"Idempotency-Key": "once"}
    club, same = (ok(ana.post("/clubs", {"name": " Лъвове "}, again), 201) for _ in range(2))
    assert club == same
    assert (club["name"], club["visibility"], club["role"]) == ("Лъвове", "private", "organiser")
    assert club["join_url"].endswith(f"/clubs/join/{club['join_code']}")
    assert ana.every("/me/clubs") == [club]
    assert stranger.every("/clubs") == stranger.every("/me/clubs") == []


@pytest.mark.parametrize(
    "fields",
    [
        {"name": " "},
        {"name": "x" * 61},
        {"name": "two\nlines"},
        {"name": "\u200b\u2800"},
        {"name": "left\u202eright"},
        {"about": "x" * 1001},
        {"about": "\0"},
        {"visibility": "secret"},
    ],
)
def test_bad_fields_are_named_on_founding_and_on_editing(ana, club, fields):
    assert list(faults(ana.post("/clubs", {"name": "A club"} | fields))) == list(fields)
    assert list(faults(ana.patch(club["path"], fields))) == list(fields)


def test_a_private_club_needs_its_current_code_however_typed(ana, club, stranger):
    new = ok(ana.post(f"{club['path']}/code"))["join_code"]
    for code in (None, "", "грешен", club["join_code"]):
        assert refusal(stranger.post(f"{club['path']}/join", {"code": code})) == (404, "not_found")
    assert refusal(stranger.get(f"/club-invites/{club['join_code']}")) == (404, "not_found")
    assert ok(stranger.get(f"/club-invites/{new}"))["id"] == club["id"]
    typed = {"code": new.lower().replace("-", " ")}
    joined, again = (ok(stranger.post(f"{club['path']}/join", typed)) for _ in range(2))
    assert joined == again
    assert (joined["role"], joined["member_count"], joined["join_code"]) == ("member", 3, None)


def test_a_public_club_is_listed_and_open_but_its_notice_is_for_members(ana, stranger):
    club = clubs.found(ana, visibility="public")
    ok(ana.patch(club["path"], {"notice": "At six."}))
    [listed] = stranger.every("/clubs")
    assert (listed["role"], listed["notice"], listed["join_code"]) == (None, "", None)
    assert ok(stranger.post(f"{club['path']}/join"))["notice"] == "At six."


def test_members_are_paged_with_organisers_first(sign_up, bobo, ana):
    club = clubs.found(bobo, sign_up("Zed"), ana)
    listed = ana.every(f"{club['path']}/members?limit=1")
    assert [row["username"] for row in listed] == ["бобо", "ana", "Zed"]


def test_a_notice_is_told_once_while_unread_and_not_to_its_author(ana, bobo, club):
    for notice in ("At six.", "At seven.", "At seven.", ""):
        ok(ana.patch(club["path"], {"notice": notice}))
    assert (titles(ana), titles(bobo)) == ([], ["There is a new notice in Thursday table"])
    assert told(bobo)[0]["url"].endswith(club["path"])
    assert told(bobo)[0]["data"] == {"club": club["id"]}
    ok(bobo.post("/me/notifications/read"))
    ok(ana.patch(club["path"], {"notice": "At eight."}))
    assert len(told(bobo)) == 2


def test_the_removed_may_return_and_the_barred_may_not(ana, bobo, club):
    for _ in range(2):
        ok(ana.delete(f"{club['path']}/members/бобо"), 204)
    assert titles(bobo) == ["You have been removed from Thursday table"]
    assert refusal(bobo.get(club["path"])) == (404, "not_found")
    clubs.join(bobo, club)

    ok(ana.put(f"{club['path']}/bars/бобо"), 204)
    assert roles(ana, club) == {"ana": "organiser"}
    assert [row["username"] for row in ana.every(f"{club['path']}/bars")] == ["бобо"]
    answer = bobo.post(f"{club['path']}/join", {"code": club["join_code"]})
    assert refusal(answer) == (403, "forbidden")
    ok(ana.delete(f"{club['path']}/bars/бобо"), 204)
    assert clubs.join(bobo, club)["role"] == "member"


def test_an_organiser_is_appointed_and_cannot_turn_out_an_older_one(ana, bobo, club, stranger):
    assert faults(ana.put(f"{club['path']}/organisers/stranger")) == {"username": ["not_member"]}
    assert faults(ana.put(f"{club['path']}/organisers/nobody")) == {"username": ["unknown"]}
    ok(ana.put(f"{club['path']}/organisers/бобо"), 204)
    assert ok(bobo.get(club["path"]))["join_code"] == club["join_code"]
    for method, part in (("DELETE", "members"), ("DELETE", "organisers"), ("PUT", "bars")):
        assert refusal(bobo.call(method, f"{club['path']}/{part}/ana")) == (403, "forbidden")
    ok(ana.delete(f"{club['path']}/organisers/бобо"), 204)
    assert [row["type"] for row in told(bobo)] == ["club_appointed", "club_dismissed"]


def test_the_last_organiser_cannot_step_down(ana, club):
    assert faults(ana.delete(f"{club['path']}/organisers/ana")) == {"username": ["last_organiser"]}
    ok(ana.put(f"{club['path']}/organisers/бобо"), 204)
    ok(ana.delete(f"{club['path']}/organisers/ana"), 204)
    assert roles(ana, club) == {"бобо": "organiser", "ana": "member"}


def test_the_longest_standing_adult_takes_over_and_with_none_it_closes(ana, bobo, child, stranger):
    club = clubs.found(ana)
    services.admit_child(ana.user, child.user, club["id"])
    for later in (bobo, stranger):
        clubs.join(later, club)
    assert ok(ana.post(f"{club['path']}/leave"))["role"] is None
    assert roles(bobo, club) == {"бобо": "organiser", "little": "member", "stranger": "member"}
    assert "had no organiser left" in told(bobo)[0]["lines"][0]
    table = child.create(club=club["id"])
    for adult in (bobo, stranger):
        ok(adult.post(f"{club['path']}/leave"))
    assert [row["type"] for row in told(child)] == ["club_admitted", "club_closed"]
    assert (child.every("/me/clubs"), child.view(table)["status"]) == ([], "aborted")


def test_a_child_is_let_in_by_its_guardian_alone_and_never_runs_a_club(ana, bobo, child):
    club, public = clubs.found(bobo), clubs.found(ana, visibility="public")
    assert refusal(child.post("/clubs", {"name": "Mine"})) == (403, "forbidden")
    assert refusal(child.get(public["path"])) == (404, "not_found")
    refused = [
        lambda: services.create(child.user, "Mine"),
        lambda: services.join(child.user, club["id"], club["join_code"]),
        lambda: services.admit_child(bobo.user, child.user, club["id"]),
        lambda: services.admit_child(ana.user, child.user, club["id"]),  # with no code
        lambda: services.admit_child(ana.user, child.user, public["id"]),
    ]
    for attempt in refused:
        with pytest.raises(Refusal):
            attempt()
    assert faults(bobo.put(f"{club['path']}/bars/little")) == {"username": ["unknown"]}

    services.admit_child(ana.user, child.user, club["id"], club["join_code"])
    assert faults(bobo.put(f"{club['path']}/organisers/little")) == {"username": ["unfit"]}
    opening = {"visibility": "public", "name": "Open to all"}
    assert faults(bobo.patch(club["path"], opening)) == {"visibility": ["has_child"]}
    assert ok(child.get(club["path"]))["name"] == "Thursday table"
    services.withdraw_child(ana.user, child.user, club["id"])
    assert ok(bobo.patch(club["path"], opening))["visibility"] == "public"


def test_the_limits_are_kept_and_stated(ana, bobo, club, stranger, monkeypatch):
    for name, most in {"CLUBS_FOR_A_USER": 1, "MEMBERS": 2, "BARS": 0}.items():
        monkeypatch.setattr(limits, name, most)
    stated = ok(ana.get("/server"))["limits"]
    assert (stated["max_clubs"], stated["max_club_members"], stated["max_club_bars"]) == (1, 2, 0)
    assert faults(bobo.post("/clubs", {"name": "Another"})) == {"club": ["too_many"]}
    assert Club.objects.count() == 1
    answer = stranger.post(f"{club['path']}/join", {"code": club["join_code"]})
    assert faults(answer) == {"club": ["full"]}
    assert faults(ana.put(f"{club['path']}/bars/бобо")) == {"username": ["too_many"]}
    assert "бобо" in roles(ana, club)


def test_closing_calls_off_open_tables_and_pruning_spares_the_matches(ana, bobo, club):
    running, waiting = start(ana, bobo, club=club["id"]), bobo.create(club=club["id"])
    ok(ana.delete(club["path"]), 204)
    assert (titles(ana), titles(bobo)) == ([], ["The club Thursday table has closed"])
    assert [bobo.view(each)["status"] for each in (running, waiting)] == ["active", "aborted"]
    for path in (club["path"], f"/club-invites/{club['join_code']}"):
        assert refusal(ana.get(path)) == (404, "not_found")

    pruning.prune()
    closed = Club.objects.get()
    Club.objects.update(closed_at=closed.closed_at - pruning.NOTICES_KEPT - timedelta(days=1))
    pruning.prune()
    assert not Club.objects.exists()
    assert not Notification.objects.filter(type="club_closed").exists()
    assert Match.objects.filter(club=None).count() == 2
    ana.move(running)


@pytest.mark.usefixtures("no_rate_limits")
def test_lists_and_notices_cost_the_same_for_one_club_as_for_many(ana, bobo):
    def cost():
        with statements() as seen:
            for path in ("/clubs", "/me/clubs", "/me/notifications"):
                ok(bobo.get(path))
        return len(seen)

    def one_more():
        ok(ana.patch(clubs.found(ana, bobo, visibility="public")["path"], {"notice": "At six."}))

    one_more()
    few = cost()
    for _ in range(3):
        one_more()
    assert cost() == few
