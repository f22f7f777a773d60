"""The password hasher and validators that the settings name."""

import unicodedata
from functools import partial

from django.contrib.auth import password_validation
from django.contrib.auth.hashers import Argon2PasswordHasher
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.lib import priority

MAX_LENGTH = 256


class Argon2Hasher(Argon2PasswordHasher):
    """Argon2 at 19 MiB a hash. At Django's 100 MiB, a few sign-ins would fill a small host."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        return priority.run(partial(super().encode, password, salt))

    def verify(self, password: str, encoded: str) -> bool:
        return priority.run(partial(super().verify, password, encoded))


class MinimumLengthValidator(password_validation.MinimumLengthValidator):
    """Django's check, with a message in our catalogue: Django's own lacks it in Bulgarian."""

    def get_error_message(self) -> str:
        return ngettext(
            "This password is too short. It must contain at least %(count)d character.",
            "This password is too short. It must contain at least %(count)d characters.",
            self.min_length,
        ) % {"count": self.min_length}


class SimilarityValidator(password_validation.UserAttributeSimilarityValidator):
    """Django's check, with a message that does not quote a column's English name."""

    def get_error_message(self) -> str:
        return _("The password is too similar to your name or address.")


class TypableValidator:
    """Refuses a password that the API could not read, so that no page can set one."""

    def validate(self, password: str, user: object = None) -> None:
        controls = {each for each in password if unicodedata.category(each) == "Cc"} - {"\t"}
        if controls or len(password) > MAX_LENGTH:
            raise ValidationError(self.get_help_text(), "untypable")

    def get_help_text(self) -> str:
        return _("A password has at most 256 characters, and no control characters.")
