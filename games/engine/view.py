"""The one way out: what a seat may see of a state or an event. A watcher's seat is None."""

from collections.abc import Sequence

from games.engine import events, game
from games.engine.cards import Animal
from games.engine.events import Event
from games.engine.payloads import Json, plain
from games.engine.state import Game, State

RECENT_MOVES = 10
GLANCED_FIELDS = ("seat", "animal", "count", "from_open", "captured", "auto")

# Listing what is shown, and not what is hidden, keeps a new field secret until it is added here.
PUBLIC_FIELDS: dict[type[Event], tuple[str, ...]] = {
    events.MatchCreated: ("settings", "commitments"),
    events.PlayerJoined: ("seat",),
    events.PlayerInvited: ("seat",),
    events.PlayerLeft: ("seat",),
    events.GameStarted: ("game_number", "first_seat", "open"),
    events.MovePlayed: (
        *("game_number", "turn", "seat", "animal", "count", "from_open"),
        *("captured", "open", "auto"),
    ),
    events.GameFinished: ("game_number", "scores", "secret"),
    events.PlayerForfeited: ("seat", "reason"),
    events.DeadlineMoved: ("reason", "seconds"),
    events.AbortOffered: ("seat",),
    events.AbortWithdrawn: ("seat",),
    events.AbortDeclined: ("seat",),
    events.MatchFinished: ("totals", "winners"),
    events.MatchUnrated: ("reason",),
    events.MatchAnnulled: ("reason",),
    events.MatchAborted: ("reason",),
}


def state_view(state: State, seat: int | None) -> Json:
    return {
        "status": state.status,
        "ending": state.ending,
        "ended_by": state.ended_by,
        "settings": plain(state.settings),
        "unrated_reason": state.unrated_reason,
        "commitments": list(state.commitments),
        "seats": seats_view(state),
        "you": seat,
        "turn": state.turn,
        "to_move": state.to_move,
        "game": _game_view(state.game, state.moves, seat) if state.game else None,
        "legal_moves": _legal_moves(state, seat),
        "results": [
            {"number": result.game_number, "scores": list(result.scores), "secret": result.secret}
            for result in state.results
        ],
        "winners": list(state.winners),
        "abort_lapse": _abort_lapse(state, seat),
        "time_given": [
            {"seat": each.seat, "seconds": each.seconds}
            for each in state.extensions
            if each.reason == "more_time"
        ],
    }


def seats_view(state: State) -> list[Json]:
    totals = state.totals
    return [
        {
            "seat": number,
            "bot": seat.bot,
            "status": seat.status,
            "entropy": seat.entropy,
            "misses": seat.misses,
            "wants_abort": seat.wants_abort,
            "reserve_seconds": state.reserve_left(number),
            "total": totals[number],
            "rank": state.ranks[number] if state.ranks else None,
        }
        for number, seat in enumerate(state.seats)
    ]


def glance(state: State) -> Json | None:
    """What a list shows of a match that is being played. Any watcher may see all of it."""
    if state.game is None or state.status != "active":
        return None
    last = state.moves[-1] if state.moves else None
    if last and last.game_number != state.game.number:
        last = None
    return {
        "game_number": state.game.number,
        "waterhole": list(state.game.waterhole.counts),
        "scores": list(state.game.scores),
        "last_move": last and _glanced_move(last),
    }


def event_view(event: Event, seat: int | None) -> Json:
    shown = {name: plain(getattr(event, name)) for name in PUBLIC_FIELDS[type(event)]}
    if isinstance(event, events.GameStarted):
        shown["hand"] = None if seat is None else plain(event.hands[seat])
    if isinstance(event, events.MovePlayed):
        shown["drew_count"] = len(event.drew)
        shown["drew"] = plain(event.drew) if seat == event.seat else None
        if event.reserve_used:
            shown["reserve_used"] = event.reserve_used
        shown |= planned_mark(event)
    if isinstance(event, events.DeadlineMoved) and event.seat is not None:
        shown["seat"] = event.seat
    return {"type": event.type, **shown}


def planned_mark(played: events.MovePlayed) -> Json:
    """The field that marks a planned move wherever one is shown. Other moves have none."""
    return {"planned": True} if played.planned else {}


def move_from(shown: Json) -> events.Move:
    """Turns one of a view's `legal_moves` back into a move."""
    return events.Move(Animal(shown["animal"]), shown["count"], shown["from_open"])


def _glanced_move(played: events.MovePlayed) -> Json:
    return {name: plain(getattr(played, name)) for name in GLANCED_FIELDS} | planned_mark(played)


def _abort_lapse(state: State, seat: int | None) -> Json | None:
    """Tells a player why the last offer to abort is gone, until they have played on."""
    if (lapse := state.abort_lapse) is None or seat is None:
        return None
    if any(each.seat == seat and each.by_hand for each in state.moves[lapse.turn - 1 :]):
        return None
    return {"reason": lapse.reason, "seat": lapse.seat}


def _game_view(current: Game, moves: Sequence[events.MovePlayed], seat: int | None) -> Json:
    recent = [each for each in moves[-RECENT_MOVES:] if each.game_number == current.number]
    return {
        "number": current.number,
        "first_seat": current.first_seat,
        "waterhole": list(current.waterhole.counts),
        "gone": list(current.gone.counts),
        "open": plain(current.open),
        "deck_count": len(current.deck),
        "hand_counts": [len(hand) for hand in current.hands],
        "scores": list(current.scores),
        "hand": None if seat is None else plain(current.hands[seat]),
        "recent_moves": [_recent_move(each) for each in recent],
    }


def _recent_move(played: events.MovePlayed) -> Json:
    prey = played.captured
    return {
        "seat": played.seat,
        "animal": int(played.animal),
        "count": played.count,
        "from_open": played.from_open,
        "captured": prey and {"animal": int(prey.animal), "count": prey.count},
        "drew_count": len(played.drew),
        "open": list(map(int, played.open)),
        **planned_mark(played),
    }


def _legal_moves(state: State, seat: int | None) -> list[Json]:
    if state.game is None or seat is None or seat != state.to_move:
        return []
    waterhole = state.game.waterhole
    return [
        {"turn": state.turn, **plain(move), "captures": plain(game.capture_by(move, waterhole))}
        for move in game.legal_moves(state.game.hands[seat], state.game.open)
    ]
