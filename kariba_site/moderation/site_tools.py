"""The staff's tools for the whole site: health, failed deliveries, codes, the notice and apps."""

from datetime import timedelta
from uuid import UUID

from allauth.idp.oidc.models import Client
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.auth import registration_codes
from accounts.lib import checks
from accounts.lib.background import nudge
from accounts.lib.compiled import Query
from accounts.lib.errors import invalid
from accounts.models import Letter, User
from games import selectors
from games.clocks import heartbeat
from games.engine.payloads import Json
from games.models import Match
from games.notifications import outbox
from games.notifications.models import Delivery, Notification
from kariba_site.moderation import audit, staff
from kariba_site.moderation.models import Notice
from kariba_site.oauth import clients

_NOTICE = Query(Notice.objects.order_by("pk").values_list("text")[:1])  # for every page

OUTGOING: tuple[type[Delivery | Letter], ...] = (Delivery, Letter)


def health() -> Json:
    now, swept_at = timezone.now(), heartbeat.last_beat("sweep")
    lately = now - timedelta(seconds=heartbeat.MISSED_SWEEPS * settings.SWEEP_SECONDS)
    waiting = (Notification, *OUTGOING)
    overdue = Match.objects.filter(due_at__lte=lately, set_aside_at=None)
    return {
        "swept_at": swept_at,
        "is_sweeping": not heartbeat.sweep_is_late(),
        "overdue": overdue.exclude(selectors.still_owed_its_wait(lately)).count(),
        "waiting": sum(each.objects.filter(due_at__lte=now).count() for each in waiting),
        "failed": sum(each.objects.filter(status="failed").count() for each in OUTGOING),
    }


def notice() -> str | None:
    return next((text for (text,) in _NOTICE.values() if text), None)


@transaction.atomic
def set_notice(by: User, text: str, reason: str) -> None:
    text = checks.text("text", text, 300, required=False)
    Notice.objects.update_or_create({"text": text}, pk=1)
    audit.record(by, "set_notice" if text else "clear_notice", reason, detail=text)


@transaction.atomic
def retry(by: User, delivery_id: UUID) -> None:
    """Queues a failed delivery again, under the same id. It is checked anew before sending."""
    afresh = {"status": "waiting", "attempts": 0, "due_at": timezone.now(), "finished_at": None}
    failed = (each.objects.filter(pk=delivery_id, status="failed") for each in OUTGOING)
    if not sum(rows.update(**afresh) for rows in failed):
        raise invalid("delivery", "not_failed", "This is no longer a failed delivery.")
    audit.record(by, "retry", target=delivery_id)
    nudge(outbox.TASK)


@transaction.atomic
def issue_code(by: User, uses: int, days: int, reason: str) -> str:
    checks.between("uses", uses, 1, 1000)
    checks.between("days", days, 1, 365)
    audit.record(by, "issue_code", reason, target=f"{uses} uses in {days} days")
    return registration_codes.issue_code(uses, timedelta(days=days), reason[:200])


@transaction.atomic
def switch_app(by: User, app: Client, reason: str, *, on: bool) -> None:
    staff.require_impartial(by, app.owner)
    clients.switch(app, on=on)
    audit.record(by, "app_on" if on else "app_off", reason, user=app.owner, target=app.pk)
