"""Reading tournaments: the views and lists that the API and the pages share."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, When
from django.utils.translation import gettext as _

from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from accounts.models import User
from games import club_access, meeting_policy
from games import selectors as match_selectors
from games.engine import standings as counting
from games.engine.payloads import Json
from games.engine.standings import POINT, Row
from games.models import Match
from games.people import shared_with
from games.store import join_codes
from games.tournaments import access, lengths, results
from games.tournaments.models import LIVE, MAX_PLAYERS, ROUND_ROBIN, Entry, Pairing, Tournament
from games.tournaments.store import TournamentId, no_such_tournament
from games.wording import tournaments as wording

_OF_A_PERSON = ("username", "chosen_animal", "is_bot", "is_active", "suspended_until", "guardian")
_VIEWED_WITH = ("organiser", "name_by")
# Every page reads this, and writing it would be a tenth of a page's time.
_FOR_VIEWS = Query(
    Tournament.objects.filter(pk=Argument(0, Tournament, "id")).select_related(*_VIEWED_WITH)
)


def tournament_for(user: User, tournament_id: TournamentId) -> Tournament:
    if not (found := _FOR_VIEWS.rows(tournament_id)):
        raise no_such_tournament()
    access.require_visible(found[0], user)
    return found[0]


def updated_at(user: User, tournament_id: TournamentId) -> datetime:
    """When the tournament or its standings last changed, in one query, for whoever polls."""
    found = access.visible_to(user).filter(pk=tournament_id).values_list("updated_at", flat=True)
    if (moment := found.first()) is None:
        raise no_such_tournament()
    return moment


def by_code(code: str, user: User | None = None) -> Tournament:
    """Gives the tournament that a code opens: an open one, or any that the user sees anyway."""
    coded = for_views(Tournament.objects.filter(join_code=join_codes.tidy(code)))
    opened = Q(access.on_offer(), status="open") & ~Q(visibility="club")
    found = None if user and user.is_child else coded.filter(opened).first()
    if user and not found:
        found = coded.filter(pk__in=access.visible_to(user).values("pk")).first()
    if found is None:
        raise Refusal("not_found", _("No tournament is open under this code."))
    return found


def listed(
    user: User, status: Collection[str] = (), club: UUID | None = None
) -> QuerySet[Tournament]:
    """Lists the public tournaments and those of the user's clubs, newest first."""
    found = Q(club__in=club_access.clubs_of(user))
    found |= Q(pk__in=[]) if user.is_child else Q(visibility="public")
    rows = Tournament.objects.filter(found, access.on_offer())
    rows = rows.filter(club=club) if club else rows
    return _with_status(rows, status).order_by("-created_at", "id")


def of(user: User, status: Collection[str] = ()) -> QuerySet[Tournament]:
    """Lists what the user organises, plays in or is invited to: running, open, then past ones."""
    in_reach = Q(club__in=club_access.clubs_of(user)) | ~Q(visibility="club")
    stage = Case(When(status="running", then=0), When(status="open", then=1), default=2)
    rows = _with_status(Tournament.objects.filter(access.own(user), in_reach), status)
    return rows.annotate(stage=stage).order_by("stage", "-created_at", "id")


def for_views(tournaments: QuerySet[Tournament]) -> QuerySet[Tournament]:
    return tournaments.select_related(*_VIEWED_WITH)


def view(tournament: Tournament, user: User | None) -> Json:
    return views([tournament], user)[0]


def views(tournaments: Sequence[Tournament], user: User | None) -> list[Json]:
    """Gives tournaments as the user sees them, in four queries at most. Fetch them `for_views`."""
    entries = Entry.objects.filter(tournament__in=tournaments)
    counted = entries.filter(Q(status="playing") | Q(number__isnull=False)).values("tournament")
    sizes = dict(counted.annotate(size=Count("id")).values_list("tournament", "size"))
    own = {each.tournament_id: each for each in entries.filter(user=user)} if user else {}
    clubs = [each.club_id for each in tournaments if each.club_id]
    memberships = user.memberships.filter(club__in=clubs) if user and clubs else ()
    roles: dict[UUID | None, str] = {each.club_id: each.role for each in memberships}
    seasons = _next_seasons([it for it in tournaments if it.repeat and it.status not in LIVE])
    return [
        {
            **_facts(each, sizes.get(each.id, 0)),
            **_own(each, user, own.get(each.id), roles.get(each.club_id)),
            "next_season": seasons.get((each.series, each.season + 1)),
        }
        for each in tournaments
    ]


def ranking(tournament: Tournament) -> list[Row[int]]:
    """Gives the figures of each player, best first, as the matches stand now.

    A row's `player` is an entry's `number`, or before the lots are drawn its id.
    """
    if tournament.round:
        return results.current_table(tournament)
    joined = meeting_policy.without_withheld(tournament.entries.filter(status="playing"))
    return counting.table([], joined.order_by("joined_at", "id").values_list("id", flat=True))


def own_player(tournament: Tournament, user: User) -> int | None:
    """Gives the `player` that stands for the user in the `ranking`."""
    found: int | None = (
        tournament.entries.filter(user=user).values_list(_key(tournament), flat=True).first()
    )
    return found


def standings(tournament: Tournament, rows: Sequence[Row[int]] | None = None) -> list[Json]:
    """Gives the `ranking` with its players' names: all of it, or these `rows` of it.

    Someone erased or withheld keeps a row with no name, so that nobody else's row changes.
    """
    rows, key = ranking(tournament) if rows is None else rows, _key(tournament)
    found = tournament.entries.filter(**{f"{key}__in": [row.player for row in rows]})
    columns = ("tournament", "number", "status", *(f"user__{name}" for name in _OF_A_PERSON))
    entries = {getattr(each, key): each for each in found.select_related("user").only(*columns)}
    rows = [row for row in rows if row.player in entries]  # one may just have left
    people = _people([entries[row.player].user for row in rows], tournament)
    return [
        {
            "rank": row.rank,
            **person,
            "points": row.points,
            "played": row.played,
            "opponents_points": row.opponents_points,
            "cards": row.cards,
            "number": entries[row.player].number,
            "status": entries[row.player].status,
        }
        for row, person in zip(rows, people, strict=True)
    ]


def pairings(tournament: Tournament, round_number: int) -> QuerySet[Pairing, Any]:
    """Lists a round's pairings for `tables`, the leaders' first."""
    found = tournament.pairings.filter(round=round_number).exclude(players=[])
    return found.order_by("number").values_list("id", "players", "match", "match__status")


def tables(paired: Sequence[Any]) -> list[Json]:
    """Gives `pairings` with their results, for a cross table or a round's list, in one query.

    `players` are the `number`s of rows of the standings. `points` and `cards` are in their order,
    and None until the match has a result. One player alone has a bye.
    """
    ended = [match_id for _pk, _players, match_id, status in paired if status == "finished"]
    finished, shown = results.places(Q(match__in=ended)) if ended else {}, []
    for pk, players, match_id, status in paired:
        seats = finished.get(pk, [])
        ranks = [rank for rank, _cards, _forfeited in seats]
        worth = [counting.worth(rank, ranks, forfeited=out) / POINT for rank, _cards, out in seats]
        is_bye = len(players) == 1
        result = {
            "status": "bye" if is_bye else status or "pending",
            "points": [1.0] if is_bye else worth or None,
            "cards": [cards for _rank, cards, _forfeited in seats] or None,
        }
        shown.append({"players": players, "match": match_id, **result})
    return shown


def matches(
    tournament: Tournament, round_number: int | None = None, player: User | None = None
) -> QuerySet[Match]:
    """Lists the tournament's matches by round and table, for `games.selectors.summary`."""
    found = tournament.matches.all()
    found = found.filter(round=round_number) if round_number else found
    if player:
        found = shared_with(player, found)
    elif tournament.club_id:
        found = found.exclude(meeting_policy.children_outside_club())
    seated = match_selectors.with_seats(found)
    return seated.annotate(table=F("pairing__number")).order_by("round", "table")


def own_matches(tournament_id: UUID, user: User) -> QuerySet[Match]:
    """Lists the user's matches in a tournament: own turns, other running ones, then past ones."""
    found = shared_with(user, Match.objects.filter(tournament=tournament_id))
    to_move = user.seats.filter(match=OuterRef("pk"), number=OuterRef("to_move"))
    own_turn = Case(When(Exists(to_move), then=0), default=1)
    order = (own_turn, F("deadline").asc(nulls_last=True), "-finished_at", "id")
    return match_selectors.with_seats(found).order_by(*order)


def past_seasons(tournament: Tournament) -> QuerySet[Tournament]:
    """Lists the finished seasons of the tournament's league, latest first."""
    return Tournament.objects.filter(series=tournament.series, status="finished").order_by(
        "-season"
    )


def winners(seasons: Sequence[Tournament]) -> list[Json]:
    """Gives each finished season with those who came first in it, in two queries at most."""
    if not seasons:
        return []
    firsts = Entry.objects.filter(tournament__in=seasons, rank=1, points__gt=0)
    found: dict[UUID, list[Json]] = {each.id: [] for each in seasons}
    entries = list(firsts.select_related("user").order_by("number"))
    people = _people([each.user for each in entries], seasons[0])
    for entry, person in zip(entries, people, strict=True):
        found[entry.tournament_id].append({**person, "points": entry.points})
    return [
        {"id": it.id, "season": it.season, "finished_at": it.finished_at, "winners": found[it.id]}
        for it in seasons
    ]


def results_of(player: User, viewer: User) -> QuerySet[Entry]:
    """Lists a player's final places, latest first, in the tournaments that the viewer may see."""
    placed = player.tournament_entries.filter(rank__isnull=False)
    seen = access.visible_to(viewer).filter(pk__in=placed.values("tournament"))
    placed = placed.filter(tournament__in=seen).select_related("tournament__name_by")
    return placed.annotate(at=F("tournament__finished_at")).order_by("-at", "id")


def result_view(entry: Entry) -> Json:
    held = entry.tournament
    about = {"id": held.id, "name": wording.name_of(held), "season": held.season}
    return {**about, "finished_at": held.finished_at, "rank": entry.rank, "points": entry.points}


def names(tournament_ids: Collection[UUID]) -> dict[UUID, str]:
    """Gives the titles of tournaments, for their matches' rows. No ids cost no query."""
    found = Tournament.objects.filter(pk__in=tournament_ids).select_related("name_by")
    return {each.id: wording.title_of(each) for each in found}


def _next_seasons(ended: Sequence[Tournament]) -> dict[tuple[UUID, int], UUID]:
    """The ids of the seasons that follow these, by series and season."""
    if not ended:
        return {}
    series, numbers = [each.series for each in ended], [each.season + 1 for each in ended]
    later = Tournament.objects.filter(series__in=series, season__in=numbers)
    return {(first, at): pk for first, at, pk in later.values_list("series", "season", "id")}


def _key(tournament: Tournament) -> str:
    return "number" if tournament.round else "id"


def _with_status(rows: QuerySet[Tournament], status: Collection[str]) -> QuerySet[Tournament]:
    return for_views(rows.filter(status__in=status) if status else rows)


def _facts(tournament: Tournament, size: int) -> Json:
    at_once = max(1, size - 1) if tournament.format == ROUND_ROBIN else 1
    plain = "id status format rounds round bots repeat series season longest_seconds"
    times = "starts_at ends_by finished_at created_at updated_at"
    organiser = _person(tournament.organiser)
    return {
        **{name: getattr(tournament, name) for name in f"{plain} {times}".split()},
        "name": wording.name_of(tournament),
        "organiser": organiser if organiser["user_id"] else None,
        "club": tournament.club_id,
        "visibility": "public" if tournament.visibility == "public" else "private",
        "match": tournament.match_settings,
        "cancel_reason": tournament.cancel_reason or None,
        "player_count": size,
        "max_players": MAX_PLAYERS[tournament.format],
        "moves_a_day": lengths.moves_a_day(tournament.settings, at_once, tournament.rounds),
    }


def _own(tournament: Tournament, user: User | None, entry: Entry | None, role: str | None) -> Json:
    may_manage = user is not None and access.may_manage(tournament, user, role)
    is_in = entry is not None and entry.status == "playing"
    code = tournament.join_code if may_manage or is_in else None
    return {
        "you": entry and entry.status,
        "may_manage": may_manage,
        "join_code": code,
        "join_url": code and f"{settings.BASE_URL}/tournaments/join/{code}",
    }


def _people(users: Sequence[User | None], tournament: Tournament) -> list[Json]:
    """Names the users, but for a child who has left the club: its newer members are strangers."""
    children = {user.id for user in users if user and user.is_child}
    members = User.objects.filter(memberships__club=tournament.club_id).values_list("id", flat=True)
    gone = children and children - set(members.filter(pk__in=children))
    return [_person(None if user and user.id in gone else user) for user in users]


def _person(user: User | None) -> Json:
    user = user if user and meeting_policy.may_play(user) else None
    return {
        "user_id": user and user.id,
        "username": user and user.username,
        "animal": user and user.animal,
        "is_bot": bool(user and user.is_bot),
    }
