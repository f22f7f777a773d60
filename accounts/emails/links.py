"""The signed links in mail. A key is a user's id with a signature, and is stored nowhere."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core import signing
from django.utils.translation import gettext as _

from accounts.lib.errors import Invalid, invalid
from accounts.models import User

VERIFY_WITHIN = timedelta(days=7)
RESET_WITHIN = timedelta(hours=1)
RESET_WITHOUT_MAIL_WITHIN = timedelta(days=1)  # it is passed on by hand


def to_verify(user: User) -> str:
    return f"{settings.BASE_URL}/verify-email/{_address_signer(user).sign(user.id.hex)}"


def to_reset(user: User) -> str:
    return f"{settings.BASE_URL}/reset-password/{_reset_signer(user).sign(user.id.hex)}"


def to_reset_without_mail(user: User) -> str:
    """Gives the link that an operator hands to a user who has no confirmed address."""
    return f"{settings.BASE_URL}/reset-password/{_without_mail_signer(user).sign(user.id.hex)}"


def to_unsubscribe(user: User) -> str:
    return f"{settings.BASE_URL}/unsubscribe/{_unsubscribe_signer().sign(user.id.hex)}"


def who_verifies(key: str) -> User:
    user = _named_in(key)
    return _checked(user, _address_signer(user), key, VERIFY_WITHIN)


def who_resets(key: str) -> User:
    user = _named_in(key)
    if not user.is_active:
        raise unknown_key()
    if not user.email_verified:
        try:
            return _checked(user, _without_mail_signer(user), key, RESET_WITHOUT_MAIL_WITHIN)
        except Invalid:
            raise unknown_key() from None  # they cannot "ask for a new mail"
    return _checked(user, _reset_signer(user), key, RESET_WITHIN)


def who_unsubscribes(key: str) -> User:
    """Gives the user that an unsubscribe key names. These keys never lapse."""
    return _checked(_named_in(key), _unsubscribe_signer(), key, None)


def language_of(key: str) -> str:
    """Gives the language of the account that a key names, if any, even once the key is spent."""
    try:
        return _named_in(key).language
    except Invalid:
        return ""


def unknown_key() -> Invalid:
    return invalid("key", "unknown", _("This link is incomplete, or no longer valid."))


def _address_signer(user: User) -> signing.TimestampSigner:
    """Signs with the address as salt, so that a key proves no other address."""
    return signing.TimestampSigner(sep=".", salt=f"verify {user.email.lower()}")


def _reset_signer(user: User) -> signing.TimestampSigner:
    """Signs with the password's hash and the address, so a change of either ends the key."""
    return signing.TimestampSigner(sep=".", salt=f"reset {user.password} {user.email.lower()}")


def _without_mail_signer(user: User) -> signing.TimestampSigner:
    """Signs with the password's hash and the user's rights, so a change of either ends the key."""
    rights = f"{user.is_staff} {user.is_superuser}"
    return signing.TimestampSigner(sep=".", salt=f"without mail {user.password} {rights}")


def _unsubscribe_signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(sep=".", salt="unsubscribe")


def _named_in(key: str) -> User:
    try:
        return User.objects.get(pk=UUID(key.partition(".")[0]))
    except (ValueError, User.DoesNotExist):
        raise unknown_key() from None


def _checked(user: User, signer: signing.TimestampSigner, key: str, age: timedelta | None) -> User:
    try:
        signer.unsign(key, max_age=age)
    except signing.SignatureExpired:
        raise invalid("key", "expired", _("This link has lapsed. Ask for a new mail.")) from None
    except signing.BadSignature:
        raise unknown_key() from None
    return user
