"""A tournament's steps: starting it, pairing a round, starting its matches, and ending it.

A round's pairings are committed together, under the tournament's lock. Its matches then start a few
to a transaction, so no move waits for a whole round, and any step can be taken up again.
"""

import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Max, Q
from django.utils import timezone

from accounts.models import User
from games.engine import endings
from games.engine.events import ForfeitReason
from games.engine.payloads import Json
from games.engine.standings import POINT
from games.models import Seat
from games.services import creation as match_creation
from games.services import rulings
from games.services.advance import advance
from games.store import index, log, outages
from games.store.broken_matches import postponed_if_bad
from games.tournaments import access, creation, lengths, notices, pairing, results, store
from games.tournaments.models import ROUND_ROBIN, Entry, Pairing, Tournament
from games.tournaments.pairing import Players

MATCHES_AT_ONCE = 10
WINNERS_NAMED = 3  # in the notice of the end
BREATH_SECONDS = 0.002  # between two transactions, for a move that waits for SQLite's writer


def begin(tournament: Tournament, at: datetime) -> bool:
    """Draws lots and pairs the first round of a locked tournament, if it can fill one table."""
    entries = access.able_to_play(tournament)
    if len(entries) < tournament.settings.players:
        return False
    secrets.SystemRandom().shuffle(entries)
    for number, entry in enumerate(entries):
        entry.number = number
    store.update(Entry, {each.id: {"number": each.number} for each in entries})
    tournament.entries.filter(number=None).exclude(status="removed").delete()
    notices.close_invitations(tournament)
    ends_by = at + timedelta(seconds=tournament.longest_seconds)
    times = {"starts_at": at, "ends_by": ends_by, "outages_until": at, "due_at": None}
    store.change(tournament, status="running", **times)
    numbers = range(len(entries))
    if tournament.format == ROUND_ROBIN:
        tables = pairing.round_robin(numbers)
    else:
        tables = pairing.swiss(dict.fromkeys(numbers, 0), tournament.settings.players)
    _store_round(tournament, tables, entries)
    return True


def follow_round(tournament: Tournament) -> None:
    """Pairs the next round, or ends the tournament. Every match so far must be over.

    Pairing takes a while, so it holds no lock. It is stored only if the tournament has not changed
    meanwhile, which it has if another worker was quicker.
    """
    absent = _no_shows(tournament)
    entries = [each for each in access.able_to_play(tournament) if each.user_id not in absent]
    tables = []
    if tournament.round < tournament.rounds and len(entries) > 1:
        so_far = results.of_rounds(tournament, 1, tournament.round)
        points = {
            row.player: round(row.points * POINT) for row in results.table(tournament, so_far)
        }
        theirs = {each.number: points[each.number] for each in entries if each.number is not None}
        tables = pairing.swiss(theirs, tournament.settings.players, so_far.tables)
    final = {} if tables else results.final_columns(tournament)
    with store.locked(tournament.id) as current:
        if current.updated_at != tournament.updated_at:
            return
        current.entries.filter(status="playing", user__in=absent).update(status="absent")
        if tables:
            _store_round(current, tables, entries)
        else:
            _finish(current, final)


def start_matches(tournament_id: store.TournamentId, stop_at: float) -> None:
    """Starts the matches that have been paired, until the monotonic clock reaches `stop_at`."""
    while time.monotonic() < stop_at:
        with store.locked(tournament_id) as tournament:
            # A rated start locks its players' ratings, by id. A second would break that order.
            at_once = 1 if tournament.settings.rated else MATCHES_AT_ONCE
            if not (pairings := list(store.pending(tournament)[:at_once])):
                return
            numbers = [number for each in pairings for number in each.players]
            able = {each.number: each for each in access.able_to_play(tournament, numbers)}
            store.update(Pairing, {it.id: _start_match(tournament, it, able) for it in pairings})
            store.change(tournament)
        time.sleep(BREATH_SECONDS)


def end_seats(tournament: Tournament, stop_at: float) -> bool:
    """Aborts a cancelled tournament's matches, and forfeits the seats of those who are out.

    An organiser has no say in a rating, so a rated match plays on after they cancel or remove.
    Says whether it got through them all.
    """
    to_abort = tournament.matches.filter(status="active")
    if tournament.cancel_reason == "organiser":
        to_abort = to_abort.filter(rated=False)
    elif tournament.cancel_reason != "moderator":
        to_abort = to_abort.none()
    seats = Seat.objects.filter(match__tournament=tournament, match__status="active")
    out = tournament.entries.filter(user__isnull=False)
    left = Q(user__in=out.filter(status="left").values("user"))
    removed = Q(user__in=out.filter(status="removed").values("user"), match__rated=False)
    to_forfeit = seats.filter(left | removed, status="playing")
    for match_id in list(to_abort.values_list("id", flat=True)):
        with postponed_if_bad(match_id), log.locked(match_id) as table:
            if table.state.status == "active":
                rulings.abort_with_tournament(table)
        if _out_of_time(stop_at):
            return False
    for seat in list(to_forfeit.annotate(has_left=left)):
        with postponed_if_bad(seat.match_id), log.locked(seat.match_id) as table:
            if table.state.status == "active":
                reason: ForfeitReason = "resigned" if seat.has_left else "removed"
                advance(table, endings.forfeit(table.state, seat.number, reason))
        if _out_of_time(stop_at):
            return False
    return not (to_abort.exists() or to_forfeit.exists())


def cancel(tournament: Tournament, reason: str, by: User | None = None) -> None:
    """Cancels a locked tournament. `end_seats` then stops its matches."""
    tournament.pairings.filter(is_pending=True).delete()
    _close(tournament, "cancelled", cancel_reason=reason, has_work=True)
    playing = tournament.entries.filter(status="playing").values_list("user", flat=True)
    facts = {"reason": reason}
    told = notices.with_organiser(tournament, dict.fromkeys(playing, facts), facts, but=by)
    notices.tell(tournament, "tournament_cancelled", told)
    notices.close_invitations(tournament)
    tournament.entries.filter(status="invited").delete()


def store_ranks(tournament: Tournament, columns: results.Final) -> list[Entry]:
    """Writes the final standings into a locked tournament's entries, and gives those."""
    entries = list(tournament.entries.filter(number__isnull=False))
    for entry in entries:
        index.save_changes(entry, columns[entry.number])
    return entries


def put_off_end(tournament: Tournament) -> None:
    """Moves a locked tournament's `ends_by` for the outages and moderators' gifts so far."""
    assert tournament.starts_at
    assert tournament.ends_by
    by_round = tournament.pairings.values("round").annotate(most=Max("seconds_given"))
    delay = sum(by_round.values_list("most", flat=True))
    delay += outages.time_down_since(tournament.starts_at).total_seconds()
    seconds = tournament.longest_seconds + lengths.longest_delay(tournament.settings, delay)
    if (ends_by := tournament.starts_at + timedelta(seconds=seconds)) > tournament.ends_by:
        store.change(tournament, ends_by=ends_by)


def _store_round(tournament: Tournament, tables: Sequence[Players], entries: list[Entry]) -> None:
    number = tournament.round + 1
    alike = {"tournament_id": tournament.id, "round": number}
    rows = [
        {**alike, "number": at, "players": list(each), "is_pending": len(each) > 1}
        for at, each in enumerate(tables)
    ]
    store.insert(Pairing, rows)
    # A worker that was away, though the clocks ran, has held the tournament up as an outage would.
    to_come = tournament.longest_seconds // tournament.rounds * (tournament.rounds - number + 1)
    at_worst = timezone.now() + timedelta(seconds=to_come - lengths.HANDOVER)
    ends_by = max(at_worst, tournament.ends_by or at_worst)
    store.change(tournament, round=number, ends_by=ends_by, has_work=True)
    matches = Counter[int | None](each for table in tables if len(table) > 1 for each in table)
    told = {each.user_id: {"round": number, "matches": matches[each.number]} for each in entries}
    if number == 1:
        told = notices.with_organiser(tournament, told, {"round": number})
    notices.tell(tournament, "tournament_started" if number == 1 else "tournament_round", told)


def _start_match(tournament: Tournament, paired: Pairing, able: Mapping[int | None, Entry]) -> Json:
    """Seats those of a pairing who are `able`, and gives the pairing's new columns.

    One who is left alone has a bye.
    """
    entries, match_id = [able[number] for number in paired.players if number in able], None
    if len(entries) > 1:
        match_id = match_creation.create_paired(
            replace(tournament.settings, players=len(entries)),
            {each.user: each.entropy for each in entries if each.user},
            tournament_id=tournament.id,
            round_number=paired.round,
            club_id=tournament.club_id,
        ).match.id
    return {"players": [each.number for each in entries], "is_pending": False, "match_id": match_id}


def _no_shows(tournament: Tournament) -> set[UUID]:
    """The ids of the users who ran out of time in this round, and made no move in any match."""
    this_round = Q(match__tournament=tournament, match__round=tournament.round)
    seats = Seat.objects.filter(this_round, match__status="finished", user__isnull=False)
    rows = list(seats.values_list("user", "status", "turns_taken"))
    moved = {user_id for user_id, _status, turns in rows if turns}
    return {user_id for user_id, status, _turns in rows if status == "timed_out"} - moved


def _finish(tournament: Tournament, final: results.Final) -> None:
    _close(tournament, "finished")
    entries = store_ranks(tournament, final)
    firsts = sorted(it.number or 0 for it in entries if it.rank == 1 and it.points)
    ended: Json = {
        "players": len(entries),
        "winners": firsts[:WINNERS_NAMED],
        "winner_count": len(firsts),
    }
    stayed = (each for each in entries if each.status == "playing")
    told = {each.user_id: {**ended, "rank": each.rank} for each in stayed}
    notices.tell(tournament, "tournament_finished", notices.with_organiser(tournament, told, ended))
    creation.open_next_season(tournament)


def _close(tournament: Tournament, status: str, **more: object) -> None:
    idle = {"due_at": None, "outages_until": None}
    store.change(tournament, status=status, finished_at=timezone.now(), **idle, **more)


def _out_of_time(stop_at: float) -> bool:
    time.sleep(BREATH_SECONDS)
    return time.monotonic() >= stop_at
