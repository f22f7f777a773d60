"""The web server takes a request just as another process applies the timeout, on PostgreSQL."""

from collections import Counter
from functools import partial

import pytest

from tests.support.server import race
from tests.support.timekeeper import STEP_SECONDS, after, timekeeper
from tests.support.turns import begin, is_timeout, web_alone


class Track:
    """The loser of each race starts the next a little sooner, so that they stay close."""

    def __init__(self, server, time_out):
        self.server, self.time_out = server, time_out
        self.players = [server.player(), server.player()]
        self.view = begin(*self.players)
        self.head_start, self.wins = 0.0, Counter()

    def next_turn(self):
        """The view of the player to move."""
        view = self.players[0].view(self.view)
        if view["status"] != "active":
            view = begin(*self.players)
        self.view = self.players[view["to_move"]].view(view)
        return self.view

    def run(self, request):
        """The answer to `request`, and the events that came of the race."""
        request = partial(after, -self.head_start, request)
        time_out = partial(self.time_out, self.view)
        answer, _ = race([request, partial(after, self.head_start, time_out)])
        path = f"/matches/{self.view['id']}/events"
        added = self.players[0].get(path, after=self.view["seq"]).json()["results"]
        timed_out = any(map(is_timeout, added))
        self.wins["timeout" if timed_out else "request"] += 1
        self.head_start += STEP_SECONDS if timed_out else -STEP_SECONDS
        return answer, [e for e in added if e["type"] not in ("game_finished", "match_finished")]


@pytest.fixture
def track(tmp_path, postgres_url):
    with web_alone(tmp_path, DATABASE_URL=postgres_url) as server, timekeeper(server) as time_out:
        yield Track(server, time_out)


def test_of_a_move_and_its_timeout_exactly_one_wins_200_times(track):
    for _ in range(200):
        view = track.next_turn()
        move, mover = view["legal_moves"][-1], track.players[view["to_move"]]

        answer, [event] = track.run(partial(mover.move, view, move))

        assert event["seat"] == view["to_move"]
        same = all(event.get(name) == move[name] for name in ("turn", "animal", "count"))
        if not is_timeout(event):
            assert (answer.status_code, same) == (201, True)
        elif same:  # the stand-in chose that very move
            assert answer.status_code == 200
        else:
            assert answer.json()["code"] in ("stale_turn", "match_not_active")
    assert set(track.wins) == {"request", "timeout"}
    assert track.server.command("verify").returncode == 0


def test_of_more_time_and_the_timeout_exactly_one_wins(track):
    for _ in range(60):
        view = track.next_turn()
        giver, gift = track.players[1 - view["to_move"]], {"turn": view["turn"], "seconds": 1}

        answer, [event] = track.run(partial(giver.post, f"/matches/{view['id']}/more-time", gift))

        if is_timeout(event):
            assert answer.json()["code"] in ("stale_turn", "match_not_active")
        else:
            assert (answer.status_code, event["reason"]) == (200, "more_time")
            track.players[view["to_move"]].move(view, view["legal_moves"][0]).raise_for_status()
    assert set(track.wins) == {"request", "timeout"}
