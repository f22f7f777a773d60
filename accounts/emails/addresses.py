"""Claiming an email address, and proving that it is one's own."""

from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import children
from accounts.emails import account_mail, links, not_me_links
from accounts.lib import checks
from accounts.lib.errors import as_faults_of, invalid
from accounts.models import Letter, User

DISOWNED = "disowned"  # a letter's status: its reader said "this wasn't me"


def change(user: User, address: str) -> None:
    """Sets an unconfirmed address. One in use is accepted too, so a stranger learns nothing."""
    if address := checks.text("email", address, 254, required=False):
        children.require_not_child(user)
        with as_faults_of("email"):
            validate_email(address)
    with transaction.atomic():
        _lock(user)
        is_new = address.lower() != user.email.lower()
        if is_new:
            account_mail.queue_security_alert(user, account_mail.ADDRESS_CHANGED)
            account_mail.cancel(user, account_mail.RESET)
        # SQLite folds the case of ASCII letters only.
        user.email = address if address.isascii() else address.lower()
        user.email_verified &= not is_new
        user.save(update_fields=["email", "email_verified"])
        if is_new and address:
            account_mail.queue(user, account_mail.VERIFY)
        elif is_new:
            account_mail.cancel(user, account_mail.VERIFY)


def resend(user: User) -> None:
    with transaction.atomic():
        _lock(user)
        if not user.email:
            raise invalid("email", "required", _("Give your account an address first."))
        if not user.email_verified:
            account_mail.queue(user, account_mail.VERIFY)


def verify(key: str) -> User:
    user = links.who_verifies(key)
    try:
        with transaction.atomic():
            if not User.objects.filter(pk=user.pk, email=user.email).update(email_verified=True):
                raise links.unknown_key()
            account_mail.cancel(user, account_mail.VERIFY)
    except IntegrityError:  # whoever has the key reads this mailbox, and may know
        raise invalid("key", "in_use", _("Another account has confirmed this address.")) from None
    user.email_verified = True
    return user


@transaction.atomic
def disown(key: str) -> None:
    """Drops an address at the word of whoever reads its mail, and leaves a note for the owner."""
    User.objects.locked(not_me_links.read(key)[0])
    user, has_it = not_me_links.read(key)  # again, under the lock
    if has_it:
        account_mail.cancel(user, account_mail.VERIFY)
        account_mail.cancel(user, account_mail.RESET)
        user.letters.create(
            kind=account_mail.VERIFY,
            address=user.email,
            status=DISOWNED,
            finished_at=timezone.now(),
        )
        User.objects.filter(pk=user.pk).update(email="", email_verified=False)


def disowned(user: User) -> str | None:
    """Gives the address that was dropped by its reader, until the user gives another."""
    last = last_verification_mail(user)
    return last.address if last and last.status == DISOWNED else None


def _lock(user: User) -> None:
    stored = User.objects.locked(user)
    user.email, user.email_verified = stored.email, stored.email_verified


def last_verification_mail(user: User) -> Letter | None:
    asked = user.letters.filter(kind=account_mail.VERIFY).order_by("created_at")
    if user.email:
        return asked.filter(address__iexact=user.email).last()
    last = asked.last()
    return last if last and last.status == DISOWNED else None
