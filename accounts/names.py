"""The rules for usernames."""

import unicodedata

import regex
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

MIN_LENGTH, MAX_LENGTH = 3, 30

# Many scripts write their vowels as marks on a letter.
_ALLOWED = regex.compile(r"(?:\p{L}\p{M}{0,4}|[\p{Nd}_.-])+")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_LOOKALIKE_SCRIPTS = [regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Cyrillic", "Greek")]


def key_of(name: str) -> str:
    """Folds a name for comparing: two names with the same key are the same name."""
    folded = unicodedata.normalize("NFKC", name.strip()).casefold()
    return unicodedata.normalize("NFKC", folded)


def marked(name: str, is_bot: bool) -> str:
    """Gives a name as it is shown, with a bot's mark. No name has brackets to feign it with."""
    return _("%(name)s (bot)") % {"name": name} if is_bot else name


def check(name: str) -> None:
    if not MIN_LENGTH <= len(unicodedata.normalize("NFC", name)) <= MAX_LENGTH:
        raise ValidationError(_("A name has 3 to 30 characters."), "length")
    key = key_of(name)
    if not (_ALLOWED.fullmatch(name) and _ALLOWED.fullmatch(key)) or _INVISIBLE.search(name):
        raise ValidationError(_("A name has only letters, digits, _, . and -."), "characters")
    if sum(bool(script.search(key)) for script in _LOOKALIKE_SCRIPTS) > 1:
        raise ValidationError(_("A name may not mix Latin, Cyrillic and Greek."), "mixed_scripts")
