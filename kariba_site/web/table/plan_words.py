"""What the table and the planning page say about a plan. All of it comes from one seat's view."""

from django.utils.translation import gettext as _

from games import wording
from games.engine.payloads import Json


def can_plan(view: Json) -> bool:
    you = view["you"]
    if view["status"] != "active" or you is None or you == view["to_move"]:
        return False
    return bool(view["seats"][you]["status"] == "playing")


def has_passed(view: Json, turn: int) -> bool:
    """Whether the move that a plan begun at `turn` was for has been made, or its game has ended."""
    if (since := view["turn"] - turn) <= 0:
        return False
    moves = view["game"]["recent_moves"]
    return since > len(moves) or any(move["seat"] == view["you"] for move in moves[-since:])


def at_the_table(view: Json) -> Json:
    last = view["last_plan"]
    was_passed_over = last and last["outcome"] != "played"
    return {
        "can_plan": can_plan(view),
        "lines": lines(view["plan"]) if view["plan"] else [],
        "passed_over": wording.plan_outcome(last) if was_passed_over else [],
    }


def lines(preview: Json) -> list[Json]:
    """Words each option of a plan, with what it would do if the turn came now."""
    return [
        {
            **option,
            "words": wording.plan_option(option),
            "effect": _effect(option),
            "is_chosen": place == preview["chosen"],
        }
        for place, option in enumerate(preview["options"])
    ]


def _effect(option: Json) -> str:
    if not option["legal"]:
        return _("Now: the open row does not have the cards.")
    if not option["captures"]:
        return _("Now: no chase.")
    facts = {"cards": wording.cards(**option["captures"])}
    if option["fits"]:
        return _("Now: chases away %(cards)s.") % facts
    return _("Now: chases away only %(cards)s.") % facts
