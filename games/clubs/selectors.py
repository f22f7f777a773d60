"""Reading clubs: the views and lists that the API and the pages share."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, get_args
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import blocks
from accounts.lib.errors import Refusal
from accounts.models import User
from games import club_access, meeting_policy, selectors
from games.club_access import ClubId
from games.clubs import limits
from games.clubs import standings as counting
from games.clubs.models import ORGANISER, TEXTS, Bar, Club, Membership
from games.engine.payloads import Json
from games.engine.state import Status
from games.models import Departure, Match, Seat
from games.notifications.models import Notification
from games.people import who
from games.store import join_codes
from games.wording import clubs as wording


def on_offer() -> QuerySet[Club]:
    """The clubs that an outsider may find or join: open, with an organiser who is not withheld."""
    organisers = _shown_members().filter(club=OuterRef("pk"), role=ORGANISER)
    return Club.objects.filter(Exists(organisers), closed_at=None)


def public(user: User) -> QuerySet[Club]:
    """Lists the public clubs, oldest first."""
    return for_view(_open_to(user), user).order_by("created_at", "id")


def _open_to(user: User) -> QuerySet[Club]:
    """The public clubs. A child has none, and a withheld name hides a club."""
    if user.is_child:
        return Club.objects.none()
    return meeting_policy.without_withheld(on_offer().filter(visibility="public"), "name_by")


def of(user: User) -> QuerySet[Club]:
    """Lists the user's clubs, oldest first."""
    clubs = Club.objects.filter(pk__in=club_access.clubs_of(user))
    return for_view(clubs, user).order_by("created_at", "id")


def names_among(user: User, club_ids: Collection[UUID]) -> dict[UUID | None, str]:
    """Names those of the clubs that the user is in."""
    clubs = Club.objects.filter(pk__in=club_ids, memberships__user=user).select_related("name_by")
    return {club.id: wording.text_of(club, "name") for club in clubs}


def visible_among(user: User, club_ids: Collection[UUID]) -> set[UUID]:
    """Keeps those of the clubs that are the user's own, or public."""
    own = user.memberships.filter(club__in=club_ids).values_list("club", flat=True)
    left = set(club_ids).difference(own)
    still_open = _open_to(user).filter(pk__in=left).values_list("pk", flat=True) if left else ()
    return {*own, *still_open}


def club_for(user: User, club_id: ClubId) -> Club:
    """Gives one of the user's clubs, or a public one. Any other is refused as not found."""
    club = for_view(Club.objects.filter(pk=club_id), user).first()
    if club is None:
        raise club_access.no_such_club()
    if vars(club)["role"] is None:
        _require_open(user, club_id)
    return club


def require_visible(user: User, club_id: ClubId) -> str | None:
    """Refuses all but the user's own clubs and public ones. Gives their role, if they have one."""
    if (role := club_access.role_in(user, club_id)) is None:
        _require_open(user, club_id)
    return role


def _require_open(user: User, club_id: ClubId) -> None:
    if not _open_to(user).filter(pk=club_id).exists():
        raise club_access.no_such_club()


def require_organiser(user: User, club_id: ClubId) -> None:
    """Refuses anyone else: as not found if they may not even see the club."""
    if require_visible(user, club_id) != ORGANISER:
        raise Refusal("forbidden", _("Only the club's organisers can do this."))


def by_code(code: str, user: User | None = None) -> Club:
    """Gives the club that a join code opens."""
    found = for_view(on_offer().filter(join_code=join_codes.tidy(code)), user).first()
    if found is None:
        raise Refusal("not_found", _("No club has this code."))
    if user and user.is_child and not vars(found)["role"]:  # its words are strangers'
        raise Refusal("forbidden", _("Show this link to your parent, who can let you in."))
    return found


def is_full(club: Club) -> bool:
    return club.memberships.count() >= limits.MEMBERS


def for_view(clubs: QuerySet[Club], user: User | None) -> QuerySet[Club]:
    """Fetches what `view` needs: each club's authors, `member_count`, and the user's `role`."""
    members = _shown_members().filter(club=OuterRef("pk")).order_by().values("club")
    own = Membership.objects.filter(club=OuterRef("pk"), user=user)
    return clubs.select_related(*(f"{text}_by" for text in TEXTS)).annotate(
        member_count=Coalesce(Subquery(members.annotate(n=Count("id")).values("n")), Value(0)),
        role=Subquery(own.values("role")),
    )


def view(club: Club, user: User | None) -> Json:
    """Gives a club as the user may see it. The notice is for members, the code for organisers."""
    row: Any = club
    if not hasattr(row, "role"):  # it was not fetched `for_view`
        row = for_view(Club.objects.filter(pk=club.pk), user).get()
    code = row.join_code if row.role == ORGANISER else None
    shown = texts(row)
    return {
        "id": row.id,
        **shown,
        "notice": shown["notice"] if row.role else "",
        "visibility": row.visibility,
        "created_at": row.created_at,
        "member_count": row.member_count,
        "role": row.role,
        "join_code": code,
        "join_url": code and f"{settings.BASE_URL}/clubs/join/{code}",
    }


def view_for(user: User, club_id: ClubId) -> Json:
    return view(club_for(user, club_id), user)


def texts(club: Club) -> dict[str, str]:
    """Gives a club's name, about and notice, without what a withheld person wrote."""
    return {text: wording.text_of(club, text) for text in TEXTS}


def members(user: User, club_id: ClubId) -> QuerySet[Membership]:
    """Lists a club's members: organisers first, then by name."""
    require_visible(user, club_id)
    found = _shown_members().filter(club__pk=club_id).select_related("user")
    return found.annotate(key=F("user__username_key")).order_by("-role", "key")


def member_view(membership: Membership) -> Json:
    return {**who(membership.user), "role": membership.role, "joined_at": membership.joined_at}


def bars(user: User, club_id: ClubId) -> QuerySet[Bar]:
    """Lists, for an organiser, those whom the club has barred, latest first."""
    require_organiser(user, club_id)
    found = Bar.objects.filter(club_id=club_id, user__is_active=True).select_related("user")
    return meeting_policy.without_withheld(found).order_by("-created_at", "id")


def bar_view(bar: Bar) -> Json:
    return {**who(bar.user), "at": bar.created_at}


def matches(
    user: User, club_id: ClubId, status: str | Sequence[str] | None = None
) -> QuerySet[Match]:
    """Lists a club's matches for a member, newest first: finished ones by their end.

    An open table is left out if a block, a removal or a sanction keeps the user from it.
    """
    if require_visible(user, club_id) is None:
        raise Refusal("forbidden", _("Only the club's members can see its matches."))
    wanted = {status} if isinstance(status, str) and status else set(status or get_args(Status))
    found = Match.objects.filter(club_id=club_id)
    found = found.filter(status__in=sorted(wanted)) if status else found
    own = Seat.objects.filter(match=OuterRef("pk"), user=user)
    found = found.filter(~meeting_policy.children_outside_club() | Exists(own))
    if wanted <= {"waiting", "active"}:  # or SQLite walks all past matches, to spare a sort
        found = Match.objects.filter(pk__in=found.values("pk"))
    if wanted - {"active", "finished"}:
        removed = Departure.objects.filter(match=OuterRef("pk"), user=user, removed=True)
        kept_away = meeting_policy.shuts_out(user) | Exists(removed)
        found = found.exclude(kept_away, ~Exists(own), status="waiting")
        never_began = Q(status="waiting") | Q(status="aborted", turn=1)
        found = found.exclude(meeting_policy.withheld_offers(user), never_began)
    newest = "-finished_at" if wanted == {"finished"} else "-created_at"
    return selectors.with_seats(found).order_by(newest, "id")


def standings(user: User, club_id: ClubId, since: datetime | None = None) -> list[Json]:
    """Gives a row, best first, to all who played a club match that finished at or after `since`.

    Whoever may not be named keeps a row with no name, so that nobody else's row changes: someone
    erased or withheld, and a child who is not in the club any more.
    """
    require_visible(user, club_id)
    rows = counting.table(UUID(str(club_id)), since)
    players = User.objects.filter(pk__in=[row.player for row in rows], is_active=True)
    in_club = Q(pk__in=Membership.objects.filter(club_id=club_id).values("user"))
    players = players.filter(Q(guardian=None) | in_club)
    players = players.only("username", "chosen_animal", "is_bot", "suspended_until")  # of hundreds
    named = {each.id: each for each in players if not meeting_policy.is_withheld(each)}
    return [
        {
            "rank": row.rank,
            **who(named.get(row.player)),
            "points": row.points,
            "played": row.played,
            "opponents_points": row.opponents_points,
            "cards": row.cards,
        }
        for row in rows
    ]


def hearers_of_notice(club: Club, author: User) -> list[UUID]:
    """The members to tell of a new notice: not those who have yet to read of today's last.

    A child is sent no words but its friends', so it finds the notice on the club's page alone.
    """
    told = Notification.objects.filter(club=club, type="club_notice")
    unread = told.filter(read=False, at__gt=timezone.now() - timedelta(days=1))
    adults = club.memberships.filter(user__guardian=None).exclude(user__in=unread.values("user"))
    hearers = adults.exclude(user__in=blocks.kept_apart_from(author))
    return list(hearers.values_list("user", flat=True))


def _shown_members() -> QuerySet[Membership]:
    return meeting_policy.without_withheld(Membership.objects.filter(user__is_active=True))
