"""The rules of a match. Each function gives the events that follow, or raises a `RuleError`."""

from collections.abc import Sequence

from games.engine import events, game
from games.engine.errors import (
    MatchFull,
    MatchNotActive,
    MatchStarted,
    NotYourTurn,
    StaleTurn,
    gettext_noop,
)
from games.engine.events import Event, Move
from games.engine.replay import apply
from games.engine.settings import Settings
from games.engine.shuffle import commitment_to, shuffled_deck
from games.engine.state import Game, State

CREATOR = 0


def create(settings: Settings, secrets: Sequence[str], lot: int) -> events.MatchCreated:
    """The first event. The caller brings the chance: each game's secret, and a seat by `lot`."""
    first_seat = lot if settings.first_seat is None else settings.first_seat
    commitments = tuple(map(commitment_to, secrets))
    return events.MatchCreated(settings, first_seat, tuple(secrets), commitments)


def free_seat(state: State) -> int:
    if state.status == "aborted":
        raise MatchNotActive(gettext_noop("This match was aborted."))
    if not (free := state.seats_that_are("open")):
        raise MatchFull(gettext_noop("Every seat in this match is taken."))
    return free[0]


def join(state: State, seat: int, entropy: str = "", bot: str | None = None) -> list[Event]:
    """Seats a player. Taking the last seat starts the match."""
    require_waiting(state)
    joined = events.PlayerJoined(seat, entropy, bot)
    state = apply(state, joined)
    everyone_is_here = len(state.seats_that_are("playing")) == state.settings.players
    return [joined, next_game(state)] if everyone_is_here else [joined]


def invite(seat: int) -> list[Event]:
    return [events.PlayerInvited(seat)]


def leave(state: State, seat: int) -> list[Event]:
    require_waiting(state)
    return [events.MatchAborted("creator_left") if seat == CREATOR else events.PlayerLeft(seat)]


def decide(
    state: State, seat: int, turn: int, move: Move, *, auto: bool = False, planned: bool = False
) -> list[Event]:
    """The events of a move and of all that it sets off. A repeated move gives none."""
    if _already_made(state, seat, turn, move):
        return []
    current = require_turn(state, turn)
    if seat != current.to_move:
        words = gettext_noop("Seat %(mover)s is to move, and you have seat %(seat)s.")
        raise NotYourTurn(words, mover=current.to_move, seat=seat)
    played = game.play(current, move, turn, auto=auto, planned=planned)
    if game.ends_game(current, played):
        return [played, *_end_of_game(apply(state, played))]
    return [played]


def next_game(state: State) -> events.GameStarted:
    played = len(state.results)
    deck = shuffled_deck(state.secrets[played], state.entropy)
    first_seat = (state.first_seat + played) % state.settings.players
    return game.deal(state.settings, played + 1, first_seat, deck)


def finish(state: State) -> events.MatchFinished:
    places = ranks(state.totals, [forfeit.seat for forfeit in state.forfeits])
    winners = tuple(seat for seat, rank in enumerate(places) if rank == 1)
    return events.MatchFinished(state.totals, places, winners)


def ranks(totals: Sequence[int], forfeited: Sequence[int] = ()) -> tuple[int, ...]:
    """Each seat's place. Ties share one, and forfeited seats come last, the earliest lowest."""
    merits = [
        (0, forfeited.index(seat)) if seat in forfeited else (1, total)
        for seat, total in enumerate(totals)
    ]
    return tuple(1 + sum(other > merit for other in merits) for merit in merits)


def require_waiting(state: State) -> None:
    if state.game:
        raise MatchStarted(gettext_noop("This match has started, so its seats are fixed."))
    if state.status != "waiting":
        raise MatchNotActive(gettext_noop("This match was %(status)s."), status=state.status)


def require_active(state: State) -> Game:
    if state.status != "active" or state.game is None:
        words = gettext_noop("This match is not being played: it is %(status)s.")
        raise MatchNotActive(words, status=state.status)
    return state.game


def require_turn(state: State, turn: int) -> Game:
    current = require_active(state)
    if turn != state.turn:
        words = gettext_noop("The match is at turn %(turn)s. Fetch it again.")
        raise StaleTurn(words, turn=state.turn)
    return current


def _already_made(state: State, seat: int, turn: int, move: Move) -> bool:
    if not 1 <= turn < state.turn:
        return False
    made = state.moves[turn - 1]
    return made.seat == seat and made.move == move


def _end_of_game(state: State) -> list[Event]:
    ended = require_active(state)
    finished = events.GameFinished(ended.number, ended.scores, state.secrets[ended.number - 1])
    state = apply(state, finished)
    return [finished, finish(state) if ended.number == state.settings.games else next_game(state)]
