"""Remembers which forms were sent, and keeps each one's answer for a repeat.

An answer may show a name, a hand or a new token, so it is encrypted. Its key comes from the form's
`secret`, which only the sender can supply and which is stored nowhere.
"""

import base64
import json
import time
import zlib
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import Submission, User

LEASE = timedelta(minutes=1)  # after that, whoever was working on the form is taken for dead
WAIT_SECONDS, POLL_SECONDS = 10, 0.05


class StillWorking(Exception):
    """The same form was sent a moment ago, and has no answer yet."""


def claim(secret: str) -> dict[str, Any] | None:
    """Gives the form's earlier answer, or None if it is the caller's to act and then to `keep`.

    The claim commits at once, since a view may commit more than once. So a twin polls for the
    answer, and holds no lock meanwhile.
    """
    give_up_at = time.monotonic() + WAIT_SECONDS
    while True:
        row = _rows(secret).first()
        if row and row.sealed:
            return _unseal(secret, row.sealed)
        if _take_over(row) if row else _insert(secret):
            return None
        if time.monotonic() >= give_up_at:
            raise StillWorking
        time.sleep(POLL_SECONDS)


@transaction.atomic
def keep(secret: str, answer: dict[str, Any], user: User | None) -> None:
    """Stores the answer to a claimed form. It is erased with `user`."""
    sealed = _cipher(secret).encrypt(zlib.compress(json.dumps(answer).encode())).decode()
    owner = user and User.objects.filter(pk=user.pk).values("pk")  # who may be gone
    _rows(secret).update(sealed=sealed, user=owner)


@transaction.atomic
def release(secret: str) -> None:
    """Gives a claim up, so that the same form acts when it is sent again."""
    _rows(secret).filter(sealed="").delete()


def answer_to(secret: str) -> dict[str, Any] | None:
    row = _rows(secret).exclude(sealed="").first()
    return _unseal(secret, row.sealed) if row else None


def _insert(secret: str) -> bool:
    try:
        with transaction.atomic():
            Submission.objects.create(digest=_derive("digest", secret).hex())
    except IntegrityError:
        return False
    return True


def _take_over(row: Submission) -> bool:
    now = timezone.now()
    if now - row.created_at < LEASE:
        return False
    unchanged = Submission.objects.filter(pk=row.pk, created_at=row.created_at, sealed="")
    with transaction.atomic():
        return bool(unchanged.update(created_at=now))


def _rows(secret: str) -> QuerySet[Submission]:
    return Submission.objects.filter(digest=_derive("digest", secret).hex())


def _unseal(secret: str, sealed: str) -> dict[str, Any]:
    return dict(json.loads(zlib.decompress(_cipher(secret).decrypt(sealed))))


def _cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_derive("cipher", secret)))


def _derive(purpose: str, secret: str) -> bytes:
    return salted_hmac(f"submission {purpose}", secret, algorithm="sha256").digest()
