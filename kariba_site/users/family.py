"""What a guardian does for a child. Each function takes a child from `children.own_child`."""

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import children, friends
from accounts.lib.errors import Refusal, as_faults_of, invalid
from accounts.models import User
from accounts.services import password_change, sign_in, sign_up
from games.chat import services as chat
from games.club_access import ClubId
from games.clubs import services as clubs
from games.clubs.models import Club
from games.notifications import guardians
from games.services import friendships, lobby
from kariba_site.users import erasure, export_jobs, registration


def prepare_child(guardian: User, username: str, password: str) -> User:
    """Checks a new child and hashes its password, which is too slow for a transaction."""
    children.require_not_child(guardian)
    registration.require_open()
    child = sign_up.prepare_user(username, password)
    child.guardian, child.language = guardian, guardian.language
    child.time_zone = guardian.time_zone
    return child


@transaction.atomic
def save_child(guardian: User, child: User) -> User:
    """Opens a prepared child's account, with its guardian as its first friend."""
    if not User.objects.locked(guardian).is_active:  # an erasure came first
        raise Refusal("forbidden", _("This account is closed."))
    if children.of(guardian).count() >= children.MAX_CHILDREN:
        message = _("You can look after %(most)d children at most.")
        raise invalid("username", "too_many", message % {"most": children.MAX_CHILDREN})
    sign_up.save_user(child)
    friends.make(guardian, child)
    return child


def add_child(guardian: User, username: str, password: str) -> User:
    return save_child(guardian, prepare_child(guardian, username, password))


def add_friend(child: User, username: str) -> str:
    """Asks someone to be the child's friend, or accepts them. Gives how the two stand then."""
    status = friendships.ask_for_child(child, username)
    _settle_requests(child)
    return status


def remove_friend(child: User, username: str) -> None:
    """Withdraws, declines or parts. Their open tables are given up; running matches go on."""
    friendships.end(child, username)
    _settle_requests(child)
    lobby.part_estranged(child)


def let_into_club(child: User, club_id: ClubId, code: str = "") -> Club:
    return clubs.admit_child(_guardian_of(child), child, club_id, code)


def take_out_of_club(child: User, club_id: ClubId) -> None:
    clubs.withdraw_child(_guardian_of(child), child, club_id)
    lobby.part_estranged(child)


def set_password(child: User, new_password: str, password: str, code: str | None = "") -> None:
    """Sets the child's password, and signs it out everywhere. `password` is the guardian's."""
    with as_faults_of("new_password"):
        validate_password(new_password, child)
    _confirm_guardian(child, password, code)
    while not password_change.replace_password(child, new_password):
        child.refresh_from_db()  # the child changed it just now, and the guardian's is to hold


def erase(child: User, password: str, code: str | None = "") -> None:
    _confirm_guardian(child, password, code)
    erasure.erase(child)


def make_ordinary(child: User, password: str, code: str | None = "", invitation: str = "") -> None:
    """Ends the guardianship, for good. The account keeps its friends, clubs and matches.

    Where registering needs an invitation, so does this, or children would be a way round it.
    """
    _confirm_guardian(child, password, code)
    with transaction.atomic():
        if not User.objects.locked(child).is_child:  # a twin of this request came first
            return
        if settings.REGISTRATION == "invite":
            registration.spend_invitation(invitation, "invitation")
        User.objects.filter(pk=child.pk).update(guardian=None)
        guardians.forget(child)
        export_jobs.forget(child)
    child.guardian = None
    chat.recount_for(child)  # it hears everyone at its tables


def _settle_requests(child: User) -> None:
    if not child.friendships.filter(status=friends.RECEIVED).exists():
        guardians.mark_requests_seen(child)


def _confirm_guardian(child: User, password: str, code: str | None) -> None:
    sign_in.confirm_identity(_guardian_of(child), password, code)


def _guardian_of(child: User) -> User:
    if child.guardian is None:
        raise Refusal("not_found", _("You look after no such child."))
    return child.guardian
