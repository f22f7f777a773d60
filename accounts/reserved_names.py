"""Holds a name that was given up for a while, so that nobody can pose as its last owner."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from accounts import names
from accounts.lib.errors import invalid
from accounts.models import ReservedName, User

HELD_FOR = timedelta(days=90)


@transaction.atomic
def reserve(name: str, owner: User | None) -> None:
    now = timezone.now()
    held = {"owner": owner, "until": now + HELD_FOR}
    ReservedName.objects.update_or_create(digest=_digest_of(name), defaults=held)


def held_for(name: str) -> QuerySet[ReservedName]:
    return ReservedName.objects.filter(digest=_digest_of(name))


def claim(name: str, user: User) -> bool:
    """Says whether `user` may have the name, and if so ends its reservation."""
    for reserved in held_for(name):
        if reserved.until > timezone.now() and reserved.owner_id != user.id:
            return False
        reserved.delete()
    return True


@contextmanager
def claiming(user: User) -> Iterator[None]:
    """Refuses a name saved in its block if that is taken (the unique index decides) or reserved."""
    taken = invalid("username", "taken", _("This name is taken."))
    try:
        with transaction.atomic():
            yield
            if not claim(user.username, user):
                raise taken
    except IntegrityError:
        raise taken from None


def _digest_of(name: str) -> str:
    """Hashes a name with the site's key, since a plain digest of a name is easy to guess."""
    return salted_hmac("kariba.name", names.key_of(name), algorithm="sha256").hexdigest()
