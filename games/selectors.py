"""Reading matches: the views and lists that the API, the pages and the notices share."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    UUIDField,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import vacation
from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from accounts.models import User
from games import access, meeting_policy
from games.clock_view import clock_view
from games.engine import record, view
from games.engine.errors import MatchNotFinished
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.engine.settings import Settings
from games.models import Departure, Match, Seat
from games.store import clock_steps, join_codes, locks, log, outages, plans
from games.store.broken_matches import left_to_newer_release
from games.store.log import MatchId
from games.store.table import WAIT_FOR_PLAYERS, Entry, Table, seat_among

NEVER = datetime(9000, 1, 1, tzinfo=UTC)
NO_PLAN = {"plan": None, "last_plan": None}

_turns = Seat.objects.filter(
    user=Argument(0, User, "id"), ended_at=None, match__to_move=F("number")
)
_people = Seat.objects.filter(~Q(number=OuterRef("number")), match=OuterRef("match"), bot=None)
_TURN_COUNT = Query(_turns.values("user").annotate(count=Count("*")).values_list("count"))
_TURNS_IN_ORDER = Query(
    _turns.order_by(Exists(_people).desc(), "match__deadline", "match_id").values_list("match")
)


def match_view(table: Table, seat: int | None) -> Json:
    """Gives the match as `seat` may see it. None is a watcher."""
    return _view(table, seat, _withheld_rematches([table]))


def own_views(user: User, match_ids: Collection[UUID]) -> dict[UUID, Json]:
    """Gives the views of those matches in which the user sits, in a fixed number of queries."""
    tables = [
        table
        for table in log.load_many(match_ids)
        if table.seat_of(user) is not None and not meeting_policy.is_withheld_offer(table, user)
    ]
    withheld = _withheld_rematches(tables)
    return {table.match.id: _view(table, table.seat_of(user), withheld) for table in tables}


def _view(table: Table, seat: int | None, withheld_rematches: set[UUID]) -> Json:
    rematch_id = table.match.rematch_id
    shown = view.state_view(table.state, seat)
    for shown_seat, row in zip(shown["seats"], table.seats, strict=True):
        shown_seat.update(_person(row))
    return {
        "id": table.match.id,
        "club": table.match.club_id,
        "tournament": table.match.tournament_id,
        "round": table.match.round,
        "seq": table.position.last.seq,
        "updated_at": table.match.updated_at,
        "finished_at": table.position.finished_at,
        "join_code": None if seat is None else table.match.join_code,
        "join_url": None if seat is None else f"{settings.BASE_URL}/join/{table.match.join_code}",
        "rematch_id": None if rematch_id in withheld_rematches else rematch_id,
        **_reading_progress(table.seats, seat),
        "deadline": table.deadline,
        "clock": clock_view(table, seat, timezone.now()),
        "time_zone": None if seat is None else table.seats[seat].time_zone or None,
        **(NO_PLAN if seat is None else plans.own_view(table.seats[seat], table.state)),
        **shown,
    }


def own_view(table: Table, user: User) -> Json:
    return match_view(table, table.seat_of(user))


def view_for(user: User, match_id: MatchId) -> Json:
    table = log.load(match_id)
    return match_view(table, access.viewer_seat(table, user))


def invite_view(code: str, viewer: User | None = None) -> Json:
    """Gives the waiting match that a code opens. A club's opens only to a `viewer` in the club."""
    match = meeting_policy.on_offer().filter(join_code=join_codes.tidy(code)).first()
    if match and match.club_id and (viewer is None or meeting_policy.is_outsider(match, viewer)):
        match = None
    # It may have started in between, and a code gives no right to watch.
    if match is None or (table := log.load(match.id)).state.status != "waiting":
        raise Refusal("not_found", _("No match is waiting under this code."))
    if not meeting_policy.fits_in(table, viewer):
        raise Refusal("forbidden", _("A child plays only with its friends and in its clubs."))
    shown = match_view(table, None)
    for seat, row in zip(shown["seats"], table.seats, strict=True):
        if meeting_policy.is_withheld(row.user):  # it is freed as soon as anyone joins
            seat.update(_person(Seat()), status="open", entropy="")
    return shown


def entry_view(entry: Entry, seat: int | None) -> Json:
    shown = {"seq": entry.seq, "at": entry.at, **view.event_view(entry.event, seat)}
    return {**shown, "deadline": entry.deadline}


def events_for(user: User, match_id: MatchId, after: int, limit: int) -> list[Json]:
    table = log.load(match_id)
    seat = access.viewer_seat(table, user)
    # No further than the seats that were read: by then, this seat may be someone else's.
    until = min(after + limit, table.position.last.seq)
    return [entry_view(entry, seat) for entry in log.entries(match_id, after, until)]


def record_for(user: User, match_id: MatchId) -> Json:
    table = log.load(match_id)
    access.viewer_seat(table, user)
    if not table.state.is_over:
        raise MatchNotFinished(_("The record is ready once the match is over."))
    return record.write(table.state, [_person(seat)["username"] for seat in table.seats])


def summary(match: Match, user: User) -> Json:
    """Gives a match's row for a list, with no replay. Fetch the match `with_seats`."""
    seats = list(match.seats.all())
    you = seat_among(seats, user)
    return {
        "id": match.id,
        "club": match.club_id,
        "tournament": match.tournament_id,
        "round": match.round,
        "status": match.status,
        "seq": match.seq,
        "updated_at": match.updated_at,
        "finished_at": match.finished_at,
        "ending": match.ending,
        "ended_by": match.ended_by,
        "settings": {field.name: getattr(match, field.name) for field in fields(Settings)},
        "seats": [_seat_summary(seat) for seat in seats],
        "you": you,
        **_reading_progress(seats, you),
        "turn": match.turn,
        "to_move": match.to_move,
        "deadline": match.deadline,
    }


def with_seats(matches: QuerySet[Match]) -> QuerySet[Match]:
    seats = Seat.objects.select_related("user").order_by("number")
    return matches.prefetch_related(Prefetch("seats", seats))


def my_matches(
    user: User, status: str | Collection[str] | None = None, my_turn: bool | None = None
) -> QuerySet[Match]:
    """Lists own turns, invitations, other running matches, waiting ones, then past ones.

    It sorts all that it finds. To page through a history, use `my_matches_in_parts`.
    """
    return _mine(user, status, my_turn, ended=False if _only_live(status, my_turn) else None)


def my_matches_in_parts(
    user: User, status: str | Collection[str] | None = None, my_turn: bool | None = None
) -> list[QuerySet[Match]]:
    """Gives `my_matches` as the live ones, then the past ones, which an index holds in order."""
    live = _mine(user, status, my_turn, ended=False)
    if _only_live(status, my_turn):
        return [live]
    return [live, _mine(user, status, my_turn, ended=True).order_by("-dated", "id")]


def _mine(
    user: User, status: str | Collection[str] | None, my_turn: bool | None, *, ended: bool | None
) -> QuerySet[Match]:
    urgency = Case(
        When(to_move=F("seats__number"), then=0),
        When(status="waiting", seats__status="invited", then=1),
        When(status="active", then=2),
        When(status="waiting", then=3),
        default=4,
    )
    which = Q() if ended is None else Q(seats__ended_at__isnull=not ended)
    matches = with_seats(Match.objects.filter(which, seats__user=user)).annotate(
        urgency=urgency,
        due=Coalesce("deadline", Value(NEVER)),
        dated=F("seats__ended_at") if ended else Coalesce("finished_at", "updated_at"),
    )
    matches = matches.alias(own_status=F("seats__status"))
    matches = matches.filter(~Q(own_status="invited") | ~meeting_policy.has_withheld_host())
    if status:
        # As an expression, or SQLite may go by the index of statuses, through everyone's matches.
        matches = matches.alias(state=Coalesce("status", Value("")))
        matches = matches.filter(state__in=_statuses(status))
    if my_turn is not None:
        matches = matches.filter(Q(urgency=0) if my_turn else Q(urgency__gt=0))
    return matches.order_by("urgency", "due", "-dated", "id")


def _statuses(status: str | Collection[str]) -> Collection[str]:
    return [status] if isinstance(status, str) else status


def _only_live(status: str | Collection[str] | None, my_turn: bool | None) -> bool:
    return bool(my_turn or (status and {*_statuses(status)} <= {"waiting", "active"}))


def changes(user: User, since: datetime, among: QuerySet[Match] | None = None) -> QuerySet[Match]:
    """Lists the user's matches that changed, oldest change first, with those that they left."""
    departures = Departure.objects.filter(user=user)
    departure = departures.filter(match=OuterRef("pk"))
    since = clock_steps.safe_cursor(since)
    seated = Seat.objects.filter(user=user, match__updated_at__gte=since).values("match")
    left = departures.filter(at__gte=since).values("match")
    theirs = seated.union(left, all=True) if among is None else among.values("pk")
    # An invitation that is withheld reads as one that is gone, and comes back as a later change.
    withheld_at_seq = Case(When(meeting_policy.withheld_offers(user), then="seq"))
    matches = with_seats(Match.objects.filter(pk__in=theirs)).annotate(
        left_at_seq=Coalesce(Subquery(departure.values("seq")), withheld_at_seq),
        changed_at=Coalesce(Subquery(departure.values("at")), "updated_at"),
    )
    # A change that was stamped before the clock went back must not wait for it to catch up.
    settled, ahead = locks.settled_moment(), timezone.now() + clock_steps.TOLERANCE
    ready = matches.filter(Q(changed_at__lte=settled) | Q(changed_at__gt=ahead))
    return ready.filter(changed_at__gte=since).order_by("changed_at", "id")


def change_summary(match: Any, user: User) -> Json:
    """Gives a row of `changes`. Of a match that the user left, it tells nothing later."""
    if match.left_at_seq is None:
        return summary(match, user)
    then = {"status": "waiting", "seq": match.left_at_seq, "updated_at": match.changed_at}
    unknown = dict.fromkeys(("to_move", "deadline", "finished_at", "ending", "ended_by"))
    return summary(match, user) | then | unknown | {"seats": [], "turn": 1}


def lobby(user: User, **wanted: Any) -> QuerySet[Match]:
    """Lists the public matches that the user may join, oldest first. `wanted` filters them.

    The offers of a host who has vanished are held back until they return.
    """
    if "pauses" in wanted:
        wanted["pauses"] = list(Settings(pauses=wanted["pauses"]).pauses)
    seats = Seat.objects.filter(match=OuterRef("pk"))
    waiting = Match.objects.filter(status="waiting", visibility="public", **wanted)
    waiting = waiting.filter(Exists(seats.filter(status="open")), set_aside_at=None)
    vanished_host = seats.filter(number=CREATOR, user__vanished_at__isnull=False).exclude(user=user)
    waiting = waiting.filter(~Exists(vanished_host))
    return with_seats(meeting_policy.joinable_by(user, waiting)).order_by("created_at", "id")


def to_watch(user: User) -> QuerySet[Match]:
    """Lists the running public matches that may be shown to the user, newest first."""
    running = Match.objects.filter(status="active", visibility="public", set_aside_at=None)
    running = running.filter(club=None)
    return with_seats(meeting_policy.watchable_by(user, running)).order_by("-created_at", "-id")


def due_match_ids(as_of: datetime) -> QuerySet[Match, UUID]:
    return _to_sweep(due_at__lte=as_of).exclude(still_owed_its_wait(as_of))


def still_owed_its_wait(as_of: datetime) -> Q:
    """Picks out waiting matches that are not yet due, since outages do not count as waiting."""
    began = outages.start_of_uptime(WAIT_FOR_PLAYERS, as_of)
    return Q(status="waiting", due_at__gt=began + WAIT_FOR_PLAYERS)


def bot_turn_ids() -> QuerySet[Match, UUID]:
    return _to_sweep(bot_to_move=True)


def by_person(match_ids: QuerySet[Match, UUID], seats: QuerySet[Seat]) -> QuerySet[Match, Any]:
    """Gives each `id` with a `person`: the first in its `seats`, or with none the match itself."""
    first = seats.filter(user__isnull=False).order_by("number").values("user")[:1]
    with_person = match_ids.annotate(
        person=Coalesce(Subquery(first), "id", output_field=UUIDField())
    )
    return with_person.values_list("id", "person", named=True)


def _to_sweep(**wanted: object) -> QuerySet[Match, UUID]:
    found = Match.objects.filter(set_aside_at=None, **wanted)
    found = found.exclude(Q(postponed_until__gt=timezone.now()) | Q(pk__in=left_to_newer_release()))
    return found.order_by("due_at").values_list("id", flat=True)


def _withheld_rematches(tables: Sequence[Table]) -> set[UUID]:
    """Gives the ids of the rematches that wait under a withheld host, who also sat here."""
    ids = [
        table.match.rematch_id
        for table in tables
        if table.match.rematch_id
        and any(meeting_policy.is_withheld(seat.user) for seat in table.seats)
    ]
    if not ids:
        return set()
    offered = meeting_policy.on_offer().filter(pk__in=ids)
    waiting = Match.objects.filter(pk__in=ids, status="waiting").exclude(pk__in=offered)
    return set(waiting.values_list("pk", flat=True))


def _reading_progress(seats: list[Seat], seat: int | None) -> Json:
    names = ("seen_seq", "unread_messages")
    return {name: None if seat is None else getattr(seats[seat], name) for name in names}


def _seat_summary(seat: Seat) -> Json:
    indexed = (
        "bot",
        "status",
        "entropy",
        "misses",
        "wants_abort",
        "reserve_seconds",
        "total",
        "rank",
    )
    return {"seat": seat.number, **{name: getattr(seat, name) for name in indexed}, **_person(seat)}


def _person(seat: Seat) -> Json:
    user = seat.user
    away = user is not None and vacation.is_away(user, timezone.now())
    return {
        "user_id": seat.user_id,
        "username": user and user.username,
        "animal": user and user.animal,
        "is_bot": bool(seat.bot or (user and user.is_bot)),
        "on_vacation": away,
    }


def turns_waiting(user: User) -> int:
    return sum(count for (count,) in _TURN_COUNT.values(user.id))


def waiting_for(user: User) -> list[UUID]:
    """Gives the ids of the matches in which it is the user's turn, by their deadlines.

    Those with other people come before those with bots alone.
    """
    return [match_id for (match_id,) in _TURNS_IN_ORDER.values(user.id)]


def rematches_among(match_ids: Collection[UUID]) -> set[UUID | None]:
    return set(Match.objects.filter(rematch__in=match_ids).values_list("rematch", flat=True))
