"""The schema's examples. The engine plays them, so they are true to the rules."""

from games.engine import game, record, rules, view
from games.engine.events import Event
from games.engine.payloads import Json
from games.engine.replay import replay
from games.engine.settings import Settings
from games.engine.state import State

NAMES = ["ana", "бобо"]
NOW = "2027-01-07T18:30:00Z"


def _played(moves: int) -> tuple[State, list[Event]]:
    log: list[Event] = [rules.create(Settings(), ["5a" * 32], lot=0)]
    for seat in (0, 1):
        log += rules.join(replay(log), seat)
    state = replay(log)
    while state.game and not state.is_over and state.turn <= moves:
        seat = state.game.to_move
        move = game.legal_moves(state.game.hands[seat], state.game.open)[-1]
        log += (events := rules.decide(state, seat, state.turn, move))
        state = replay(events, state)
    return state, log


def _view(state: State, seq: int) -> Json:
    shown = view.state_view(state, state.to_move)
    for number, seat in enumerate(shown["seats"]):
        user_id = f"5d0f6c1e-8f5b-4f0e-9a57-0c7d4a1b2e9{number}"
        seat |= {"user_id": user_id, "username": NAMES[number], "animal": number + 3}
        seat |= {"is_bot": False, "on_vacation": False}
    return {
        "id": "b1946ac9-2d4e-4c7a-8e31-6f0a9d5c3b27",
        "club": None,
        "tournament": None,
        "round": None,
        "seq": seq,
        "updated_at": NOW,
        "finished_at": None,
        "join_code": "K7M-2QX-9DW",
        "join_url": "https://kariba.example/join/K7M-2QX-9DW",
        "rematch_id": None,
        "seen_seq": seq - 1,
        "unread_messages": 0,
        "deadline": "2027-01-09T18:30:00Z",
        "clock": dict.fromkeys(("stopped_for", "stopped_until", "stops_at", "reserve_from")),
        "time_zone": None,
        "plan": None,
        "last_plan": None,
        **shown,
    }


_state, _log = _played(5)
_NOT_IN_LISTS = {
    *("join_code", "join_url", "rematch_id", "unrated_reason", "commitments"),
    *("game", "legal_moves", "results", "winners", "abort_lapse", "time_given"),
    *("clock", "time_zone", "plan", "last_plan"),
}

VIEW = _view(_state, len(_log))
SUMMARY = {name: value for name, value in VIEW.items() if name not in _NOT_IN_LISTS}
EVENT = {"seq": len(_log), "at": NOW, "deadline": VIEW["deadline"], **view.event_view(_log[-1], 0)}
RECORD = record.write(_played(64)[0], NAMES)
