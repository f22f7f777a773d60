"""Tickets: short-lived stand-ins for a token in a stream's address, which a proxy may log."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.auth import tokens
from accounts.lib.errors import Refusal
from accounts.models import Token, User

LIFETIME = timedelta(seconds=60)
SALT = "kariba.ticket"


def issue(token: Token) -> str:
    return signing.TimestampSigner(salt=SALT, sep=".").sign(token.id.hex)


def use(ticket: str) -> Token:
    try:
        token_id = signing.TimestampSigner(salt=SALT, sep=".").unsign(ticket, LIFETIME)
        return valid_tokens().select_related("user").get(pk=token_id)
    except signing.SignatureExpired:
        detail = _("This ticket has lapsed. Get a new one from POST /auth/ticket.")
        raise Refusal("token_expired", detail) from None
    except (signing.BadSignature, Token.DoesNotExist):
        detail = _("This ticket is unknown, or its token has ended.")
        raise Refusal("not_authenticated", detail) from None


def streaming_tokens() -> QuerySet[Token]:
    """The tokens whose streams may stay open."""
    return valid_tokens().exclude(user__suspended_until__gt=timezone.now())


def valid_tokens() -> QuerySet[Token]:
    """The tokens that `tokens.use` would accept now."""
    return Token.objects.filter(user__is_active=True, used_at__gt=timezone.now() - tokens.LIFETIME)


def token_of_session(user: User, session_key: str) -> Token:
    """Gives the token behind a browser's tickets. It has no secret, so it opens only streams."""
    digest = _session_digest(session_key)
    lapsed = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    if token := user.tokens.filter(digest=digest, created_at__gt=lapsed).first():
        return token
    with transaction.atomic():  # under the user's lock, so none slips past a change of password
        unchanged = User.objects.filter(pk=user.pk, password=user.password)
        if not unchanged.select_for_update(no_key=True).first():
            raise Refusal("not_authenticated", _("This session has ended."))
        user.tokens.filter(digest__startswith=tokens.OF_SESSION, created_at__lte=lapsed).delete()
        return user.tokens.get_or_create(digest=digest, defaults={"scopes": "read"})[0]


def end_session(session_key: str) -> None:
    """Deletes a session's token, which closes its streams."""
    if token := Token.objects.filter(digest=_session_digest(session_key)).first():
        with transaction.atomic():
            token.delete()


def _session_digest(session_key: str) -> str:
    return (tokens.OF_SESSION + tokens.digest_of(session_key))[:64]
