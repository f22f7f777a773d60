"""The built-in bots by level. Each picks one of a view's `legal_moves`."""

import random
from collections.abc import Callable

from games.engine.payloads import Json

Bot = Callable[[Json, random.Random], Json]

STAND_IN = "normal"
THINKERS = ("hard",)  # too slow to move inside a request


def easy(view: Json, chance: random.Random) -> Json:
    move: Json = chance.choice(view["legal_moves"])
    return move


def normal(view: Json, chance: random.Random) -> Json:
    """Plays the biggest chase, with the fewest cards."""
    return one_of_the_best(view, lambda move: (chased_by(move), -move["count"]), chance)


def hard(view: Json, chance: random.Random) -> Json:
    from games.bots.hard import player  # noqa: PLC0415 (only a process that thinks needs NumPy)

    return player.choose(view)


def one_of_the_best(
    view: Json, merit: Callable[[Json], tuple[int, ...]], chance: random.Random
) -> Json:
    best = max(map(merit, view["legal_moves"]))
    move: Json = chance.choice([move for move in view["legal_moves"] if merit(move) == best])
    return move


def chased_by(move: Json) -> int:
    return int(move["captures"]["count"]) if move["captures"] else 0


LEVELS: dict[str, Bot] = {"easy": easy, "normal": normal, "hard": hard}


def choose(level: str, view: Json, chance: random.Random | None = None) -> Json:
    """Picks a level's move. Never seed `chance` from the view: a move could betray the hand."""
    return LEVELS[level](view, chance or random.SystemRandom())
