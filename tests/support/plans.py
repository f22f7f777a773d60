"""Plans for tests. The deal is random, so they are made from the planner's own view."""

from games.engine import plans
from games.engine.payloads import plain

TOO_MANY = 9  # no pile holds so many, so an option that asks for them never fits


def option(view, place=0, min_chase=0):
    """One card of the hand."""
    return {"animal": view["game"]["hand"][place], "count": 1, "min_chase": min_chase}


def any_chase(view):
    return plain(plans.any_chase(view["game"]["hand"]))


def put_plan(player, view, *options):
    return player.put(f"/matches/{view['id']}/plan", {"turn": view["turn"], "options": options})


def plan(player, match, min_chase=0):
    """Plans the first card of the hand, and gives the planner's view."""
    view = player.view(match)
    answer = put_plan(player, view, option(view, min_chase=min_chase))
    assert answer.status_code == 200, answer.content
    return answer.json()
