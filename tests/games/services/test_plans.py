import json
import re
from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from accounts.restrictions import FOR_GOOD
from games import wording
from games.analysis import services as analysis
from games.engine.errors import BrokenLog
from games.models import Event, Match, Seat
from games.replays import Replay
from games.store.verify import verify
from kariba_site.moderation import sanctions
from kariba_site.users import erasure
from tests.support.api import fields_at_fault, ok, play_out, refusal, start
from tests.support.plans import TOO_MANY, option, plan, put_plan
from tests.support.staff import Staff

FORM_SECRETS = r'name="(csrfmiddlewaretoken|form_key)" value="[^"]*"'  # new on each page


def moves(player, match):
    return [each for each in player.events(match) if each["type"] == "move_played"]


def marks(player, match):
    return [(each["seat"], each.get("planned", False)) for each in moves(player, match)]


def calls(player):
    return [each for each in player.every("/me/notifications") if each["type"] == "your_turn"]


def outcome(player, match):
    view = player.view(match)
    assert view["plan"] is None
    return view["last_plan"] and view["last_plan"]["outcome"]


def test_a_plan_is_played_at_once_with_no_call_to_move(ana, bobo):
    match = start(ana, bobo)
    shown = plan(bobo, match)
    animal = shown["game"]["hand"][0]
    as_sent = {"animal": animal, "count": 1, "from_open": 0, "min_chase": 0}
    would = {"legal": True, "captures": None, "fits": True}
    assert shown["plan"] == {"turn": 1, "options": [as_sent | would], "chosen": 0}

    assert (ana.move(match)["to_move"], marks(ana, match)) == (0, [(0, False), (1, True)])

    view, planned = bobo.view(match), moves(bobo, match)[1]
    assert (planned["animal"], planned["count"], planned["auto"]) == (animal, 1, False)
    assert (outcome(bobo, match), calls(bobo), view["seen_seq"]) == ("played", [], 0)
    cards = wording.cards(animal, 1)
    assert wording.plan_outcome(view["last_plan"]) == [f"Your plan was played: {cards}."]
    assert f"бобо played {cards}, as planned." in calls(ana)[0]["lines"][-1]
    ana.move(match)
    assert any(f"You played {cards}, as planned." in line for line in calls(bobo)[0]["lines"])
    assert outcome(bobo, match) == "played"
    assert bobo.move(match)["last_plan"] is None
    assert verify(match["id"]) == []


def test_if_nothing_fits_the_turn_is_an_ordinary_one_and_the_plan_is_gone(ana, bobo):
    match = start(ana, bobo)
    plan(bobo, match, TOO_MANY)
    assert ana.move(match)["to_move"] == 1
    assert (outcome(bobo, match), len(calls(bobo))) == ("none_fitted", 1)
    first, why = wording.plan_outcome(bobo.view(match)["last_plan"])
    assert first == "Your plan was not played: none of its moves fitted."
    assert "would have chased" in why
    bobo.move(match)
    assert (ana.move(match)["to_move"], outcome(bobo, match)) == (1, None)


def test_several_plans_and_a_bot_follow_one_another(ana, bobo, stranger):
    match = ana.create(players=4, first_seat=0, bots=["easy"])
    bobo.join(match), stranger.join(match)
    plan(stranger, match), plan(bobo, match)
    assert ana.move(match)["to_move"] == 0
    assert marks(ana, match) == [(0, False), (1, True), (2, True), (3, False)]


def test_a_new_plan_replaces_the_old_and_a_dropped_one_is_not_played(ana, bobo):
    match = start(ana, bobo)
    view = plan(bobo, match, TOO_MANY)
    ok(put_plan(bobo, view, option(view, -1)))
    ana.move(match)
    assert moves(ana, match)[1]["animal"] == view["game"]["hand"][-1]
    too_late = ok(bobo.delete(f"/matches/{match['id']}/plan"))
    assert too_late["last_plan"]["outcome"] == "played"
    plan(bobo, match)
    assert ok(bobo.delete(f"/matches/{match['id']}/plan"))["plan"] is None
    assert (ana.move(match)["to_move"], outcome(bobo, match)) == (1, None)


def test_what_is_refused_leaves_the_plan_as_it_was(ana, bobo):
    match = start(ana, bobo)
    view = plan(bobo, match)
    good = option(view)
    lacking = min(set(range(1, 9)) - set(view["game"]["hand"]))
    assert refusal(put_plan(ana, match, option(match))) == (409, "stale_turn")
    for turn in (0, 2):
        assert refusal(put_plan(bobo, view | {"turn": turn}, good)) == (409, "stale_turn")
    for wrong in ({"animal": lacking}, {"count": 6}, {"from_open": 1}):
        assert refusal(put_plan(bobo, view, good, good | wrong)) == (422, "illegal_move")
    malformed = [[], [good] * 9, [None], [7], [[good]], [good | {"chase": 2}], [{"count": 1}]]
    malformed += [[good | {"min_chase": wrong}] for wrong in (-1, "2", True, None, 10**18)]
    for options in malformed:
        [field] = fields_at_fault(put_plan(bobo, view, *options))
        assert field.startswith("options")
    assert bobo.view(match)["plan"] == view["plan"]
    waiting = ana.create()
    assert refusal(put_plan(ana, waiting, good)) == (409, "match_not_active")


def test_it_follows_a_timeout_and_costs_no_miss_no_time_and_no_return(ana, bobo, clock):
    match = start(ana, bobo, turn_seconds=3600, reserve_seconds=600)
    plan(bobo, match)
    User.objects.filter(pk=bobo.user.pk).update(vanished_at=bobo.user.joined_at)
    clock.wait(hours=2)
    clock.wait(seconds=10)
    view = ana.view(match)
    assert marks(ana, match) == [(0, False), (1, True)]
    assert [(seat["misses"], seat["reserve_seconds"]) for seat in view["seats"]] == [
        (1, 0),
        (0, 600),
    ]
    assert User.objects.get(pk=bobo.user.pk).vanished_at is not None


def test_a_planned_move_does_not_decline_an_offer_to_abort(ana, bobo):
    match = start(ana, bobo)
    plan(bobo, match)
    ok(ana.post(f"/matches/{match['id']}/abort"))
    view = ana.move(match)
    assert (view["turn"], view["seats"][0]["wants_abort"], view["abort_lapse"]) == (3, True, None)
    assert ok(bobo.post(f"/matches/{match['id']}/abort"))["status"] == "aborted"


@pytest.mark.usefixtures("no_rate_limits")
def test_it_ends_with_its_game(ana, bobo):
    players, view = (ana, bobo), start(ana, bobo, games=2)
    while not view["results"]:
        mover, planner = players[view["to_move"]], players[1 - view["to_move"]]
        plan(planner, view, TOO_MANY)
        view = mover.move(view, mover.view(view)["legal_moves"][-1])
    assert (outcome(planner, view), view["game"]["recent_moves"]) == ("game_over", [])


def test_it_ends_with_a_forfeit_and_with_the_match(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    view = plan(bobo, match)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    assert refusal(put_plan(bobo, view, option(view))) == (409, "match_not_active")
    ana.move(match)
    assert (outcome(bobo, match), moves(ana, match)[1]["auto"]) == ("forfeit", True)
    plan(ana, match)
    ok(stranger.post(f"/matches/{match['id']}/resign"))
    assert outcome(ana, match) == "game_over"


def test_it_ends_with_a_suspension_even_if_that_is_lifted_before_its_turn(
    ana, bobo, django_capture_on_commit_callbacks
):
    match, moderator = start(ana, bobo), Staff.hired("mod")
    plan(bobo, match)
    with django_capture_on_commit_callbacks(execute=True):
        sanction = sanctions.give(moderator.user, bobo.user, "suspension", "Be kind.", FOR_GOOD)
    sanctions.lift(moderator.user, sanction, "A mistake.")
    assert (ana.move(match)["to_move"], outcome(bobo, match)) == (1, "suspended")


@pytest.mark.parametrize("change", [{"suspended_until": FOR_GOOD}, {"is_active": False}])
def test_it_is_not_played_while_a_suspension_or_an_erasure_is_under_way(ana, bobo, change):
    match = start(ana, bobo)
    plan(bobo, match)
    User.objects.filter(pk=bobo.user.pk).update(**change)
    assert ana.move(match)["to_move"] == 1


def test_it_is_exported_and_erased(ana, bobo):
    match = start(ana, bobo)
    shown = plan(bobo, match)["plan"]
    assert ok(bobo.get("/me/export"))["matches"][0]["plan"] == shown
    ana.move(match), ana.move(match), bobo.move(match)
    assert ok(bobo.get("/me/export"))["matches"][0]["last_plan"]["outcome"] == "played"
    erasure.erase(bobo.user)
    assert not Seat.objects.filter(plan__isnull=False).exists()


@pytest.mark.usefixtures("no_rate_limits")
def test_the_record_replay_and_analysis_mark_a_planned_move(ana, bobo):
    match = start(ana, bobo)
    plan(bobo, match)
    play_out(match, ana, bobo)
    recorded = ok(ana.get(f"/matches/{match['id']}/record"))["games"][0]["moves"]
    replay = Replay(ana.user, match["id"])
    told = [wording.event(replay.match, step.events[0]) for step in replay.steps[1:4]]
    started = analysis.ask_for(ana.user, match["id"])
    analysis.sweep()
    started.refresh_from_db()
    assert ["as planned" in each for each in told] == [False, True, False]
    for found in (recorded, started.moves):
        assert [each.get("planned") for each in found[:3]] == [None, True, None]


def test_verify_refuses_a_planned_move_by_a_stand_in(ana, bobo):
    match = start(ana, bobo)
    plan(bobo, match)
    last = Event.objects.filter(match=match["id"], seq=ana.move(match)["seq"])
    last.update(payload=last.get().payload | {"auto": True})
    with pytest.raises(BrokenLog, match="not what the rules give"):
        verify(match["id"])


def statements(call, *arguments):
    with CaptureQueriesContext(connection) as captured:
        call(*arguments)
    return len(captured)


@pytest.mark.usefixtures("no_rate_limits")
def test_a_move_with_no_plan_makes_no_query_for_plans(ana, bobo):
    """The token, the transaction's two ends, the lock, the seats, and the three writes.

    PostgreSQL takes the writes in one statement.
    """
    match, usual = start(ana, bobo), {"postgresql": 6, "sqlite": 8}[connection.vendor]

    def cost(player):
        return statements(player.move, match, player.view(match)["legal_moves"][0])

    assert cost(ana) == usual
    plan(ana, match, TOO_MANY)
    assert cost(bobo) == usual + 1
    assert cost(ana) == usual  # the outcome goes out of view with no write


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.mark.usefixtures("no_rate_limits")
def test_two_matches_that_differ_only_in_a_plan_look_the_same_to_all_others(
    ana, bobo, stranger, sign_up, clock, settings
):
    """One match is played twice from the same moment, so ids and times can be compared too."""
    settings.STAFF_MFA = False
    third, moderator = sign_up("third"), Staff.hired("mod", operator=True)
    match = start(ana, third, bobo, visibility="public")
    path = f"/matches/{match['id']}"
    paths = [path, f"{path}/events", "/matches", "/users/бобо", "/users/бобо/matches"]
    paths += ["/matches?updated_since=2020-01-01T00:00:00Z"]
    clock.skip(minutes=1)

    def seen():
        answers = [who.get(each) for who in (ana, third, stranger) for each in paths]
        pages = [moderator.page("match", match["id"]), moderator.page("person", bobo.user.id)]
        assert {each.status_code for each in answers + pages} == {200}
        return [
            [(each.content, each.get("ETag")) for each in answers],
            [re.sub(FORM_SECRETS, "", page.text) for page in pages],
            [json.dumps(ok(who.get("/me/export"))["matches"]) for who in (ana, third)],
            Match.objects.values().get(pk=match["id"]),  # all that a stream watches
        ]

    def story(*steps_before):
        with undone():
            for step in steps_before:
                step()
            found = [seen()]
            for mover in (ana, third):
                mover.move(match)
                found.append(seen())
            return found

    without = story()
    assert story(lambda: plan(bobo, match, TOO_MANY)) == without
    assert story(lambda: plan(bobo, match), lambda: ok(bobo.delete(f"{path}/plan"))) == without
    played = story(lambda: plan(bobo, match))
    assert played[:2] == without[:2]
    assert played[2] != without[2]
