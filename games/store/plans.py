"""Where a plan is kept: in its seat's row, which is read with every match at no further cost.

The column holds the plan that waits, or else what became of the last one. Writing it leaves the
match's own row alone, so that nobody else can tell.
"""

from games.engine import plans
from games.engine.payloads import Json, plain
from games.engine.plans import Outcome, Plan
from games.engine.state import State
from games.models import Seat
from games.store import index


def waiting(seat: Seat) -> Plan | None:
    if not (stored := seat.plan) or "outcome" in stored:
        return None
    options = tuple(map(plans.option_from, stored["options"]))
    return Plan(stored["turn"], stored["for_turn"], stored["game_number"], options)


def outcome(seat: Seat) -> Json | None:
    stored: Json | None = seat.plan
    return stored if stored and "outcome" in stored else None


def save(seat: Seat, plan: Plan | None) -> None:
    index.save_changes(seat, {"plan": plain(plan)})


def end(seat: Seat, how: Outcome, turn: int, tried: Json | None = None) -> None:
    """Replaces the plan with its outcome. `tried` is `plans.trials_view`, if its turn came."""
    untried: Json = {"options": [], "chosen": None}
    index.save_changes(seat, {"plan": {"outcome": how, "turn": turn, **(tried or untried)}})


def own_view(seat: Seat, state: State) -> Json:
    """The `plan` and `last_plan` of the seat's own view, and of no other."""
    return {"plan": _plan_view(seat, state), "last_plan": _outcome_view(seat, state)}


def _plan_view(seat: Seat, state: State) -> Json | None:
    plan = waiting(seat)
    if plan is None or plan.for_turn <= state.turn or plans.ended_by(state, seat.number, plan):
        return None
    return {"turn": plan.turn, **plans.trials_view(plans.trials(state, seat.number, plan.options))}


def _outcome_view(seat: Seat, state: State) -> Json | None:
    """The outcome is news until its player next moves by hand, or plans again."""
    if not (stored := outcome(seat)):
        return None
    since = state.moves[stored["turn"] - 1 :]
    return None if any(each.seat == seat.number and each.by_hand for each in since) else stored
