"""What the sanctioned player reads: on their page, by real mail and push, and on signing in."""

import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client

from accounts.models import User
from accounts.reserved_names import HELD_FOR
from games.notifications.sweep import sweep
from kariba_site.moderation.models import Report, Sanction
from tests.support.api import PASSWORD, Player, ok, refusal, start
from tests.support.chat import say
from tests.support.notices import verify
from tests.support.receiver import Receiver, Subscriber
from tests.support.smtp import text_of

TITLES = {
    "warning": ("A warning from a moderator", "withdrawn your warning"),
    "mute": ("stopped you from chatting", "lifted your mute"),
    "suspension": ("Your account is suspended", "lifted your suspension"),
    "ban": ("Your account is banned", "lifted your ban"),
    "rename": ("changed your name to player-", "lifted the change of your name"),
    "hidden_message": ("hidden one of your messages", "restored your hidden message"),
}


def appeal(player, sanction):
    ok(player.post(f"/me/sanctions/{sanction.id}/appeal", {"text": "It was my sister."}))
    return Report.objects.get(appeal_of=sanction).id


def log_in(name, password=PASSWORD):
    return Player().post("/auth/login", {"username": name, "password": password})


@pytest.fixture
def news(ana, smtp, settings):
    """A function that sends what is due, and gives the text of each mail to ana, as also pushed.

    It fails if any part of a mail or a push holds the words that were for staff.
    """
    settings.WEBHOOK_ALLOW_PRIVATE = True
    verify(ana)
    with Receiver() as service:
        phone = Subscriber(service.url)
        ok(ana.post("/me/push-subscriptions", phone.subscription), 201)

        def arrived():
            smtp.mails.clear()
            service.requests.clear()
            sweep()
            pushes = [phone.read(each) for each in service.requests]
            mails = smtp.to(f"{ana.user.id}@example.org")
            assert sorted(each["title"] for each in pushes) == sorted(m["Subject"] for m in mails)
            whole = [*map(str, pushes), *(str(mail.items()) for mail in mails)]
            whole += [str(part.get_payload(decode=True)) for m in mails for part in m.walk()]
            assert [each for each in whole if "For staff" in each] == []
            return [f"{mail['Subject']}\n{text_of(mail)}" for mail in mails]

        yield arrived


@pytest.mark.parametrize("kind", TITLES)
def test_a_sanction_and_its_lifting_come_by_mail_and_push(moderator, ana, news, kind):
    message = say(ana, ana.create())
    if kind == "hidden_message":
        moderator.do("hide", message["id"], reason="Insults.", note="For staff.")
    else:
        moderator.give(ana, kind, reason="Insults.", note="For staff.")
    [given] = news()
    assert all(words in given for words in (TITLES[kind][0], "Insults.", "/sanctions"))
    assert ("It has no end." in given) == (kind in ("mute", "suspension", "ban"))

    moderator.do("lift", Sanction.objects.get().id, reason="Our mistake.", note="For staff.")
    [lifted] = news()
    assert all(words in lifted for words in (TITLES[kind][1], "Our mistake."))


def test_a_note_alone_sends_nothing(moderator, ana, news):
    moderator.do("note", ana.user.id, reason="For staff.")
    assert news() == []


@pytest.mark.parametrize("outcome", ["granted", "rejected"])
def test_an_appeals_outcome_is_on_the_page_in_the_api_and_comes_by_mail_and_push(
    moderator, hire, ana, news, outcome, browse
):
    sanction, judge = moderator.give(ana, "suspension"), hire("judge")
    case = appeal(ana, sanction)
    assert ana.every("/me/sanctions")[0]["appeal"] == "waiting"
    assert "You have appealed" in browse(ana).get("/").text
    if outcome == "granted":
        judge.do("lift", sanction.id)
    news()

    judge.do("close", case, seen=1, reason="For staff.", answer="We read <it> all.")
    [mail], [row] = news(), ana.every("/me/sanctions")
    page = browse(ana).get("/" if outcome == "rejected" else "/sanctions").text
    assert (row["appeal"], row["appeal_answer"]) == (outcome, "We read <it> all.")
    assert all(f"Your appeal was {outcome}" in text for text in (mail, page))
    assert "We read <it> all." in mail
    assert "We read &lt;it&gt; all." in page
    assert "For staff." not in mail + page + str(row)


def test_the_page_heads_a_ban_as_a_ban_and_says_when_each_thing_ends(moderator, ana, browse):
    moderator.give(ana, "suspension", hours=24)
    page = browse(ana).get("/").text
    assert ("<h1>Your account is suspended" in page, "It has no end." in page) == (True, False)
    ban = moderator.give(ana, "ban")
    page = browse(ana).get("/").text
    assert all(words in page for words in ("<h1>Your account is banned", "It has no end."))
    for_a_script = browse(ana).get("/", headers={"HX-Request": "true"})
    assert for_a_script.text == "Your account is banned: Be kind."
    moderator.do("lift", ban.id, reason="Too harsh.", note="For staff.")
    page = browse(ana).get("/").text
    assert all(words in page for words in ("<h1>Your account is suspended", "Too harsh."))
    assert "For staff." not in page


def test_the_inbox_leads_a_suspended_player_only_to_pages_that_open(moderator, ana, bobo, browse):
    match = start(ana, bobo)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    suspension = moderator.give(ana, "suspension", hours=24)

    def links():
        return set(re.findall(r'<a id="notice-.*?" href="(.*?)"', browse(ana).get("/inbox").text))

    assert links() == {"/sanctions"}
    moderator.do("lift", suspension.id)
    assert links() == {"/sanctions", f"/matches/{match['id']}"}


def notices_of(player, kind):
    rows = ok(player.get("/me/notifications"))["results"]
    return [(each["read"], each["lines"]) for each in rows if each["type"] == kind]


def test_the_notice_of_a_lifted_sanction_says_so_to_a_guardian_too(moderator, ana, bobo):
    User.objects.filter(pk=ana.user.pk).update(guardian=bobo.user)
    ana.user.refresh_from_db()
    mute = moderator.give(ana, "mute", reason="Insults.", hours=24)
    moderator.give(ana, "warning", reason="Slow play.")
    moderator.do("lift", mute.id)
    for reader, kind in ((ana, "sanctioned"), (bobo, "child_sanctioned")):
        (is_read, standing), lifted = sorted(notices_of(reader, kind))
        assert (is_read, standing[0]) == (False, "Slow play.")
        assert lifted == (True, ["This has since been lifted.", "Insults."])


def test_opening_the_page_reads_its_notices_and_no_others(moderator, ana, bobo, browse):
    ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))
    moderator.give(ana, "warning")
    assert [is_read for is_read, _ in notices_of(ana, "sanctioned")] == [False]
    browse(ana).get("/sanctions")
    unread = ok(ana.get("/me/notifications?unread=true"))["results"]
    assert [each["type"] for each in unread] == ["match_finished"]


def test_the_page_quotes_the_message_that_was_hidden(moderator, ana, bobo, browse):
    moderator.do("hide", say(ana, start(ana, bobo), "<i>Fool</i>")["id"])
    assert "&lt;i&gt;Fool" in browse(ana).get("/sanctions").text


def test_the_old_name_signs_in_a_browser_until_the_page_has_shown_the_new_one(moderator, ana):
    new = moderator.give(ana, "rename").given_name
    assert refusal(log_in("ana", "a-wrong-password")) == (401, "invalid_credentials")
    browser, form = Client(), {"username": "Ana", "password": PASSWORD, "next": "/lobby"}
    Client().post("/login", form)  # its answer is lost
    page = browser.post("/login", form, follow=True).text
    assert f"Your name is now {new}." in page
    assert '<a class="button main" href="/lobby">' in page
    assert refusal(log_in("ana")) == (401, "invalid_credentials")
    ok(log_in(new))


@pytest.mark.parametrize("seen_by", ["the list", "choosing a name"])
def test_the_first_name_signs_in_a_program_through_two_renames(moderator, ana, clock, seen_by):
    moderator.give(ana, "rename", hours=24)
    new = moderator.give(ana, "rename").given_name
    assert ok(log_in("ana"))["user"]["username"] == new
    if seen_by == "the list":
        assert new in [each["given_name"] for each in ana.every("/me/sanctions")]
    else:
        ok(ana.patch("/me", {"username": "anna"}))
    assert refusal(log_in("ana")) == (401, "invalid_credentials")


def test_the_old_name_signs_in_even_once_it_is_anothers(moderator, ana, sign_up, clock):
    new = moderator.give(ana, "rename").given_name
    clock.skip(days=HELD_FOR.days + 1)
    other = sign_up("ana").user
    other.set_password("another-password")
    other.save()
    assert ok(log_in("ana"))["user"]["username"] == new
    assert ok(log_in("ana", "another-password"))["user"]["username"] == "ana"


def test_the_upgrade_lets_in_someone_who_was_renamed_before_it(moderator, ana):
    moderator.give(ana, "rename")
    User.objects.update(former_name_key="")
    migration = import_module("kariba_site.moderation.migrations.0006_past_renames")
    migration.fill(apps, SimpleNamespace(connection=connection))
    ok(log_in("ana"))


@pytest.mark.parametrize(
    ("ruling", "form", "words"),
    [
        ("extend", {"hours": 24}, "A moderator added"),
        ("abort", {"sure": "on"}, "A moderator stopped"),
    ],
)
def test_players_see_that_a_moderator_ruled_and_not_why(
    moderator, ana, bobo, ruling, form, words, browse
):
    match = start(ana, bobo)
    moderator.do(ruling, match["id"], reason="For staff.", **form)
    for player in (ana, bobo):
        page = browse(player).get(f"/matches/{match['id']}").text
        assert (words in page, "For staff." in page) == (True, False)
