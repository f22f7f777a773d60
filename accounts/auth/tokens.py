"""Bearer tokens: random, stored as digests, and lapsing when unused."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, get_args

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from accounts.models import Token, User

Scope = Literal["read", "play", "chat", "notify", "account"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
FULL_ACCESS: tuple[Scope, ...] = ("read", "play", "chat", "account")  # `account` includes `notify`

PREFIX = "kariba_"
OF_SESSION = "session:"  # starts a digest that no secret has: see `accounts.auth.tickets`
LIFETIME = timedelta(days=180)
RECENT = timedelta(minutes=5)
USE_NOTED_EVERY = timedelta(hours=1)  # so that reading is seldom a write

_BY_DIGEST = Query(Token.objects.select_related("user").filter(digest=Argument(0, Token, "digest")))


class Issued(NamedTuple):
    secret: str
    token: Token


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


@transaction.atomic
def issue(user: User, scopes: Collection[str] = FULL_ACCESS, name: str = "") -> Issued:
    secret = PREFIX + secrets.token_urlsafe(32)
    in_order = " ".join(scope for scope in SCOPES if scope in scopes)
    token = Token.objects.create(user=user, digest=digest_of(secret), scopes=in_order, name=name)
    return Issued(secret, token)


def scopes_allowing(scope: str) -> tuple[str, ...]:
    """The scopes of which a token needs one, to do what `scope` allows."""
    return (scope, "account") if scope == "notify" else (scope,)


def allows(token: Token, scope: str) -> bool:
    return not set(token.scopes.split()).isdisjoint(scopes_allowing(scope))


def expiry_of(token: Token) -> datetime:
    return token.used_at + LIFETIME


def is_from_recent_login(token: object) -> bool:
    if not isinstance(token, Token) or token.name or token.app_id:
        return False
    return abs(timezone.now() - token.created_at) < RECENT


def use(secret: str) -> Token:
    try:
        [token] = _BY_DIGEST.rows(digest_of(secret))
    except ValueError:
        raise Refusal("not_authenticated", _("This token is unknown or was revoked.")) from None
    now = timezone.now()
    if not token.user.is_active:
        raise Refusal("not_authenticated", _("This account is closed."))
    if expiry_of(token) <= now:
        raise Refusal("token_expired", _("This token lapsed after 180 days unused. Log in again."))
    if now - token.used_at > USE_NOTED_EVERY:
        with transaction.atomic():
            Token.objects.filter(pk=token.pk).update(used_at=now)
    return token
