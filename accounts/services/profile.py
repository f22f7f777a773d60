"""Changing an account's name, animal, email address, language and time zone."""

import zoneinfo
from functools import cache

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import names, reserved_names
from accounts.emails import addresses
from accounts.lib import checks
from accounts.lib.errors import as_faults_of, invalid
from accounts.models import ANIMAL_COUNT, User


@cache
def time_zones() -> set[str]:
    return zoneinfo.available_timezones() - {"localtime"}


def check_time_zone(name: str) -> str:
    if name not in time_zones():
        raise invalid("time_zone", "unknown", _("Name a zone such as Europe/Sofia."))
    return name


@transaction.atomic
def update(
    user: User,
    *,
    username: str | None = None,
    email: str | None = None,
    language: str | None = None,
    time_zone: str | None = None,
    animal: int | None = None,
) -> None:
    """Changes what is given. It asks for no password: `kariba_site.users.profile` does."""
    if language and language not in dict(settings.LANGUAGES):
        raise invalid("language", "invalid_choice", _("This site does not speak that language."))
    if time_zone is not None:
        check_time_zone(time_zone)
    if animal is not None:
        checks.between("animal", animal, 1, ANIMAL_COUNT)
    if username is not None:
        _rename(user, username.strip())
    if email is not None:
        addresses.change(user, email)
    plain = {"language": language, "time_zone": time_zone, "chosen_animal": animal}
    given = {field: value for field, value in plain.items() if value is not None}
    for field, value in given.items():
        setattr(user, field, value)
    user.save(update_fields=list(given))


def forget_former_name(user: User) -> None:
    """Stops the name that a moderator took from signing in. Call it on showing the new one."""
    if user.former_name_key:
        user.former_name_key = ""
        with transaction.atomic():
            User.objects.filter(pk=user.pk, username=user.username).update(former_name_key="")


def _rename(user: User, name: str) -> None:
    with as_faults_of("username"):
        names.check(name)
    before = User.objects.locked(user)
    user.username, user.former_name_key = name, ""
    with reserved_names.claiming(user):
        user.save(update_fields=["username", "username_key", "former_name_key"])
    if user.username_key != before.username_key:
        reserved_names.reserve(before.username, user)
        user.former_names.create(name=before.username, key=before.username_key)
