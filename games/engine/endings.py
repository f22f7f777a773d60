"""The ways to leave a match early: missing turns, forfeiting, and aborting together."""

from games.engine import events, rules
from games.engine.errors import MatchNotActive, MatchNotFinished, gettext_noop
from games.engine.events import Event, ForfeitReason, Move
from games.engine.replay import apply
from games.engine.state import State

MISSES_TO_FORFEIT = 3


def miss_turn(state: State, stand_in: Move) -> list[Event]:
    seat = rules.require_active(state).to_move
    if state.seats[seat].bot:  # its worker is behind, which is no reason to end the match
        return rules.decide(state, seat, state.turn, stand_in)
    last_chance = state.seats[seat].misses + 1 >= MISSES_TO_FORFEIT
    if last_chance or state.settings.on_timeout == "forfeit":
        return forfeit(state, seat, "timed_out")
    return rules.decide(state, seat, state.turn, stand_in, auto=True)


def forfeit(state: State, seat: int, reason: ForfeitReason) -> list[Event]:
    """Gives up a seat. With one seat or no person left the match ends, its game unscored."""
    if any(each.seat == seat for each in state.forfeits):
        return []
    rules.require_active(state)
    forfeited = events.PlayerForfeited(seat, state.turn, reason)
    state = apply(state, forfeited)
    goes_on = len(state.seats_that_are("playing")) > 1 and state.people
    return [forfeited] if goes_on else [forfeited, rules.finish(state)]


def offer_abort(state: State, seat: int) -> list[Event]:
    """Offers to end the match with no result. It ends once every person has offered."""
    if state.seats[seat].wants_abort:
        return []
    rules.require_active(state)
    if seat not in state.people:
        raise MatchNotActive(gettext_noop("You have forfeited this match."))
    agreed = all(state.seats[other].wants_abort for other in state.people if other != seat)
    return [events.AbortOffered(seat), *([events.MatchAborted("agreed")] if agreed else [])]


def withdraw_abort(state: State, seat: int) -> list[Event]:
    if not state.seats[seat].wants_abort:
        return []
    rules.require_active(state)
    return [events.AbortWithdrawn(seat)]


def decline_abort(state: State, seat: int) -> list[Event]:
    """Ends every offer to abort. One who is alone in offering takes the offer back."""
    rules.require_active(state)
    if seat not in state.people:
        raise MatchNotActive(gettext_noop("You have forfeited this match."))
    if any(state.seats[other].wants_abort for other in state.people if other != seat):
        return [events.AbortDeclined(seat)]
    return withdraw_abort(state, seat)


def abort(state: State, reason: str) -> list[Event]:
    if state.is_over:
        raise MatchNotActive(gettext_noop("This match is %(status)s already."), status=state.status)
    return [events.MatchAborted(reason)]


def annul(state: State, reason: str) -> list[Event]:
    """Strikes out the result of a finished match."""
    if state.status != "finished":
        words = gettext_noop("Only a finished match can be annulled: this is %(status)s.")
        raise MatchNotFinished(words, status=state.status)
    return [events.MatchAnnulled(reason)]
