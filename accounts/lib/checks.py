"""Checks of text and numbers for services, so that the API and the pages refuse alike."""

import unicodedata
from collections.abc import Collection

from django.utils.translation import gettext as _

from accounts.lib.errors import invalid


def text(field: str, value: str, most: int, *, required: bool = True, lines: bool = False) -> str:
    """Gives `value` trimmed, or refuses it. With `lines`, it may hold tabs and line ends."""
    value = value.strip().replace("\r\n", "\n").replace("\r", "\n")
    if required and not value:
        raise invalid(field, "blank", _("This field is required."))
    exact_text(field, value, most, allow="\n\t" if lines else "")
    return value


def exact_text(field: str, value: str, most: int, allow: str = "") -> None:
    """Refuses text that is too long, or has a control character that is not in `allow`."""
    if len(value) > most:
        raise invalid(field, "max_length", _("Use %(most)d characters at most.") % {"most": most})
    if any(unicodedata.category(c) in ("Cc", "Cs") and c not in allow for c in value):
        raise invalid(field, "control_character", _("Control characters are not allowed."))


def between(field: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        detail = _("Choose a number from %(least)d to %(most)d.") % {"least": least, "most": most}
        raise invalid(field, "min_value" if value < least else "max_value", detail)


def choice(field: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        detail = _("Choose one of: %(choices)s.") % {"choices": ", ".join(choices)}
        raise invalid(field, "invalid_choice", detail)
