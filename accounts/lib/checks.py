"""Checks of text and numbers for services, so that the API and the pages refuse alike."""

import unicodedata

from django.utils.translation import gettext as _

from accounts.lib.errors import invalid


def text(field: str, value: str, most: int, *, required: bool = True, lines: bool = False) -> str:
    """Gives `value` trimmed, or refuses it. With `lines`, it may hold tabs and line ends."""
    value = value.strip().replace("\r\n", "\n").replace("\r", "\n")
    if required and not value:
        raise invalid(field, "blank", _("This field is required."))
    if len(value) > most:
        raise invalid(field, "max_length", _("Use %(most)d characters at most.") % {"most": most})
    if any(unicodedata.category(c) == "Cc" and not (lines and c in "\n\t") for c in value):
        raise invalid(field, "control_character", _("Control characters are not allowed."))
    return value


def between(field: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        detail = _("Choose a number from %(least)d to %(most)d.")
        raise invalid(field, "out_of_range", detail % {"least": least, "most": most})
