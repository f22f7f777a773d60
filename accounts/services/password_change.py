"""Changing a password, which signs out every other device and app."""

from allauth.idp.oidc.models import Token as OAuthToken
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext as _

from accounts.emails import account_mail
from accounts.lib.errors import Refusal, as_faults_of
from accounts.models import Token, User
from accounts.services.sign_in import confirm_identity

# Sent with `user`, in the change's transaction, for the packages that this one cannot import.
password_replaced = Signal()


def change_password(
    user: User, password: str, new_password: str, code: str | None = "", keep: Token | None = None
) -> None:
    """Sets a new password. `keep`, the token that asked, goes on working unless it is an app's."""
    with as_faults_of("new_password"):
        validate_password(new_password, user)
    confirm_identity(user, password, code)
    if not replace_password(user, new_password, keep):
        raise Refusal("invalid_credentials", _("The password is wrong."))


def replace_password(user: User, password: str, keep: Token | None = None) -> bool:
    """Stores it and ends all tokens and sessions. Gives False if another change came first."""
    hashed = make_password(password)
    with transaction.atomic():
        if not User.objects.filter(pk=user.pk, password=user.password).update(password=hashed):
            return False
        user.password = hashed
        user.tokens.exclude(pk__in=[keep.pk] if keep and not keep.app_id else []).delete()
        OAuthToken.objects.filter(user=user).delete()
        account_mail.cancel(user, account_mail.RESET)
        account_mail.queue_security_alert(user, account_mail.PASSWORD_CHANGED)
        password_replaced.send(User, user=user)
    return True
