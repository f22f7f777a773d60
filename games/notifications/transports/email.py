"""Notifications by mail, one at a time or as a digest."""

from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.emails import links
from accounts.lib import mail
from accounts.models import User
from games.notifications.models import Delivery
from games.notifications.transports.base import GiveUp, Message


def send(delivery: Delivery, message: Message) -> None:
    user = delivery.notification.user
    with translation.override(user.language or settings.LANGUAGE_CODE):
        _send(user, delivery.id, message.title, [message])


def send_digest(deliveries: Sequence[Delivery], messages: Sequence[Message]) -> None:
    user = deliveries[0].notification.user
    # The same deliveries give the same id. One more makes a new mail, not a repeat to be dropped.
    mail_id = UUID(int=sum(each.id.int for each in deliveries) % 2**128)
    in_order = sorted(messages, key=lambda each: (each.type != "your_turn", each.at))
    with translation.override(user.language or settings.LANGUAGE_CODE):
        subject = ngettext(
            "Your Kariba digest: %(count)d update",
            "Your Kariba digest: %(count)d updates",
            len(messages),
        )
        _send(user, mail_id, subject % {"count": len(messages)}, in_order)


def _send(user: User, mail_id: UUID, subject: str, messages: Sequence[Message]) -> None:
    if not user.email_verified:
        raise GiveUp("The address is not confirmed.")
    sections = [_section(message) for message in messages]
    mail.send(mail_id, user.email, subject, sections, links.to_unsubscribe(user))


def _section(message: Message) -> mail.Section:
    action = _("Open the match") if message.data.get("match") else _("Open Kariba")
    return mail.Section(message.title, message.lines, message.url, action)
