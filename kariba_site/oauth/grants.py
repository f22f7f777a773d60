"""What people have let apps do. See `accounts.auth.bearer` for how a grant is kept."""

from datetime import datetime, timedelta
from typing import NamedTuple

from allauth.idp.oidc.models import Token as Secret
from django.db import transaction
from django.db.models import Max, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.auth import tickets
from accounts.auth.bearer import MEANINGS
from accounts.lib.errors import Refusal
from accounts.models import Token, User
from games.notifications import origins

RETRY_GRACE = timedelta(minutes=1)  # a repeat this soon is an app racing itself, not a thief


class Access(NamedTuple):
    """What all of a person's grants to one app come to."""

    scopes: list[str]
    used_at: datetime


def of(user: User) -> QuerySet[Token]:
    return tickets.valid_tokens().filter(user=user, app__isnull=False).select_related("app__owner")


def one_for_each_app(user: User) -> QuerySet[Token]:
    """Gives each app's oldest grant, which stands for all of them. The newest app comes first."""
    place = Window(RowNumber(), partition_by="app", order_by=["created_at", "id"])
    oldest = of(user).annotate(place=place).filter(place=1).values("pk")
    return of(user).filter(pk__in=oldest).order_by("-created_at", "id")


def access_by_app(user: User) -> dict[str | None, Access]:
    found: dict[str | None, Access] = {}
    for app, scopes, used_at in of(user).values_list("app", "scopes").annotate(Max("used_at")):
        so_far = found.get(app, Access([], used_at))
        held = {*so_far.scopes, *scopes.split()}
        found[app] = Access([s for s in MEANINGS if s in held], max(so_far.used_at, used_at))
    return found


def lock(secret: Secret) -> bool:
    """Locks the secret's grant, if it exists. Of two refreshes, the second waits and fails."""
    return Token.objects.select_for_update().filter(pk=secret.get_grant_id()).first() is not None


def note_issue(refresh: Secret) -> None:
    now = timezone.now()
    Token.objects.update_or_create(
        pk=refresh.get_grant_id(),
        user_id=refresh.user_id,
        app_id=refresh.client_id,
        digest=f"grant {refresh.get_grant_id()}",  # no secret has this digest
        defaults={"scopes": " ".join(refresh.get_scopes()), "used_at": now},
    )


def pass_on_scopes(spent: Secret, fresh: Secret) -> None:
    """Keeps a refresh token's scopes when less is asked (RFC 6749, 6). allauth narrows them."""
    if fresh.get_scopes() != spent.get_scopes():
        fresh.set_scopes(spent.get_scopes())
        fresh.save(update_fields=["scopes"])


def note_spent(refresh: Secret) -> None:
    """Stores a used refresh token again, as expired, so that a second use is recognised."""
    refresh.pk, refresh.expires_at = None, timezone.now()
    refresh.data = {"grant_id": refresh.get_grant_id(), "spent": True}
    refresh.save()


def is_replayed(refresh: Secret) -> bool:
    """Whether a used refresh token came back late, a sign of theft (RFC 9700, 4.14.2)."""
    return bool(refresh.data.get("spent")) and timezone.now() - refresh.expires_at > RETRY_GRACE


@transaction.atomic
def end(user_id: object, grant_id: str) -> None:
    _delete(Token.objects.filter(pk=grant_id))
    Secret.objects.filter(user_id=user_id, data__grant_id=grant_id).delete()


@transaction.atomic
def revoke(user: User, grant_id: str) -> None:
    """Shuts an app out: this grant ends, with every other that the person has given it."""
    User.objects.locked(user)
    apps = {str(pk): app for pk, app in of(user).values_list("id", "app")}
    if grant_id not in apps:
        raise Refusal("not_found", _("You have no such grant."))
    _delete(user.tokens.filter(app=apps[grant_id]))
    Secret.objects.filter(user=user, client=apps[grant_id]).delete()
    origins.point_out_unknown(user)


def _delete(grants: QuerySet[Token]) -> None:
    """Deletes grants with their webhooks. The lock waits for one that is being added just now."""
    list(grants.select_for_update().order_by("pk").values_list("pk"))
    grants.delete()
