"""Signing in, and checking the password again before something grave."""

import time
from collections import deque
from collections.abc import Collection
from typing import TypedDict

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from accounts import names
from accounts.auth import mfa, tokens
from accounts.lib import priority
from accounts.lib.errors import Refusal
from accounts.models import User

CODE_WITHIN_SECONDS = 10 * 60
FREE_TRIES = 3

_latest_tries = deque[int](maxlen=32)


class Halfway(TypedDict):
    """Proof that a password was right a moment ago. Keep it where the client cannot write."""

    user: str
    password_mark: str
    until: float


class CodeRequired(Refusal):
    """The password was right, and the account has a second factor."""

    def __init__(self, user: User) -> None:
        super().__init__("mfa_required", _("Give the code from your app, or a recovery code."))
        self.halfway = Halfway(
            user=user.pk.hex,
            password_mark=user.get_session_auth_hash(),
            until=time.time() + CODE_WITHIN_SECONDS,
        )


def log_in(username: str, password: str, code: str | None = "") -> User:
    """Gives the user whom these open. A name that was taken from one may be another's by now."""
    find = User.objects.verified_at if "@" in username else User.objects.named
    users = [user for user in (find(username), User.objects.formerly_named(username)) if user]
    with priority.low_if(_is_repeated(username)):
        if not users:
            make_password(password)  # an unknown name takes as long as a wrong password
        for user in users:
            if user.check_password(password) and user.is_active:
                require_second_factor(user, code)
                return user
    raise _wrong_credentials()


def _is_repeated(username: str) -> bool:
    """Notes a try, and says if this process has just had a run of them for that name.

    A hash takes as long as ten moves, so such a run must give way. Other sign-ins must not:
    on a busy server a whole class would wait until it was refused.
    """
    _latest_tries.append(name := hash(names.key_of(username)))
    return _latest_tries.count(name) > FREE_TRIES


def who_is_halfway(halfway: Halfway | None) -> User | None:
    """Gives the user who owes only a code, unless time is up or their password has changed."""
    if halfway is None or time.time() > halfway["until"]:
        return None
    user = User.objects.filter(pk=halfway["user"], is_active=True).first()
    if user and constant_time_compare(user.get_session_auth_hash(), halfway["password_mark"]):
        return user
    return None


def confirm_identity(user: User, password: str, code: str | None = "") -> None:
    """Checks the password and second factor, before what a stolen token alone must not do."""
    if not user.check_password(password):
        raise Refusal("invalid_credentials", _("The password is wrong."))
    require_second_factor(user, code)


@transaction.atomic
def issue_token(
    user: User, scopes: Collection[str] = tokens.FULL_ACCESS, name: str = ""
) -> tokens.Issued:
    """Issues a token, under the user's lock so that none slips past a change of password."""
    if User.objects.locked(user).password != user.password:
        raise _wrong_credentials()
    return tokens.issue(user, scopes, name)


def require_second_factor(user: User, code: str | None) -> None:
    if not mfa.is_on(user):
        return
    if not code:
        raise CodeRequired(user)
    if not mfa.check(user, code):
        raise mfa.WrongCode


def _wrong_credentials() -> Refusal:
    return Refusal("invalid_credentials", _("The name or the password is wrong."))
