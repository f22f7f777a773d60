"""One attempt at a delivery or a letter: lease, commit, check again, send."""

import logging
from collections.abc import Callable, Sequence

from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.emails import account_mail
from accounts.models import Letter
from games.engine.errors import NewerLog
from games.notifications import channels, floods, leases, messages, reminders, webhooks
from games.notifications.models import Delivery
from games.notifications.transports import email, push, webhook
from games.notifications.transports.base import GiveUp, Gone, TryLater
from games.store.broken_matches import POSTPONEMENT

logger = logging.getLogger(__name__)

TRANSPORTS = {"email": email, "webhook": webhook, "push": push}


def send_letter(letter: Letter) -> None:
    if taken := leases.take(Letter.objects.filter(pk=letter.pk).select_related("user")):
        _attempt(taken, lambda: account_mail.send(taken[0]))


def send(delivery: Delivery) -> None:
    """Makes one attempt at a delivery. A digest mail takes the reader's other due mails along."""
    if channels.digest_time(delivery):
        rows = Delivery.objects.select_related(*leases.RELATED)
        theirs = rows.filter(channel="email", notification__user=delivery.notification.user_id)
        taken = leases.take(theirs.exclude(notification__type__in=reminders.URGENT), together=True)
        if ready := _checked(taken):
            words = (messages.compose(each.notification) for each in ready)
            _attempt(ready, lambda: email.send_digest(ready, list(words)))
    elif ready := _checked(leases.take_delivery(delivery)):
        _attempt(ready, lambda: _send_one(ready[0]))


def _checked(taken: Sequence[Delivery]) -> list[Delivery]:
    now, ready = timezone.now(), []
    for delivery in taken:
        if not channels.is_wanted(delivery, now) or floods.is_too_much(delivery):
            leases.cancel(delivery)
        elif (moment := channels.earliest(delivery, now)) > now:
            leases.hold(delivery, moment)
        else:
            ready.append(delivery)
    return ready


def _attempt(rows: Sequence[leases.Row], act: Callable[[], None]) -> None:
    failure: TryLater | GiveUp | None = None
    try:
        if min(row.attempts for row in rows) > leases.ATTEMPTS:  # it may be what stops workers
            raise GiveUp(gettext_noop("The last attempt was cut short."))
        act()
    except (TryLater, GiveUp) as error:
        failure = error
    except NewerLog:  # they wait for that release, so the attempt does not count
        for row in rows:
            leases.hold(row, timezone.now() + POSTPONEMENT)
        return
    except Exception:
        logger.exception("Could not send %s.", rows[0])
        failure = TryLater(gettext_noop("Something went wrong on this server."))
    leases.settle(rows, failure)


def _send_one(delivery: Delivery) -> None:
    message = messages.compose(delivery.notification)
    try:
        TRANSPORTS[delivery.channel].send(delivery, message)
    except (TryLater, GiveUp) as error:
        if delivery.webhook and isinstance(error, Gone):
            webhooks.switch_off(delivery.webhook)
        if delivery.webhook:
            webhooks.note_failure(delivery.webhook)
        raise
    if delivery.webhook:
        webhooks.note_success(delivery.webhook)
