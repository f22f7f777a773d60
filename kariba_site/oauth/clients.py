"""Apps: registering them, and switching them off. allauth calls an app a client."""

import re
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from allauth.idp.oidc.adapter import get_adapter
from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as Secret
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from oauthlib.uri_validate import is_absolute_uri

from accounts.auth import tokens
from accounts.auth.bearer import MEANINGS
from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import Token, User
from games import meeting_policy
from games.notifications import origins
from kariba_site.oauth.models import Registration

MAX_APPS = 20
MAX_NAME_LENGTH, MAX_URIS, MAX_URI_LENGTH = 60, 10, 500
GRANT_TYPES = ["authorization_code", "refresh_token"]
LOOPBACK = ("127.0.0.1", "::1", "localhost")
# How long an app that registered itself is kept: if nobody signs in, and after its last token.
UNUSED_KEPT, USED_KEPT = timedelta(days=7), tokens.LIFETIME + timedelta(days=30)

_LOOPBACK_PORT = re.compile(r"^(http://(?:127\.0\.0\.1|\[::1\]|localhost)):\d+(?=[/?]|$)")


def register(
    owner: User, name: str, redirect_uris: list[str], *, confidential: bool
) -> tuple[Client, str | None]:
    """Registers an app. Gives it and, if it is confidential, its secret, which is not kept."""
    name = checks.text("name", name, MAX_NAME_LENGTH)
    app = _draft(redirect_uris, list(MEANINGS))
    app.owner, app.name = owner, name
    app.type = Client.Type.CONFIDENTIAL if confidential else Client.Type.PUBLIC
    secret = get_adapter().generate_client_secret() if confidential else None
    app.set_secret(secret)
    with transaction.atomic():
        User.objects.locked(owner)
        if of(owner).count() >= MAX_APPS:
            detail = _("You may have %(most)d apps. Delete one first.") % {"most": MAX_APPS}
            raise invalid("body", "too_many", detail)
        app.save(force_insert=True)
    return app, secret


def register_unowned(name: str, redirect_uris: list[str], scopes: list[str]) -> Client:
    """Registers a public app for which no account answers. With no `scopes`, it may ask for any."""
    app = _draft(redirect_uris, list(dict.fromkeys(scopes or MEANINGS)))
    name = checks.text("client_name", name, MAX_NAME_LENGTH, required=False)
    app.name = name or destination_of(redirect_uris[0])[:MAX_NAME_LENGTH]
    with transaction.atomic():
        if _installs(app).filter(grant_types="").exists():
            detail = _("A moderator has switched this app off.")
            raise invalid("client_name", "switched_off", detail)
        app.save(force_insert=True)
        Registration.objects.create(app=app, kept_until=timezone.now() + UNUSED_KEPT)
    return app


def note_use(app_id: str) -> None:
    """Keeps an app that registered itself for as long as the token that it just got may be used."""
    # An app that all its users refresh at once should not make them queue for one row.
    until = timezone.now() + USED_KEPT
    stale = Registration.objects.filter(app=app_id, kept_until__lt=until - timedelta(days=1))
    stale.update(kept_until=until)


def past_keeping(now: datetime) -> QuerySet[Client]:
    """Finds unused apps that registered themselves. One that is off stays, to bar its return."""
    return QuerySet(Client).filter(registration__kept_until__lte=now).exclude(grant_types="")


def destination_of(uri: str) -> str:
    """Names where a redirect address leads: its host, or else the app's own scheme."""
    address = urlsplit(uri)
    return (address.hostname or "") if address.scheme in ("http", "https") else address.scheme


def of(owner: User) -> QuerySet[Client]:
    return QuerySet(Client).filter(owner=owner).order_by("created_at", "id")


def find(app_id: str) -> Client | None:
    return Client.objects.filter(pk=app_id.replace("\0", " ")).first()


@transaction.atomic
def delete(owner: User, app_id: str) -> None:
    app = find(app_id)
    if app is None or app.owner_id != owner.pk:
        raise Refusal("not_found", _("You have no such app."))
    app.delete()


def has_redirect(app: Client, uri: str) -> bool:
    """Whether the app registered exactly `uri`, but for a loopback port (RFC 8252, 8.4)."""
    registered = {_LOOPBACK_PORT.sub(r"\1", each) for each in app.get_redirect_uris()}
    return _LOOPBACK_PORT.sub(r"\1", uri) in registered


def is_on(app: Client) -> bool:
    return bool(app.grant_types)


def is_offered(app: Client) -> bool:
    """Says whether people may be asked to let the app in. Grants outlast its owner's suspension."""
    return is_on(app) and not meeting_policy.is_withheld(app.owner)


def name_shown(app: Client) -> str:
    """Gives the app's name for those who have let it in. It is its owner's words."""
    return origins.name_of_app(app)


@transaction.atomic
def switch(app: Client, *, on: bool) -> None:
    """Switches an app on or off. Off signs everyone out of it, and lets nobody in."""
    app.set_grant_types(GRANT_TYPES if on else [])
    installs = _installs(app)
    installs.update(grant_types=app.grant_types)
    if not on:
        grants = Token.objects.filter(app__in=installs)
        for user in origins.with_unknown(User.objects.filter(pk__in=grants.values("user"))):
            origins.point_out_unknown(user)
        grants.delete()
        Secret.objects.filter(client__in=installs).delete()


def _installs(app: Client) -> QuerySet[Client]:
    """Finds the app or, as each install registers anew, all with its name and addresses."""
    if app.owner_id:
        return QuerySet(Client).filter(pk=app.pk)
    return QuerySet(Client).filter(owner=None, name=app.name, redirect_uris=app.redirect_uris)


def _draft(redirect_uris: list[str], scopes: list[str]) -> Client:
    """Gives a public app that is not saved yet, or refuses its addresses."""
    if not 1 <= len(redirect_uris) <= MAX_URIS:
        detail = _("Give from 1 to %(most)d addresses.") % {"most": MAX_URIS}
        raise invalid("redirect_uris", "out_of_range", detail)
    for uri in redirect_uris:
        _check_redirect(uri)
    app = Client(type=Client.Type.PUBLIC, secret=make_password(None))
    app.set_redirect_uris(redirect_uris)
    app.set_scopes(scopes)
    app.set_default_scopes(["read"] if "read" in scopes else scopes)
    app.set_grant_types(GRANT_TYPES)
    return app


def _check_redirect(uri: str) -> None:
    checks.text("redirect_uris", uri, MAX_URI_LENGTH)
    if uri != uri.strip() or not _is_safe_redirect(uri):
        detail = _(
            "Use https, http on 127.0.0.1, [::1] or localhost, or a scheme with a dot such as "
            "org.example.app:/done. Leave out any fragment, user name and wildcard."
        )
        raise invalid("redirect_uris", "unsafe", detail)


def _is_safe_redirect(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
        if parts.port == 0 or "*" in uri or "@" in parts.netloc or not is_absolute_uri(uri):
            return False
    except ValueError:
        return False
    if parts.scheme == "http":
        return parts.hostname in LOOPBACK
    return bool(parts.hostname) if parts.scheme == "https" else "." in parts.scheme
