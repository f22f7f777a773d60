"""Who is told of each thing that happens in a match, or why nobody is.

Whatever changes what a person must do, or by when, reaches them, unless they did it themselves.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from games.engine import events
from games.engine.events import CLOCK_SET_BACK, Event
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.engine.state import State


class Call(NamedTuple):
    """A notification to be written."""

    type: str
    seat: int  # whom to tell
    turn: int | None = None
    actor: int | None = None  # the seat whose player caused it
    is_sent: bool = True  # or else it goes only to the inbox
    is_read: bool = False  # its reader knows already, or another notification tells them
    data: Json | None = None


# From an event, the state after its whole change, and the event that began that change.
Rule = Callable[[Any, State, Event], list[Call]]


@dataclass(frozen=True)
class Nobody:
    """The rule for an event that is told to nobody."""

    why: str

    def __call__(self, event: Event, state: State, first: Event) -> list[Call]:
        return []


def of(change: Sequence[Event], state: State) -> list[list[Call]]:
    """The calls of each event in one change. Whoever's turn begins hears of that besides."""
    return [RULES[type(event)](event, state, change[0]) for event in change]


def _guest(event: events.PlayerInvited, state: State, first: Event) -> list[Call]:
    return [Call("invited", event.seat, actor=CREATOR)]


def _start(event: events.GameStarted, state: State, first: Event) -> list[Call]:
    everyone = range(len(state.seats)) if event.game_number == 1 else ()
    return [Call("match_started", seat) for seat in everyone]


def _move(event: events.MovePlayed, state: State, first: Event) -> list[Call]:
    seat = state.seats[event.seat]
    if event.auto and seat.status == "playing":
        return [_miss("stand_in_moved", event, state, misses=seat.misses)]
    lapse = state.abort_lapse
    if lapse and (lapse.reason, lapse.turn) == ("played_on", event.turn):
        return _offer_gone(event, state, first)
    return []


def _forfeit(event: events.PlayerForfeited, state: State, first: Event) -> list[Call]:
    """The others have nothing new to do, and read of it with their next turn or the result."""
    calls = [_miss("timed_out", event, state)] if event.reason == "timed_out" else []
    lapse = state.abort_lapse
    if lapse and (lapse.reason, lapse.seat) == ("forfeit", event.seat):
        calls += _offer_gone(event, state, first)
    return calls


def _miss(kind: str, event: Any, state: State, **facts: int) -> Call:
    """Tells of a missed turn. If that ended the match, the result says it all."""
    data = facts | {"ended_match": state.is_over}
    return Call(kind, event.seat, event.turn, is_read=state.is_over, data=data)


def _offer(event: events.AbortOffered, state: State, first: Event) -> list[Call]:
    """Asks the others, on the first offer to abort. Whoever agrees adds no question."""
    asked = [seat for seat in state.people if not state.seats[seat].wants_abort]
    is_first = len(asked) == len(state.people) - 1
    return [Call("abort_offered", seat, actor=event.seat) for seat in asked if is_first]


def _offer_gone(event: Any, state: State, first: Event) -> list[Call]:
    others = [] if state.is_over else [seat for seat in state.people if seat != event.seat]
    return [Call("abort_declined", seat, actor=event.seat) for seat in others]


def _end(event: Event, state: State, first: Event) -> list[Call]:
    by = None
    if isinstance(first, events.PlayerForfeited) and first.reason == "resigned":
        by = first.seat
    return [Call("match_finished", seat, is_read=seat == by) for seat in range(len(state.seats))]


def _abort(event: events.MatchAborted, state: State, first: Event) -> list[Call]:
    by = CREATOR if event.reason in ("creator_left", "creator_removed") else None
    by = first.seat if isinstance(first, events.AbortOffered) else by  # the last to agree
    seats = range(len(state.seats))
    return [Call("match_finished", seat, actor=by) for seat in seats if seat != by]


def _gift(event: events.DeadlineMoved, state: State, first: Event) -> list[Call]:
    mover = state.to_move
    return [] if mover is None else [Call("time_given", mover, state.turn, event.seat)]


def _correction(event: events.DeadlineMoved, state: State, first: Event) -> list[Call]:
    """Tells the mover. Time given back goes only to the inbox, or each restart would send mail."""
    if state.to_move is None:
        return []
    return [Call("deadline_moved", state.to_move, state.turn, is_sent=event.seconds < 0)]


def _new_deadline(event: events.DeadlineMoved, state: State, first: Event) -> list[Call]:
    return DEADLINE_RULES.get(event.reason, _correction)(event, state, first)


DEADLINE_RULES: dict[str, Rule] = {
    "more_time": _gift,
    "moderator": _gift,
    "repair": _gift,
    "outage": _correction,
    CLOCK_SET_BACK: _correction,
    "vacation": Nobody("The player to move began or ended it."),
    "review": Nobody("The player to move is banned, and has been told so."),
}

RULES: dict[type[Event], Rule] = {
    events.MatchCreated: Nobody("Only its maker is there."),
    events.PlayerJoined: Nobody("There is nothing to do until the last seat is taken."),
    events.PlayerInvited: _guest,
    events.PlayerLeft: Nobody("The log does not say who left: `outbox.seat_freed` tells it."),
    events.GameStarted: _start,
    events.MovePlayed: _move,
    events.GameFinished: Nobody("The next turn or the result tells the scores."),
    events.PlayerForfeited: _forfeit,
    events.DeadlineMoved: _new_deadline,
    events.AbortOffered: _offer,
    events.AbortWithdrawn: Nobody("The notice of the offer counts as read, and is not sent."),
    events.AbortDeclined: _offer_gone,
    events.MatchFinished: _end,
    events.MatchUnrated: Nobody("The notices of the start and the first turn say so."),
    events.MatchAborted: _abort,
    events.MatchAnnulled: _end,
}
