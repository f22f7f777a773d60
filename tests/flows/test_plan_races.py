"""A plan is made, replaced or dropped just as its turn comes, on PostgreSQL."""

from collections import Counter
from functools import partial
from itertools import cycle, islice

import pytest

from tests.support.plans import option, put_plan
from tests.support.server import race
from tests.support.streams import listen
from tests.support.timekeeper import STEP_SECONDS, after, timekeeper
from tests.support.turns import begin, web_alone

CHANGES = ("make", "replace", "drop", "replace twice")


class Track:
    """The loser of each race starts the next a little sooner, so that they stay close."""

    def __init__(self, server, time_out):
        self.server, self.time_out = server, time_out
        self.players = [server.player(), server.player()]
        self.view = begin(*self.players)
        self.head_starts, self.wins = Counter(), Counter()

    def next_turn(self):
        """Plays on to a turn that cannot end the game, where the one who waits has a choice."""
        while True:
            if self.view["status"] != "active" or not self.view["game"]["deck_count"]:
                self.view = begin(*self.players)
            seat = self.view["to_move"]
            self.mover, self.planner = self.players[seat], self.players[1 - seat]
            self.move = self.mover.view(self.view)["legal_moves"][0]
            self.view = self.planner.view(self.view)
            if len(set(self.view["game"]["hand"])) > 1 and self.view["seats"][seat]["misses"] < 2:
                return self.view
            self.view = self.make_move().json()

    def make_move(self):
        return self.mover.move(self.view, self.move).raise_for_status()

    def run(self, change, requests, trigger):
        """The answers to `requests`, and the planned moves that came of the race."""
        lead, before = self.head_starts[change], self.view
        end_turn = self.make_move if trigger == "move" else partial(self.time_out, before)
        calls = [partial(after, -lead, each) for each in requests]
        *answers, _ = race([*calls, partial(after, lead, end_turn)])
        path = f"/matches/{before['id']}/events"
        first, *planned = self.planner.get(path, after=before["seq"]).json()["results"]
        assert (first["turn"], first["auto"]) == (before["turn"], trigger == "timeout")
        assert all(each["planned"] for each in planned)
        in_time = [each.is_success and each.json()["turn"] == before["turn"] for each in answers]
        self.wins[change, any(in_time)] += 1
        self.head_starts[change] += -STEP_SECONDS if any(in_time) else STEP_SECONDS
        self.view = self.planner.view(before)
        return answers, in_time, [each["animal"] for each in planned]


@pytest.fixture
def track(tmp_path, postgres_url):
    with web_alone(tmp_path, DATABASE_URL=postgres_url) as server, timekeeper(server) as time_out:
        yield Track(server, time_out)


@pytest.mark.parametrize("trigger", ["move", "timeout"])
def test_only_the_plan_that_stood_at_its_turn_is_played_200_times(track, trigger):
    for change in islice(cycle(CHANGES), 200):
        view, planner = track.next_turn(), track.planner
        old, new = option(view), option(view, -1)
        if change != "make":
            put_plan(planner, view, old).raise_for_status()
        requests, results = {  # what is sent, and what must be played if each is the last in time
            "drop": ([partial(planner.delete, f"/matches/{view['id']}/plan")], [[]]),
            "replace twice": (
                [partial(put_plan, planner, view, each) for each in (new, old | {"min_chase": 9})],
                [[new["animal"]], []],
            ),
        }.get(change, ([partial(put_plan, planner, view, new)], [[new["animal"]]]))

        answers, in_time, played = track.run(change, requests, trigger)

        allowed = [result for result, won in zip(results, in_time, strict=True) if won]
        assert played in (allowed or [[] if change == "make" else [old["animal"]]]), change
        for answer in (each for each, won in zip(answers, in_time, strict=True) if not won):
            if change == "drop":
                assert answer.json()["last_plan"]["outcome"] == "played"
            else:
                assert answer.json()["code"] == "stale_turn"
        assert track.view["plan"] is None
    assert {won for _, won in track.wins} == {True, False}
    print(sorted(track.wins.items()))
    assert track.server.command("verify").returncode == 0


def test_no_stream_tells_of_a_plan_until_it_is_played(server):
    match, (ana, bobo) = server.match(first_seat=0)
    path, view = f"/matches/{match['id']}", bobo.view(match)
    with listen(server, f"{path}/stream", ana.headers) as events:
        events.until(match["seq"])
        put_plan(bobo, view, option(view)).raise_for_status()
        bobo.delete(f"{path}/plan").raise_for_status()
        put_plan(bobo, view, option(view)).raise_for_status()
        ana.move(match, match["legal_moves"][0]).raise_for_status()
        news = [(each["type"], each.get("planned")) for each in events.until(match["seq"] + 2)]
    assert news == [("move_played", None), ("move_played", True)]
