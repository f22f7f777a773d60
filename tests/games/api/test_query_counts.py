import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.api import start

# Each includes the query for the token. A move also counts its transaction's start and end.
# One's own matches are read as live ones, then past ones. The lobby also reads blocks.
CEILINGS = {"move": 9, "view": 3, "/matches": 4, "/lobby": 4}


def queries(call, *args):
    with CaptureQueriesContext(connection) as captured:
        call(*args)
    return len(captured)


@pytest.mark.usefixtures("no_rate_limits")
def test_a_move_and_a_view_cost_the_same_however_long_the_log(ana, bobo):
    view, moves, views = start(ana, bobo, games=2), set(), set()
    while view["status"] == "active":
        mover = (ana, bobo)[view["to_move"]]
        views.add(queries(mover.view, view))
        cost = queries(mover.move, view, mover.view(view)["legal_moves"][-1])
        before, view = view, mover.view(view)
        if view["results"] == before["results"]:  # the end of a game also writes its scores
            moves.add(cost)
    assert len(moves) == len(views) == 1
    assert max(moves) <= CEILINGS["move"]
    assert max(views) <= CEILINGS["view"]


@pytest.mark.parametrize("path", ["/matches", "/lobby"])
def test_a_list_costs_the_same_however_long(ana, sign_up, path):
    costs = set()
    for number in range(6):
        ana.join(sign_up(f"host{number}").create(players=3, visibility="public"))
        costs.add(queries(ana.every, path))
    assert len(ana.every(path)) == 6
    assert len(costs) == 1
    assert max(costs) <= CEILINGS[path]
