"""Plays a record through by the rules, trusting nothing in it."""

from dataclasses import dataclass

from games.engine import rules
from games.engine.errors import BadRecord, IllegalMove
from games.engine.record_reader import Record, RecordedGame
from games.engine.replay import replay
from games.engine.settings import Settings
from games.engine.shuffle import commitment_to, shuffled_deck
from games.engine.state import State


@dataclass(frozen=True, slots=True)
class Result:
    scores: tuple[tuple[int, ...], ...]  # by game, then by seat
    totals: tuple[int, ...]
    winners: tuple[int, ...]


def check(record: Record) -> Result:
    """The result of the match, or `BadRecord` for the first fault."""
    if not (record.games or record.forfeits or record.no_result):
        raise BadRecord("games: there are none, though nobody forfeited")
    _check_forfeits(record)
    scores = tuple(_checked_scores(record, number) for number in range(1, len(record.games) + 1))
    totals = tuple(sum(game[seat] for game in scores) for seat in range(len(record.players)))
    ranks = rules.ranks(totals, [forfeit.seat for forfeit in record.forfeits])
    winners = tuple(seat for seat, rank in enumerate(ranks) if rank == 1)
    return Result(scores, totals, () if record.no_result else winners)


def _check_forfeits(record: Record) -> None:
    for index, forfeit in enumerate(record.forfeits):
        for earlier in record.forfeits[:index]:
            if earlier.seat == forfeit.seat:
                raise BadRecord(f"forfeit {index + 1}: seat {forfeit.seat} has forfeited already")
            if earlier.turn > forfeit.turn:
                raise BadRecord(f"forfeit {index + 1}: its turn is before that of an earlier one")


def _checked_scores(record: Record, number: int) -> tuple[int, ...]:
    game, where = record.games[number - 1], f"game {number}"
    due = (record.games[0].first_seat + number - 1) % len(record.players)
    if game.first_seat != due:
        raise BadRecord(f"{where}: first_seat is {game.first_seat}, but it moves on to {due}")
    _check_shuffle(game, record.entropy, where)
    scores = _played(_dealt(record, game), game, where).totals
    if scores != game.scores:
        raise BadRecord(f"{where}: scores are {[*game.scores]}, but the moves give {[*scores]}")
    return scores


def _check_shuffle(game: RecordedGame, entropy: tuple[str, ...], where: str) -> None:
    if commitment_to(game.secret) != game.commitment:
        raise BadRecord(f"{where}: the commitment is not the SHA-256 of the secret")
    cards = zip(game.deck, shuffled_deck(game.secret, entropy), strict=True)
    for place, (recorded, due) in enumerate(cards, 1):
        if recorded != due:
            fault = f"is {recorded}, but the secret and the entropy give {due}"
            raise BadRecord(f"{where}, deck card {place}: {fault}")


def _dealt(record: Record, game: RecordedGame) -> State:
    """The game at its start, as a match of its own."""
    settings = Settings(players=len(record.players), variant=record.variant)
    state = replay([rules.create(settings, [game.secret], lot=game.first_seat)])
    for seat, entropy in enumerate(record.entropy):
        state = replay(rules.join(state, seat, entropy), state)
    return state


def _played(state: State, game: RecordedGame, where: str) -> State:
    for move in game.moves:
        if state.to_move is None:
            raise BadRecord(f"{where}, move {state.turn}: the game ended with the move before")
        try:
            state = replay(rules.decide(state, state.to_move, state.turn, move), state)
        except IllegalMove as error:
            fault = f"illegal for seat {state.to_move}. {error}"
            raise BadRecord(f"{where}, move {state.turn}: {fault}") from error
    if not state.is_over:
        raise BadRecord(f"{where}, move {state.turn}: is missing, as the game has not ended")
    return state
