"""What a seat knows, read from its view."""

from dataclasses import dataclass

import numpy as np

from games.bots.hard.tables import CARD, KINDS, Array
from games.engine.cards import CARDS_PER_ANIMAL
from games.engine.payloads import Json


def counts(cards: list[int]) -> Array:
    counted: Array = CARD[[card - 1 for card in cards]].sum(axis=0, dtype=np.int8)
    return counted


@dataclass(frozen=True)
class Knowledge:
    seat: int
    open_play: bool
    hand: Array
    open: Array
    waterhole: Array
    gone: Array
    hand_sizes: Array
    deck_count: int
    standing: Array  # each seat's total, with this game's score
    games_to_come: int
    rivals: list[int]  # the other seats that can still win
    recent_moves: list[Json]

    @property
    def unseen(self) -> Array:
        """The cards that this seat has not seen, one entry for each."""
        left = CARDS_PER_ANIMAL - self.hand - self.open - self.waterhole - self.gone
        return np.repeat(np.arange(KINDS, dtype=np.int8), left)


def read(view: Json) -> Knowledge:
    game, you = view["game"], view["you"]
    others = [seat for seat in view["seats"] if seat["seat"] != you]
    playing = [seat for seat in others if seat["status"] == "playing"]
    known = Knowledge(
        seat=you,
        open_play=view["settings"]["variant"] == "open_play",
        hand=counts(game["hand"]),
        open=counts(game["open"]),
        waterhole=np.array(game["waterhole"], np.int8),
        gone=np.array(game["gone"], np.int8),
        hand_sizes=np.array(game["hand_counts"]),
        deck_count=game["deck_count"],
        standing=np.add(game["scores"], [seat["total"] for seat in view["seats"]]),
        games_to_come=view["settings"]["games"] - game["number"],
        rivals=[seat["seat"] for seat in playing or others],
        recent_moves=game.get("recent_moves", []),
    )
    if len(known.unseen) != known.deck_count + known.hand_sizes.sum() - known.hand.sum():
        raise ValueError("its cards do not add up to 64")
    return known
