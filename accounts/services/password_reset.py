"""Resetting a forgotten password, by a link in an email."""

from django.contrib.auth.password_validation import validate_password

from accounts.emails import account_mail, links
from accounts.lib.errors import as_faults_of
from accounts.models import User
from accounts.services.password_change import replace_password


def request_link(address: str) -> None:
    user = User.objects.verified_at(address)
    account_mail.queue_password_reset(user if user and user.is_active else None)


def reset_password(key: str, password: str) -> User:
    """Sets a new password. It signs nobody in, so a mailbox does not get past a second factor."""
    user = links.who_resets(key)
    with as_faults_of("password"):
        validate_password(password, user)
    if not replace_password(user, password):
        raise links.unknown_key()
    return user
