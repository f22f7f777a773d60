"""A plan in words, for its planner alone."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from games.engine.payloads import Json
from games.wording.terms import cards, cards_played


def plan_option(option: Json) -> str:
    """An option with its condition, as in "2 elephants, if that chases at least 2 cards"."""
    facts = {"cards": cards_played(option), "least": option["min_chase"]}
    if not option["min_chase"]:
        return _("%(cards)s, whatever happens") % facts
    words = ngettext(
        "%(cards)s, if that chases at least %(least)d card",
        "%(cards)s, if that chases at least %(least)d cards",
        option["min_chase"],
    )
    return words % facts


def plan_outcome(last_plan: Json) -> list[str]:
    """What became of a plan: one sentence, and if no option fitted, one more for each."""
    outcome, options = last_plan["outcome"], last_plan["options"]
    if outcome == "played":
        played = cards_played(options[last_plan["chosen"]])
        return [_("Your plan was played: %(cards)s.") % {"cards": played}]
    reasons = {
        "none_fitted": _("Your plan was not played: none of its moves fitted."),
        "game_over": _("Your plan was not played: the game ended before your turn."),
        "forfeit": _("Your plan was not played: you are out of the match."),
        "suspended": _("Your plan was not played: your account was suspended."),
    }
    return [reasons[outcome], *map(_why_not, options)]


def _why_not(option: Json) -> str:
    facts: Json = {"cards": cards_played(option), "least": option["min_chase"]}
    if not option["legal"]:
        return _("%(cards)s: the open row did not have the cards.") % facts
    if not option["captures"]:
        return _("%(cards)s would have chased nothing.") % facts
    words = _("%(cards)s would have chased only %(prey)s, and you asked for at least %(least)d.")
    return words % (facts | {"prey": cards(**option["captures"])})
