from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.lib.errors import Invalid
from accounts.models import User
from accounts.services import sign_up
from games.chat import services as chat
from games.models import Event
from games.store import position_cache
from games.store.verify import verify
from kariba_site.celery import app
from kariba_site.moderation import sanctions, tasks
from kariba_site.moderation.models import AuditEntry, Sanction
from kariba_site.streams.snapshots import valid_among
from tests.support.api import PASSWORD, Player, fields_at_fault, ok, refusal, start
from tests.support.chat import chat_of, heard, say, unread
from tests.support.clock import deadline_of
from tests.support.notices import inbox, types
from tests.support.oauth import App, holder_of

pytestmark = pytest.mark.usefixtures("clock")


def wait(clock, **length):
    clock.wait(**length)
    tasks.sweep_sanctions()


def name_of(player):
    return ok(player.get("/me"))["username"]


def logged(player, match, kind):
    return [each for each in player.events(match) if each["type"] == kind]


@pytest.mark.parametrize("kind", ["warning", "mute", "suspension", "ban", "rename"])
def test_the_player_is_told_what_and_why_and_of_the_lifting(moderator, ana, kind):
    sanction = moderator.give(ana, kind, reason="Insults.", hours=24)
    [told] = inbox(ana)
    assert (told["type"], told["data"]["kind"]) == ("sanctioned", kind)
    assert (told["data"]["reason"], told["data"]["until"]) == (
        "Insults.",
        "2027-01-08T12:00:00.000000Z",
    )

    moderator.do("lift", sanction.id)
    assert sorted(types(ana)) == ["sanction_lifted", "sanctioned"]
    assert name_of(ana) == "ana"
    assert "lifted already" in moderator.objection("lift", sanction.id)


def test_a_note_stays_private(moderator, ana):
    moderator.do("lift", moderator.give(ana, "note", reason="Keep an eye.").id)
    assert inbox(ana) == ana.every("/me/sanctions") == []
    assert "Keep an eye" not in ana.get("/me/export").text
    assert not AuditEntry.objects.filter(reason__contains="Keep an eye").exists()


@pytest.mark.parametrize(
    "bad", [{"reason": " "}, {"reason": "a\0"}, {"kind": "hidden_message"}, {"hours": -1}]
)
def test_a_bad_form_names_its_field_and_does_nothing(moderator, ana, bad):
    said = moderator.objection("give", ana.user.id, **{"kind": "ban"} | bad)
    assert said.lower().startswith(*bad)
    assert not Sanction.objects.exists()


def test_a_mute_stops_chat_and_not_play_until_its_end(moderator, ana, bobo, clock):
    match = start(ana, bobo)
    moderator.give(ana, "mute", reason="Spam.", hours=1)
    refused = ok(ana.post(chat_of(match), {"text": "hi"}), 403)
    assert (refused["code"], refused["reason"]) == ("muted", "Spam.")
    assert refused["until"] == "2027-01-07T13:00:00.000000Z"
    ana.move(match)

    clock.skip(hours=1)
    say(ana, match, "sorry")
    assert heard(bobo, match) == ["sorry"]


@pytest.mark.parametrize("kind", ["suspension", "ban"])
def test_tokens_grants_sessions_and_streams_stop_until_it_is_lifted(moderator, ana, bobo, kind):
    oauth = App(bobo)
    granted = holder_of(oauth.sign_in(ana))
    ticket = ok(ana.post("/auth/ticket"), 201)["ticket"]
    token_ids = set(ana.user.tokens.values_list("id", flat=True))
    sanction = moderator.give(ana, kind, reason="Cheating.")

    stream = Player().get(f"/me/stream?ticket={ticket}")
    for answer in (ana.get("/me"), ana.post("/matches", {}), granted.get("/matches"), stream):
        refused = ok(answer, 403)
        assert (refused["code"], refused["reason"]) == ("suspended", "Cheating.")
        assert refused["until"] is None
    consent = oauth.browser.get(oauth.url())
    assert (consent.status_code, "Cheating." in consent.text) == (403, True)
    assert valid_among(token_ids) == set()

    moderator.do("lift", sanction.id)
    assert ana.get("/me").status_code == granted.get("/matches").status_code == 200
    assert oauth.browser.get(oauth.url()).status_code != 403
    assert valid_among(token_ids) == token_ids


def test_lifting_one_suspension_leaves_the_other_until_its_end(moderator, ana, clock):
    moderator.give(ana, "suspension", reason="Short.", hours=1)
    long = moderator.give(ana, "suspension", reason="Long.", hours=24)
    assert ok(ana.get("/me"), 403)["reason"] == "Long."
    moderator.do("lift", long.id)
    assert ok(ana.get("/me"), 403)["reason"] == "Short."
    clock.skip(hours=1)
    ok(ana.get("/me"))


def test_a_suspended_player_can_sign_in_export_and_go(moderator, ana, visitor):
    moderator.give(ana, "suspension", reason="Cheating.")
    signed_in = visitor.post("/auth/login", {"username": "ana", "password": PASSWORD})
    again = Player(signed_in.json()["token"])
    assert refusal(again.get("/me")) == (403, "suspended")
    assert ok(again.get("/me/export"))["sanctions"][0]["reason"] == "Cheating."
    ok(again.post("/me/deletion", {"password": PASSWORD}), 204)
    assert not Sanction.objects.exists()


@pytest.mark.parametrize("link", ["unsubscribe", "reset-password", "verify-email"])
def test_a_link_from_a_mail_works_in_a_suspended_session_as_in_none(moderator, ana, link):
    moderator.give(ana, "suspension")
    browser = Client()
    browser.force_login(ana.user)
    assert browser.get(f"/{link}/key").status_code == Client().get(f"/{link}/key").status_code


def test_a_suspended_players_clock_runs_on(moderator, ana, bobo, clock):
    match = start(ana, bobo, turn_seconds=600)
    moderator.give(ana, "suspension")
    wait(clock, seconds=660)
    assert bobo.view(match)["turn"] > match["turn"] or logged(bobo, match, "player_forfeited")
    assert logged(bobo, match, "deadline_moved") == []


def test_a_ban_forfeits_running_seats_and_frees_waiting_ones_after_an_hour(
    moderator, ana, bobo, clock
):
    match, waiting = start(ana, bobo, turn_seconds=600), bobo.create(players=3)
    ana.join(waiting)
    moderator.give(ana, "ban")
    wait(clock, minutes=59)
    assert (bobo.view(match)["status"], bobo.view(match)["turn"]) == ("active", match["turn"])

    wait(clock, minutes=1)
    assert [each["reason"] for each in logged(bobo, match, "player_forfeited")] == ["removed"]
    assert bobo.view(waiting)["seats"][1]["status"] == "open"
    assert verify(match["id"]) == verify(waiting["id"]) == []
    assert refusal(ana.get("/me")) == (403, "suspended")
    assert tasks.sweep_sanctions.name in app.conf.beat_schedule


def test_no_rematch_is_offered_while_the_opponent_is_suspended(moderator, ana, bobo, clock, browse):
    table = f"/matches/{start(ana, bobo)['id']}"
    ok(ana.post(f"{table}/resign"))
    moderator.give(ana, "suspension", hours=1)
    assert 'id="rematch"' not in browse(bobo).get(table).text
    wait(clock, minutes=61)
    assert 'id="rematch"' in browse(bobo).get(table).text


def test_no_rematch_is_offered_while_the_opponent_is_banned(moderator, ana, bobo, clock, browse):
    table = f"/matches/{start(ana, bobo)['id']}"
    ban = moderator.give(ana, "ban")
    wait(clock, minutes=60)
    assert 'id="rematch"' not in browse(bobo).get(table).text
    moderator.do("lift", ban.id)
    assert 'id="rematch"' in browse(bobo).get(table).text


def test_a_jump_of_the_clock_does_not_shorten_a_bans_hour(moderator, ana, bobo, clock):
    match = start(ana, bobo)
    moderator.give(ana, "ban")
    clock.step(30 * 24 * 3600)
    wait(clock, minutes=59)
    assert bobo.view(match)["status"] == "active"
    wait(clock, minutes=1)
    assert bobo.view(match)["status"] == "finished"


def test_a_ban_lifted_within_the_hour_costs_no_seat_and_no_time(moderator, ana, bobo, clock):
    match = start(ana, bobo, turn_seconds=600)
    ban = moderator.give(ana, "ban")
    wait(clock, minutes=50)
    moderator.do("lift", ban.id)
    wait(clock, minutes=9)
    assert deadline_of(ana.view(match)) >= deadline_of(match) + timedelta(minutes=50)
    assert ana.view(match)["turn"] == match["turn"]
    ana.move(match)
    wait(clock, minutes=2)
    assert logged(ana, match, "player_forfeited") == []


@pytest.mark.parametrize("overlap", [True, False])
def test_a_ban_that_replaces_another_has_its_own_hour(moderator, ana, bobo, clock, overlap):
    match = start(ana, bobo, turn_seconds=600)
    first = moderator.give(ana, "ban")
    wait(clock, minutes=30)
    if overlap:
        moderator.give(ana, "ban", reason="A better reason.")
    moderator.do("lift", first.id)
    if not overlap:
        moderator.give(ana, "ban")
    wait(clock, minutes=59)
    assert (bobo.view(match)["status"], bobo.view(match)["turn"]) == ("active", match["turn"])


def test_a_forced_rename_takes_the_name_from_everyone_until_its_end(moderator, ana, clock):
    moderator.give(ana, "rename", hours=1)
    assert name_of(ana).startswith("player-")
    assert fields_at_fault(ana.patch("/me", {"username": "Ana"})) == ["username"]
    with pytest.raises(Invalid):
        sign_up.save_user(sign_up.prepare_user("ana", PASSWORD))
    wait(clock, hours=1)
    assert name_of(ana) == "ana"


def test_lifting_a_rename_keeps_a_name_chosen_since_and_frees_the_old_one(moderator, ana):
    rename = moderator.give(ana, "rename")
    ok(ana.patch("/me", {"username": "anna"}))
    moderator.do("lift", rename.id)
    assert name_of(ana) == "anna"
    ok(ana.patch("/me", {"username": "ana"}))


def test_a_message_is_hidden_until_its_end_or_its_lifting(moderator, ana, bobo, clock):
    match = start(ana, bobo)
    first, second = (say(ana, match, text)["id"] for text in "ab")
    moderator.do("hide", first, hours=1)
    moderator.do("hide", second)
    assert (heard(bobo, match), unread(bobo, match)) == ([], 0)
    wait(clock, hours=1)
    assert heard(bobo, match) == ["a"]
    moderator.do("lift", Sanction.objects.get(message=second).id)
    assert heard(bobo, match) == ["a", "b"]


def test_a_sanction_that_cannot_be_undone_holds_up_no_ban(moderator, ana, bobo, clock, monkeypatch):
    match = start(ana, bobo)
    moderator.do("hide", say(ana, match)["id"], hours=1)
    clock.skip(seconds=1)
    moderator.give(ana, "ban")
    monkeypatch.setattr(chat, "set_hidden", lambda *_, **__: 1 / 0)
    wait(clock, hours=1)
    assert bobo.view(match)["status"] == "finished"

    monkeypatch.undo()
    wait(clock, seconds=1)
    assert not ana.user.messages.get().hidden


@pytest.mark.parametrize("length", [None, timedelta(days=1)])
@pytest.mark.parametrize("kind", Sanction.Kind.values)
def test_the_same_sanction_twice_is_one_and_one_lifting_ends_it(
    moderator, ana, clock, kind, length
):
    say(ana, ana.create())
    message = ana.user.messages.get() if kind == "hidden_message" else None
    given = []
    for _ in range(2):
        until = length and timezone.now() + length
        given.append(sanctions.give(moderator.user, ana.user, kind, "Spam.", until, message))
        clock.skip(seconds=2)
    assert given == [Sanction.objects.get()] * 2
    assert types(ana) == ([] if kind == "note" else ["sanctioned"])
    assert AuditEntry.objects.filter(action=kind).count() == 1

    moderator.do("lift", given[0].id)
    assert (name_of(ana), ana.user.messages.get().hidden) == ("ana", False)
    assert sanctions.give(moderator.user, ana.user, kind, "Spam.", message=message) != given[0]


@pytest.fixture
def flushable_trail(transactional_db):
    """Empties the audit trail afterwards. SQLite's trigger would refuse Django's own flush."""
    yield
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SELECT sql FROM sqlite_master WHERE name = 'no_audit_delete'")
            [trigger] = cursor.fetchone()
            cursor.execute("DROP TRIGGER no_audit_delete")
            cursor.execute("DELETE FROM moderation_auditentry")
            cursor.execute(trigger)


@pytest.mark.django_db(transaction=True)
def test_the_same_sanction_from_requests_that_race_is_one(flushable_trail, moderator, ana):
    together = Barrier(4)

    def give(_):
        user = User.objects.get(pk=ana.user.pk)
        together.wait(30)
        try:
            return sanctions.give(moderator.user, user, "ban", "Spam.")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(give, range(4))) == [Sanction.objects.get()] * 4


def test_another_length_reason_or_occasion_is_another_sanction(moderator, ana, clock):
    for form in ({"hours": 1}, {"hours": 24}, {"hours": 24, "reason": "Insults."}):
        moderator.give(ana, "mute", **form)
    for _ in range(2):
        moderator.give(ana, "warning")
        clock.skip(hours=1)
    assert Sanction.objects.count() == 5


@pytest.mark.parametrize("lifted", [False, True])
def test_a_ban_is_finished_once_a_match_that_was_set_aside_is_repaired(
    moderator, ana, bobo, clock, lifted
):
    broken, sound = start(ana, bobo), start(ana, bobo)
    events = Event.objects.filter(match=broken["id"], seq=2)
    payload = events.get().payload
    events.update(payload=[])
    position_cache.forget_all()
    ban = moderator.give(ana, "ban")
    for _ in range(2):
        wait(clock, hours=1)
    assert bobo.view(sound)["status"] == "finished"
    if lifted:
        moderator.do("lift", ban.id)

    events.update(payload=payload)
    wait(clock, minutes=1)
    assert bobo.view(broken)["status"] == ("active" if lifted else "finished")
    assert Sanction.objects.get().due_at is None
