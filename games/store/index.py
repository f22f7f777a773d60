"""The columns that are derived from the log, so that lists and sweeps need no replay."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from operator import attrgetter

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model
from django.utils import timezone

from accounts.lib import compiled
from games.engine import view
from games.engine.payloads import Json, plain
from games.engine.state import State
from games.models import Game, Match, Seat
from games.store.table import Position, Table

_seat_and_game_facts = attrgetter("seats", "results", "ranks", "status")
_seats = Seat.objects.filter(match=compiled.Argument(0, Match, "id"))
_SEAT_IDS = compiled.Query(_seats.order_by("number").values_list("id"))


def match_columns(position: Position) -> Json:
    return {**plain(position.state.settings), **_progress_columns(position)}


def _progress_columns(position: Position) -> Json:
    state = position.state
    return {
        "status": state.status,
        "seq": position.last.seq,
        "turn": state.turn,
        "to_move": state.to_move,
        "bot_to_move": state.to_move is not None and bool(state.seats[state.to_move].bot),
        "deadline": position.last.deadline,
        "due_at": position.due_at,
        "glance": view.glance(state),
        "finished_at": position.finished_at,
        "ending": state.ending,
        "ended_by": state.ended_by,
    }


def seat_columns(state: State, ended_at: datetime | None = None) -> list[Json]:
    return [
        {"number": (at := seat.pop("seat")), **seat, **_turns(state, at), "ended_at": ended_at}
        for seat in view.seats_view(state)
    ]


def _turns(state: State, seat: int) -> Json:
    if state.ranks is None:
        return {"turns_taken": 0, "turns_missed": 0}
    until = next((each.turn for each in state.forfeits if each.seat == seat), state.turn)
    missed = [move.auto for move in state.moves[: until - 1] if move.seat == seat]
    ran_out = state.seats[seat].status == "timed_out"
    return {"turns_taken": missed.count(False), "turns_missed": missed.count(True) + ran_out}


def game_columns(state: State) -> list[Json]:
    scores = {result.game_number: list(result.scores) for result in state.results}
    return [
        {
            "number": number,
            "first_seat": (state.first_seat + number - 1) % state.settings.players,
            "commitment": state.commitments[number - 1],
            "scores": scores.get(number),
        }
        for number in range(1, state.game.number + 1 if state.game else 0)
    ]


def update(table: Table, before: State, along: Sequence[compiled.Write] = ()) -> None:
    """Brings the index up to the log. It writes only what changed: for most moves, one row.

    The writes that go `along` share a round trip with the match's row.
    """
    match = table.match
    columns_of = _progress_columns if table.state.settings is before.settings else match_columns
    changed = differences(match, columns_of(table.position)) | {"updated_at": _stamp(match)}
    _assign(match, changed)
    compiled.write(*along, compiled.updating(Match, {"id": match.id}, changed))
    if _seat_and_game_facts(before) == _seat_and_game_facts(table.state):
        return
    wanted = seat_columns(table.state, table.position.finished_at)
    for seat, columns in zip(table.seats, wanted, strict=True):
        save_changes(seat, columns)
    old_games = game_columns(before)
    for columns in game_columns(table.state):
        if columns["number"] > len(old_games):
            compiled.insert(Game, [{"match_id": table.match.id, **columns}])
        elif columns not in old_games:
            compiled.update_where(
                Game, {"match_id": table.match.id, "number": columns["number"]}, columns
            )


def create(
    table: Table, holders: Sequence[Json] = (), along: Sequence[compiled.Write] = ()
) -> None:
    """Stores a new match's rows, in one round trip with the writes that go `along`.

    `holders` has the columns that say who is in each of the first seats.
    """
    match = table.match
    match.created_at = match.updated_at = table.position.last.at
    _assign(match, match_columns(table.position))
    seats = [Seat(match=match, **columns) for columns in seat_columns(table.state)]
    for seat, columns in zip(seats, holders, strict=False):
        _assign(seat, columns)
    rows = compiled.inserting(Match, [vars(match)]), compiled.inserting(Seat, [*map(vars, seats)])
    compiled.write(*rows, *along)
    for seat, [seat_id] in zip(seats, _SEAT_IDS.values(match.id), strict=True):
        seat.id = seat_id
    for row in (match, *seats):
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    table.seats = seats


def touch(match: Match, **changes: object) -> None:
    """Marks a match as changed outside its log, so that caches and streams hear of it."""
    save_changes(match, {**changes, "updated_at": _stamp(match)})


def _stamp(match: Match) -> datetime:
    """Gives the next `updated_at`, which never goes back, even if the clock was set back.

    The sweep that corrects the clock finds such a match by its stamp in the future.
    """
    now = timezone.now()
    return now if now >= match.updated_at else match.updated_at + timedelta.resolution


def differences(row: Model, columns: Json) -> Json:
    return {name: value for name, value in columns.items() if getattr(row, name) != value}


def save_changes(row: Model, columns: Json) -> None:
    if changed := differences(row, columns):
        _assign(row, changed)
        compiled.update(row, changed)


def _assign(row: Model, columns: Json) -> None:
    for name, value in columns.items():
        setattr(row, name, value)
