"""The "this wasn't me" link, with which whoever reads an address takes it off an account.

Unlike the other links, its key never lapses and outlives the address, so a second tap is no error.
"""

from django.conf import settings
from django.core import signing
from django.utils.crypto import salted_hmac

from accounts.emails.links import unknown_key
from accounts.models import User

SALT = "not me"


def url_for(user: User) -> str:
    key = signing.Signer(sep=".", salt=SALT).sign(f"{user.id.hex}.{_address_digest(user)}")
    return f"{settings.BASE_URL}/verify-email/{key}/not-me"


def read(key: str) -> tuple[User, bool]:
    """Gives the user that a key names, and whether they still have the address it was sent to."""
    try:
        user_id, digest = signing.Signer(sep=".", salt=SALT).unsign(key).split(".")
        user = User.objects.get(pk=user_id)
    except (signing.BadSignature, User.DoesNotExist):
        raise unknown_key() from None
    return user, digest == _address_digest(user)


def _address_digest(user: User) -> str:
    return salted_hmac(SALT, user.email.lower(), algorithm="sha256").hexdigest()[:16]
