"""Checking a stored match: its log against the rules, and its index against its log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Model

from games.engine import events, rules
from games.engine.errors import BrokenLog, RuleError
from games.engine.game import RULES_VERSION
from games.engine.payloads import Json
from games.engine.shuffle import commitment_to
from games.engine.state import State
from games.models import Game, Match, Seat
from games.store import index, log
from games.store.log import MatchId
from games.store.table import Entry, position_after, walk


@transaction.atomic
def verify(match_id: MatchId, *, repair: bool = False) -> list[str]:
    """Lists how the index differs from the log. Raises `BrokenLog` if the log is at fault."""
    match = log.locked_row(match_id)
    entries = log.entries(match_id)
    position = position_after(entries)
    _check_rules(entries)
    if position.last.seq < match.seq:
        # Rebuilding the index would hide the only sign that moves were lost.
        raise BrokenLog(f"it ends at event {position.last.seq}, but the match had {match.seq}")
    seats = index.seat_columns(position.state, position.finished_at)
    return [
        *_compare("the match", match, index.match_columns(position), repair),
        *_compare_rows(Seat, match, seats, repair),
        *_compare_rows(Game, match, index.game_columns(position.state), repair),
    ]


def _check_rules(entries: Sequence[Entry]) -> None:
    for state, entry, _after in walk(entries):
        if entry.seq == 1 and not _secrets_fit(state):
            raise BrokenLog("a secret does not fit its commitment")
        if getattr(entry.event, "rules_version", RULES_VERSION) != RULES_VERSION:
            return  # today's rules cannot judge an older game
        try:
            follows = entry.event == _expected(state, entry.event)
        except (RuleError, LookupError, TypeError, ValueError):
            follows = False
        if not follows:
            raise BrokenLog(f"event {entry.seq} ({entry.event.type}) is not what the rules give")


def _secrets_fit(state: State) -> bool:
    try:
        return tuple(map(commitment_to, state.secrets)) == state.commitments
    except (TypeError, ValueError):
        return False


def _expected(state: State, event: events.Event) -> events.Event:
    match event:
        case events.MovePlayed():
            played = rules.decide(state, event.seat, event.turn, event.move, auto=event.auto)[0]
            assert isinstance(played, events.MovePlayed)
            return replace(  # a replay checks the size of `reserve_used`
                played,
                reserve_used=0 if event.planned else event.reserve_used,
                planned=event.planned is True and not (event.auto or state.seats[event.seat].bot),
            )
        case events.GameStarted():
            return rules.next_game(state)
        case events.GameFinished():
            game = rules.require_active(state)
            return events.GameFinished(game.number, game.scores, state.secrets[game.number - 1])
        case events.MatchFinished():
            return rules.finish(state)
    return event


def _compare_rows(model: Any, match: Match, wanted: list[Json], repair: bool) -> Iterator[str]:
    rows = {row.number: row for row in model.objects.filter(match=match)}
    kind = model.__name__.lower()
    for columns in wanted:
        name = f"{kind} {columns['number']}"
        if row := rows.pop(columns["number"], None):
            yield from _compare(name, row, columns, repair)
            continue
        yield f"{name} is missing"
        if repair:
            model.objects.create(match=match, **columns)
    for number, row in rows.items():
        yield f"{kind} {number} is not in the log"
        if repair:
            row.delete()


def _compare(name: str, row: Model, columns: Json, repair: bool) -> Iterator[str]:
    for column, value in index.differences(row, columns).items():
        yield f"{name} has {column} {getattr(row, column)!r}, but the log gives {value!r}"
    if repair:
        index.save_changes(row, columns)
