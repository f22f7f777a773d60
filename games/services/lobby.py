"""Taking and giving up a seat before the start, which also accepts or declines an invitation."""

import hashlib
import re
from collections.abc import Mapping

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import access, meeting_policy
from games.bots.levels import LEVELS
from games.chat import services as chat
from games.chat.selectors import last_number
from games.engine import rules
from games.engine.events import Event
from games.engine.payloads import Json
from games.engine.replay import replay
from games.engine.settings import Settings
from games.engine.shuffle import MAX_ENTROPY_LENGTH
from games.models import EMPTY_SEAT, Departure
from games.notifications import outbox
from games.services.advance import advance
from games.store import index, join_codes, log
from games.store.broken_matches import skipped_if_broken
from games.store.log import MatchId
from games.store.table import Table

REASONS = ("later", "too_fast", "too_slow", "variant", "other")
WORDLESS = re.compile("[0-9a-f]*")


def join(user: User, match_id: MatchId, code: str = "", entropy: str = "") -> Table:
    """Seats the user. A private match needs its `code`, or an invitation."""
    with log.locked(match_id) as table:
        if not join_codes.opens(table.match, code) or meeting_policy.is_outsider(table.match, user):
            seat = access.viewer_seat(table, user)
            if seat is None and table.state.status == "waiting":
                meeting_policy.require_may_walk_in(table, user)
        sit(table, user, entropy)
    return table


def leave(user: User, match_id: MatchId, reason: str = "") -> Table:
    """Gives up a seat, or declines it. The host is told the `reason`, one of `REASONS`."""
    if reason:
        checks.choice("reason", reason, REASONS)
    with log.locked(match_id) as table:
        seat = access.viewer_seat(table, user)
        if seat is not None and table.state.status != "aborted":
            vacate(table, seat, by=user, reason=reason)
    return table


def fill_with_bots(user: User, match_id: MatchId, level: str, seat: int | None = None) -> Table:
    """Puts a bot in `seat`, or else in every free seat. Asking again changes nothing."""
    with log.locked(match_id) as table:
        access.require_host(table, user)
        if table.state.settings.rated:
            raise invalid("level", "rated", _("A rated match has no bots."))
        free_withheld_seats(table)
        seats = table.state.seats_that_are("open")
        if seat is not None:
            checks.between("seat", seat, 0, len(table.seats) - 1)
            if table.state.seats[seat].bot == level:
                return table
            if seat not in seats:
                raise invalid("seat", "taken", _("That seat is taken."))
            seats = [seat]
        seat_bots(table, dict.fromkeys(seats, level), "level")
    return table


def sit(table: Table, user: User, entropy: str) -> None:
    """Seats the user in the seat that is reserved for them, or else in the lowest free one."""
    free_withheld_seats(table)
    seat = table.seat_of(user)
    if seat is None:
        seat = rules.free_seat(table.state)
    elif table.state.seats[seat].status != "invited":
        return
    if not meeting_policy.may_join(table, user):  # a guest too: a block may race an invitation
        raise Refusal("forbidden", _("You cannot join this match."))
    meeting_policy.require_no_bot_if_rated(table, user)
    if table.may_have_departures:
        Departure.objects.filter(match=table.match, user=user).delete()
    take_seat(table, seat, user, entropy)
    if last_number(table.match.id):
        chat.recount(table)


def take_seat(table: Table, seat: int, user: User, entropy: str) -> None:
    """Puts the user in `seat`. The caller has asked `meeting_policy`."""
    index.save_changes(table.seats[seat], holder(user, table.state.settings))
    join_seats(table, {seat: entropy})


def holder(user: User, settings: Settings) -> Json:
    """Gives what a seat's row holds of the person in it."""
    return {"user": user, "time_zone": user.time_zone if settings.pauses else ""}


def join_seats(table: Table, entropies: Mapping[int, str]) -> None:
    """Logs, as one change, that the holders of these seats have sat down.

    Entropy that could carry words to a child is hashed, which keeps it as random.
    """
    events: list[Event] = []
    for seat, entropy in entropies.items():
        checks.exact_text("entropy", entropy, MAX_ENTROPY_LENGTH)
        is_kept = WORDLESS.fullmatch(entropy) or not meeting_policy.may_reach_a_child(table, seat)
        logged = entropy if is_kept else hashlib.sha256(entropy.encode()).hexdigest()
        events += rules.join(replay(events, table.state), seat, logged)
    advance(table, events)


def seat_bots(table: Table, levels: Mapping[int, str], field: str) -> None:
    for seat, level in levels.items():
        checks.choice(field, level, LEVELS)
        advance(table, rules.join(table.state, seat, bot=level))


def free_withheld_seats(table: Table) -> None:
    """Frees, in a waiting match, the seats that it must not start with.

    Those are suspended guests', and those of a child and someone who has become a stranger to it.
    """
    for row in table.seats if table.state.status == "waiting" else ():
        if row.number != rules.CREATOR and meeting_policy.is_withheld(row.user):
            vacate(table, row.number)
    while table.state.status == "waiting" and (seat := meeting_policy.estranged_seat(table)):
        vacate(table, seat)


def part_estranged(child: User) -> None:
    """Frees the seats that keep a child with a stranger in its waiting matches."""
    waiting = child.seats.filter(ended_at=None, match__status="waiting").values_list(
        "match", flat=True
    )
    for match_id in list(waiting):
        with skipped_if_broken(), log.locked(match_id) as table:
            free_withheld_seats(table)


def vacate(
    table: Table, seat: int, *, removed: bool = False, by: User | None = None, reason: str = ""
) -> None:
    """Frees a seat, and notes who left it. If it is the host's, the match is aborted.

    `by` is the player who did it. Of the host and the seat's holder, the other is told.
    """
    events = rules.leave(table.state, seat)
    row, status = table.seats[seat], table.state.seats[seat].status
    leaver = None if seat == rules.CREATOR else row.user
    if leaver:
        seq, now = table.position.last.seq + 1, timezone.now()
        Departure.objects.create(match=table.match, user=leaver, seq=seq, at=now, removed=removed)
        index.save_changes(row, EMPTY_SEAT)
    advance(table, events)
    if leaver:
        outbox.seat_freed(table, leaver, status, by, reason)
