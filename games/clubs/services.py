"""Founding, joining, running and closing a club. Asking for what holds already changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import regex
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import children
from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import club_access, meeting_policy
from games.club_access import ClubId
from games.clubs import aftermath, limits, models, roster, selectors
from games.clubs.models import MEMBER, ORGANISER, Bar, Club, Membership
from games.services.invitations import refuse_name
from games.store import join_codes

_VISIBLE = regex.compile(r"(?![\p{Default_Ignorable_Code_Point}\u2800])[\p{L}\p{N}\p{P}\p{S}]")
_REORDERS = regex.compile(r"[\u2028-\u202e\u2066-\u2069]")  # the words around it, in a mail too


@transaction.atomic
def create(user: User, name: str, about: str = "", visibility: str = "private") -> Club:
    """Founds a club, with the user as its first organiser."""
    children.require_not_child(user)
    checks.choice("visibility", visibility, models.VISIBILITIES)
    club = Club(visibility=visibility, join_code=_unused_code())
    _write(club, user, name=name, about=about)
    club.save(force_insert=True)
    roster.add(club, user, ORGANISER)
    return club


def change(
    user: User,
    club_id: ClubId,
    *,
    name: str | None = None,
    about: str | None = None,
    notice: str | None = None,
    visibility: str | None = None,
) -> Club:
    """Changes what is given. The members are told of a new notice; an empty one unpins it."""
    with _run_by(user, club_id) as club:
        written = _write(club, user, name=name, about=about, notice=notice)
        if visibility is not None:
            checks.choice("visibility", visibility, models.VISIBILITIES)
            has_child = club.memberships.filter(user__guardian__isnull=False).exists()
            if visibility == "public" and has_child:
                message = _("A club with a child in it cannot be public.")
                raise invalid("visibility", "has_child", message)
            club.visibility = visibility
        club.save()
        if "notice" in written and club.notice:
            roster.tell(club, "club_notice", selectors.hearers_of_notice(club, user), user)
    return club


def replace_code(user: User, club_id: ClubId) -> Club:
    with _run_by(user, club_id) as club:
        club.join_code = _unused_code()
        club.save(update_fields=["join_code"])
    return club


def close(user: User, club_id: ClubId) -> None:
    with _run_by(user, club_id) as club:
        roster.close(club, user)
    aftermath.club_closed(club.id)


def join(user: User, club_id: ClubId, code: str = "") -> Club:
    """Makes the user a member. A private club needs its `code`."""
    with roster.locked(club_id) as club:
        _require_way_in(user, club, code)
        if club_access.role_in(user, club.id) is None:
            children.require_not_child(user)
            roster.add(club, user)
    return club


def leave(user: User, club_id: ClubId) -> Club:
    """Ends the user's membership. The last organiser hands over, or else the club closes."""
    with roster.locked(club_id) as club:
        selectors.require_visible(user, club.id)
        roster.drop(club, user)
    _follow_departure(club, user)
    return club


def admit_child(guardian: User, child: User, club_id: ClubId, code: str = "") -> Club:
    """Puts a child in a private club, of which its guardian is a member or has the `code`."""
    _require_guardian(guardian, child)
    with roster.locked(club_id) as club:
        _require_way_in(guardian, club, code)
        if club.visibility != "private":
            raise invalid("club", "public", _("A child can be only in a private club."))
        if roster.is_barred(club, guardian):
            message = _("%(name)s cannot join this club.") % {"name": child.username}
            raise Refusal("forbidden", message)
        if roster.add(club, child):
            roster.tell(club, "club_admitted", [child.id], guardian)
    return club


def withdraw_child(guardian: User, child: User, club_id: ClubId) -> None:
    _require_guardian(guardian, child)
    with roster.locked(club_id) as club:
        if club_access.role_in(child, club.id) is None:
            selectors.require_visible(guardian, club.id)
        if roster.drop(club, child):
            roster.tell(club, "club_removed", [child.id], guardian)
    _follow_departure(club, child)


def remove(user: User, club_id: ClubId, username: str) -> None:
    """Puts a member out. Unless they are barred too, they may come back as anyone may."""
    with _run_by(user, club_id) as club:
        other = _named(club, username)
        _put_out(club, user, other)
    _follow_departure(club, other)


def bar(user: User, club_id: ClubId, username: str) -> None:
    """Keeps someone from joining, and puts them out if they are in."""
    with _run_by(user, club_id) as club:
        other = _named(club, username)
        _put_out(club, user, other)
        if not roster.is_barred(club, other):
            if club.bars.count() >= limits.BARS:
                message = _("A club may bar %(most)d people. Lift a bar first.")
                raise invalid("username", "too_many", message % {"most": limits.BARS})
            Bar.objects.create(club=club, user=other)
    _follow_departure(club, other)


def unbar(user: User, club_id: ClubId, username: str) -> None:
    with _run_by(user, club_id) as club:
        club.bars.filter(user=_named(club, username)).delete()


def appoint(user: User, club_id: ClubId, username: str) -> None:
    """Makes a member an organiser too."""
    with _run_by(user, club_id) as club:
        membership = _membership(club, other := _named(club, username))
        if other.is_child or not meeting_policy.may_play(other):
            message = _("%(name)s cannot be an organiser.") % {"name": other.username}
            raise invalid("username", "unfit", message)
        if membership.role != ORGANISER:
            roster.appoint(club, membership, user)


def dismiss(user: User, club_id: ClubId, username: str) -> None:
    """Makes an organiser a plain member: oneself, or one who joined later."""
    if User.objects.named(username) == user:
        step_down(user, club_id)
        return
    with _run_by(user, club_id) as club:
        membership = _membership(club, _named(club, username))
        _require_seniority(club, user, membership)
        if membership.role == ORGANISER:
            club.memberships.filter(pk=membership.pk).update(role=MEMBER)
            roster.tell(club, "club_dismissed", [membership.user_id], user)


def step_down(user: User, club_id: ClubId) -> None:
    with roster.locked(club_id) as club:
        selectors.require_visible(user, club.id)
        if club_access.role_in(user, club.id) != ORGANISER:
            return
        if not roster.lasting(club).filter(role=ORGANISER).exclude(user=user).exists():
            message = _("A club needs an organiser. Appoint another one first.")
            raise invalid("username", "last_organiser", message)
        club.memberships.filter(user=user).update(role=MEMBER)


def close_by_moderator(club_id: ClubId, reason: str = "") -> Club:
    """Closes the club. All its members hear of it, and its organisers read the `reason`."""
    with roster.locked(club_id) as club:
        roster.close(club, by_moderator=True, reason=reason)
    transaction.on_commit(lambda: aftermath.club_closed(club.id))  # the caller may hold the lock
    return club


def clear_by_moderator(club_id: ClubId) -> Club:
    """Deletes a club's about and notice."""
    with roster.locked(club_id) as club:
        club.about, club.about_by, club.notice, club.notice_by = "", None, "", None
        club.save()
    return club


def rename_by_moderator(club_id: ClubId, reason: str = "") -> Club:
    """Gives the club a neutral name, and asks its organisers for a better one."""
    with roster.locked(club_id) as club:
        club.name, club.name_by = club.neutral_name, None
        club.save(update_fields=["name", "name_by"])
        organisers = club.memberships.filter(role=ORGANISER).values_list("user", flat=True)
        roster.tell(club, "club_renamed", organisers, reason=reason)
    return club


def replace_banned(user: User) -> None:
    """Finds an organiser for each of the user's clubs that has only banned ones.

    Call it when they are banned, and when their ban ends: they may be the only one who can succeed.
    """
    for club_id in list(user.memberships.values_list("club", flat=True)):
        with suppress(Refusal), roster.locked(club_id) as club:  # it may have closed meanwhile
            roster.keep_an_organiser(club)


@contextmanager
def _run_by(user: User, club_id: ClubId) -> Iterator[Club]:
    with roster.locked(club_id) as club:
        selectors.require_organiser(user, club.id)
        yield club


def _write(club: Club, author: User, **given: str | None) -> list[str]:
    """Puts the given texts on the club, unsaved, and says which of them changed."""
    shown, written = selectors.texts(club), []
    for field, typed in given.items():
        if typed is None:
            continue
        is_name = field == "name"
        text = checks.text(field, typed, models.TEXTS[field], required=is_name, lines=not is_name)
        if text == shown[field]:  # a form sends every field back, even a withheld one
            continue
        if is_name:
            _check_name(text)
        if text:
            meeting_policy.require_may_talk(author)
        setattr(club, field, text)
        setattr(club, f"{field}_by", author if text else None)
        written.append(field)
    return written


def _check_name(name: str) -> None:
    if not _VISIBLE.search(name) or _REORDERS.search(name):
        message = _("A club's name must be one line of characters that can be seen.")
        raise invalid("name", "characters", message)


def _unused_code() -> str:
    """A code with a group more than a match's, so that neither is taken for the other."""
    return join_codes.unused(Club, join_codes.GROUPS + 1)


def _require_guardian(guardian: User, child: User) -> None:
    if child.guardian_id != guardian.id:
        raise Refusal("forbidden", _("A child's clubs are chosen by its guardian."))


def _require_way_in(user: User, club: Club, code: str) -> None:
    has_code = join_codes.same(code, club.join_code)
    if not (has_code and selectors.on_offer().filter(pk=club.pk).exists()):
        selectors.require_visible(user, club.id)


def _named(club: Club, username: str) -> User:
    """Finds someone by name. A child is found only by a club that holds it or has barred it."""
    other = User.objects.named(username)
    if other is None or not other.is_active:
        refuse_name(username, "username")
    if other.is_child and not (
        club_access.role_in(other, club.id) or roster.is_barred(club, other)
    ):
        refuse_name(username, "username")
    return other


def _membership(club: Club, user: User) -> Membership:
    if (membership := club.memberships.filter(user=user).first()) is None:
        message = _("%(name)s is not in this club.") % {"name": user.username}
        raise invalid("username", "not_member", message)
    return membership


def _require_seniority(club: Club, user: User, other: Membership) -> None:
    """Keeps a newly appointed organiser from turning out those who were there first."""
    if other.role != ORGANISER or not roster.lasting(club).filter(pk=other.pk).exists():
        return
    own = _membership(club, user)
    if (other.joined_at, other.pk) < (own.joined_at, own.pk):
        message = _("You cannot do this to an organiser who joined the club before you.")
        raise Refusal("forbidden", message)


def _put_out(club: Club, user: User, other: User) -> None:
    if other == user:
        raise invalid("username", "yourself", _("To get out of the club, leave it."))
    if membership := club.memberships.filter(user=other).first():
        _require_seniority(club, user, membership)
        roster.drop(club, other)
        roster.tell(club, "club_removed", [other.id], user)


def _follow_departure(club: Club, user: User) -> None:
    aftermath.member_left(club.id, user)
    if club.closed_at:
        aftermath.club_closed(club.id)
