"""The language of the API's errors, which only `Accept-Language` chooses."""

from contextlib import suppress

from django.conf import settings
from django.utils.translation import get_supported_language_variant, gettext_lazy
from django.utils.translation.trans_real import parse_accept_lang_header

# DRF's messages that its own catalogue lacks, or misspells. Naming them here puts them in ours.
FROM_DRF = (
    gettext_lazy("Datetime value out of range."),
    gettext_lazy("Ensure this field has at least {min_length} characters."),
    gettext_lazy("Ensure this field has at least {min_length} elements."),
    gettext_lazy("Ensure this field has no more than {max_length} elements."),
    gettext_lazy("Integer value too large to convert to float"),
    gettext_lazy('Invalid datetime for the timezone "{timezone}".'),
    gettext_lazy("Must be a valid UUID."),
    gettext_lazy("Must be a valid boolean."),
    gettext_lazy("Not a valid string."),
    gettext_lazy("Surrogate characters are not allowed: U+{code_point:X}."),
)


def chosen_by(accept_language: str) -> str:
    """Gives the caller's favourite among the site's languages, or else English.

    Django's own choice also reads a cookie, and takes a language that has `q=0`.
    """
    for name, weight in parse_accept_lang_header(accept_language):
        if name == "*":
            break
        if weight:
            with suppress(LookupError):
                return get_supported_language_variant(name)
    return settings.LANGUAGE_CODE
