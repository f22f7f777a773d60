"""Appointing moderators, and the conflicts of interest that bar one from acting."""

from uuid import UUID

from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.db import transaction

from accounts.lib.errors import Refusal
from accounts.models import User
from games.models import Seat
from kariba_site.moderation import audit
from kariba_site.moderation.models import Report

PERMISSION = "moderation.moderate"


def moderators() -> Group:
    permission, _ = Permission.objects.get_or_create(
        codename="moderate",
        content_type=ContentType.objects.get_for_model(Report),
        defaults={"name": "Can use the moderation panel"},
    )
    group, _ = Group.objects.get_or_create(name="Moderators")
    group.permissions.add(permission)
    return group


def is_moderator(user: User) -> bool:
    return user.is_staff and user.has_perm(PERMISSION)


@transaction.atomic
def appoint(by: User, user: User, reason: str, *, moderator: bool) -> None:
    if not by.is_superuser or user.is_superuser:
        raise Refusal("forbidden", "Only an operator grants rights, and not to another operator.")
    require_impartial(by, user=user)
    user.is_staff = moderator
    user.save(update_fields=["is_staff"])
    (user.groups.add if moderator else user.groups.remove)(moderators())
    audit.record(by, "appoint" if moderator else "dismiss", reason, user=user)


def objection(by: User, user: User | None = None, match_id: UUID | None = None) -> str | None:
    """Why `by` may not act on this person, or on what happened in this match."""
    if match_id and Seat.objects.filter(match=match_id, user=by).exists():
        return "This is a match of your own."
    if user is None:
        return None
    if user == by:
        return "This is about you."
    if (user.is_staff or user.is_superuser) and not by.is_superuser:
        return "Only an operator acts on staff."
    if Report.objects.filter(reporter=by, about=user.id, closed_at=None).exists():
        return "You have reported this person."
    live = Seat.objects.filter(match__status__in=("waiting", "active"), status="playing")
    if live.filter(user=user, match__in=live.filter(user=by).values("match")).exists():
        return "You are playing this person."
    return None


def match_objection(by: User, match_id: UUID) -> str | None:
    """Why `by` may not act on this match, which means acting on everyone in it."""
    players = User.objects.filter(seats__match=match_id)
    return next(filter(None, (objection(by, player, match_id) for player in players)), None)


def require_impartial(by: User, user: User | None = None, match_id: UUID | None = None) -> None:
    refuse_if(objection(by, user, match_id))


def refuse_if(objection: str | None) -> None:
    if objection:
        raise Refusal("forbidden", f"{objection} Leave it to someone else.")
