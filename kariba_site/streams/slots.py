"""Limits a user's open streams across processes, by one leased `Slot` row for each."""

from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from kariba_site.streams.models import Slot
from kariba_site.streams.snapshots import batches

MAX_STREAMS = 20
LEASE = timedelta(seconds=40)
RETRY_SECONDS = 15
KEPT = timedelta(hours=1)  # after lapsing, so that they count again when an outage ends


def take(user: User) -> UUID | None:
    if not settings.RATE_LIMITS:
        return None
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
        now = timezone.now()
        if Slot.objects.filter(reader=user.id, until__gt=now).count() >= MAX_STREAMS:
            detail = _("You may have %(most)d streams open at once. Close one first.")
            raise Refusal("rate_limited", detail % {"most": MAX_STREAMS}, retry_after=RETRY_SECONDS)
        return Slot.objects.create(reader=user.id, until=now + LEASE).id


class Holder:
    """Holds, renews and frees one feed's slots. A failed write is tried again at the next save."""

    def __init__(self) -> None:
        self.id = uuid4()
        self.taken: set[UUID] = set()
        self.freed: set[UUID] = set()

    def hold(self, slot: UUID | None) -> None:
        if slot:
            self.taken.add(slot)

    def free(self, slot: UUID | None) -> None:
        if slot:
            self.freed.add(slot)

    def save(self) -> None:
        if not (self.taken or self.freed):
            return
        with transaction.atomic():
            for batch in batches(self.taken):
                Slot.objects.filter(pk__in=batch).update(holder=self.id)
            for batch in batches(self.freed):
                Slot.objects.filter(pk__in=batch).delete()
        self.taken, self.freed = set(), set()

    def renew(self) -> None:
        if settings.RATE_LIMITS:
            with transaction.atomic():
                Slot.objects.filter(holder=self.id).update(until=timezone.now() + LEASE)
                Slot.objects.filter(until__lt=timezone.now() - KEPT).delete()
