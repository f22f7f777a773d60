"""Changing one's second factor. Each change needs the password, so a stolen token is no use."""

from accounts.auth import mfa
from accounts.models import User
from accounts.services.sign_in import confirm_identity


def begin(user: User, password: str) -> mfa.Setup:
    """Gives the secret for an app, to a client that will call `mfa.confirm` with its code."""
    mfa.require_off(user)
    confirm_identity(user, password)
    return mfa.begin(user)


def turn_on(user: User, password: str, code: str) -> list[str]:
    """Confirms a secret that a page showed before it asked for the password."""
    confirm_identity(user, password)
    return mfa.confirm(user, code)


def replace_recovery_codes(user: User, password: str, code: str | None = "") -> list[str]:
    confirm_identity(user, password, code)
    return mfa.new_recovery_codes(user)


def turn_off(user: User, password: str, code: str | None = "") -> None:
    confirm_identity(user, password, code)
    mfa.turn_off(user)
