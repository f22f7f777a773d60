"""Mail about an account. It is stored with its cause, and a worker sends it."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts import background, links, mail
from accounts.failures import GiveUp
from accounts.models import Letter, User

VERIFY = "verify_email"
PROMPT_LETTERS_A_DAY = 5
WAIT_AFTER_THOSE = timedelta(hours=1)  # so that one account cannot flood a stranger's mailbox


def post(user: User, kind: str) -> Letter:
    """It replaces any letter of this kind that is still waiting."""
    now = timezone.now()
    with transaction.atomic():
        cancel(user, kind)
        recent = user.letters.filter(created_at__gt=now - timedelta(days=1))
        due_at = now if recent.count() < PROMPT_LETTERS_A_DAY else now + WAIT_AFTER_THOSE
        background.nudge("deliveries.sweep")
        return user.letters.create(kind=kind, address=user.email, due_at=due_at)


def cancel(user: User, kind: str) -> None:
    waiting = user.letters.filter(kind=kind, status="waiting")
    waiting.update(status="cancelled", due_at=None, finished_at=timezone.now())


def send(letter: Letter) -> None:
    user = letter.user
    if letter.address.lower() != user.email.lower():
        raise GiveUp("The account has another address now.")
    with translation.override(user.language or settings.LANGUAGE_CODE):
        section = WRITERS[letter.kind](user)
        mail.send(letter.id, letter.address, section.title, [section])


def _verification(user: User) -> mail.Section:
    lines = [
        _("The Kariba player %(name)s asked to get mail at this address.")
        % {"name": user.username},
        _("If that is you, confirm it within a week. If not, you need do nothing."),
    ]
    return mail.Section(
        _("Confirm your address for Kariba"), lines, links.to_verify(user), _("Confirm my address")
    )


WRITERS: dict[str, Callable[[User], mail.Section]] = {VERIFY: _verification}
