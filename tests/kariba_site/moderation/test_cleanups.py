"""Clearing up after people, and bulk rulings: the preview, the worker and undoing."""

import re
from uuid import UUID

import pytest
from django.db import OperationalError
from django.utils import timezone

from games.chat.models import Message
from games.models import Event, Match
from games.ratings.models import Rating
from games.services import repairs, rulings
from games.store import position_cache
from games.store.verify import verify
from kariba_site.moderation import sanctions, suspensions, tasks
from kariba_site.moderation.cleanups import services, steps
from kariba_site.moderation.models import AuditEntry, Cleanup, CleanupStep
from kariba_site.ops import pruning
from kariba_site.users import erasure
from tests.support.api import ok, refusal, start
from tests.support.chat import say, unread
from tests.support.staff import report

HIDE = {"hide": "on", "since": "2020-01-01"}


@pytest.fixture
def spammer(sign_up, settings):
    settings.RATE_LIMITS = False
    return sign_up("spammer")


def confirm(moderator, route, page):
    """Sends what the preview's own form holds."""
    form = {}
    for name, value in re.findall(r'"hidden" name="(\w+)" value="([^"]*)" id=', page.text):
        form.setdefault(name, []).append(value)
    moderator.do(route, **form)


def clear_up(moderator, *players, **order):
    confirm(moderator, "cleanup_start", preview(moderator, *players, **order))
    return Cleanup.objects.get(pk=moderator.answer["Location"].split("/")[-2])


def preview(moderator, *players, **order):
    return moderator.page("cleanup_preview", people=[each.user.id for each in players], **order)


def statuses(*matches):
    return [Match.objects.get(pk=each["id"]).status for each in matches]


def hidden():
    return set(Message.objects.filter(hidden=True).values_list("text", flat=True))


def thrown(loser, winner, rated=True):
    match = start(loser, winner, rated=rated, first_seat=None)
    for _ in range(4):
        (loser, winner)[loser.view(match)["to_move"]].move(match)
    ok(loser.post(f"/matches/{match['id']}/resign"))
    return match


def offers(player, number):
    return [player.create(visibility="public") for _ in range(number)]


@pytest.fixture
def large(monkeypatch):
    """Three steps make a large job."""
    monkeypatch.setattr(steps, "AT_A_TURN", 2)


def test_one_step_sanctions_calls_off_hides_and_annuls(moderator, spammer, ana, bobo):
    own, joined = offers(spammer, 2), ana.create(players=3)
    spammer.join(joined)
    rated, friendly, running = (
        thrown(spammer, ana),
        thrown(spammer, ana, False),
        start(spammer, bobo),
    )
    say(spammer, running, "buy now"), say(bobo, running, "no")
    order = {"sanction": "suspension", "call_off": "on", "annul": "on", **HIDE}

    shown = preview(moderator, spammer, **order).text
    undoable, final = shown.split("Cannot be undone")
    assert "1 message<" in undoable
    assert "3 waiting matches" in final
    assert "Annul <b>1 match<" in final
    assert not AuditEntry.objects.exists()
    assert Rating.objects.get(user=ana.user).matches == 1

    clear_up(moderator, spammer, **order)
    assert refusal(spammer.get("/matches")) == (403, "suspended")
    assert statuses(*own, joined) == ["aborted", "aborted", "waiting"]
    assert statuses(rated, friendly, running) == ["annulled", "finished", "active"]
    assert ana.view(joined)["seats"][1]["status"] == "open"
    assert Rating.objects.get(user=ana.user).matches == 0
    assert hidden() == {"buy now"}
    assert bobo.view(running)["unread_messages"] == 0
    assert sorted(AuditEntry.objects.values_list("action", flat=True)) == [
        *("annul", "call_off", "call_off", "call_off", "clear_up", "hide_messages", "suspension")
    ]
    assert [fault for each in Match.objects.all() for fault in verify(each.id)] == []


def test_annulling_against_one_opponent_spares_the_rest(moderator, spammer, ana, bobo):
    fed, fair = thrown(spammer, ana), thrown(spammer, bobo)
    assert "Nobody is called" in preview(moderator, spammer, annul="on", opponent="anna").text
    clear_up(moderator, spammer, annul="on", opponent="ANA")
    assert statuses(fed, fair) == ["annulled", "finished"]


def test_messages_before_the_date_stay(clock, moderator, spammer, ana):
    match = start(spammer, ana)
    say(spammer, match, "hello")
    clock.skip(days=1)
    say(spammer, match, "buy now")
    clear_up(moderator, spammer, hide="on", since=timezone.now().date())
    assert hidden() == {"buy now"}


def test_undoing_restores_all_that_nothing_else_keeps_hidden(moderator, spammer, ana):
    match, [offer] = start(spammer, ana), offers(spammer, 1)
    insult, _ = say(spammer, match, "insult"), say(spammer, match, "buy now")
    moderator.do("hide", insult["id"])
    first = clear_up(moderator, spammer, sanction="ban", call_off="on", **HIDE)
    second = clear_up(moderator, spammer, **HIDE)
    moderator.do("cleanup_undo", first.id)
    ok(spammer.get("/matches"))
    assert hidden() == {"insult", "buy now"}
    moderator.do("cleanup_undo", second.id)
    assert (hidden(), statuses(offer)) == ({"insult"}, ["aborted"])
    assert ana.view(match)["unread_messages"] == 1
    assert AuditEntry.objects.filter(action="undo_clear_up", user=spammer.user.id).count() == 2
    assert "Nothing is left" in moderator.objection("cleanup_undo", first.id)


def test_lifting_one_hiding_does_not_show_what_a_clear_up_hides(moderator, spammer, ana):
    moderator.do("hide", say(spammer, start(spammer, ana), "insult")["id"])
    cleanup = clear_up(moderator, spammer, **HIDE)
    moderator.do("lift", spammer.user.sanctions.get().id)
    assert hidden() == {"insult"}
    moderator.do("cleanup_undo", cleanup.id)
    assert hidden() == set()


def test_undoing_leaves_a_sanction_that_was_there_before(moderator, spammer, ana):
    say(spammer, start(spammer, ana), "buy now")
    before = moderator.give(spammer, "suspension")
    moderator.do("cleanup_undo", clear_up(moderator, spammer, sanction="suspension", **HIDE).id)
    before.refresh_from_db()
    assert before.is_in_force


def test_a_large_job_is_stored_and_finished_after_a_crash(large, moderator, spammer, monkeypatch):
    made = offers(spammer, 3)
    cleanup = clear_up(moderator, spammer, sanction="suspension", call_off="on")
    assert refusal(spammer.get("/matches")) == (403, "suspended")
    assert statuses(*made) == ["waiting"] * 3
    abort, calls = rulings.abort, []

    def dying(table):
        abort(table)
        calls.append(table)
        if len(calls) == 2:
            raise OperationalError

    monkeypatch.setattr(rulings, "abort", dying)
    with pytest.raises(OperationalError):
        steps.sweep()
    assert sorted(statuses(*made)) == ["aborted", "waiting", "waiting"]
    assert "Working: 2 of 4" in moderator.page("cleanup", cleanup.id).text
    tasks.sweep_moderation()
    assert statuses(*made) == ["aborted"] * 3
    assert AuditEntry.objects.filter(action="call_off").count() == 3
    assert "Finished" in moderator.page("cleanup", cleanup.id).text
    assert set(CleanupStep.objects.values_list("reason", flat=True)) == {""}


def test_a_large_job_takes_turns_with_a_later_one(large, moderator, spammer, ana, monkeypatch):
    made = [offers(spammer, 5), offers(ana, 3)]
    clear_up(moderator, spammer, call_off="on"), clear_up(moderator, ana, call_off="on")
    monkeypatch.setattr(steps, "RUN_SECONDS", -1)
    assert steps.sweep()
    assert [statuses(*each).count("aborted") for each in made] == [2, 2]


def test_undoing_stops_what_has_not_been_done(large, moderator, spammer):
    made = offers(spammer, 3)
    cleanup = clear_up(moderator, spammer, call_off="on")
    steps.take_turn(cleanup.id)
    moderator.do("cleanup_undo", cleanup.id)
    steps.sweep()
    assert sorted(statuses(*made)) == ["aborted", "aborted", "waiting"]


def test_a_match_that_started_meanwhile_is_not_called_off(large, moderator, spammer, ana):
    made = offers(spammer, 3)
    cleanup = clear_up(moderator, spammer, call_off="on")
    ana.join(made[0])
    steps.sweep()
    assert statuses(*made) == ["active", "aborted", "aborted"]
    assert "1 left" in moderator.page("cleanup", cleanup.id).text


def test_a_dismissed_moderators_orders_lapse(large, moderator, operator, spammer):
    made = offers(spammer, 3)
    clear_up(moderator, spammer, call_off="on")
    operator.do("appoint", moderator.user.id)
    steps.sweep()
    assert statuses(*made) == ["waiting"] * 3


def test_a_broken_match_holds_up_no_other_and_is_done_once_repaired(clock, moderator, spammer):
    broken, sound = offers(spammer, 2)
    first = Event.objects.filter(match=broken["id"], seq=1)
    payload = first.get().payload
    first.update(payload={})
    position_cache.forget_all()
    cleanup = clear_up(moderator, spammer, call_off="on")
    assert statuses(broken, sound) == ["waiting", "aborted"]
    assert "will be tried again" in moderator.page("cleanup", cleanup.id).text
    first.update(payload=payload)
    clock.wait(minutes=11)
    assert not repairs.set_aside_matches()
    steps.sweep()
    assert statuses(broken) == ["aborted"]


def test_of_many_people_those_one_may_not_judge_are_left(moderator, operator, spammer, ana, bobo):
    start(moderator.player, bobo)
    everyone = (spammer, ana, bobo, moderator.player, operator.player)
    assert preview(moderator, *everyone, sanction="mute").text.count("left to someone else") == 3
    cleanup = clear_up(moderator, *everyone, sanction="mute")
    assert [each.user.sanctions.count() for each in everyone] == [1, 1, 0, 0, 0]
    refused = moderator.objection("cleanup_start", people=bobo.user.id, sanction="ban")
    assert "You are playing this person" in refused
    report(moderator.player, ana)
    assert "You have reported" in moderator.objection("cleanup_undo", cleanup.id)


def test_a_moderators_own_matches_and_chats_are_left(moderator, operator, spammer, ana):
    own, other = thrown(spammer, moderator.player), thrown(spammer, ana)
    say(spammer, own, "to the moderator"), say(spammer, other, "to ana")
    assert "a match of your own" in preview(moderator, spammer, annul="on").text
    cleanup = clear_up(moderator, spammer, annul="on", **HIDE)
    assert (statuses(own, other), hidden()) == (["finished", "annulled"], {"to ana"})
    assert moderator.page("cleanup", cleanup.id).text.count("a match of your own") == 2


def test_a_case_that_another_has_claimed_is_respected(moderator, operator, spammer, ana):
    case = report(ana, spammer)
    operator.do("claim", case)
    order = {"people": spammer.user.id, "report": case, "sanction": "ban"}
    assert "has claimed this" in moderator.objection("cleanup_start", **order)
    assert not Cleanup.objects.exists()


@pytest.mark.parametrize(
    ("ruling", "after"),
    [
        ("abort", ["aborted", "aborted", "finished", "active"]),
        ("annul", ["waiting", "active", "annulled", "active"]),
        ("extend", ["waiting", "active", "finished", "active"]),
    ],
)
def test_ticked_matches_take_a_ruling_that_fits(
    moderator, operator, spammer, ana, bobo, ruling, after
):
    made = [*offers(spammer, 1), start(spammer, ana), thrown(spammer, ana)]
    made.append(start(moderator.player, bobo))
    asked = {"matches": [each["id"] for each in made], "ruling": ruling, "hours": 5}
    shown = moderator.page("rulings_preview", **asked)
    assert "does not fit" in shown.text
    confirm(moderator, "rulings_start", shown)
    assert statuses(*made) == after
    assert AuditEntry.objects.filter(action=ruling).count() == 1 + (ruling == "abort")
    assert (ana.view(made[1])["deadline"] == made[1]["deadline"]) == (ruling == "annul")


@pytest.mark.parametrize(
    ("order", "fault"),
    [
        ({}, "nothing to clear up"),
        ({"hide": "on"}, "from which day"),
        ({"sanction": "rename"}, "valid choice"),
        ({"sanction": "ban", "reason": "x" * 501}, "500"),
        ({"sanction": "ban", "people": []}, "Tick from 1 to 50"),
        ({"sanction": "ban", "people": ["x"] * 51}, "Tick from 1 to 50"),
    ],
)
def test_a_bad_order_changes_nothing(moderator, spammer, order, fault):
    assert fault in moderator.objection("cleanup_start", **{"people": spammer.user.id, **order})
    assert (Cleanup.objects.count(), spammer.user.sanctions.count()) == (0, 0)


def test_it_is_pruned_unless_it_hides_messages_and_erased_with_its_person(
    clock, moderator, spammer, ana
):
    say(spammer, start(spammer, ana), "buy now")
    hiding, _ = clear_up(moderator, spammer, **HIDE), clear_up(moderator, spammer, sanction="mute")
    clock.skip(days=181)
    pruning.prune()
    assert list(Cleanup.objects.all()) == [hiding]
    erasure.erase(spammer.user)
    assert not CleanupStep.objects.exists()
    moderator.force_login(moderator.user)
    assert "An erased account" in moderator.page("cleanups").text


@pytest.fixture
def nudged(monkeypatch, moderator, django_capture_on_commit_callbacks):
    """The tasks that sanctions ask for. It has the moderator's forms run what follows a commit."""

    def do_and_commit(*args, do=moderator.do, **form):
        with django_capture_on_commit_callbacks(execute=True):
            return do(*args, **form)

    monkeypatch.setattr(moderator, "do", do_and_commit)
    tasks_asked_for = []
    monkeypatch.setattr(sanctions, "nudge", tasks_asked_for.append)
    return tasks_asked_for


def test_a_small_suspension_is_followed_up_at_once(moderator, spammer, ana, nudged):
    match = start(spammer, ana)
    say(spammer, match)
    moderator.give(spammer, "suspension")
    assert (unread(ana, match), nudged) == (0, [])


def test_a_large_suspension_hides_at_once_and_leaves_its_follow_up_to_the_worker(
    moderator, spammer, ana, nudged
):
    match = start(spammer, ana)
    say(spammer, match)
    offers(spammer, suspensions.SMALL_JOB)
    suspension = moderator.give(spammer, "suspension")
    assert (ana.every("/lobby"), unread(ana, match)) == ([], 1)
    tasks.sweep_sanctions()
    assert unread(ana, match) == 0

    moderator.do("lift", suspension.id)
    assert (len(ana.every("/lobby")), unread(ana, match)) == (suspensions.SMALL_JOB, 0)
    tasks.sweep_sanctions()
    assert unread(ana, match) == 1
    assert nudged == [tasks.sweep_sanctions.name] * 2


def test_suspending_several_people_leaves_the_follow_up_to_the_worker(
    moderator, spammer, ana, bobo, nudged
):
    matches = [start(each, ana) for each in (spammer, bobo)]
    say(spammer, matches[0])
    say(bobo, matches[1])
    clear_up(moderator, spammer, bobo, sanction="suspension")
    assert [unread(ana, each) for each in matches] == [1, 1]
    assert set(nudged) == {tasks.sweep_sanctions.name}
    tasks.sweep_sanctions()
    assert [unread(ana, each) for each in matches] == [0, 0]


def test_lifting_a_clear_ups_sanction_leads_to_the_messages_that_it_still_hides(
    moderator, spammer, ana
):
    for _ in range(2):
        say(spammer, start(spammer, ana), "Buy")
    cleanup = clear_up(moderator, spammer, sanction="suspension", **HIDE)
    moderator.do("lift", spammer.user.sanctions.get().id)
    assert "A clear-up still hides messages" in moderator.said[0].message
    assert moderator.page("person", spammer.user.id).text.count(str(cleanup.id)) == 1
    assert str(cleanup.id) not in moderator.page("person", ana.user.id).text
    moderator.do("cleanup_undo", cleanup.id)
    assert str(cleanup.id) not in moderator.page("person", spammer.user.id).text


def test_undoing_rulings_is_offered_only_to_stop_those_that_wait(moderator, spammer, large):
    ids = [each["id"] for each in offers(spammer, 3)]
    cleanup = services.rule_on(moderator.user, [UUID(each) for each in ids], "abort", "Spam.")
    page = moderator.page("cleanup", cleanup.id).text
    assert ("This stops what is waiting. " in page, "data-final" in page) == (True, False)
    steps.sweep()
    page = moderator.page("cleanup", cleanup.id).text
    assert ('id="undo"' in page, "data-final" in page) == (False, True)
