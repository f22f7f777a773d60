"""A ticket stands in for a token in a stream's address, where a proxy may log it."""

from datetime import timedelta

from django.core import signing
from django.db.models import QuerySet
from django.utils import timezone

from accounts import tokens
from accounts.errors import Refusal
from accounts.models import Token

LIFETIME = timedelta(seconds=60)
SALT = "kariba.ticket"


def issue(token: Token) -> str:
    return signing.TimestampSigner(salt=SALT, sep=".").sign(token.id.hex)


def use(ticket: str) -> Token:
    try:
        token_id = signing.TimestampSigner(salt=SALT, sep=".").unsign(ticket, LIFETIME)
        return valid_tokens().select_related("user").get(pk=token_id)
    except signing.SignatureExpired:
        detail = "This ticket has lapsed. Get a new one from POST /auth/ticket."
        raise Refusal("token_expired", detail) from None
    except (signing.BadSignature, Token.DoesNotExist):
        detail = "This ticket is unknown, or its token has ended."
        raise Refusal("not_authenticated", detail) from None


def streaming_tokens() -> QuerySet[Token]:
    """Those whose streams may stay open."""
    return valid_tokens().exclude(user__suspended_until__gt=timezone.now())


def valid_tokens() -> QuerySet[Token]:
    """Those that `tokens.use` would accept now."""
    return Token.objects.filter(user__is_active=True, used_at__gt=timezone.now() - tokens.LIFETIME)
