"""Signing up, signing in, and changing one's own account."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from allauth.idp.oidc.models import Token as OAuthToken
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import names, reserved_names
from accounts.auth import mfa, tokens
from accounts.emails import account_mail, addresses, links
from accounts.lib.errors import Fault, Invalid, Refusal, invalid
from accounts.models import Token, User


@contextmanager
def checking(field: str) -> Iterator[None]:
    """Reports what one of Django's validators raises as faults of `field`."""
    try:
        yield
    except ValidationError as error:
        faults = [Fault(field, each.code or "invalid", *each.messages) for each in error.error_list]
        raise Invalid(*faults) from error


def newcomer(username: str, password: str, email: str = "") -> User:
    """Checked and hashed but not stored: hashing is too slow for a transaction."""
    user = User(username=username.strip())
    with checking("username"):
        names.check(user.username)
    with checking("password"):
        validate_password(password, User(username=user.username, email=email))
    user.set_password(password)
    return user


@transaction.atomic
def admit(user: User, email: str = "") -> User:
    with _claiming_name(user):
        user.save(force_insert=True)
    if email:
        addresses.change(user, email)
    return user


def log_in(username: str, password: str, code: str | None = "") -> User:
    find = User.objects.verified_at if "@" in username else User.objects.named
    user = find(username)
    if user is None:
        make_password(password)  # an unknown name takes as long as a wrong password
    elif user.check_password(password) and user.is_active:
        _require_second_factor(user, code)
        return user
    raise _wrong_credentials()


def confirm_identity(user: User, password: str, code: str | None = "") -> None:
    """Checks the password and second factor, before what a stolen token alone must not do."""
    if not user.check_password(password):
        raise Refusal("invalid_credentials", _("The password is wrong."))
    _require_second_factor(user, code)


@transaction.atomic
def issue_token(
    user: User, scopes: Collection[str] = tokens.SCOPES, name: str = ""
) -> tokens.Issued:
    """Under the user's lock, so that none slips past a change of password."""
    if User.objects.locked(user).password != user.password:
        raise _wrong_credentials()
    return tokens.issue(user, scopes, name)


def change_password(
    user: User, password: str, new_password: str, code: str | None = "", keep: Token | None = None
) -> None:
    """`keep` is the token that asked, which goes on working unless it is an app's."""
    with checking("new_password"):
        validate_password(new_password, user)
    confirm_identity(user, password, code)
    if not _replace_password(user, new_password, keep):
        raise Refusal("invalid_credentials", _("The password is wrong."))


def request_password_reset(address: str) -> None:
    user = User.objects.verified_at(address)
    account_mail.post_reset(user if user and user.is_active else None)


def reset_password(key: str, password: str) -> User:
    """It signs nobody in, so a mailbox alone does not get past a second factor."""
    user = links.who_resets(key)
    with checking("password"):
        validate_password(password, user)
    if not _replace_password(user, password):
        raise links.unknown_key()
    return user


@transaction.atomic
def update_profile(user: User, **changes: str) -> None:
    """Whoever passes `email` has called `confirm_identity`."""
    if "username" in changes:
        _rename(user, changes.pop("username"))
    if "email" in changes:
        addresses.change(user, changes.pop("email"))
    for field, value in changes.items():
        setattr(user, field, value)
    user.save(update_fields=list(changes))


def _rename(user: User, name: str) -> None:
    with checking("username"):
        names.check(name)
    before = User.objects.locked(user)
    user.username = name
    with _claiming_name(user):
        user.save(update_fields=["username", "username_key"])
    if user.username_key != before.username_key:
        reserved_names.reserve(before.username, user)


@contextmanager
def _claiming_name(user: User) -> Iterator[None]:
    """The unique index decides a race. Reservations are read after it has let the name go."""
    taken = invalid("username", "taken", _("This name is taken."))
    try:
        with transaction.atomic():
            yield
            if not reserved_names.claim(user.username, user):
                raise taken
    except IntegrityError:
        raise taken from None


def _replace_password(user: User, password: str, keep: Token | None = None) -> bool:
    """False if another change came first. Sessions end by themselves: they hold the old hash."""
    hashed = make_password(password)
    with transaction.atomic():
        if not User.objects.filter(pk=user.pk, password=user.password).update(password=hashed):
            return False
        user.password = hashed
        user.tokens.exclude(pk__in=[keep.pk] if keep and not keep.app_id else []).delete()
        OAuthToken.objects.filter(user=user).delete()
        account_mail.cancel(user, account_mail.RESET)
        account_mail.warn(user, account_mail.PASSWORD_CHANGED)
    return True


def _require_second_factor(user: User, code: str | None) -> None:
    if not mfa.is_on(user):
        return
    if not code:
        raise Refusal("mfa_required", _("Give the code from your app, or a recovery code."))
    if not mfa.check(user, code):
        raise mfa.WrongCode


def _wrong_credentials() -> Refusal:
    return Refusal("invalid_credentials", _("The name or the password is wrong."))
