"""Asking, accepting and parting, by name or by link, and choosing "friends only".

A request that may not arrive looks sent all the same, so its sender learns of no block.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import blocks, children, friends, preferences
from accounts.friends import FRIEND, RECEIVED, SENT
from accounts.lib.errors import Refusal, invalid
from accounts.models import FriendLink, Friendship, User
from games import meeting_policy
from games.chat import services as chat
from games.notifications import guardians, outbox
from games.notifications.models import ABOUT_FRIENDS, Notification
from games.ratings.selectors import account_named, player_named
from games.services import offer_caps

MAX_FRIENDS = 500
MAX_REQUESTS, MAX_REQUESTS_WHILE_NEW = 100, 50  # sent and unanswered
MAX_REFUSALS = 2  # after which that person's requests stop arriving
TOLD_ONCE_IN = timedelta(days=30)


def ask(user: User, username: str) -> str:
    """Asks someone to be a friend, or accepts their request. Gives how the two stand then."""
    children.require_not_child(user)
    return _approach(user, player_named(username, user), by_link=False)


def ask_for_child(child: User, username: str) -> str:
    """Does `ask` for a child, at its guardian's word.

    The name may be that of a child whom the family knows, whose guardian then answers. Two children
    of one guardian are friends at once.
    """
    other = User.objects.named(username)
    is_known_child = other and meeting_policy.guardian_knows_of(child, other)
    if not (other and is_known_child and meeting_policy.may_play(other)):
        other = player_named(username)
    if other.guardian_id == child.guardian_id:
        _approach(other, child, by_link=False)
    return _approach(child, other, by_link=False)


def end(user: User, username: str) -> None:
    """Withdraws a request, declines one, or parts from a friend. Nobody is told."""
    other = account_named(username, user)
    children.require_not_family(user, other)
    part(user, other)
    _recount_chat(user, other)


@transaction.atomic
def part(user: User, other: User) -> None:
    friends.part(user, other)
    _mark_request_read(user, other)


def choose_contact(user: User, contact: str) -> None:
    """Sets who may invite the user by name, and whose chat they see."""
    preferences.change(user, {"contact": contact})
    chat.recount_for(user)


def link_of(user: User) -> FriendLink:
    """Gives the user's friend link, which is made when it is first wanted."""
    return FriendLink.objects.get_or_create(user=user, defaults={"code": _new_code})[0]


def replace_link(user: User) -> FriendLink:
    values = {"code": _new_code(), "created_at": timezone.now()}
    return FriendLink.objects.update_or_create(user=user, defaults=values)[0]


def url_of(link: FriendLink) -> str:
    return f"{settings.BASE_URL}/befriend/{link.code}"


def link_owner(code: str) -> User:
    links = FriendLink.objects.select_related("user")
    link = links.filter(code=code.lower()).first() if code.isalnum() else None
    if link is None or not meeting_policy.may_play(link.user):
        raise Refusal("not_found", _("This link does not work. Ask your friend for a new one."))
    return link.user


def follow_link(user: User, code: str) -> tuple[User, str]:
    """Makes the user a friend of the link's owner. Gives the owner, and how the two stand.

    For someone whom the owner has declined or parted from, it only sends a request.
    """
    children.require_not_child(user)
    owner = link_owner(code)
    return owner, _approach(user, owner, by_link=True)


def erase(user: User) -> None:
    """Deletes the user's friendships and link, and what others were told of them."""
    Friendship.objects.filter(Q(user=user) | Q(other=user)).delete()
    FriendLink.objects.filter(user=user).delete()
    Notification.objects.filter(actor=user, type__in=ABOUT_FRIENDS).delete()


def _approach(user: User, other: User, *, by_link: bool) -> str:
    if other == user:
        raise invalid("username", "yourself", _("You cannot be your own friend."))
    with transaction.atomic():
        friends.lock(user, other)
        status = friends.status_between(user, other)
        if status == FRIEND:
            return FRIEND
        if user.blocks.filter(blocked=other).exists():
            raise Refusal("forbidden", _("You have blocked this player. Unblock them first."))
        theirs = other.friendships.filter(other=user).first() or Friendship()
        reaches = not blocks.stands_between(user, [other.id])
        if not (reaches and (theirs.status == SENT or (by_link and not theirs.refusals))):
            if status != SENT:
                _request(user, other, arrives=reaches and theirs.refusals < MAX_REFUSALS)
            return SENT
        _require_room(user, other)
        friends.make(user, other)
        _mark_request_read(user, other)
        _tell(other, "friend_added", user)
    _recount_chat(user, other)
    return FRIEND


def _request(user: User, other: User, *, arrives: bool) -> None:
    meeting_policy.require_may_talk(user)  # a request too reaches someone unasked
    if user.is_bot:
        raise Refusal("forbidden", _("A bot cannot send friend requests. It can accept them."))
    _require_room(user)
    most = MAX_REQUESTS_WHILE_NEW if offer_caps.is_new(user) else MAX_REQUESTS
    if user.friendships.filter(status=SENT).count() >= most:
        message = _("You may have %(most)d unanswered friend requests. Withdraw one first.")
        raise invalid("username", "too_many", message % {"most": most})
    friends.set_status(user, other, SENT)
    if arrives:
        friends.set_status(other, user, RECEIVED)
        if not other.is_child:
            _tell(other, "friend_request", user)
        elif other.guardian_id != user.guardian_id:
            guardians.tell_of_request(other)


def _require_room(*people: User) -> None:
    for person in people:
        if friends.of(person).count() >= MAX_FRIENDS:
            message = _("%(name)s has %(most)d friends, and nobody can have more.")
            facts = {"name": person.username, "most": MAX_FRIENDS}
            raise invalid("username", "too_many", message % facts)


def _tell(reader: User, kind: str, actor: User) -> None:
    """Tells the reader, unless they were lately told the same of the same person."""
    earlier = Notification.objects.filter(actor=actor, user=reader, type=kind)
    if not earlier.filter(at__gt=timezone.now() - TOLD_ONCE_IN).exists():
        earlier.delete()
        outbox.tell(reader, kind, actor=actor)


def _mark_request_read(reader: User, asker: User) -> None:
    """Stores that it is read, so that it does not count as new if they ask again."""
    Notification.objects.filter(actor=asker, user=reader, type="friend_request").update(read=True)


def _recount_chat(one: User, other: User) -> None:
    chat.recount_for(one, author=other)
    chat.recount_for(other, author=one)


def _new_code() -> str:
    return secrets.token_hex(10)
