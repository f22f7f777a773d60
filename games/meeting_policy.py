"""Who may meet, see or talk to whom. Whatever offers, lists or counts a person asks here.

A suspended or banned person is withheld from everyone. That is decided at each reading and deletes
nothing, so it holds from the moment of the sanction, and ends with it.

A child meets only its friends and the members of its clubs, and talks only with friends. That holds
in both directions, and for every pair at a table. Among adults it costs no query.
"""

from collections.abc import Collection
from itertools import combinations
from typing import TypeVar

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import blocks, friends, preferences, restrictions
from accounts.lib.errors import Refusal
from accounts.models import Block, User
from games import club_access
from games.engine.rules import CREATOR
from games.engine.settings import Settings
from games.models import Departure, Match, Seat
from games.store.table import Table

M = TypeVar("M", bound=Model)  # chat's `Message` and the like, which live a layer above


def is_withheld(user: User | None) -> bool:
    """Says whether a sanction keeps the user from being shown or offered to others."""
    return user is not None and restrictions.applies(user, "suspended")


def are_all_withheld(opponents: Collection[User]) -> bool:
    """Says whether a rematch has nobody to invite. One against bots alone needs nobody."""
    return bool(opponents) and all(map(is_withheld, opponents))


def withheld(person: str) -> Q:
    """Picks out the rows whose field `person` is someone withheld."""
    return restrictions.applies_to(person, "suspended")


def without_withheld(rows: QuerySet[M], person: str = "user") -> QuerySet[M]:
    return rows.exclude(withheld(person))


def withheld_seats(match: str = "pk") -> QuerySet[Seat]:
    """A subquery for the seats of withheld people, in the match that the outer field names."""
    return Seat.objects.filter(withheld("user"), match=OuterRef(match))


def is_withheld_offer(table: Table, viewer: User | None = None) -> bool:
    """Says whether a withheld host offered this match, and the viewer has not taken it up."""
    if table.state.game is not None or not is_withheld(table.seats[CREATOR].user):
        return False
    seat = None if viewer is None else table.seat_of(viewer)
    return seat is None or table.state.seats[seat].status == "invited"


def withheld_offers(viewer: User, match: str = "pk") -> Q:
    """Picks out the rows about a match whose host is withheld, and which the viewer has not joined.

    `match` is the field that holds the match's id.
    """
    joined = Seat.objects.filter(match=OuterRef(match), user=viewer).exclude(status="invited")
    return Q(has_withheld_host(match), ~Exists(joined))


def has_withheld_host(match: str = "pk") -> Exists:
    return Exists(withheld_seats(match).filter(number=CREATOR))


def on_offer() -> QuerySet[Match]:
    """The matches that a join code opens: those that wait, unless their host is withheld."""
    return Match.objects.filter(~has_withheld_host(), status="waiting")


def may_play(user: User) -> bool:
    """Says whether the user may have a seat at all, whoever else is there."""
    return user.is_active and not is_withheld(user)


def bot_objection(table: Table, guest: User) -> str:
    """Says why the rules for bots' accounts forbid this invitation, or gives ""."""
    if guest.is_bot and table.state.settings.rated:
        return _("A rated match has no bots.")
    host = table.seats[CREATOR].user
    if host and host.is_bot and not guest.is_bot:
        return _("A bot cannot invite people. They invite it.")
    return ""


def require_may_walk_in(table: Table, user: User) -> None:
    """Keeps people and bots' accounts apart where `user` has neither an invitation nor the code."""
    if any(seat.user and seat.user.is_bot != user.is_bot for seat in table.seats):
        raise Refusal("forbidden", _("People and bots meet only by an invitation or a code."))


def require_no_bot_if_rated(table: Table, user: User) -> None:
    """Refuses a bot's account. It locks the user, who may be turning into a bot just now."""
    if table.state.settings.rated and User.objects.locked(user).is_bot:
        raise Refusal("forbidden", _("A rated match has no bots."))


def may_meet(one: User, other: User) -> bool:
    """Says whether the rule for children lets these two find each other, and sit together."""
    if one == other or not (one.is_child or other.is_child):
        return True
    return User.objects.filter(_circle_of(one), pk=other.pk).exists()


def _circle_of(user: User) -> Q:
    """Picks out the user's friends and fellow club members."""
    return Q(pk__in=friends.of(user)) | Q(pk__in=club_access.fellow_members(user))


def knows_of(user: User, other: User) -> bool:
    """Says whether the user may be shown `other` by name. If not, nobody seems to have it.

    Whoever is asked to be a child's friend may see who is asking.
    """
    if may_meet(user, other):
        return True
    return not user.is_child and friends.status_between(user, other) == friends.RECEIVED


def has_met(user: User, other: User) -> bool:
    """Says whether the user may name `other` to keep them away: to block, report or part.

    A child may name any adult for that, and be named by whoever has had to do with it.
    """
    return (
        (user.is_child and not other.is_child)
        or may_meet(user, other)
        or user.friendships.filter(other=other).exists()
        or user.blocks.filter(blocked=other).exists()
        or other.seats.filter(match__seats__user=user).exists()
    )


def guardian_knows_of(child: User, other: User) -> bool:
    """Says whether the child's guardian may name `other`, a child too, to make the two friends.

    Two families that have not met come to this by their guardians becoming friends.
    """
    guardian = child.guardian
    if guardian is None or other.guardian is None:
        return False
    knows_the_family = may_meet(guardian, other) or friends.are_friends(guardian, other.guardian)
    return knows_the_family or has_met(child, other)


def may_reach_a_child(table: Table, seat: int) -> bool:
    """Says whether a child who is no friend of this seat's holder may come to see the match."""
    if table.match.club_id or (user := table.seats[seat].user) is None:
        return True
    children = User.objects.filter(pk__in=club_access.fellow_members(user), guardian__isnull=False)
    return suits_children(table.state.settings) and children.exists()


def suits_children(settings: Settings) -> bool:
    return settings.visibility != "public" and not settings.rated


def fits_in(table: Table, user: User | None) -> bool:
    """Says whether the rule for children lets the user sit with everyone there, guests too.

    None is someone who is not signed in, and so a stranger to all.
    """
    people = [seat.user for seat in table.seats if seat.user]
    if user is None:
        return not any(each.is_child for each in people)
    if user.is_child and not suits_children(table.state.settings):
        return False
    return all(may_meet(user, each) for each in people)


def hosts_child_and_stranger(table: Table, guest: User) -> tuple[User, User] | None:
    """Finds a child of the host's, and someone whom it may not meet, if the guest is either."""
    if not suits_children(table.state.settings):
        return None
    host_id, seated = table.seats[CREATOR].user_id, [seat.user for seat in table.seats if seat.user]
    pairs = (pair for each in seated for pair in ((guest, each), (each, guest)))
    return next((it for it in pairs if it[0].guardian_id == host_id and not may_meet(*it)), None)


def estranged_seat(table: Table) -> int | None:
    """Finds a seat to free, because a child there has lost a friend or a club since it sat down.

    Of such a pair, the later seat goes, so the host stays.
    """
    seated = [(seat.number, seat.user) for seat in table.seats if seat.user]
    pairs = combinations(seated, 2)
    return next((number for (_n, one), (number, other) in pairs if not may_meet(one, other)), None)


def children_outside_club() -> Exists:
    """Says of a club's match whether it seats a child who has left the club, and is not shown."""
    stays = club_access.memberships(user=OuterRef("user"), club=OuterRef(OuterRef("club")))
    seats = Seat.objects.filter(match=OuterRef("pk"), user__guardian__isnull=False)
    return Exists(seats.filter(~Exists(stays)))


def shown_to(user: User, people: QuerySet[User]) -> QuerySet[User]:
    """Keeps the others who may be named to the user as someone to meet."""
    there = people.filter(is_active=True).exclude(suspended_until__gt=timezone.now())
    there = there.filter(_circle_of(user) if user.is_child else Q(guardian=None) | _circle_of(user))
    return there.exclude(pk=user.pk).exclude(pk__in=user.blocks.values("blocked"))


def invitable_by(user: User, people: QuerySet[User]) -> QuerySet[User]:
    """Keeps those who take the user's invitations. A block and "friends only" look the same."""
    choosy = Q(preferences__has_key="contact", preferences__contact="friends")
    willing = shown_to(user, people).filter(~choosy | Q(pk__in=friends.of(user)))
    return willing.exclude(pk__in=Block.objects.filter(blocked=user).values("blocker"))


def is_open_to(user: User | None, other: User | None) -> bool:
    """Says whether the user's choice of "friends only", if they made it, lets `other` through."""
    if user is None or not preferences.friends_only(user):
        return True
    return other is not None and friends.are_friends(user, other)


def is_outsider(match: Match, user: User) -> bool:
    """Says whether the match is a club's, and the user is not in that club."""
    return match.club_id is not None and club_access.role_in(user, match.club_id) is None


def may_be_invited(table: Table, guest: User) -> bool:
    if is_outsider(table.match, guest) or not fits_in(table, guest):
        return False
    if not is_open_to(guest, table.seats[CREATOR].user):
        return False
    if bot_objection(table, guest):
        return False
    return may_play(guest) and not is_blocked_at(table, guest)


def may_join(table: Table, user: User) -> bool:
    """Says whether the user may sit down. Whoever was removed needs a new invitation first."""
    if not may_play(user) or is_withheld_offer(table) or is_blocked_at(table, user):
        return False
    if is_outsider(table.match, user) or not fits_in(table, user):
        return False
    if not table.may_have_departures:
        return True
    return not Departure.objects.filter(match=table.match, user=user, removed=True).exists()


def shuts_out(user: User) -> Exists:
    """Says of a match whether a block keeps the user from it."""
    return Exists(Seat.objects.filter(match=OuterRef("pk"), user__in=blocks.kept_apart_from(user)))


def joinable_by(user: User, matches: QuerySet[Match]) -> QuerySet[Match]:
    """Keeps the matches that may be offered to the user, in the lobby and by `find`."""
    removed = Departure.objects.filter(match=OuterRef("pk"), user=user, removed=True)
    fitting = matches.filter(~Exists(removed), ~shuts_out(user), ~Exists(withheld_seats()))
    unlike = Seat.objects.filter(match=OuterRef("pk"), user__is_bot=not user.is_bot)
    fitting = fitting.filter(~Exists(unlike))  # see `require_may_walk_in`
    return fitting if may_play(user) and not user.is_child else matches.none()


def watchable_by(user: User, matches: QuerySet[Match]) -> QuerySet[Match]:
    """Keeps the matches that may be offered to the user to watch. A child is offered none."""
    if user.is_child:
        return matches.none()
    return matches.filter(~shuts_out(user), ~Exists(withheld_seats()))


def require_may_talk(user: User) -> None:
    restrictions.require_not(user, "muted")


def shown(messages: QuerySet[M]) -> QuerySet[M]:
    """Drops the messages that nobody may read: hidden ones, and those of closed accounts."""
    return messages.filter(hidden=False, author__is_active=True)


def heard_by(reader: User, messages: QuerySet[M]) -> QuerySet[M]:
    """Drops the messages that are kept from this reader, though a report may still copy them."""
    heard = Q(author=reader) | Q(author__in=friends.of(reader))
    if not (reader.is_child or preferences.friends_only(reader)):
        heard |= Q(author__guardian=None)
    messages = messages.filter(heard)
    return without_withheld(messages, "author").exclude(author__in=blocks.kept_apart_from(reader))


def is_blocked_at(table: Table, user: User) -> bool:
    return blocks.stands_between(user, (seat.user_id for seat in table.seats))
