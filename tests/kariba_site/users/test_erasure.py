import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import OperationalError
from django.utils import timezone

from accounts.models import User
from games.models import Event
from games.notifications import messages
from games.notifications.models import Notification
from games.services import lobby, rulings
from games.store.verify import verify
from kariba_site import tasks
from kariba_site.celery import app
from kariba_site.moderation import sanctions
from kariba_site.moderation.models import Report, Sanction
from kariba_site.users import erasure
from tests.support.api import PASSWORD, ok, play_out, refusal, start
from tests.support.belongings import ADDRESS, HOOK, NOTE, WORDS, one_of_everything, second_factor

NAME = "Leaving.Soon"


@pytest.fixture
def leaver(sign_up):
    return sign_up(NAME, email=ADDRESS)


def erase(player, **more):
    ok(player.post("/me/deletion", {"password": PASSWORD, **more}), 204)


def exists(player):
    return User.objects.filter(pk=player.user.pk).exists()


def tables_holding(*texts):
    return {
        model._meta.label
        for model in apps.get_models(include_auto_created=True)
        if any(text.lower() in str([*model._base_manager.values()]).lower() for text in texts)
    }


def test_it_takes_the_password(leaver):
    wrong = leaver.post("/me/deletion", {"password": "a wrong one"})
    assert refusal(wrong) == (401, "invalid_credentials")
    assert refusal(leaver.post("/me/deletion")) == (400, "invalid")
    ok(leaver.get("/me"))
    erase(leaver)
    assert refusal(leaver.get("/me")) == (401, "not_authenticated")
    assert not exists(leaver)


def test_it_takes_the_second_factor_too(leaver):
    codes = second_factor(leaver)
    for more in ({}, {"code": "not-a-code"}):
        answer = leaver.post("/me/deletion", {"password": PASSWORD, **more})
        assert answer.status_code == 401
        assert exists(leaver)
    erase(leaver, code=codes[0])
    assert not exists(leaver)


def test_only_a_reports_copy_and_an_id_in_the_audit_trail_are_left(leaver, bobo, stranger):
    its = one_of_everything(leaver, bobo, stranger)
    traces = (NAME, ADDRESS, HOOK, WORDS, str(leaver.user.id), leaver.user.id.hex)
    assert len(tables_holding(*traces)) > 12
    erase(leaver, code=its.recovery_codes[0])
    assert tables_holding(*traces) == {"moderation.Report", "moderation.AuditEntry"}
    assert tables_holding(NAME, WORDS) == {"moderation.Report"}
    assert not tables_holding(ADDRESS, HOOK, NOTE)
    assert WORDS in json.dumps(Report.objects.get(reporter=bobo.user).copy)


def test_a_moderators_sanctions_outlive_their_account(leaver, ana):
    User.objects.filter(pk=leaver.user.pk).update(is_staff=True)
    sanctions.give(leaver.user, ana.user, "suspension", "Insults.")
    erase(leaver)
    assert not exists(leaver)
    assert Sanction.objects.get().by is None
    assert refusal(ana.get("/me")) == (403, "suspended")


def test_the_others_finish_a_match_that_still_replays(leaver, ana, bobo):
    match = start(leaver, ana, bobo, rated=True, first_seat=None)
    erase(leaver)
    seat = ana.view(match)["seats"][0]
    assert (seat["status"], seat["username"], seat["user_id"]) == ("removed", None, None)
    view = play_out(match, ana, ana, bobo)
    assert (view["status"], view["seats"][0]["rank"]) == ("finished", 3)
    assert verify(match["id"]) == []
    assert ok(ana.get(f"/matches/{match['id']}/record"))["players"] == [None, "ana", "бобо"]


def test_the_last_one_at_the_table_wins_and_is_rated(leaver, ana):
    match = start(leaver, ana, rated=True, first_seat=None)
    before = ok(ana.get("/users/ana"))["rating"]["value"]
    erase(leaver)
    assert ana.view(match)["winners"] == [1]
    assert ok(ana.get("/users/ana"))["rating"]["value"] > before


def test_waiting_matches_are_left_or_called_off(leaver, ana):
    own, joined, invited = (
        leaver.create(players=3),
        ana.create(players=3),
        ana.create(invite=[NAME]),
    )
    ana.join(own)
    leaver.join(joined)
    erase(leaver)
    assert ana.view(own)["status"] == "aborted"
    for match in (joined, invited):
        assert ana.view(match)["seats"][1]["status"] == "open"
    assert [verify(match["id"]) for match in (own, joined, invited)] == [[], [], []]


def test_the_name_leaves_views_records_notices_and_chat(leaver, ana):
    match = start(leaver, ana)
    path = f"/matches/{match['id']}"
    ok(leaver.post(f"{path}/messages", {"text": WORDS}), 201)
    play_out(match, leaver, ana)
    log, since = list(Event.objects.values()), timezone.now().isoformat().replace("+00:00", "Z")

    def shown():
        paths = (path, f"{path}/record", f"{path}/messages", "/matches")
        notice = Notification.objects.get(user=ana.user, type="match_finished")
        return [*(str(ok(ana.get(each))) for each in paths), str(messages.compose(notice))]

    assert all(NAME in each for each in shown())
    erase(leaver)
    assert not any(NAME in each or WORDS in each for each in shown())
    assert ana.view(match)["unread_messages"] == 0
    assert [each["id"] for each in ana.every(f"/matches?updated_since={since}")] == [match["id"]]
    assert list(Event.objects.values()) == log


def test_the_name_is_reserved_for_90_days(leaver, visitor, time_machine):
    erase(leaver)
    again = {"username": NAME.upper(), "password": PASSWORD}
    time_machine.move_to(timezone.now() + timedelta(days=89))
    assert refusal(visitor.post("/auth/register", again)) == (400, "invalid")
    time_machine.shift(timedelta(days=2))
    ok(visitor.post("/auth/register", again), 201)


def test_the_sweep_finishes_an_erasure_that_was_cut_short(leaver, ana, visitor, monkeypatch):
    matches = [start(leaver, ana) for _ in range(3)]
    advances = iter([rulings.advance])

    def fails_the_second_time(*args):
        if advance := next(advances, None):
            return advance(*args)
        raise OperationalError("the database is gone")

    with monkeypatch.context() as patch:
        patch.setattr(rulings, "advance", fails_the_second_time)
        erase(leaver)
    assert sorted(ana.view(each)["status"] for each in matches) == ["active", "active", "finished"]
    assert refusal(leaver.get("/me")) == (401, "not_authenticated")
    assert visitor.post("/auth/login", {"username": NAME, "password": PASSWORD}).status_code == 401
    assert not tables_holding(ADDRESS)

    assert tasks.finish_erasures.name in app.conf.beat_schedule
    tasks.finish_erasures()
    assert [ana.view(each)["status"] for each in matches] == ["finished"] * 3
    assert not exists(leaver)
    assert exists(ana)


def test_a_long_erasure_does_running_matches_first(leaver, ana, monkeypatch):
    over, running = start(leaver, ana), start(leaver, ana)
    ok(ana.post(f"/matches/{over['id']}/resign"))
    monkeypatch.setattr(erasure, "TIME_LIMIT_SECONDS", -1)
    erase(leaver)
    assert [ana.view(each)["seats"][0]["username"] for each in (running, over)] == [None, NAME]
    erasure.sweep()
    erasure.sweep()
    assert not exists(leaver)


def test_a_seat_taken_during_the_erasure_is_forfeited_too(leaver, ana, monkeypatch):
    match = ana.create(visibility="public")
    with monkeypatch.context() as patch:
        patch.setattr(erasure.chat, "erase", lambda user: lobby.join(leaver.user, match["id"]))
        erase(leaver)
    erasure.sweep()
    assert ana.view(match)["seats"][1]["status"] == "removed"
    assert not exists(leaver)


def test_a_damaged_match_does_not_hold_it_up(leaver, ana):
    damaged, sound = start(leaver, ana), start(leaver, ana)
    Event.objects.filter(match=damaged["id"], seq=2).update(payload={})
    erase(leaver)
    assert ana.view(sound)["status"] == "finished"
    assert not exists(leaver)
