"""Reads the cards that were picked in a form, for a move or for a plan."""

from django.http import QueryDict
from django.utils.translation import gettext as _

from accounts.lib.errors import invalid
from games.engine.cards import ANIMALS
from games.engine.errors import IllegalMove
from games.engine.events import Move

BY_NUMBER = {str(int(animal)): animal for animal in ANIMALS}


def chosen_move(form: QueryDict) -> Move:
    from_open = form.getlist("open")
    cards = form.getlist("hand") + from_open
    if not cards:
        raise invalid("hand", "required", _("Choose at least one card."))
    if len(set(cards)) > 1 or cards[0] not in BY_NUMBER:
        raise IllegalMove(_("Those cards cannot be played. Choose cards of one animal."))
    return Move(BY_NUMBER[cards[0]], len(cards), len(from_open))
