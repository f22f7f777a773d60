"""Signing up, signing in, and changing one's own account."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import addresses, names
from accounts.errors import Fault, Invalid, Refusal, invalid
from accounts.models import User


@contextmanager
def checking(field: str) -> Iterator[None]:
    """Reports what one of Django's validators raises as faults of `field`."""
    try:
        yield
    except ValidationError as error:
        faults = [Fault(field, each.code or "invalid", *each.messages) for each in error.error_list]
        raise Invalid(*faults) from error


@contextmanager
def claiming_name() -> Iterator[None]:
    """The unique index decides, so two people racing for a name cannot both get it."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise invalid("username", "taken", _("This name is taken.")) from None


def register(username: str, password: str, email: str = "") -> User:
    user = User(username=username.strip())
    with checking("username"):
        names.check(user.username)
    with checking("password"):
        validate_password(password, User(username=user.username, email=email))
    user.set_password(password)
    with claiming_name():
        user.save(force_insert=True)
        if email:
            addresses.change(user, email)
    return user


def log_in(username: str, password: str) -> User:
    find = User.objects.verified_at if "@" in username else User.objects.named
    user = find(username)
    if user is None:
        make_password(password)  # an unknown name takes as long as a wrong password
    elif user.check_password(password) and user.is_active:
        return user
    raise Refusal("invalid_credentials", _("The name or the password is wrong."))


def update_profile(user: User, **changes: str) -> None:
    if "username" in changes:
        with checking("username"):
            names.check(changes["username"])
        changes["username_key"] = names.key_of(changes["username"])
    address = changes.pop("email", None)
    for field, value in changes.items():
        setattr(user, field, value)
    with claiming_name():
        user.save(update_fields=list(changes))
        if address is not None:
            addresses.change(user, address)
