"""The panel's forms, sent as a browser sends them: who reads each box, and stale pages."""

import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from games.chat.models import Message
from kariba_site.moderation import cases, sanctions
from kariba_site.moderation.models import AuditEntry, Report, Sanction
from tests.support.api import ok, start
from tests.support.chat import say
from tests.support.forms import browser_of, form_on, tap_twice
from tests.support.notices import inbox, types
from tests.support.staff import report

SECRET = "his opponent admitted lying"
FORM = re.compile(r'<form method="post" action="(.*?)"(.*?)</form>', re.DOTALL)


def url(route, *ids):
    return reverse(f"admin:{route}", args=ids)


def send(browser, page, action, **typed):
    return browser.get(browser.post(action, form_on(page, action) | typed)["Location"])


@pytest.fixture
def match(ana, bobo):
    return start(ana, bobo)


@pytest.fixture
def message(bobo, match):
    return say(bobo, match, "you warthog")["id"]


@pytest.fixture
def case(ana, bobo, message):
    return report(ana, bobo, message=message, text="He is rude.")


def test_every_box_says_who_will_read_it(operator, hire, bobo, match, case):
    mute = hire("other").give(bobo, "mute")
    cases.appeal(bobo.user, mute.id, "No.")
    ok(bobo.post("/me/apps", {"name": "App", "redirect_uris": ["https://app.example/"]}), 201)
    pages = [("case", each.id) for each in Report.objects.all()]
    pages += [("person", bobo.user.id), ("match", match["id"]), ("operations",), ("apps",)]
    readers = set()
    for page in pages:
        for action, form in FORM.findall(operator.page(*page).text):
            boxes = re.findall(r'<label class="box">(.*?)<input name="(\w+)"', form, re.DOTALL)
            assert len(boxes) == len(re.findall(r"<input (?![^>]*type=)|<textarea", form)), action
            for label, name in boxes:
                reader = re.search(r"(\w+) will read", strip_tags(label))[1]
                readers.add((action.split("/")[-2], name, reader))
    assert {each for each in readers if each[2] != "staff"} == {
        ("sanction", "reason", "бобо"),
        ("hide", "reason", "бобо"),
        ("lift", "reason", "бобо"),
        ("close", "answer", "бобо"),
        ("notice", "text", "Everyone"),
    }
    assert {(each, "note", "staff") for each in ("sanction", "hide", "lift")} < readers


def test_nothing_private_reaches_a_player(operator, ana, bobo, match, message, case):
    operator.do("hide", message, note=SECRET, report=case)
    for kind in ("warning", "mute", "rename", "suspension", "ban"):
        sanction = operator.give(bobo, kind, note=SECRET)
        cases.appeal(bobo.user, sanction.id, "No.")
        appeal = Report.objects.get(appeal_of=sanction)
        operator.do("close", appeal.id, seen=1, reason=SECRET, answer="It stands.")
        operator.do("lift", sanction.id, reason="On second thoughts.", note=SECRET)
    operator.do("note", bobo.user.id, reason=SECRET)
    operator.do("lift", Sanction.objects.get(kind="note").id, reason=SECRET)
    operator.do("close", case, seen=1, reason=SECRET)
    operator.do("chat", match["id"], reason=SECRET)
    operator.do("extend", match["id"], hours=1, reason=SECRET)
    operator.do("abort", match["id"], sure="on", reason=SECRET)

    assert operator.page("person", bobo.user.id).text.count(SECRET) == 13
    for player in (ana, bobo):
        assert inbox(player)
        paths = ["/me/export", "/me/sanctions", "/me/notifications", "/me"]
        paths += [f"/matches/{match['id']}{part}" for part in ("", "/events")]
        answers = [player.get(path) for path in paths]
        browser = browser_of(player)
        answers += [browser.get(path, follow=True) for path in ("/", "/sanctions", "/inbox")]
        assert {each.status_code for each in answers} == {200}
        assert not any(SECRET in each.text for each in answers)
    export = bobo.get("/me/export").text
    assert "On second thoughts." in export
    assert "It stands." in export


def test_a_moderator_reads_no_private_note_about_themselves(moderator, operator):
    operator.do("lift", operator.give(moderator.player, "mute", note=SECRET).id, note=SECRET)
    operator.do("lift", operator.give(moderator.player, "note", reason=SECRET).id, reason=SECRET)
    for page in (("person", moderator.user.id), ("audit",), ("audit_csv",)):
        assert SECRET not in moderator.page(*page).text
        assert SECRET in operator.page(*page).text


def test_apply_hide_and_extend_act_once_if_tapped_twice(moderator, ana, bobo, match, message, case):
    browser, before = browser_of(moderator.player), ana.view(match)["seq"]
    for page, action, typed in (
        (url("case", case), url("give", bobo.user.id), {"kind": "mute", "hours": 24}),
        (url("case", case), url("hide", message), {}),
        (url("match", match["id"]), url("extend", match["id"]), {"hours": 24}),
    ):
        fields = form_on(browser.get(page), action) | {"reason": "Rude.", **typed}
        _, second = tap_twice(browser, action, fields)
        assert browser.get(second["Location"]).text.count('<li class="success">') == 1
    done = AuditEntry.objects.order_by("id").values_list("action", flat=True)
    assert list(done) == ["mute", "hidden_message", "extend"]
    assert (Sanction.objects.count(), types(bobo).count("sanctioned")) == (2, 2)
    assert ana.view(match)["seq"] == before + 1


def test_a_hidden_message_shows_as_hidden_until_it_is_back(moderator, match, message, case):
    def shown():
        pages = (moderator.page("case", case), moderator.do("chat", match["id"]))
        [state] = {
            ("Hidden from" in each.text, url("hide", message) in each.text) for each in pages
        }
        return state

    assert shown() == (False, True)
    moderator.do("hide", message, report=case)
    assert shown() == (True, False)
    moderator.do("lift", Sanction.objects.get().id)
    assert shown() == (False, True)


@pytest.mark.parametrize("route", ["give", "hide", "close"])
def test_a_case_that_was_claimed_meanwhile_keeps_the_text_and_can_be_taken_over(
    moderator, hire, bobo, message, case, route
):
    browser = browser_of(moderator.player)
    stale = browser.get(url("case", case))
    hire("other").do("claim", case)
    action = url(route, {"give": bobo.user.id, "hide": message, "close": case}[route])
    typed = {"kind": "mute", "reason": "Long thought"}

    refused = send(browser, stale, action, **typed)
    assert "other has claimed this" in refused.text
    assert refused.text.count('value="Long thought"') == 1
    assert "Take over, and" in refused.text
    assert AuditEntry.objects.count() == 1

    assert '<li class="success">' in send(browser, refused, action, **typed).text
    taken, done = AuditEntry.objects.filter(actor=moderator.user.id).order_by("id")
    assert (taken.action, done.reason) == ("take_over", "Long thought")


def test_a_case_that_was_closed_meanwhile_is_no_dead_end(moderator, hire, bobo, message, case):
    browser, other = browser_of(moderator.player), hire("other")
    stale = browser.get(url("case", case))
    other.do("claim", case)
    other.do("close", case, seen=1)

    page = send(browser, stale, url("give", bobo.user.id), kind="mute", reason="Rude.")
    assert "Done: mute for бобо. The case is already closed." in page.text
    send(browser, page, url("hide", message), reason="Rude.")
    assert Message.objects.get(pk=message).hidden
    page = send(browser, stale, url("close", case), reason="Long thought")
    assert "This case has been closed." in page.text
    assert "You had typed: “Long thought”" in page.text
    assert sanctions.in_force().count() == 2


def test_a_clear_up_takes_a_held_case_over(moderator, hire, bobo, case):
    browser = browser_of(moderator.player)
    hire("other").do("claim", case)
    order = {"people": bobo.user.id, "report": case, "sanction": "mute"}
    preview = browser.get(url("cleanup_preview"), order)
    assert "Take over, and clear up" in preview.text
    page = send(browser, preview, url("cleanup_start"), reason="Spam.")
    assert re.findall(r'<li class="error">(.*?)<', page.text) == []
    assert Sanction.objects.get().by == moderator.user


def test_a_note_is_kept_when_the_message_was_hidden_already(moderator, hire, message):
    moderator.do("hide", message, note="First.")
    hire("other").do("hide", message, note="Second.")
    assert Sanction.objects.get().note == "First.\nSecond."
