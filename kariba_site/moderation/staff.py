"""Appointing moderators, and saying who may act on a person, a match, a club or a tournament."""

from uuid import UUID

from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.db import transaction

from accounts.lib.errors import Refusal
from accounts.models import User
from games.tournaments.models import Tournament
from kariba_site.moderation import audit, conflicts
from kariba_site.moderation.conflicts import Conflict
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
    """Grants or takes away rights. No conflict bars it, or a moderator could shelter in a match."""
    if not by.is_superuser or user.is_superuser:
        raise Refusal("forbidden", "Only an operator grants rights, and not to another operator.")
    if moderator and user.is_child:
        raise Refusal("forbidden", "A child cannot be a moderator.")
    user.is_staff = moderator
    user.save(update_fields=["is_staff"])
    (user.groups.add if moderator else user.groups.remove)(moderators())
    audit.record(by, "appoint" if moderator else "dismiss", reason, user=user)


def objection(by: User, user: User | None = None, match_id: UUID | None = None) -> str | None:
    """Why `by` may not act on this person, or on what happened in this match.

    A conflict gives way if nobody has a lesser one. But nobody ever acts on themselves, and only
    an operator on staff.
    """
    if user == by:
        return conflicts.WORDS[Conflict.ONESELF]
    if user and conflicts.outranks(user, by):
        return conflicts.WORDS[Conflict.ON_STAFF]
    others = conflicts.colleagues(by)
    if user and user.is_staff:
        others = others.filter(is_superuser=True)
    return conflicts.objection(by, lambda each: conflicts.with_person(each, user, match_id), others)


def match_objection(by: User, match_id: UUID) -> str | None:
    """Why `by` should leave this match to someone else."""
    others = conflicts.colleagues(by)
    return conflicts.objection(by, lambda each: conflicts.with_match(each, match_id), others)


def club_objection(by: User, club_id: UUID) -> str | None:
    """Why `by` should leave this club to someone else."""
    others = conflicts.colleagues(by)
    return conflicts.objection(by, lambda each: conflicts.with_club(each, club_id), others)


def tournament_objection(by: User, tournament: Tournament) -> str | None:
    """Why `by` should leave this tournament to someone else."""
    others = conflicts.colleagues(by)
    return conflicts.objection(by, lambda each: conflicts.with_tournament(each, tournament), others)


def require_impartial(by: User, user: User | None = None, match_id: UUID | None = None) -> None:
    refuse_if(objection(by, user, match_id))


def refuse_if(objection: str | None) -> None:
    if objection:
        raise Refusal("forbidden", f"{objection} Leave it to someone else.")
