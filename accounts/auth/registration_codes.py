"""The operator's codes, for a server where registering needs an invitation."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.auth.tokens import digest_of
from accounts.models import RegistrationCode


@transaction.atomic
def issue_code(uses: int = 1, valid_for: timedelta = timedelta(days=14), note: str = "") -> str:
    """Makes a code. Only its digest is kept, so it cannot be shown again."""
    code = "-".join(secrets.token_hex(2).upper() for _ in range(4))
    RegistrationCode.objects.create(
        digest=_digest_of(code), uses_left=uses, expires_at=timezone.now() + valid_for, note=note
    )
    return code


def is_usable(code: str) -> bool:
    return _usable(code).exists()


def spend(code: str) -> bool:
    """Takes one use off a code, if it can. Call it in the transaction that opens the account."""
    return bool(_usable(code).update(uses_left=F("uses_left") - 1))


def _usable(code: str) -> QuerySet[RegistrationCode]:
    return RegistrationCode.objects.filter(
        digest=_digest_of(code), uses_left__gt=0, expires_at__gt=timezone.now()
    )


def _digest_of(typed: str) -> str:
    return digest_of("".join(each for each in typed.upper() if each.isalnum()))
