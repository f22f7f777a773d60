"""The chat, a match's actions, and reports."""

from datetime import datetime, timedelta

import pytest

from accounts.restrictions import FOR_GOOD
from kariba_site.moderation.models import Report
from kariba_site.web.room import context, reporting
from tests.support.api import start
from tests.support.chat import heard, say, unread
from tests.support.forms import KEY

SCRIPT = {"HX-Request": "true"}


@pytest.fixture
def match(ana, bobo):
    return start(ana, bobo, visibility="public")


@pytest.fixture
def url(match):
    return f"/matches/{match['id']}"


def test_a_double_tap_says_it_once_but_other_words_get_through(browse, ana, bobo, match, url):
    client = browse(ana)
    for text in ("hello", "hello", "again"):
        assert client.post(f"{url}/chat", {"text": text, **KEY})["Location"] == f"{url}#chat"
    assert heard(bobo, match) == ["hello", "again"]


def test_a_message_stays_text_and_among_the_players(browse, ana, bobo, stranger, match, url):
    say(bobo, match, "<i>psst</i>")
    assert "&lt;i&gt;psst" in browse(ana).get(url).text
    watcher = browse(stranger)
    assert "psst" not in watcher.get(url).text + watcher.get(f"{url}/chat", headers=SCRIPT).text
    assert watcher.post(f"{url}/chat", {"text": "hi"}).status_code == 403


def test_only_what_the_page_showed_is_marked_read(browse, ana, bobo, match, url):
    say(bobo, match), say(bobo, match)
    assert "2 unread messages" in browse(ana).get(url).text
    browse(ana).post(f"{url}/chat/read", {"read": 1})
    browse(ana).post(f"{url}/chat/read", {"read": "junk"})
    assert unread(ana, match) == 1


@pytest.mark.usefixtures("no_rate_limits")
def test_earlier_messages_have_a_page_of_their_own(browse, ana, bobo, match, url):
    for number in range(context.RECENT_MESSAGES + 1):
        say(bobo, match, f"[{number}]")
    html = browse(ana).get(url).text
    assert "[0]" not in html
    assert "Earlier messages" in html
    assert "[0]" in browse(ana).get(f"{url}/chat").text


def test_a_refused_message_stays_in_its_box(browse, ana, bobo, match, url):
    answer = browse(ana).post(f"{url}/chat", {"text": "x" * 1001})
    assert answer.status_code == 400
    assert f">{'x' * 1001}</textarea>" in answer.text
    assert "1000 characters" in answer.text
    assert heard(bobo, match) == []


def test_a_muted_player_is_told_why(browse, ana, url):
    ana.user.muted_until, ana.user.muted_reason = FOR_GOOD, "Too loud"
    ana.user.save()
    assert "Too loud" in browse(ana).get(url).text
    answer = browse(ana).post(f"{url}/chat", {"text": "hi"}, headers=SCRIPT)
    assert answer.status_code == 403
    assert answer.text == "You may not chat or write to others for now: Too loud"


def test_resigning_asks_first(browse, ana, match, url):
    assert "Resign this match?" in browse(ana).get(f"{url}/resign").text
    assert ana.view(match)["status"] == "active"
    browse(ana).post(f"{url}/resign")
    assert ana.view(match)["winners"] == [1]


def test_a_double_tap_gives_more_time_once(browse, bobo, match, url):
    for _tap in range(2):
        browse(bobo).post(f"{url}/more-time", {"turn": match["turn"], **KEY})
    before, after = (datetime.fromisoformat(each["deadline"]) for each in (match, bobo.view(match)))
    assert after - before == timedelta(seconds=match["settings"]["turn_seconds"])


def test_an_offer_to_abort_is_shown_withdrawn_and_agreed_to(browse, ana, bobo, match, url):
    browse(ana).post(f"{url}/abort")
    assert "Agree to call it off" in browse(bobo).get(f"{url}/actions").text
    browse(ana).post(f"{url}/abort/withdraw")
    browse(bobo).post(f"{url}/abort")
    assert ana.view(match)["status"] == "active"
    browse(ana).post(f"{url}/abort")
    assert ana.view(match)["status"] == "aborted"


def test_both_who_ask_for_a_rematch_meet_at_one_table(browse, ana, bobo, match, url):
    browse(ana).post(f"{url}/resign")
    tables = {browse(each).post(f"{url}/rematch").url for each in (ana, ana, bobo)}
    again = {"id": ana.view(match)["rematch_id"]}
    assert tables == {f"/matches/{again['id']}"}
    assert ana.view(again)["status"] == "active"


def test_blocking_asks_first_and_hides_their_chat(browse, ana, bobo, match, url):
    say(bobo, match, "boo")
    assert browse(ana).get(f"{url}/block/{bobo.user.id}").status_code == 200
    assert heard(ana, match) == ["boo"]
    browse(ana).post(f"{url}/block/{bobo.user.id}")
    assert heard(ana, match) == []


def test_a_message_is_quoted_and_reported_once(browse, ana, bobo, stranger, match, url):
    said = say(bobo, match, "rude words")
    about = {"username": bobo.user.username, "match": match["id"], "message": said["id"]}
    assert "rude words" in browse(ana).get("/report", about).text
    assert "rude words" not in browse(stranger).get("/report", about).text
    client = browse(ana)
    for _tap in range(2):
        assert client.post("/report", about | {"reason": "abuse", **KEY})["Location"] == url
    assert Report.objects.get().copy["message"]["text"] == "rude words"


@pytest.mark.parametrize(
    "fault", [{"username": "nobody"}, {"match": "x"}, {"reason": ""}, {"username": "a\x01b"}]
)
def test_a_refused_report_keeps_what_was_written(browse, ana, bobo, fault):
    form = {"username": bobo.user.username, "reason": "spam", "text": "my story"}
    html = browse(ana).post("/report", form | fault).text
    assert "my story" in html
    assert "errorlist" in html
    assert not Report.objects.exists()


def test_every_reason_to_report_has_words():
    assert list(reporting.REASONS) == Report.Reason.values


@pytest.mark.parametrize(("seconds", "words"), [(90, "90 seconds"), (30 * 86400, "30 days")])
def test_the_waiting_room_gives_the_exact_time_for_a_turn(browse, ana, seconds, words):
    match = ana.create(turn_seconds=seconds)
    assert f"{words} for a turn" in browse(ana).get(f"/matches/{match['id']}").text


def test_a_guest_reads_that_the_invitation_was_withdrawn(browse, ana, stranger):
    path = f"/matches/{ana.create(invite=['stranger'])['id']}"
    assert ana.post(f"{path}/remove", {"username": "stranger"}).status_code == 200
    assert "The invitation was withdrawn." in browse(stranger).get(path).text


def test_the_old_table_tells_a_guest_of_the_rematch(browse, ana, bobo):
    path = f"/matches/{start(ana, bobo)['id']}"
    assert [ana.post(f"{path}/{each}").status_code for each in ("resign", "rematch")] == [200, 200]
    told = ["offered a rematch" in browse(each).get(path).text for each in (ana, bobo)]
    assert told == [False, True]


def test_a_rematchs_room_calls_it_one(browse, ana, bobo):
    path = f"/matches/{start(ana, bobo)['id']}"
    ana.post(f"{path}/resign")
    rematch = ana.post(f"{path}/rematch").json()
    page = browse(bobo).get(f"/matches/{rematch['id']}").text
    assert ("offers you a rematch" in page, "invites you" in page) == (True, False)
    assert "<title>Rematch · Kariba" in page


def test_an_invitations_title_does_not_say_that_others_are_awaited(browse, ana, bobo):
    path = f"/matches/{ana.create(invite=[bobo.user.username])['id']}"
    assert "<title>Invitation · Kariba" in browse(bobo).get(path).text
    assert "<title>Waiting for players · Kariba" in browse(ana).get(path).text


def test_a_link_to_someone_elses_match_says_who_is_signed_in(browse, ana, bobo):
    page = browse(bobo).get(f"/matches/{ana.create()['id']}").text
    assert "<title>Nothing at this waterhole · Kariba" in page
    assert bobo.user.username in page.partition("You are signed in as")[2].partition("</p>")[0]
