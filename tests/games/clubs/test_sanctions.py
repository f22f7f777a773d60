"""What a sanction or an erasure of one person does to their clubs."""

from datetime import timedelta

import pytest

from accounts.models import User
from games.clubs.models import Club
from kariba_site.moderation import sanctions, suspensions
from kariba_site.users import erasure
from tests.support import clubs
from tests.support.api import ok, refusal, start
from tests.support.clubs import roles


@pytest.fixture
def keeper(db):
    return User.objects.create_superuser("keeper")


@pytest.fixture
def club(ana, bobo):
    """A public club, all of whose texts are ana's."""
    club = clubs.found(ana, bobo, visibility="public", about="Come in.")
    ok(ana.patch(club["path"], {"notice": "At six."}))
    return club


def texts(player, club):
    shown = ok(player.get(club["path"]))
    return shown["name"], shown["about"], shown["notice"]


def neutral(club):
    return f"#{club['id'][:6]}"


def test_a_suspension_withholds_a_member_and_their_words(ana, bobo, stranger, club, keeper):
    ok(bobo.post(f"/matches/{start(ana, bobo, club=club['id'])['id']}/resign"))
    ana.create(club=club["id"])

    def seen():
        return (
            texts(bobo, club),
            list(roles(bobo, club)),
            [row["username"] for row in bobo.every(f"{club['path']}/standings")],
            len(bobo.every(f"{club['path']}/matches?status=waiting")),
            len(stranger.every("/clubs")),
            stranger.get(f"/club-invites/{club['join_code']}").status_code,
            "Thursday" in bobo.get("/me/notifications").content.decode(),
        )

    before = seen()
    sanction = sanctions.give(keeper, ana.user, "suspension", "Insults.")
    assert seen() == ((neutral(club), "", ""), ["бобо"], [None, "бобо"], 0, 0, 404, False)
    answer = stranger.post(f"{club['path']}/join", {"code": club["join_code"]})
    assert refusal(answer) == (404, "not_found")
    sanctions.lift(keeper, sanction, "A mistake.")
    assert seen() == before
    assert before[0] == ("Thursday table", "Come in.", "At six.")


def test_another_organisers_edit_leaves_withheld_texts_withheld(ana, bobo, club, keeper):
    ok(ana.put(f"{club['path']}/organisers/бобо"), 204)
    sanction = sanctions.give(keeper, ana.user, "suspension", "Insults.")
    ok(bobo.patch(club["path"], {"name": neutral(club), "about": "", "notice": "At ten."}))
    sanctions.lift(keeper, sanction, "A mistake.")
    assert texts(bobo, club) == ("Thursday table", "Come in.", "At ten.")


def test_the_muted_write_no_text_but_can_still_run_a_club(ana, club, keeper):
    sanctions.give(keeper, ana.user, "mute", "Insults.")
    assert refusal(ana.post("/clubs", {"name": "Another"})) == (403, "muted")
    for text in ("name", "about", "notice"):
        assert refusal(ana.patch(club["path"], {text: "More of it"})) == (403, "muted")
    ok(ana.patch(club["path"], {"name": "Thursday table", "notice": "", "visibility": "private"}))


def test_a_ban_of_the_only_organiser_brings_a_successor(ana, bobo, club, keeper, monkeypatch):
    monkeypatch.setattr(suspensions, "GRACE", timedelta(0))
    sanctions.give(keeper, ana.user, "ban", "Insults.")
    sanctions.sweep()
    assert roles(bobo, club) == {"бобо": "organiser"}
    assert bobo.delete(f"{club['path']}/organisers/бобо").status_code == 400
    ok(bobo.put(f"{club['path']}/bars/ana"), 204)


def test_an_erased_organiser_is_succeeded_and_their_words_go(ana, bobo, club):
    alone = clubs.found(ana)
    erasure.erase(ana.user)
    assert not User.objects.filter(pk=ana.user.pk).exists()
    assert roles(bobo, club) == {"бобо": "organiser"}
    assert texts(bobo, club) == ("Thursday table", "", "")
    assert Club.objects.get(pk=alone["id"]).closed_at


def test_an_erasure_does_not_bring_a_withheld_name_back(ana, bobo, club, keeper):
    sanctions.give(keeper, ana.user, "suspension", "Insults.")
    erasure.erase(ana.user)
    assert texts(bobo, club) == (neutral(club), "", "")
