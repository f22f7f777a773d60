"""A name that was given up is held for a while, so that nobody can pose as its last owner."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts import names
from accounts.models import ReservedName, User

HELD_FOR = timedelta(days=90)


@transaction.atomic
def reserve(name: str, owner: User | None) -> None:
    now = timezone.now()
    held = {"owner": owner, "until": now + HELD_FOR}
    ReservedName.objects.update_or_create(digest=_digest_of(name), defaults=held)


def claim(name: str, user: User) -> bool:
    """Says whether `user` may have the name, and if so ends its reservation."""
    reserved = ReservedName.objects.filter(digest=_digest_of(name))
    if reserved.filter(until__gt=timezone.now()).exclude(owner=user).exists():
        return False
    reserved.delete()
    return True


def _digest_of(name: str) -> str:
    """Keyed, since a plain digest of a name is easy to guess."""
    return salted_hmac("kariba.name", names.key_of(name), algorithm="sha256").hexdigest()
