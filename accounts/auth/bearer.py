"""Turning any bearer secret into a user and scopes.

allauth keeps an app's short-lived secrets. Each consent also has one `Token` row, its grant, which
outlives them. Tickets and streams hold on to that row, and deleting it ends all its secrets.
"""

from allauth.idp.oidc.models import Token as Secret
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.auth import tokens
from accounts.lib.errors import Refusal
from accounts.models import Token

MEANINGS = {
    "read": gettext_lazy("See your profile, your matches and your cards"),
    "play": gettext_lazy("Open, join and resign matches, and move for you"),
    "chat": gettext_lazy("Chat in your name"),
    "notify": gettext_lazy("Get your notifications, even while it is closed"),
    "account": gettext_lazy("Change your account and its settings, and export your data"),
    "openid": gettext_lazy("Learn who you are here"),
}


def use(bearer: str) -> Token:
    return tokens.use(bearer) if bearer.startswith(tokens.PREFIX) else _use_access_token(bearer)


def secrets_matching(text: str) -> QuerySet[Secret]:
    """Finds allauth's secret with this text. Naming the types lets its index be used."""
    found: QuerySet[Secret] = Secret.objects.filter(
        type__in=Secret.Type.values, hash=tokens.digest_of(text)
    )
    return found


def _use_access_token(bearer: str) -> Token:
    """Gives an OAuth access token's grant, narrowed to the scopes of that token."""
    secret = secrets_matching(bearer).filter(type=Secret.Type.ACCESS_TOKEN).first()
    grant = secret and Token.objects.select_related("user").filter(pk=secret.get_grant_id()).first()
    if not secret or not grant:
        raise Refusal("not_authenticated", _("This token is unknown or was revoked."))
    if secret.expires_at <= timezone.now():
        raise Refusal("token_expired", _("This access token has lapsed. Refresh it."))
    secret.user = grant.user  # saves a query
    if not secret.is_valid():
        raise Refusal("not_authenticated", _("This token is unknown or was revoked."))
    grant.scopes = " ".join(secret.get_scopes())
    return grant
