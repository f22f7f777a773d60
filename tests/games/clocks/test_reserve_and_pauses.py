"""Clocks with a reserve or pauses, through the API. `START` is a Thursday, at noon in UTC."""

import json
import random
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from accounts.models import User
from games.models import Event, Match, Seat
from games.notifications.channels import hand_out
from games.notifications.models import Notification
from games.services import pairing, rulings
from games.store import clock_steps, log, position_cache
from games.store import table as tables
from games.store.verify import verify
from kariba_site.users import erasure
from tests.games.api.test_query_counts import queries
from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.clock import START, deadline_of
from tests.support.minutes import MINUTE, Model

HOUR, DAY = 3600, 86400
BOTH = ["nights", "weekends"]


def lives_in(player, zone):
    ok(player.patch("/me", {"time_zone": zone}))


def shown(moment):
    return moment and f"{datetime.fromisoformat(moment):%a %H:%M}"


def due(player, match):
    return shown(player.view(match)["deadline"])


def reserves(view):
    return [seat["reserve_seconds"] for seat in view["seats"]]


def give(player, match, seconds):
    ok(player.post(f"/matches/{match['id']}/more-time", {"seconds": seconds}))


def go_away(player, **length):
    ends_at = timezone.now() + timedelta(**length)
    return ok(player.post("/me/vacation", {"ends_at": ends_at.isoformat()}))


def test_the_reserve_is_drawn_on_after_the_turn_and_never_refills(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=HOUR, reserve_seconds=3 * HOUR)
    assert (shown(match["clock"]["reserve_from"]), due(ana, match)) == ("Thu 13:00", "Thu 16:00")
    clock.wait(hours=2)
    assert reserves(ana.move(match)) == [2 * HOUR, 3 * HOUR]
    assert ana.events(match)[-1]["reserve_used"] == HOUR
    clock.wait(hours=1)
    assert reserves(bobo.move(match)) == reserves(ana.every("/matches")[0]) == [2 * HOUR, 3 * HOUR]
    assert due(ana, match) == "Thu 18:00"
    clock.wait(hours=3)
    assert (ana.view(match)["seats"][0]["misses"], reserves(bobo.move(match))[0]) == (1, 0)
    assert (due(ana, match), ana.view(match)["clock"]["reserve_from"]) == ("Thu 19:00", None)
    assert verify(match["id"]) == []


def test_gifts_and_extensions_are_running_time_that_is_used_first(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=8 * HOUR, reserve_seconds=HOUR, pauses=["nights"])
    give(bobo, match, 2 * HOUR)
    assert due(ana, match) == "Fri 09:00"
    with log.locked(match["id"]) as table:
        rulings.extend(table, HOUR)
    assert due(ana, match) == "Fri 10:00"
    clock.wait(hours=21)
    assert reserves(ana.move(match)) == [HOUR, HOUR]


def test_each_seat_pauses_in_the_zone_that_it_had_on_sitting_down(clock, ana, bobo):
    lives_in(ana, "Asia/Kolkata")
    match = start(ana, bobo, turn_seconds=6 * HOUR, pauses=["nights"])
    lives_in(ana, "America/Lima")
    assert due(ana, match) == "Fri 04:00"
    ana.move(match)
    assert due(ana, match) == "Thu 18:00"
    clock.wait(hours=5)
    bobo.move(match)
    assert due(ana, match) == "Fri 08:30"
    ana.move(match)  # one may move at night


def test_the_view_says_why_the_clock_stands_still_and_until_when(clock, ana, bobo):
    match = start(ana, bobo, pauses=BOTH)

    def stop():
        seen = bobo.view(match)["clock"]
        return seen["stopped_for"], shown(seen["stopped_until"])

    assert (stop(), shown(match["clock"]["stops_at"])) == ((None, None), "Thu 22:00")
    assert bobo.view(match)["clock"]["stops_at"] is None
    clock.wait(hours=10)
    assert stop() == ("nights", "Fri 08:00")
    clock.wait(hours=38)
    assert stop() == ("weekends", "Mon 08:00")
    go_away(ana, days=3)
    assert stop() == ("vacation", "Tue 12:00")
    ok(ana.delete("/me/vacation"))
    assert stop() == ("weekends", "Mon 08:00")


def test_a_replay_needs_no_zone(clock, ana, bobo, monkeypatch):
    lives_in(ana, "Asia/Kolkata")
    match = start(ana, bobo, turn_seconds=HOUR, reserve_seconds=DAY, pauses=BOTH)
    clock.wait(hours=9)
    ana.move(match)
    bobo.move(match)
    before, events = ana.view(match), ana.events(match)
    assert reserves(before) == [DAY - 3.5 * HOUR, DAY]

    Seat.objects.update(time_zone="Dropped/Zone")
    position_cache.forget_all()
    with monkeypatch.context() as replay:
        replay.delattr(tables, "ZoneInfo")
        assert verify(match["id"]) == []
    after = ok(bobo.post(f"/matches/{match['id']}/abort"))
    assert (after["deadline"], after["seats"][0]) == (before["deadline"], before["seats"][0])
    assert ana.events(match)[:-1] == events


@pytest.mark.parametrize("how", ["erasure", "the end"])
def test_a_zone_is_shown_only_to_its_owner_and_is_not_kept(clock, ana, bobo, stranger, how):
    lives_in(ana, "Asia/Kolkata")
    others = (bobo, stranger) if how == "erasure" else (bobo,)
    match = start(ana, *others, pauses=BOTH, visibility="public")
    assert ok(ana.get("/me/export"))["matches"][0]["time_zone"] == "Asia/Kolkata"
    told = [stranger.view(match), bobo.every("/matches"), ok(bobo.get("/me/export"))]
    assert "Kolkata" not in json.dumps([told, list(Event.objects.values_list("payload"))])
    if how == "erasure":
        erasure.erase(ana.user)
    else:
        ok(bobo.post(f"/matches/{match['id']}/resign"))
    assert Seat.objects.get(number=0).time_zone == ""
    assert verify(match["id"]) == []


def test_a_zone_leaves_with_its_player_and_a_plain_match_takes_none(ana, bobo):
    bobo.join(match := ana.create(players=3, pauses=BOTH))
    ok(bobo.post(f"/matches/{match['id']}/leave"))
    start(ana, bobo, reserve_seconds=60)
    assert Seat.objects.exclude(time_zone="").get().user == ana.user


@pytest.mark.parametrize("seed", range(12))
def test_whatever_overlaps_counts_once(clock, ana, bobo, seed):
    """Waits, outages, vacations and gifts come at random, and the model counts the minutes."""
    dice = random.Random(seed)
    zone = dice.choice(["Europe/Sofia", "Australia/Lord_Howe", "America/St_Johns"])
    clock.skip(days=dice.choice([64, 78, 85]))  # each zone's clocks change on one of these weekends
    lives_in(ana, zone)
    pauses = dice.choice([[], ["nights"], ["weekends"], BOTH])
    match = start(ana, bobo, turn_seconds=HOUR, reserve_seconds=DAY, pauses=pauses)
    began, own, reserve = timezone.now(), timedelta(hours=1), timedelta(days=1)
    model, away = Model(zone, pauses, []), [began, began]
    for _ in range(8):
        now, length = timezone.now(), dice.randint(5, 900) * MINUTE
        match dice.choice(["outage", "away", "back", "gift"]):
            case "outage":
                model.stops.append([now, now + length])
                clock.outage(seconds=length.total_seconds())
            case "away":
                away[1] = min(away[1], now)
                model.stops.append(away := [now, now + length])
                go_away(ana, seconds=length.total_seconds())
            case "back":
                away[1] = min(away[1], now)
                ok(ana.delete("/me/vacation"))
            case "gift":
                own += 10 * MINUTE
                give(bobo, match, 600)
        clock.wait(minutes=dice.randint(0, 170))
    if seed % 2:
        used = max(model.running(began, timezone.now()) - own, timedelta())
        assert reserves(ana.move(match))[0] == (reserve - used).total_seconds()
    else:
        deadline = model.after(began, own + reserve)
        clock.wait(seconds=(deadline - timezone.now()).total_seconds() - 1)
        assert (deadline_of(view := ana.view(match)), view["turn"]) == (deadline, 1)
        clock.wait(seconds=1)
        assert ana.view(match)["turn"] == 2
    assert verify(match["id"]) == []


@pytest.mark.parametrize("up", [(), ("web",)])
def test_an_outage_that_is_not_on_record_yet_costs_no_reserve(clock, ana, bobo, up):
    match = start(ana, bobo, turn_seconds=60, reserve_seconds=HOUR)
    clock.wait(seconds=70)
    clock.skip(minutes=30, up=up)
    assert reserves(ana.move(match))[0] == HOUR - 10


def test_a_small_step_forward_costs_no_reserve(clock, ana, bobo, monkeypatch):
    match = start(ana, bobo, turn_seconds=60, reserve_seconds=HOUR)
    clock.wait(seconds=70)
    monkeypatch.setattr(clock_steps, "time", type("Still", (), {"monotonic": lambda: 0.0}))
    monkeypatch.setattr(clock_steps.watch, "last", (timezone.now(), 0.0))
    clock.step(20, seen=False)
    assert reserves(ana.move(match))[0] == HOUR - 10


@pytest.mark.parametrize("size", [HOUR, -HOUR, 30 * DAY, -30 * DAY])
def test_a_wrong_clock_that_is_put_right_costs_nothing(clock, ana, bobo, size):
    settings = {"turn_seconds": 600, "reserve_seconds": 600, "pauses": BOTH}
    older = start(ana, bobo, **settings)
    clock.step(size)
    newer = start(ana, bobo, **settings)
    clock.step(-size)
    clock.wait(seconds=1199)
    assert [ana.view(each)["turn"] for each in (older, newer)] == [1, 1]
    clock.wait(seconds=1)
    assert [ana.view(each)["turn"] for each in (older, newer)] == [2, 2]


def test_a_bans_hour_counts_once_and_costs_no_reserve(clock, ana, bobo):
    settings = {"turn_seconds": 9 * HOUR, "reserve_seconds": HOUR, "pauses": ["nights"]}
    waited, played = start(ana, bobo, **settings), start(ana, bobo, **settings)
    held = {"held_from": START + 570 * MINUTE, "held_until": START + 630 * MINUTE}
    User.objects.filter(pk=ana.user.pk).update(**held)
    clock.skip(hours=11)
    assert reserves(ana.move(played))[0] == HOUR / 2
    clock.wait(seconds=1)
    assert due(bobo, waited) == "Fri 08:30"


def test_a_match_that_was_set_aside_gets_back_only_running_time(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=11 * HOUR, pauses=["nights"])
    clock.wait(hours=9)
    Match.objects.update(set_aside_at=timezone.now(), postponed_until=timezone.now())
    clock.wait(hours=5)
    assert due(ana, match) == "Fri 10:00"
    give(bobo, match, 60)
    assert due(ana, match) == "Fri 10:01"


def test_vacation_only_in_running_hours_does_not_make_a_turn_endless(clock, ana, bobo):
    clock.skip(hours=20)
    match = start(ana, bobo, turn_seconds=12 * HOUR, pauses=["nights"], on_timeout="forfeit")
    for _ in range(60):
        ok(ana.post("/me/vacation"))
        clock.wait(hours=14)
        ok(ana.delete("/me/vacation"))
        clock.wait(hours=10)
    assert ana.view(match)["winners"] == [1]


def test_the_reminder_leaves_running_time_to_move_in(clock, ana, bobo):
    start(ana, bobo, turn_seconds=2 * HOUR, reserve_seconds=10 * HOUR, pauses=["nights"])
    reminder = Notification.objects.filter(type="deadline_near").values_list("due_at", flat=True)
    assert reminder.get() == START + timedelta(hours=9)  # three hours, of which one tonight
    ok(ana.patch("/me/preferences", {"quiet_hours": {"start": "01:00", "end": "02:00"}}))
    hand_out()
    assert reminder.get() == START + timedelta(hours=9)


def test_a_reserve_can_make_a_match_slow(clock, ana, bobo):
    slow = {"turn_seconds": HOUR, "reserve_seconds": 11 * HOUR}
    quick = {"turn_seconds": HOUR - 1, "reserve_seconds": 11 * HOUR + 1}
    assert fields_at_fault(ana.post("/matches", {"rated": True, **quick})) == ["rated"]
    ana.create(rated=True, **slow)
    matches = [ana.create(visibility="public", first_seat=0, **each) for each in (slow, quick)]
    for match, pace in zip(matches, ("slow", "quick"), strict=True):
        assert str(pairing.offers(bobo.user, {}, pace).get().id) == match["id"]
        bobo.join(match)
    go_away(ana, days=1)
    assert [due(ana, each) for each in matches] == ["Sat 00:00", "Fri 00:00"]


def test_the_lobby_and_find_tell_clocks_apart(ana, bobo):
    plain = ana.create(visibility="public")["id"]
    kind = ana.create(visibility="public", reserve_seconds=HOUR, pauses=BOTH[::-1] * 2)["id"]
    for query, found in {
        "pauses=none": [plain],
        "pauses=weekends,nights": [kind],
        "pauses=nights": [],
        "min_reserve_seconds=1": [kind],
        "max_reserve_seconds=0": [plain],
        "pauses=": [plain, kind],
    }.items():
        assert [each["id"] for each in bobo.every(f"/lobby?{query}")] == found
    assert refusal(bobo.get("/lobby?pauses=lunch")) == (400, "invalid")
    assert ok(bobo.post("/matches/find", {"pauses": BOTH[::-1]}))["id"] == kind
    opened = ok(bobo.post("/matches/find", {"reserve_seconds": 60, "pauses": ["nights"]}))
    assert (reserves(opened), opened["settings"]["pauses"]) == ([60, 60], ["nights"])


def test_a_rematch_has_the_same_clock_with_full_reserves_and_todays_zones(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=60, reserve_seconds=HOUR, pauses=BOTH)
    clock.wait(minutes=5)
    ana.move(match)
    ok(ana.post(f"/matches/{match['id']}/resign"))
    lives_in(ana, "America/Lima")
    again = ok(ana.post(f"/matches/{match['id']}/rematch"))
    assert (again["settings"]["pauses"], reserves(again)) == (BOTH, [HOUR, HOUR])
    assert again["time_zone"] == "America/Lima"


def test_a_plain_match_stores_nothing_new(clock, ana, bobo):
    match = start(ana, bobo, reserve_seconds=0, pauses=[])
    ok(ana.post("/me/vacation"))
    ana.move(match)
    stored = json.dumps(list(Event.objects.values_list("payload")))
    assert [name for name in ("reserve", "pauses", "stops") if name in stored] == []


@pytest.mark.usefixtures("no_rate_limits")
def test_a_move_within_its_turn_makes_no_more_queries(clock, ana, bobo):
    matches = start(ana, bobo), start(ana, bobo, reserve_seconds=DAY, pauses=BOTH)
    plain, timed = (queries(ana.move, each, each["legal_moves"][0]) for each in matches)
    assert timed == plain
