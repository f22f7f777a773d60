"""A plan that is still being made. It travels in its form, so nothing is ready until confirmed."""

import re

from django.http import QueryDict
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal, invalid
from games.engine.cards import Animal
from games.engine.payloads import Json
from games.engine.plans import MAX_OPTIONS, Option, any_chase
from kariba_site.web.forms import number_in
from kariba_site.web.table.choice import chosen_move

MOST_CHASED = 8  # there are so many cards of each animal
# An option in a hidden field: its animal, count, from_open and min_chase.
WRITTEN = re.compile(r"([1-8])-([1-8])-([0-3])-([0-9]{1,2})")


def read(form: QueryDict) -> list[Option]:
    written = form.getlist("option")
    if len(written) > MAX_OPTIONS:
        raise _too_long()
    return [_option(text) for text in written]


def edited(draft: list[Option], form: QueryDict, view: Json) -> list[Option]:
    """Gives the draft after whichever button sent the form."""
    if "add" in form:
        return _with_picked_cards(draft, form)
    if "any_chase" in form:
        return _with_any_chase(draft, view["game"]["hand"])
    if "remove" in form:
        place = number_in(form, "remove")
        return draft[:place] + draft[place + 1 :]
    if "earlier" in form and 0 < (place := number_in(form, "earlier")) < len(draft):
        return [*draft[: place - 1], draft[place], draft[place - 1], *draft[place + 1 :]]
    return draft


def _option(text: str) -> Option:
    if not (found := WRITTEN.fullmatch(text)):
        raise invalid("option", "invalid", _("This page is out of date. Please try again."))
    animal, count, from_open, min_chase = map(int, found.groups())
    return Option(Animal(animal), count, from_open, min_chase)


def _with_picked_cards(draft: list[Option], form: QueryDict) -> list[Option]:
    move = chosen_move(form)
    least = 0 if form.get("when") == "always" else min(number_in(form, "least"), MOST_CHASED)
    option = Option(move.animal, move.count, move.from_open, least)
    if option in draft:
        return draft
    if len(draft) == MAX_OPTIONS:
        raise _too_long()
    return [*draft, option]


def _with_any_chase(draft: list[Option], hand: list[int]) -> list[Option]:
    """Puts the chases first: after a move that is played whatever happens, they would be idle."""
    chases = any_chase(hand)
    longer = [*chases, *(each for each in draft if each not in chases)]
    if len(longer) > MAX_OPTIONS:
        raise _too_long()
    return longer


def _too_long() -> Refusal:
    text = _("A plan holds at most %(most)d moves. Remove some first.") % {"most": MAX_OPTIONS}
    return invalid("option", "max_length", text)
