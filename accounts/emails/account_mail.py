"""Emails about an account. Each is queued in the transaction of its cause, and sent by a worker."""

from collections.abc import Callable
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.emails import links, not_me_links
from accounts.lib import background, mail
from accounts.lib.send_errors import GiveUp
from accounts.models import Letter, User

VERIFY, RESET = "verify_email", "reset_password"
ADDRESS_CHANGED, PASSWORD_CHANGED = "address_changed", "password_changed"
TASK = "deliveries.sweep"
UNDELAYED_PER_DAY = 5  # of one kind
WAIT_AFTER_THOSE = timedelta(hours=1)  # so that one account cannot flood a stranger's mailbox


def queue(user: User, kind: str) -> Letter:
    """Queues an email, in place of any of its kind that is still waiting."""
    with transaction.atomic():
        cancel(user, kind)
        return _store(user, kind, _due_at(user.pk, kind))


@transaction.atomic
def queue_security_alert(user: User, kind: str) -> None:
    """Tells the address that is confirmed now of a change. Nothing can delay or cancel that."""
    if user.email_verified:
        _store(user, kind, timezone.now())


@transaction.atomic
def queue_password_reset(user: User | None) -> None:
    """Queues a reset link or, for no user, a blank decoy, so that the answer takes as long.

    An email that is waiting stays, or a stranger could put it off for ever.
    """
    user_id = user.pk if user else uuid4()
    Letter.objects.filter(user=None).delete()
    due_at = _due_at(user_id, RESET)
    waiting = Letter.objects.filter(user=user_id, kind=RESET, status="waiting").exists()
    if user and not waiting:
        _store(user, RESET, due_at)
    else:
        background.nudge(TASK)
        Letter.objects.create(kind=RESET, status="cancelled")


def _store(user: User, kind: str, due_at: datetime) -> Letter:
    background.nudge(TASK)
    return user.letters.create(kind=kind, address=user.email, due_at=due_at)


def _due_at(user_id: UUID, kind: str) -> datetime:
    now = timezone.now()
    recent = Letter.objects.filter(user=user_id, kind=kind, created_at__gt=now - timedelta(days=1))
    return now if recent.count() < UNDELAYED_PER_DAY else now + WAIT_AFTER_THOSE


def cancel(user: User, kind: str) -> None:
    waiting = user.letters.filter(kind=kind, status="waiting")
    waiting.update(status="cancelled", due_at=None, finished_at=timezone.now())


def send(letter: Letter) -> None:
    user = letter.user
    has_key = letter.kind in (VERIFY, RESET)
    if user is None or (has_key and letter.address.lower() != user.email.lower()):
        raise GiveUp("The account has another address now.")
    with translation.override(user.language or settings.LANGUAGE_CODE):
        section = WRITERS[letter.kind](user)
        sections = [section, _not_me(user)] if letter.kind == VERIFY else [section]
        mail.send(letter.id, letter.address, section.title, sections)


def _verification(user: User) -> mail.Section:
    lines = [
        _("The Kariba player %(name)s asked to get mail at this address.")
        % {"name": user.username},
        _("If that is you, confirm it within a week."),
    ]
    return mail.Section(
        _("Confirm your address for Kariba"), lines, links.to_verify(user), _("Confirm my address")
    )


def _not_me(user: User) -> mail.Section:
    lines = [_("Then someone mistyped their address. Tell us, and we will drop yours.")]
    return mail.Section(_("Not you?"), lines, not_me_links.url_for(user), _("This wasn't me"))


def _reset(user: User) -> mail.Section:
    lines = [
        _("Someone asked for a new password for the Kariba player %(name)s.")
        % {"name": user.username},
        _("The link works once, within an hour. If it was not you, you need do nothing."),
    ]
    return mail.Section(
        _("Reset your Kariba password"), lines, links.to_reset(user), _("Choose a new password")
    )


def _address_changed(user: User) -> mail.Section:
    news = _("The Kariba player %(name)s no longer gets mail at this address.")
    return _security_alert(_("Your Kariba address was changed"), news % {"name": user.username})


def _password_changed(user: User) -> mail.Section:
    news = _("The Kariba player %(name)s has a new password.")
    return _security_alert(_("Your Kariba password was changed"), news % {"name": user.username})


def _security_alert(title: str, news: str) -> mail.Section:
    lines = [news, _("If that was not your doing, tell whoever runs this server at once.")]
    return mail.Section(title, lines, settings.CONTACT_URL or settings.BASE_URL, _("Get help"))


WRITERS: dict[str, Callable[[User], mail.Section]] = {
    VERIFY: _verification,
    RESET: _reset,
    ADDRESS_CHANGED: _address_changed,
    PASSWORD_CHANGED: _password_changed,
}
