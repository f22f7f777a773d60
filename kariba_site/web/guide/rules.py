"""The rules in pictures. The engine works out each example, so the page cannot disagree with it."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from games.engine.cards import ANIMALS, Animal, Piles
from games.engine.events import Capture, Move
from games.engine.game import capture_by
from kariba_site.web.pages import page

MOUSE, MEERKAT, ZEBRA, GIRAFFE, OSTRICH, LEOPARD, RHINO, ELEPHANT = ANIMALS


@dataclass(frozen=True)
class Example:
    piles: dict[Animal, int]
    move: Move

    @property
    def chased(self) -> Capture | None:
        return capture_by(self.move, Piles(tuple(self.piles.get(each, 0) for each in ANIMALS)))


EXAMPLES = {
    "herd": Example({MOUSE: 1, MEERKAT: 4, OSTRICH: 1}, Move(OSTRICH, 2, 0)),
    "too_few": Example({MEERKAT: 4, OSTRICH: 1}, Move(OSTRICH, 1, 0)),
    "mice": Example({MOUSE: 2, RHINO: 2, ELEPHANT: 1}, Move(MOUSE, 1, 0)),
    "none_weaker": Example({MEERKAT: 3, ELEPHANT: 2}, Move(MEERKAT, 1, 0)),
}


@page(operation="read_guide", public=True)
def rules(request: HttpRequest) -> HttpResponse:
    return render(request, "web/guide/rules.html", {"animals": ANIMALS, "examples": EXAMPLES})
