"""The second factor: an authenticator app, or a recovery code. Both are allauth's."""

from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from accounts.auth.allauth_internals import RecoveryCodes, decrypt, totp
from accounts.lib.errors import Refusal, invalid
from accounts.models import User

CONFIRM_WITHIN_SECONDS = 15 * 60
PASSED_SECOND_FACTOR = "passed_second_factor"  # a key of the session
APP, RECOVERY = Authenticator.Type.TOTP, Authenticator.Type.RECOVERY_CODES


class Setup(NamedTuple):
    secret: str
    uri: str  # what a QR code holds


class WrongCode(Refusal):
    """The password was right, and the second factor was not."""

    def __init__(self) -> None:
        super().__init__("invalid_credentials", _("The code is wrong, or was used before."))


def is_on(user: User) -> bool:
    return _of(user, APP).exists()


def begin(user: User, *, again: bool = False) -> Setup:
    """Makes a secret for an app. Nothing changes until `confirm` shows that the app has it."""
    require_off(user)
    secret = (again and cache.get(_setup_key(user))) or totp.generate_totp_secret()
    cache.set(_setup_key(user), secret, CONFIRM_WITHIN_SECONDS)
    label = quote(f"Kariba:{user.username}@{urlsplit(settings.BASE_URL).hostname}", safe=":@")
    return Setup(
        secret, f"otpauth://totp/{label}?{urlencode({'secret': secret, 'issuer': 'Kariba'})}"
    )


@transaction.atomic
def confirm(user: User, code: str) -> list[str]:
    """Turns the second factor on if the app's code is right, and gives the recovery codes."""
    User.objects.locked(user)
    require_off(user)
    secret = cache.get(_setup_key(user))
    if secret is None:
        raise invalid("code", "expired", _("No setup is under way, or it has lapsed. Begin again."))
    if not _use_app_code(totp.TOTP.activate(user, secret).instance, _tidy(code)):
        raise invalid("code", "wrong", _("This is not the code that the app should show now."))
    cache.delete(_setup_key(user))
    return new_recovery_codes(user)


@transaction.atomic(durable=True)
def check(user: User, code: str) -> bool:
    """Says whether the code is right, and if so uses it up, which no rollback may undo."""
    User.objects.locked(user)
    app, recovery, code = _of(user, APP).first(), _of(user, RECOVERY).first(), _tidy(code)
    if app and _use_app_code(app, code):
        return True
    return bool(recovery and code.isascii() and RecoveryCodes(recovery).validate_code(code))


@transaction.atomic
def new_recovery_codes(user: User) -> list[str]:
    User.objects.locked(user)
    if not is_on(user):
        raise invalid("code", "off", _("Your account has no second factor."))
    _of(user, RECOVERY).delete()
    return list(RecoveryCodes.activate(user).get_unused_codes())


def recovery_codes_left(user: User) -> int:
    return sum(len(RecoveryCodes(each).get_unused_codes()) for each in _of(user, RECOVERY))


@transaction.atomic
def turn_off(user: User) -> None:
    """Removes the second factor. It asks for no password: `services.second_factor` does."""
    User.objects.locked(user)
    _of(user, APP, RECOVERY).delete()


def _use_app_code(app: Authenticator, code: str) -> bool:
    """Checks an app's code and stores its time step, which allauth's cache might forget."""
    secret = decrypt(app.data["secret"])
    for step in totp.yield_hotp_counters_from_time():
        right = totp.format_hotp_value(totp.hotp_value(secret, step))
        if step > app.data.get("last_step", 0) and constant_time_compare(code, right):
            app.data["last_step"], app.last_used_at = step, timezone.now()
            app.save()
            return True
    return False


def require_off(user: User) -> None:
    if is_on(user):
        raise invalid("code", "on", _("You have a second factor. Turn it off to set up another."))


def _of(user: User, *types: object) -> QuerySet[Authenticator]:
    rows: QuerySet[Authenticator] = Authenticator.objects.filter(user=user, type__in=types)
    return rows


def _tidy(code: str) -> str:
    return "".join(code.replace("-", " ").split())


def _setup_key(user: User) -> str:
    return f"mfa.setup.{user.pk.hex}"
