"""Creating a tournament, and the next season of one that repeats."""

import uuid
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings as site
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import children, restrictions
from accounts.lib import checks
from accounts.lib.errors import Invalid, invalid
from accounts.models import User
from games import club_access, meeting_policy
from games.engine.payloads import Json, plain
from games.engine.settings import Settings
from games.services import creation
from games.store import join_codes
from games.tournaments import access, lengths, models, notices, store
from games.tournaments.models import LIVE, ROUND_ROBIN, SWISS, Entry, Tournament

MAX_ORGANISED = 20  # that are open or running, for one organiser
FARTHEST_START = timedelta(days=365)
WAIT_FOR_START = timedelta(days=90)  # of one with no `starts_at`, which is then cancelled
BETWEEN_SEASONS = timedelta(weeks=1)
KEPT = (  # from one season to the next
    *("series", "name", "name_by_id", "organiser_id", "by_site", "club_id", "visibility"),
    *("format", "rounds", "repeat", "bots"),
)


@transaction.atomic
def create(
    organiser: User | None,
    name: str,
    format: str,  # noqa: A002 (the API's word)
    *,
    rounds: int | None = None,
    match: Settings | None = None,
    round_seconds: int | None = None,
    club: UUID | None = None,
    visibility: str = "private",
    starts_at: datetime | None = None,
    repeat: bool = False,
    bots: bool = False,
) -> Tournament:
    """Opens a tournament. With no `organiser` it is the site's own, and needs `starts_at`.

    `round_seconds` chooses the clocks, in place of those in `match`. A tournament in a `club` is
    for its members alone, whatever `visibility` says.
    """
    name = checks.text("name", name, models.MAX_NAME_LENGTH)
    checks.choice("format", format, models.FORMATS)
    checks.choice("visibility", visibility, ("private", "public"))
    if match is None:
        match = Settings(turn_seconds=creation.usual_turn())
        round_seconds = usual_round(format, match) if round_seconds is None else round_seconds
    settings = match_settings(match, round_seconds)
    settings = replace(settings, visibility="private") if club else settings
    visibility = "club" if club else visibility
    _check_match(settings, format, bots=bots)
    _check_start(starts_at, required=organiser is None)
    if organiser:
        _check_organiser(organiser, club, visibility)
    first_season = uuid.uuid4()
    tournament = Tournament(
        id=first_season,
        series=first_season,
        name=name,
        name_by=organiser,
        organiser=organiser,
        by_site=organiser is None,
        club_id=club,
        visibility=visibility,
        format=format,
        rounds=_rounds(format, rounds),
        repeat=repeat,
        bots=bots,
    )
    _open(tournament, settings, starts_at)
    _tell_club(tournament, but={organiser.id} if organiser else set())
    return tournament


def usual_round(kind: str, match: Settings) -> int | None:
    """Gives a round's length where no clock is asked for, or None to keep a match's usual clock.

    On that clock a round can last four months, and a Swiss has several. So it gets two weeks for
    each game, or the next length that its settings fit into.
    """
    least = min(match.games * lengths.ROUND_SECONDS["fortnight"], lengths.LONGEST_ROUND)
    limits = (match, site.MIN_TURN_SECONDS, lateness())
    longer = (each for each in (least, *lengths.ROUND_SECONDS.values()) if each >= least)
    fitting = (each for each in longer if lengths.with_clocks_for(each, *limits))
    return next(fitting, None) if kind == SWISS else None


def match_settings(match: Settings, round_seconds: int | None = None) -> Settings:
    """Checks a tournament's match settings. `round_seconds` replaces their clocks."""
    try:
        if round_seconds is None:
            creation.check_settings(match)
            return match
        creation.check_settings(replace(match, turn_seconds=creation.usual_turn()))
    except Invalid as error:
        faults = (each._replace(field=f"match.{each.field}") for each in error.faults)
        raise Invalid(*faults) from None
    checks.between("round_seconds", round_seconds, lengths.SHORTEST_ROUND, lengths.LONGEST_ROUND)
    limits = (site.MIN_TURN_SECONDS, lateness())
    if fitted := lengths.with_clocks_for(round_seconds, match, *limits):
        return fitted
    if lengths.with_clocks_for(round_seconds, replace(match, rated=False), *limits):
        message = _("Rated matches need a longer round. Choose one, or leave them unrated.")
    else:
        message = _("No clock fits these matches into so short a round. Choose a longer one.")
    raise invalid("round_seconds", "too_short", message)


def lateness() -> int:
    """How late a missed turn can be judged with no outage on record: a gap in each heartbeat."""
    return max(lengths.LATENESS, round(2 * site.OUTAGE_SECONDS))


def longest_seconds(settings: Settings, rounds: int) -> int:
    return rounds * lengths.longest_round(settings, lateness())


def open_next_season(last: Tournament) -> None:
    """Opens the season after a locked one that is over, and invites those who stayed to its end.

    A league ends with its club, or else with its organiser's account or a sanction on it.
    """
    organiser = last.organiser
    has_owner = last.by_site or last.club_id or (organiser and meeting_policy.may_play(organiser))
    if not (last.repeat and has_owner):
        return
    season = Tournament(season=last.season + 1, **{name: getattr(last, name) for name in KEPT})
    turn_seconds = max(last.settings.turn_seconds, site.MIN_TURN_SECONDS)
    starts_at = timezone.now() + BETWEEN_SEASONS
    _open(season, replace(last.settings, turn_seconds=turn_seconds), starts_at)
    becomes = {"playing": "invited", "removed": "removed"}
    carried = last.entries.filter(status__in=becomes, user__is_active=True)
    if last.club_id:
        carried = carried.filter(user__memberships__club=last.club_id)
    rows: list[Json] = [
        {"tournament_id": season.id, "user_id": user_id, "status": becomes[status]}
        for user_id, status in carried.order_by("id").values_list("user", "status")
    ]
    store.insert(Entry, rows)
    invited = (row["user_id"] for row in rows if row["status"] == "invited")
    notices.tell(season, "tournament_invited", {each: {} for each in invited})
    _tell_club(season, but={row["user_id"] for row in rows})


def _tell_club(tournament: Tournament, but: set[UUID]) -> None:
    """Tells the members of its club who could join it that it has opened."""
    if tournament.club_id:
        members = User.objects.filter(memberships__club=tournament.club_id)
        able = {each.id for each in members if not access.objection(tournament, each)}
        notices.tell(tournament, "tournament_opened", {each: {} for each in able - but})


def _open(tournament: Tournament, settings: Settings, starts_at: datetime | None) -> None:
    tournament.match_settings = plain(settings)
    tournament.longest_seconds = longest_seconds(settings, tournament.rounds)
    tournament.join_code = join_codes.unused(Tournament)
    tournament.starts_at = starts_at
    tournament.ends_by = starts_at and starts_at + timedelta(seconds=tournament.longest_seconds)
    tournament.due_at = starts_at or tournament.created_at + WAIT_FOR_START
    tournament.save(force_insert=True)


def _rounds(kind: str, rounds: int | None) -> int:
    if kind == SWISS:
        rounds = models.USUAL_ROUNDS if rounds is None else rounds
        checks.between("rounds", rounds, 1, models.MAX_ROUNDS)
        return rounds
    if rounds not in (None, 1):
        raise invalid("rounds", "unfit", _("A round robin has one round: all its matches at once."))
    return 1


def _check_match(settings: Settings, kind: str, *, bots: bool) -> None:
    if kind == ROUND_ROBIN and settings.players != 2:
        raise invalid("match.players", "unfit", _("A round robin is played at two seats."))
    if settings.first_seat is not None:
        raise invalid("match.first_seat", "unfit", _("A tournament shares out the first seats."))
    if bots and settings.rated:
        raise invalid("bots", "rated", _("A rated match has no bots."))


def _check_start(starts_at: datetime | None, *, required: bool) -> None:
    if starts_at is None and required:
        raise invalid("starts_at", "required", _("This field is required."))
    if starts_at and not timedelta() < starts_at - timezone.now() <= FARTHEST_START:
        raise invalid("starts_at", "out_of_range", _("Choose a time within the coming year."))


def _check_organiser(user: User, club: UUID | None, visibility: str) -> None:
    children.require_not_child(user)
    restrictions.require_not(user, "suspended")
    if club:
        club_access.require_organiser(user, club)
    if visibility == "public":  # its name is words for everyone to read
        meeting_policy.require_may_talk(user)
    if User.objects.locked(user).organised.filter(status__in=LIVE).count() >= MAX_ORGANISED:
        message = _("You may organise %(most)d tournaments at a time. Cancel one first.")
        raise invalid("name", "too_many", message % {"most": MAX_ORGANISED})
