"""The record of a match: the games that were played to their end, for anyone to check.

This module writes one. `record_reader` reads one back, and `record_check` plays it through.
"""

from collections.abc import Sequence

from games.engine.events import GameFinished, MovePlayed
from games.engine.payloads import Json, plain
from games.engine.state import State

FORMAT = "kariba-record"
VERSION = 1


def write(state: State, players: Sequence[str | None]) -> Json:
    """Builds the record. `players` are the names by seat: None if empty or erased."""
    record: Json = {
        "format": FORMAT,
        "version": VERSION,
        "variant": state.settings.variant,
        "players": list(players),
        "entropy": list(state.entropy),
        "games": [_game(state, result) for result in state.results],
    }
    if state.forfeits:
        record["forfeits"] = plain(state.forfeits)
    if state.status != "finished":
        record["no_result"] = state.status
    return record


def _game(state: State, result: GameFinished) -> Json:
    deal = state.deals[result.game_number - 1]
    moves = [move for move in state.moves if move.game_number == result.game_number]
    return {
        **({"rules_version": deal.rules_version} if deal.rules_version != 1 else {}),
        "first_seat": deal.first_seat,
        "commitment": state.commitments[result.game_number - 1],
        "secret": result.secret,
        "deck": plain(deal.deck),
        "moves": [_move(move) for move in moves],
        "scores": list(result.scores),
    }


def _move(played: MovePlayed) -> Json:
    move: Json = {"animal": int(played.animal), "count": played.count}
    if played.from_open:
        move["from_open"] = played.from_open
    if played.auto:
        move["auto"] = True
    if played.planned:
        move["planned"] = True
    return move
