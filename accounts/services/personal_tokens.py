"""Tokens that a user makes for scripts and bots, and the list of all their tokens."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.auth import tokens
from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import Token, User
from accounts.services import sign_in

MAX_TOKENS, MAX_NAME_LENGTH = 50, 60


@transaction.atomic
def create(
    user: User, name: str, scopes: Collection[str], by: Token | None = None
) -> tokens.Issued:
    """Makes a personal token. `by` is the token that asks, if it is not a page."""
    name = checks.text("name", name, MAX_NAME_LENGTH)
    if not scopes or not set(scopes) <= set(tokens.SCOPES):
        raise invalid("scopes", "invalid_choice", _("Choose what the token may do."))
    if by is not None:
        _require_may_create(by, scopes)
    issued = sign_in.issue_token(user, scopes, name)
    if of(user).exclude(name="").count() > MAX_TOKENS:
        detail = _("You may have %(most)d personal tokens. Revoke one first.")
        raise invalid("name", "too_many", detail % {"most": MAX_TOKENS})
    return issued


def of(user: User) -> QuerySet[Token]:
    """A user's live tokens, with those from logging in, so a lost device can be signed out."""
    live = user.tokens.filter(app=None, used_at__gt=timezone.now() - tokens.LIFETIME)
    return live.exclude(digest__startswith=tokens.OF_SESSION).order_by("-created_at", "id")


@transaction.atomic
def revoke(user: User, token_id: UUID) -> None:
    if not user.tokens.filter(app=None, pk=token_id).delete()[0]:
        raise Refusal("not_found", _("You have no such token."))


def _require_may_create(by: Token, scopes: Collection[str]) -> None:
    if by.app_id:  # its token would outlive the grant
        raise Refusal("forbidden", _("An app cannot make personal tokens."))
    if not all(tokens.allows(by, scope) for scope in scopes):
        raise Refusal("forbidden", _("A token cannot make one with scopes that it lacks."))
