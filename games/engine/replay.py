"""Applies events to get the state. Nothing is decided here: events are facts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar, assert_never

from games.engine import events
from games.engine.cards import in_order, without
from games.engine.errors import BrokenLog
from games.engine.events import Event
from games.engine.state import Game, Lapse, LapseReason, Seat, State

T = TypeVar("T")


def replay(log: Iterable[Event], state: State | None = None) -> State:
    """The state after `log`, which is a whole log or else what followed `state`."""
    for event in log:
        try:
            state = apply(state, event) if state else _created(event)
        except (ValueError, LookupError, TypeError) as error:
            raise BrokenLog(f"{event.type} does not fit the events before it") from error
    if state is None:
        raise BrokenLog("the log is empty")
    return state


def apply(state: State, event: Event) -> State:  # noqa: C901 (a case for each type)
    match event:
        case events.MovePlayed():
            return _moved(state, event)
        case events.MatchCreated():
            raise ValueError("the match exists already")
        case events.PlayerJoined(seat, entropy, bot):
            return _with_seat(state, seat, status="playing", entropy=entropy, bot=bot)
        case events.PlayerInvited(seat):
            return _with_seat(state, seat, status="invited")
        case events.PlayerLeft(seat):
            return replace(state, seats=_put(state.seats, seat, Seat()))
        case events.GameStarted():
            return replace(state, status="active", game=_dealt(event), deals=(*state.deals, event))
        case events.GameFinished():
            return replace(state, results=(*state.results, event))
        case events.PlayerForfeited():
            return _forfeited(state, event)
        case events.DeadlineMoved():
            return replace(state, extensions=(*state.extensions, event))
        case events.AbortOffered(seat):
            return replace(_with_seat(state, seat, wants_abort=True), abort_lapse=None)
        case events.AbortWithdrawn(seat):
            return _withdrawn(state, seat)
        case events.AbortDeclined(seat):
            return _without_offers(state, "declined", seat)
        case events.MatchFinished():
            return replace(state, status="finished", ranks=event.ranks)
        case events.MatchUnrated(reason):
            unrated = replace(state.settings, rated=False)
            return replace(state, settings=unrated, unrated_reason=reason)
        case events.MatchAborted(reason):
            return replace(state, status="aborted", abort_reason=reason)
        case events.MatchAnnulled():
            return replace(state, status="annulled", ranks=None)
    assert_never(event)


def _created(event: Event) -> State:
    if not isinstance(event, events.MatchCreated):
        raise ValueError("a log begins with match_created")
    seats = (Seat(),) * event.settings.players
    return State(event.settings, event.first_seat, event.secrets, event.commitments, seats)


def _dealt(event: events.GameStarted) -> Game:
    dealt = sum(map(len, event.hands)) + len(event.open)
    return Game(
        number=event.game_number,
        first_seat=event.first_seat,
        to_move=event.first_seat,
        deck=event.deck[dealt:],
        hands=event.hands,
        open=event.open,
        scores=(0,) * len(event.hands),
    )


def _moved(state: State, played: events.MovePlayed) -> State:
    if state.game is None or (played.turn, played.seat) != (state.turn, state.to_move):
        raise ValueError("the move is out of turn")
    game, seat = _after(state.game, played), state.seats[played.seat]
    misses = seat.misses + 1 if played.auto else 0
    if seat.status == "playing" and misses != seat.misses:
        state = _with_seat(state, played.seat, misses=misses)
    if used := played.reserve_used:
        if not 0 < used <= state.reserve_left(played.seat):
            raise ValueError("the seat has no such reserve")
        state = _with_seat(state, played.seat, reserve_used=seat.reserve_used + used)
    if played.by_hand and not (seat.bot or seat.wants_abort):  # to play on is to decline
        state = _without_offers(state, "played_on", played.seat)
    return replace(state, game=game, moves=(*state.moves, played), extensions=())


def _after(game: Game, played: events.MovePlayed) -> Game:
    kept = without(game.hands[played.seat], played.animal, played.count - played.from_open)
    turned_up = len(played.open) - (len(game.open) - played.from_open)
    waterhole = game.waterhole.plus(played.animal, played.count)
    gone, scores = game.gone, game.scores
    if prey := played.captured:
        waterhole = waterhole.plus(prey.animal, -prey.count)
        gone = gone.plus(prey.animal, prey.count)
        scores = _put(scores, played.seat, scores[played.seat] + prey.count)
    return Game(
        number=game.number,
        first_seat=game.first_seat,
        to_move=(played.seat + 1) % len(game.hands),
        deck=game.deck[len(played.drew) + turned_up :],
        hands=_put(game.hands, played.seat, in_order(kept + played.drew)),
        open=played.open,
        scores=scores,
        waterhole=waterhole,
        gone=gone,
    )


def _forfeited(state: State, event: events.PlayerForfeited) -> State:
    misses = state.seats[event.seat].misses + (event.reason == "timed_out")
    state = _with_seat(state, event.seat, status=event.reason, misses=misses)
    state = _without_offers(state, "forfeit", event.seat)
    return replace(state, forfeits=(*state.forfeits, event))


def _withdrawn(state: State, seat: int) -> State:
    rest = _with_seat(state, seat, wants_abort=False)
    return rest if rest.has_abort_offer else _without_offers(state, "withdrawn", seat)


def _without_offers(state: State, reason: LapseReason, cause: int) -> State:
    if not state.has_abort_offer:
        return state
    seats = tuple(replace(seat, wants_abort=False) for seat in state.seats)
    return replace(state, seats=seats, abort_lapse=Lapse(reason, cause, state.turn))


def _with_seat(state: State, number: int, **changes: Any) -> State:
    return replace(state, seats=_put(state.seats, number, replace(state.seats[number], **changes)))


def _put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])
