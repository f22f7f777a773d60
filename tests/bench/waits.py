"""How often a different person has to turn up in one game, with plans and without."""

import asyncio
import random
from statistics import fmean, stdev

from games.bots.baselines import greedy
from tests.bench.rig import Row, serve
from tests.support.plans import any_chase, put_plan
from tests.support.turns import begin

TARGET = 35


def waits_in_a_game(players, chance, *, planning):
    """Counts the runs of moves that one player made by hand, as the log has them."""
    view = begin(*players)
    while view["status"] == "active":
        mover = players[view["to_move"]]
        own = view if view["you"] == view["to_move"] else mover.view(view)
        view = mover.move(own, greedy(own, chance)).raise_for_status().json()
        if planning and view["to_move"] not in (None, view["you"]):
            put_plan(mover, view, *any_chase(view)).raise_for_status()
    moves = players[0].events(view, "move_played")
    seats = [move["seat"] for move in moves if not move.get("planned")]
    return sum(seat != last for last, seat in zip([None, *seats], seats, strict=False))


def measure(games):
    with serve(KARIBA_RATE_LIMITS="off") as server:
        players, chance = [server.player(), server.player()], random.Random(1)
        return [
            [waits_in_a_game(players, chance, planning=planning) for _ in range(games)]
            for planning in (False, True)
        ]


def figure(counts):
    error = stdev(counts) / len(counts) ** 0.5
    return f"{fmean(counts):.1f} ± {error:.1f} in {len(counts)} games"


async def waits(quick):
    without, planned = await asyncio.to_thread(measure, 12 if quick else 60)
    yield Row("Waits in a game, with no plans", "", figure(without))
    name = 'Waits in a game, if both plan "any chase of two or more"'
    yield Row(name, f"{TARGET} or fewer", figure(planned), fmean(planned) <= TARGET)
