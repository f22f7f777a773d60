"""What people have let apps do. See `accounts.auth.bearer` for how a grant is kept."""

from datetime import timedelta

from allauth.idp.oidc.models import Token as Secret
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.auth import tickets
from accounts.lib.errors import Refusal
from accounts.models import Token, User

RETRY_GRACE = timedelta(minutes=1)  # a repeat this soon is an app racing itself, not a thief


def of(user: User) -> QuerySet[Token]:
    return tickets.valid_tokens().filter(user=user, app__isnull=False).select_related("app__owner")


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
    Token.objects.filter(pk=grant_id).delete()
    Secret.objects.filter(user_id=user_id, data__grant_id=grant_id).delete()


def revoke(user: User, grant_id: str) -> None:
    if grant_id not in {str(each) for each in of(user).values_list("id", flat=True)}:
        raise Refusal("not_found", _("You have no such grant."))
    end(user.pk, grant_id.replace("-", ""))
