import pytest
from django.test import Client

from kariba_site.moderation import cases
from kariba_site.moderation.models import Report
from tests.support.api import PASSWORD, fields_at_fault, ok, refusal
from tests.support.notices import types
from tests.support.staff import report


@pytest.fixture
def ban(moderator, ana):
    return moderator.give(ana, "ban", reason="<b>Cheating</b>")


def appeal(player, sanction, text="It was my sister."):
    return player.post(f"/me/sanctions/{sanction.id}/appeal", {"text": text})


def test_an_appeal_joins_the_queue_once_as_a_case_of_its_own(moderator, ana, bobo, ban):
    report(bobo, ana)
    first, again = ok(appeal(ana, ban)), ok(appeal(ana, ban, "Please!"))
    assert [first] == [again] == ana.every("/me/sanctions")
    assert first["appealed_at"]
    assert [each["reports"] for each in cases.queue(moderator.user)] == [1, 1]

    case = Report.objects.get(appeal_of=ban).id
    assert "It was my sister." in moderator.page("case", case).text
    moderator.do("close", case, seen=1)
    assert "appeal_closed" in types(ana)
    ok(appeal(ana, ban))
    assert len(cases.queue(moderator.user)) == 1


def test_only_what_one_was_told_of_can_be_appealed(moderator, ana, bobo, ban):
    assert refusal(appeal(bobo, ban)) == (404, "not_found")
    assert refusal(appeal(ana, moderator.give(ana, "note"))) == (404, "not_found")
    for text in ("", "x" * 2001, "\0", 7):
        assert fields_at_fault(appeal(ana, ban, text)) == ["text"]
    assert not Report.objects.exists()


def test_a_banned_player_signs_in_reads_why_and_appeals_in_a_browser(ana, ban):
    browser, url = Client(), f"/sanctions/{ban.id}/appeal"
    browser.post("/login", {"username": "ana", "password": PASSWORD})
    assert "&lt;b&gt;Cheating" in browser.get("/sanctions").text
    assert "field is required" in browser.post(url, {"text": " "}, follow=True).text
    assert not Report.objects.exists()
    assert "You have appealed" in browser.post(url, {"text": "Not me."}, follow=True).text
    assert Report.objects.get().text == "Not me."


def test_an_appeal_goes_with_its_authors_account(ana, ban):
    ok(appeal(ana, ban))
    ok(ana.post("/me/deletion", {"password": PASSWORD}), 204)
    assert not Report.objects.exists()
