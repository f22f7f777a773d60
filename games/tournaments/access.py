"""Who may see a tournament, run it, or play in it. `games.access` has who may watch its matches."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games import club_access, meeting_policy
from games.tournaments.models import Entry, Tournament
from games.tournaments.store import no_such_tournament


def own(user: User) -> Q:
    """Picks out the tournaments that the user organises, plays or played in, or is invited to."""
    return Q(pk__in=_entries(user).values("tournament")) | Q(pk__in=user.organised.values("pk"))


def on_offer() -> Q:
    """Leaves out what a withheld organiser has open, which only its players still see."""
    return ~Q(meeting_policy.withheld("organiser"), status="open")


def visible_to(user: User) -> QuerySet[Tournament]:
    """A club's tournaments are for its members alone, and a child sees no others."""
    in_reach = Q(club__in=club_access.clubs_of(user))
    if not user.is_child:
        in_reach |= ~Q(visibility="club")
    return Tournament.objects.filter(in_reach, (on_offer() & ~Q(visibility="private")) | own(user))


def may_see(tournament: Tournament, user: User) -> bool:
    """`visible_to` for a tournament that is at hand, which spares its pages that large query."""
    if tournament.visibility == "club":
        if club_access.role_in(user, tournament.club_id) is None:
            return False
    elif user.is_child:
        return False
    if tournament.visibility != "private" and (
        tournament.status != "open" or is_offered(tournament)
    ):
        return True
    return (
        tournament.organiser_id == user.id or _entries(user).filter(tournament=tournament).exists()
    )


def require_visible(tournament: Tournament, user: User) -> None:
    if not may_see(tournament, user):
        raise no_such_tournament()


def is_offered(tournament: Tournament) -> bool:
    return not meeting_policy.is_withheld(tournament.organiser)


def may_manage(tournament: Tournament, user: User, club_role: str | None) -> bool:
    """Says whether the user is its organiser, or one of its club's."""
    if tournament.visibility == "club":
        return club_role == "organiser" or bool(club_role and tournament.organiser_id == user.id)
    return tournament.organiser_id == user.id


def require_organiser(tournament: Tournament, user: User) -> None:
    require_visible(tournament, user)
    if not may_manage(tournament, user, club_access.role_in(user, tournament.club_id)):
        raise Refusal("forbidden", _("Only the tournament's organiser can do this."))


def objection(tournament: Tournament, user: User) -> str:
    """Says why the user may not play in the tournament, or gives "". It takes no query."""
    if not meeting_policy.may_play(user):
        return _("You cannot join this tournament.")
    if user.is_bot and not tournament.bots:
        return _("This tournament is closed to bots.")
    if user.is_child and (tournament.visibility != "club" or tournament.match_settings["rated"]):
        return _("A child's account plays only in its clubs' unrated tournaments.")
    return ""


def able_to_play(tournament: Tournament, numbers: Sequence[int] | None = None) -> list[Entry]:
    """The entries that may be seated now, with their users: of all, or of those with `numbers`."""
    playing = tournament.entries.filter(status="playing").select_related("user").order_by("id")
    if numbers is not None:
        playing = playing.filter(number__in=numbers)
    if tournament.club_id:
        playing = playing.filter(user__memberships__club=tournament.club_id)
    return [each for each in playing if each.user and not objection(tournament, each.user)]


def _entries(user: User) -> QuerySet[Entry]:
    """The user's entries, but for those that an organiser removed before the start."""
    return user.tournament_entries.exclude(status="removed", number=None)
